"""The screens of the user's own genres: their list, and the questions that improve one."""

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response as Redirect

from genrebase.errors import RecordError
from genretagger.own.genre import MAX_NAME_CHARS, MIN_EXAMPLES
from index.results import SavedPage
from server import inputs
from server.context import library
from server.places import see_other
from server.view import View

_ANSWERS_SHOWN = 50

blueprint = Blueprint("own_genres", __name__, url_prefix="/my")
blueprint.app_context_processor(lambda: {"MAX_GENRE_NAME_CHARS": MAX_NAME_CHARS})


@blueprint.get("/genres")
def every() -> str:
    return _list()


@blueprint.post("/genres")
def add() -> Redirect | tuple[str, int]:
    try:
        genre = library().own_genres.add(request.form["name"], learns="learns" in request.form)
    except RecordError as error:
        return _list(str(error)), 400
    return see_other(View.of_request().link(".one", name=genre.name))


@blueprint.get("/genre")
def one() -> str:
    own = library().own_genres
    genre = own.named(inputs.required_text("name"))
    answers, questions = own.answers(genre.name), own.questions(genre.name)
    latest = list(answers.items())[:_ANSWERS_SHOWN]
    return render_template(
        "own_genre.html",
        view=View.of_request(),
        genre=genre,
        has_learnt=questions is not None,
        likeliest=_pages(questions.likeliest) if questions else [],
        doubtful=_pages(questions.doubtful) if questions else [],
        unread=own.unread() if genre.learns else 0,
        yeses=sum(answers.values()),
        noes=len(answers) - sum(answers.values()),
        latest=[(key, library().title_of(key), belongs) for key, belongs in latest],
        min_examples=MIN_EXAMPLES,
    )


@blueprint.post("/genre/answer")
def answer() -> Redirect:
    name, belongs = inputs.required_text("name"), request.form["answer"] == "yes"
    library().own_genres.answer(name, [inputs.required_text("url")], belongs)
    part = inputs.choice("part", ("", "likeliest", "doubtful", "answers")) or None
    done = "yes" if belongs else "no"
    return see_other(View.of_request().link(".one", name=name, done=done, _anchor=part))


@blueprint.post("/genre/learning")
def set_learning() -> Redirect:
    genre = library().own_genres.set_learning(inputs.required_text("name"), inputs.flag("learns"))
    return see_other(View.of_request().link(".one", name=genre.name))


@blueprint.post("/genre/remove")
def remove() -> Redirect:
    library().own_genres.remove(inputs.required_text("name"))
    return see_other(View.of_request().unfiltered().link(".every", done="genre-removed"))


def _list(problem: str = "") -> str:
    return render_template(
        "own_genres.html",
        view=View.of_request(),
        genres=library().genres().own,
        counts=library().search(limit=0).facets,
        problem=problem,
    )


def _pages(scores: dict[str, float]) -> list[tuple[SavedPage, float]]:
    return [(page, score) for key, score in scores.items() if (page := library().read(key))]

"""The screens on which the user corrects the model's genres, and fills and teaches their own."""

from typing import Any, NamedTuple

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response as Redirect

from genrebase.errors import RecordError
from genretagger.corrections import Answer, Correction, Kind, correction_of
from genretagger.own.genre import MAX_NAME_CHARS, MIN_EXAMPLES
from index.errors import ConflictError
from index.results import SavedPage
from server import inputs
from server.inputs import library
from server.saved import requested_page
from server.view import Place, View, see_other

# The form lists first the genres that a page has, or that are at least this likely.
_LIKELY = 0.05
_ANSWERS_SHOWN = 50

blueprint = Blueprint("corrections", __name__)
blueprint.app_context_processor(lambda: {"MAX_GENRE_NAME_CHARS": MAX_NAME_CHARS})


class ListedCorrection(NamedTuple):
    """`title` is None unless it is a stored page's."""

    correction: Correction
    title: str | None
    is_undone: bool


@blueprint.get("/correct")
def form(problem: str = "") -> str:
    place, page, known = Place.of_request(), requested_page(), library().genres()
    has, scores = page.tagging.genres, page.tagging.scores
    of_model = sorted((genre for genre in known if not genre.own), key=lambda genre: genre.label)
    likely = [g for g in of_model if g.name in has or scores.get(g.name, 0) >= _LIKELY]
    likely.sort(key=lambda genre: (genre.name not in has, -scores.get(genre.name, 0)))
    of_site = library().judgements_on("site", page.key) if page.site else []
    in_force = [*library().judgements_on("page", page.key), *of_site]
    return render_template(
        "correct.html",
        view=place.view,
        place=place,
        page=page,
        likely=likely,
        others=[genre for genre in of_model if genre not in likely],
        own=known.own,
        site_is_in=[each.genre for each in of_site if isinstance(each, Answer) and each.belongs],
        problem=problem,
        rows=_listed([each for each in in_force if isinstance(each, Correction)]),
    )


@blueprint.post("/correct")
def correct() -> Redirect:
    place, page = Place.of_request(), requested_page()
    kind, address = _scope(page)
    library().correct(correction_of(kind, address, request.form.getlist("genres")))
    if kind == "site" and library().correction_on("page", page.key):
        return see_other(place.link(".form", url=page.key, done="site-but-not-page"))
    return see_other(place.back(page.key, kind))


@blueprint.post("/correct/own")
def put_in_own_genre() -> Redirect | tuple[str, int]:
    """Put the page or its site in one of the user's genres, which may be new, or take it out."""
    place, page, own = Place.of_request(), requested_page(), library().own_genres
    name, belongs = request.form["name"], not inputs.flag("out")
    try:
        genre = own.find(name) or own.add(name, learns="learns" in request.form)
    except RecordError as error:
        return form(str(error)), 400
    kind, address = _scope(page)
    own.answer(genre.name, [address], belongs, kind)
    return see_other(place.back(page.key, "added" if belongs else "taken-out"))


@blueprint.get("/corrected")
def every() -> str:
    place = Place.of_request()
    rows = _listed([*library().corrections()])
    return render_template("corrected.html", view=place.view, place=place, rows=rows)


@blueprint.post("/undo")
def undo() -> Redirect:
    """The row stays in the list, marked as undone, so that no other moves under the pointer."""
    seen = _named_correction()
    try:
        library().undo_correction(seen.kind, seen.address, seen.genres)
    except ConflictError:
        return _back_to_list("changed")
    named = {"kind": seen.kind, "target": seen.address, "genres": seen.genres}
    return _back_to_list("undone", **named, _anchor="undone")


@blueprint.post("/redo")
def redo() -> Redirect:
    undone = _named_correction()
    if any(_same_subject(each, undone) and each != undone for each in library().corrections()):
        return _back_to_list("changed")
    library().correct(undone)
    return _back_to_list("redone")


@blueprint.get("/my/genres")
def own_genres(problem: str = "") -> str:
    return render_template(
        "own_genres.html",
        view=View.of_request(),
        genres=library().genres().own,
        counts=library().search(limit=0).facets,
        problem=problem,
    )


@blueprint.post("/my/genres")
def add_genre() -> Redirect | tuple[str, int]:
    try:
        genre = library().own_genres.add(request.form["name"], learns="learns" in request.form)
    except RecordError as error:
        return own_genres(str(error)), 400
    return see_other(View.of_request().link(".own_genre", name=genre.name))


@blueprint.get("/my/genre")
def own_genre() -> str:
    own = library().own_genres
    genre = own.named(inputs.required_text("name"))
    answers, questions = own.answers(genre.name), own.questions(genre.name)
    of_pages = [each for each in answers if each.kind == "page"]
    return render_template(
        "own_genre.html",
        view=View.of_request(),
        genre=genre,
        has_learnt=questions is not None,
        likeliest=_pages(questions.likeliest) if questions else [],
        doubtful=_pages(questions.doubtful) if questions else [],
        unread=own.unread() if genre.learns else 0,
        yeses=sum(each.belongs for each in of_pages),
        noes=sum(not each.belongs for each in of_pages),
        latest=[(each, library().title_of(each.address)) for each in of_pages[:_ANSWERS_SHOWN]],
        sites=[(each, None) for each in answers if each.kind == "site"],
        min_examples=MIN_EXAMPLES,
    )


@blueprint.post("/my/genre/answer")
def answer() -> Redirect:
    own, name = library().own_genres, inputs.required_text("name")
    kind, address = inputs.choice("kind", ("page", "site")), inputs.required_text("url")
    if (said := request.form["answer"]) in ("yes", "no"):
        own.answer(name, [address], said == "yes", kind)
    else:
        own.withdraw(name, address, kind)
        said = "withdrawn"
    part = inputs.choice("part", ("", "likeliest", "doubtful", "answers", "sites")) or None
    return see_other(View.of_request().link(".own_genre", name=name, done=said, _anchor=part))


@blueprint.post("/my/genre/learning")
def set_learning() -> Redirect:
    genre = library().own_genres.set_learning(inputs.required_text("name"), inputs.flag("learns"))
    return see_other(View.of_request().link(".own_genre", name=genre.name))


@blueprint.post("/my/genre/remove")
def remove_genre() -> Redirect:
    library().own_genres.remove(inputs.required_text("name"))
    return see_other(View.of_request().unfiltered().link(".own_genres", done="genre-removed"))


def _scope(page: SavedPage) -> tuple[Kind, str]:
    """Return what the pressed button applies to."""
    if request.form.get("scope") == "site" and page.site:
        return "site", page.site
    return "page", page.key


def _named_correction() -> Correction:
    kind = inputs.choice("kind", ("page", "site"))
    return correction_of(kind, inputs.required_text("target"), request.args.getlist("genres"))


def _same_subject(one: Correction, other: Correction) -> bool:
    return (one.kind, one.address) == (other.kind, other.address)


def _listed(corrections: list[Correction]) -> list[ListedCorrection]:
    """Return these, and in its place among them the one that was just undone."""
    undone = _named_correction() if inputs.text("target") else None
    if undone and not any(_same_subject(each, undone) for each in corrections):
        corrections = [*corrections, undone]
    return [
        ListedCorrection(each, library().title_of(each.address), each is undone)
        for each in sorted(corrections, key=lambda each: (each.kind, each.address))
    ]


def _back_to_list(done: str, **more: Any) -> Redirect:
    """Go back to the list that the button was in: a page's own, or that of all corrections."""
    url = inputs.text("url") or None
    link = Place.of_request().link(".form" if url else ".every", url=url, done=done, **more)
    return see_other(link)


def _pages(scores: dict[str, float]) -> list[tuple[SavedPage, float]]:
    return [(page, score) for key, score in scores.items() if (page := library().read(key))]

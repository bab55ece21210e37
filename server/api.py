"""The JSON API, which openapi.json describes."""

from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from typing import Any, get_args

from flask import Blueprint, Response, request, send_file
from werkzeug.exceptions import BadRequest, NotFound, RequestEntityTooLarge

from genrebase.errors import RecordError
from genretagger.corrections import Answer, Correction, Judgement, Kind, correction_of
from genretagger.records import Record, genre_names, json_fields
from genretagger.tagging import Tagging
from index.own_genres import PagesToAsk
from index.search.query import MAX_LIMIT, Match, Sort
from server import inputs
from server.inputs import MAX_OFFSET, MAX_RESULTS, library
from server.saved import requested_copy, requested_page

blueprint = Blueprint("api", __name__)

Json = dict[str, Any]

_VERSION = version("genresift")
_RESULT_FIELDS = ("id", "url", "html", "text", "title", "snippet")


@blueprint.get("/search")
def search() -> Json:
    results = library().search(
        inputs.text("q"),
        genres=request.args.getlist("genre"),
        exclude=request.args.getlist("exclude"),
        lens=inputs.text("lens"),
        limit=inputs.number("limit", default=10, most=MAX_LIMIT),
        offset=inputs.number("offset", default=0, most=MAX_OFFSET),
        relax=inputs.flag("relax"),
        match=inputs.choice("match", get_args(Match)),
        sort=inputs.choice("sort", get_args(Sort)),
    )
    return results.to_json()


@blueprint.post("/annotate")
def annotate() -> Json:
    results = inputs.json_body().get("results")
    if not isinstance(results, list):
        raise BadRequest("The field 'results' must be a list of records.")
    if len(results) > MAX_RESULTS:
        raise RequestEntityTooLarge(f"Send at most {MAX_RESULTS} results at a time.")
    records = [_record(result) for result in results]
    taggings = iter(library().annotate([each for each in records if isinstance(each, Record)]))
    answers = [next(taggings) if isinstance(each, Record) else each for each in records]
    return {"results": list(map(_annotation, results, answers))}


def _record(result: object) -> Record | RecordError:
    try:
        fields = json_fields(result)
        return Record.from_json({name: fields.get(name) for name in _RESULT_FIELDS})
    except RecordError as error:
        return error


def _annotation(result: object, answer: Tagging | RecordError) -> Json:
    """A result that cannot be tagged says why, and does not fail the others."""
    if isinstance(answer, Tagging):
        return answer.to_json()
    fields = json_fields(result) if isinstance(result, dict) else {}
    identifier, url = fields.get("id"), fields.get("url")
    untagged = Tagging.empty(
        identifier if type(identifier) in (str, int) else None,
        url if isinstance(url, str) else None,
        library().genres().names,
        "result",
    )
    return untagged.to_json() | {"error": str(answer)}


@blueprint.post("/pages")
def save_page() -> tuple[Json, int]:
    outcome, tagging = library().add(Record.from_json(inputs.json_body()))
    return tagging.to_json() | {"outcome": outcome}, 201


@blueprint.get("/pages")
def read_page() -> Json:
    return requested_page(requested_copy()).to_json()


@blueprint.patch("/pages")
def edit_page() -> Json:
    body, page = inputs.json_body(), requested_page()
    if (copy := body.get("copy")) not in [None, *(each.id for each in page.copies)]:
        raise NotFound("This page has no such copy.")
    library().edit(page.key, body)
    if copy is not None:
        library().restore(page.key, int(copy))
    return requested_page().to_json()


@blueprint.delete("/pages")
def forget_page() -> Json:
    if not library().remove(urls=[url := inputs.required_text("url")]):
        raise library().not_found(url)
    return {"removed": 1}


@blueprint.get("/corrections")
def list_corrections() -> Json:
    found = _judgements_asked_for(library().corrections)
    return {"corrections": [_as_json(each) for each in found if isinstance(each, Correction)]}


@blueprint.put("/corrections")
def put_correction() -> Json:
    body = inputs.json_body()
    kind, address = _page_or_site(body)
    if (genres := genre_names(body, "genres")) is None:
        raise BadRequest("The field 'genres' is missing; an empty list means no genre.")
    return _as_json(library().correct(correction_of(kind, address, genres)))


@blueprint.delete("/corrections")
def undo_correction() -> Json:
    kind, address = _page_or_site(request.args)
    if not library().undo_correction(kind, address, request.args.getlist("genres") or None):
        raise NotFound(f"That {kind} has no correction of its own.")
    return {"removed": 1}


@blueprint.get("/genres")
def list_genres() -> Json:
    return {"genres": [genre.to_json() for genre in library().genres()]}


@blueprint.post("/genres")
def add_genre() -> tuple[Json, int]:
    body = inputs.json_body()
    name, learns = inputs.string_field(body, "name"), inputs.boolean_field(body, "learns", True)
    return library().own_genres.add(name, learns=learns).to_json(), 201


@blueprint.delete("/genres")
def remove_genre() -> Json:
    library().own_genres.remove(inputs.required_text("name"))
    return {"removed": 1}


@blueprint.get("/questions")
def list_questions() -> Json:
    questions = library().own_genres.questions(inputs.required_text("genre")) or PagesToAsk({}, {})
    return {
        kind: [
            {"url": key, "title": library().title_of(key) or "", "score": score}
            for key, score in pages.items()
        ]
        for kind, pages in questions._asdict().items()
    } | {"unread": library().own_genres.unread()}


@blueprint.get("/answers")
def list_answers() -> Json:
    own = library().own_genres
    genre = own.named(name).name if (name := inputs.text("genre")) else None
    found = [each for each in _judgements_asked_for(own.answers) if isinstance(each, Answer)]
    return {"answers": [_as_json(each) for each in found if genre in (None, each.genre)]}


@blueprint.put("/answers")
def put_answer() -> Json:
    body = inputs.json_body()
    name, (kind, address) = inputs.string_field(body, "genre"), _page_or_site(body)
    belongs = inputs.boolean_field(body, "belongs")
    return _as_json(*library().own_genres.answer(name, [address], belongs, kind))


@blueprint.delete("/answers")
def withdraw_answer() -> Json:
    kind, address = _page_or_site(request.args)
    if not library().own_genres.withdraw(inputs.required_text("genre"), address, kind):
        raise NotFound(f"That {kind} has no answer of its own for that genre.")
    return {"removed": 1}


@blueprint.get("/health")
def health() -> Json:
    return {
        "name": "genresift",
        "version": _VERSION,
        "model": library().tagger.model_id,
        "pages": library().count(),
    }


@blueprint.get("/openapi.json")
def openapi() -> Response:
    return send_file("openapi.json")


def _page_or_site(fields: Mapping[str, object]) -> tuple[Kind, str]:
    url, site = fields.get("url"), fields.get("site")
    given = url or site
    if (url and site) or not isinstance(given, str) or not given.strip():
        raise BadRequest("Give either a 'url' or a 'site', as a string.")
    address = Record.from_json({"url": given}).url or ""  # Held to the limits of a record's.
    return "page" if url else "site", address


def _judgements_asked_for(every: Callable[[], Sequence[Judgement]]) -> Sequence[Judgement]:
    """Return those in force for the request's page and site or, if it names neither, all."""
    named: dict[Kind, str] = {"page": inputs.text("url"), "site": inputs.text("site")}
    if not any(named.values()):
        return every()
    return [each for kind, it in named.items() if it for each in library().judgements_on(kind, it)]


def _as_json(judgement: Judgement) -> Json:
    address = {"url" if judgement.kind == "page" else "site": judgement.address}
    if isinstance(judgement, Answer):
        return {"genre": judgement.genre, **address, "belongs": judgement.belongs}
    return {**address, "genres": list(judgement.genres)}

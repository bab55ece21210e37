"""The JSON API, which openapi.json describes."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any, get_args

from flask import Blueprint, Response, request, send_file
from werkzeug.exceptions import BadRequest, NotFound, RequestEntityTooLarge

from genrebase.errors import RecordError
from genretagger.records import Record, genre_names, json_fields
from genretagger.tagging import Tagging
from index.entries import Correction, Lens, PageCorrection, SiteCorrection
from index.lenses import BUILT_IN
from index.results import Questions
from index.search.query import MAX_LIMIT, Match, Sort
from server import inputs
from server.context import library
from server.limits import MAX_OFFSET, MAX_RESULTS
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
        closest=inputs.flag("closest"),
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
    untagged = Tagging(
        id=identifier if type(identifier) in (str, int) else None,
        url=url if isinstance(url, str) else None,
        genres=[],
        scores=dict.fromkeys(library().genres().names, 0.0),
        votes={"adaboost": None, "lib": None},
        basis="result",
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
    if not library().remove(urls=[inputs.required_text("url")]):
        raise NotFound("No page is saved under that address.")
    return {"removed": 1}


@blueprint.get("/corrections")
def list_corrections() -> Json:
    url, site = inputs.text("url"), inputs.text("site")
    found: list[Correction | None] = [] if url or site else [*library().corrections()]
    if url:
        found.append(library().page_correction(url))
    if site:
        found.append(library().site_correction(site))
    return {"corrections": [_correction_json(each) for each in found if each is not None]}


@blueprint.put("/corrections")
def put_correction() -> Json:
    body = inputs.json_body()
    url, site = _url_or_site(body.get("url"), body.get("site"))
    if (genres := genre_names(body, "genres")) is None:
        raise BadRequest("The field 'genres' is missing; an empty list means no genre.")
    correction = PageCorrection(url, genres) if url else SiteCorrection(site, genres)
    return _correction_json(library().correct(correction))


@blueprint.delete("/corrections")
def undo_correction() -> Json:
    url, site = _url_or_site(inputs.text("url"), inputs.text("site"))
    undone = library().undo_page_correction(url) if url else library().undo_site_correction(site)
    if not undone:
        raise NotFound(f"That {'page' if url else 'site'} has no correction of its own.")
    return {"removed": 1}


def _url_or_site(url: object, site: object) -> tuple[str, str]:
    """Return both as text, of which exactly one is empty."""
    given = url or site
    if (url and site) or not isinstance(given, str) or not given.strip():
        raise BadRequest("Give either a 'url' or a 'site', as a string.")
    address = Record.from_json({"url": given}).url or ""  # Held to the limits of a record's.
    return (address, "") if url else ("", address)


def _correction_json(correction: Correction) -> Json:
    if isinstance(correction, PageCorrection):
        return {"url": correction.url, "genres": list(correction.genres)}
    return {"site": correction.site, "genres": list(correction.genres)}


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
    questions = library().own_genres.questions(inputs.required_text("genre")) or Questions({}, {})
    return {
        kind: [
            {"url": key, "title": library().title_of(key) or "", "score": score}
            for key, score in pages.items()
        ]
        for kind, pages in vars(questions).items()
    } | {"unread": library().own_genres.unread()}


@blueprint.put("/answers")
def put_answer() -> Json:
    body = inputs.json_body()
    name, url = inputs.string_field(body, "genre"), inputs.string_field(body, "url")
    genre, belongs = library().own_genres.named(name), inputs.boolean_field(body, "belongs")
    library().own_genres.answer(genre.name, [url], belongs)
    return {"genre": genre.name, "url": url, "belongs": belongs}


@blueprint.get("/lenses")
def list_lenses() -> Json:
    return {"lenses": list(map(_lens_json, library().lenses.usable()))}


@blueprint.put("/lenses")
def put_lens() -> Json:
    body = inputs.json_body()
    return _lens_json(library().lenses.save(Lens.of(inputs.string_field(body, "name"), body)))


@blueprint.delete("/lenses")
def delete_lens() -> Json:
    if not library().lenses.delete(inputs.required_text("name")):
        raise NotFound("You have no lens of that name.")
    return {"removed": 1}


def _lens_json(lens: Lens) -> Json:
    is_built_in = any(lens.name == other.name for other in BUILT_IN)
    return asdict(lens) | {"built_in": is_built_in}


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

"""The screen on which lenses are made, deleted, exported and imported."""

import json

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.wrappers import Response as Redirect

from genrebase.errors import UserError
from index.entries import Lens, entry_from_json
from index.errors import LensError, StoreError
from index.lenses import BUILT_IN, MAX_NAME_CHARS
from server import inputs
from server.context import library
from server.limits import MAX_LENS_FILE_BYTES
from server.places import see_other
from server.view import View

blueprint = Blueprint("lenses", __name__, url_prefix="/my")


@blueprint.get("/lenses")
def every() -> str:
    view = View.of_request()
    return _screen(Lens(inputs.text("name"), view.genres, view.exclude))


@blueprint.post("/lenses")
def save() -> ResponseReturnValue:
    view, form = View.of_request(), request.form
    typed = Lens(form.get("name", ""), tuple(form.getlist("show")), tuple(form.getlist("hide")))
    try:
        lens = library().lenses.save(typed)
    except LensError as error:
        return _screen(typed, str(error)), 400
    return see_other(view.through(lens).link(done="lens-saved"))


@blueprint.post("/lenses/delete")
def delete() -> Redirect:
    library().lenses.delete(inputs.required_text("name"))
    return see_other(View.of_request().link(".every", done="lens-deleted"))


@blueprint.get("/lenses.jsonl")
def export() -> Response:
    lines = (json.dumps(lens.to_json()) + "\n" for lens in library().lenses.own())
    headers = {"Content-Disposition": "attachment; filename=lenses.jsonl"}
    return Response("".join(lines), headers=headers, mimetype="application/jsonl")


@blueprint.post("/lenses/import")
def import_file() -> ResponseReturnValue:
    try:
        library().lenses.save_all(_lenses_in(request.files["file"].read(MAX_LENS_FILE_BYTES + 1)))
    except StoreError:
        raise
    except UserError as error:
        return _screen(Lens(""), f"Nothing was imported. {error}"), 400
    return see_other(View.of_request().link(".every", done="lenses-imported"))


def _lenses_in(content: bytes) -> list[Lens]:
    if len(content) > MAX_LENS_FILE_BYTES:
        raise LensError("The file is too large for lenses; `genresift add` reads a whole export.")
    try:
        lines = content.decode("utf-8-sig").split("\n")
        entries = [entry_from_json(json.loads(line)) for line in lines if line.strip()]
    except (ValueError, RecursionError):
        raise LensError("The file is not JSON Lines in UTF-8, as Export writes it.") from None
    if not (found := [entry for entry in entries if isinstance(entry, Lens)]):
        raise LensError("The file holds no lenses.")
    return found


def _screen(draft: Lens, problem: str = "") -> str:
    return render_template(
        "lenses.html",
        view=View.of_request(),
        built_in=BUILT_IN,
        own=library().lenses.own(),
        usable={lens.name: lens for lens in library().lenses.usable()},
        genres=library().genres(),
        draft=draft,
        max_name_chars=MAX_NAME_CHARS,
        problem=problem,
    )

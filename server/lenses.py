"""Lenses over HTTP: the API's routes, and the screen that edits, exports and imports them."""

import json
from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response as Redirect

from genrebase.errors import UserError
from index.entries import Lens, entry_from_json
from index.errors import LensError, StoreError
from index.lenses import MAX_NAME_CHARS
from server import api, inputs
from server.inputs import MAX_LENS_FILE_BYTES, library
from server.view import View, see_other

blueprint = Blueprint("lenses", __name__, url_prefix="/my")


@api.blueprint.get("/lenses")
def get_lenses() -> dict[str, Any]:
    built_in = {lens.name for lens in library().lenses.built_in()}
    usable = library().lenses.usable()
    return {"lenses": [asdict(lens) | {"built_in": lens.name in built_in} for lens in usable]}


@api.blueprint.route("/lenses", methods=["PUT", "POST"])
def save_lens() -> dict[str, Any]:
    """PUT replaces the lens of that name. POST replaces only the one named in `replacing`."""
    body = inputs.json_body()
    lens = Lens.of(inputs.string_field(body, "name"), body)
    if body.get("replacing") is not None:
        replacing = inputs.string_field(body, "replacing")
    else:
        replacing = lens.name if request.method == "PUT" else ""
    return asdict(library().lenses.save(lens, replacing=replacing)) | {"built_in": False}


@api.blueprint.delete("/lenses")
def remove_lens() -> dict[str, Any]:
    if not library().lenses.delete(inputs.required_text("name")):
        raise NotFound("You have no lens of that name.")
    return {"removed": 1}


@blueprint.get("/lenses")
def every() -> str:
    view = View.of_request()
    return _screen(Lens(inputs.text("name"), view.genres, view.exclude))


@blueprint.post("/lenses")
def save() -> ResponseReturnValue:
    view, form = View.of_request(), request.form
    typed = Lens(form.get("name", ""), tuple(form.getlist("show")), tuple(form.getlist("hide")))
    try:
        lens = library().lenses.save(typed, replacing=inputs.text("name"))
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
        built_in=library().lenses.built_in(),
        editing=inputs.text("name"),
        own=library().lenses.own(),
        usable={lens.name: lens for lens in library().lenses.usable()},
        genres=library().genres(),
        draft=draft,
        max_name_chars=MAX_NAME_CHARS,
        problem=problem,
    )

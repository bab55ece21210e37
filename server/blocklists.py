"""Blocking over HTTP: the API's routes, and the screen of rules and lists."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response as Redirect

from index.blocklists import MAX_NAME_CHARS, UPLOAD
from index.blockrules import MAX_LIST_BYTES, BlockError
from server import api, inputs
from server.inputs import library
from server.view import View, see_other

blueprint = Blueprint("blocklists", __name__, url_prefix="/my")


@api.blueprint.get("/blocks")
def list_blocks() -> dict[str, Any]:
    blocklists = library().blocklists
    return {"rules": blocklists.own(), "lists": list(map(asdict, blocklists.lists()))}


@api.blueprint.put("/blocks")
def put_block() -> dict[str, Any]:
    rule, replaced = library().blocklists.block(inputs.string_field(inputs.json_body(), "rule"))
    return {"rule": rule, "replaced": replaced}


@api.blueprint.delete("/blocks")
def delete_block() -> dict[str, Any]:
    try:
        rule, exception = library().blocklists.unblock(inputs.required_text("rule"))
    except BlockError as error:
        raise NotFound(str(error)) from error
    return {"rule": rule, "exception": exception}


@blueprint.get("/blocked")
def every(problem: str = "") -> str:
    return render_template(
        "blocklists.html",
        view=View.of_request(),
        rules=library().blocklists.own(),
        lists=library().blocklists.lists(),
        upload=UPLOAD,
        max_name_chars=MAX_NAME_CHARS,
        problem=problem,
    )


@blueprint.post("/blocked")
def block() -> Redirect:
    library().blocklists.block(request.form["rule"])
    return _back("rule-saved")


@blueprint.post("/blocked/unblock")
def unblock() -> Redirect:
    library().blocklists.unblock(inputs.required_text("rule"))
    return _back("rule-removed")


@blueprint.post("/blocked/lists")
def take() -> Redirect:
    file, name = request.files["file"], request.form.get("name", "").strip()
    content = file.read(MAX_LIST_BYTES + 1)
    library().blocklists.take(content, UPLOAD + (name or file.filename or ""), name)
    return _back("list-saved")


@blueprint.post("/blocked/lists/drop")
def drop() -> Redirect:
    library().blocklists.drop(inputs.required_text("name"))
    return _back("list-dropped")


@blueprint.get("/blocked.txt")
def export() -> Response:
    headers = {"Content-Disposition": "attachment; filename=uBlacklist.txt"}
    return Response(library().blocklists.in_ublacklist(), headers=headers, mimetype="text/plain")


@blueprint.errorhandler(BlockError)
def _refuse(error: BlockError) -> ResponseReturnValue:
    return every(str(error)), 400


def _back(done: str) -> Redirect:
    return see_other(View.of_request().link(".every", done=done))

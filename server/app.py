"""The Flask app. Every failure becomes one sentence: JSON for programs, a page for people."""

import logging
import traceback

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from genrebase.errors import TooLargeError, UserError
from index.errors import ConflictError, NoSuchGenreError, NoSuchPageError, StoreError
from index.library import Library
from server import api, blocklists, corrections, lenses, saved, web
from server.guards import FromAnotherPage, Guards
from server.inputs import MAX_BODY_BYTES

_log = logging.getLogger("genresift.server")


def create_app(
    library: Library, *, token: str | None = None, loopback_only: bool = True, demo: bool = False
) -> Flask:
    """Return an app that serves `library`, which the caller closes."""
    app = Flask(__name__)
    app.config.update(LIBRARY=library, DEMO=demo)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES)
    app.json.sort_keys = False  # type: ignore[attr-defined]  # Facets come largest first.
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True

    guards = Guards(token, loopback_only)
    app.before_request(guards.check_request)
    app.after_request(guards.protect_response)
    app.register_error_handler(Exception, _error_response)

    for module in (api, web, saved, corrections, lenses, blocklists):
        app.register_blueprint(module.blueprint)
    return app


def _error_response(error: Exception) -> Response:
    status, message = _explain(error)
    near = {"near": error.near} if isinstance(error, NoSuchPageError) and error.near else {}
    if _wants_page():
        # A link from elsewhere is refused unread, but the user may follow it again from here.
        ask = isinstance(error, FromAnotherPage) and request.endpoint == "web.search"
        template = "continue.html" if ask else "error.html"
        response = make_response(render_template(template, message=message, status=status, **near))
    else:
        response = jsonify(error=message, **near)
    response.status_code = status
    if isinstance(error, HTTPException):
        response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _wants_page() -> bool:
    return request.blueprint != "api" and "text/html" in request.headers.get("Accept", "")


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case MethodNotAllowed():
            return 405, f"This address does not take {request.method} requests."
        case HTTPException(code=404) if request.url_rule is None:
            advice = "" if _wants_page() else "; /openapi.json describes the API"
            return 404, f"There is nothing at this address{advice}."
        case HTTPException():
            return error.code or 500, error.description or error.name
        case NoSuchPageError() | NoSuchGenreError():
            return 404, str(error)
        case ConflictError():
            return 409, str(error)
        case StoreError():
            return 503, str(error)
        case TooLargeError():
            return 413, str(error)
        case UserError():
            return 400, str(error)
    # The exception's own message is left out, as it may quote a query or an address.
    frames = "".join(traceback.format_tb(error.__traceback__))
    _log.error("%s in %s\n%s", type(error).__name__, request.endpoint, frames)
    return 500, "Genresift met a fault of its own; the server's log says where."

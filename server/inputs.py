"""What a handler is given: the library, and the request's parameters and body, within limits.

Whatever is wrong gets a plain sentence. The limits of a page and a query stand with their parsers.
"""

import json
import re
from typing import TYPE_CHECKING, Any

from flask import current_app, request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnsupportedMediaType

from genretagger.records import json_fields

if TYPE_CHECKING:
    from index.library import Library

MAX_BODY_BYTES = 32_000_000
MAX_HEADER_BYTES = 64_000
# Brackets, commas and numbers cost some twenty times their size in memory once decoded.
MAX_JSON_STRUCTURE_BYTES = 1_000_000
MAX_JSON_STRINGS = 100_000
MAX_RESULTS = 200
MAX_OFFSET = 1_000_000
MAX_LENS_FILE_BYTES = 1_000_000

_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def library() -> "Library":
    return current_app.config["LIBRARY"]


def text(name: str) -> str:
    return request.args.get(name, "").strip()


def required_text(name: str) -> str:
    if not (value := text(name)):
        raise BadRequest(f"The parameter {name!r} is missing.")
    return value


def number(name: str, *, default: int, least: int = 0, most: int) -> int:
    value = text(name) or str(default)
    if not re.fullmatch("[0-9]{1,12}", value) or not least <= int(value) <= most:
        raise BadRequest(f"The parameter {name!r} must be a whole number from {least} to {most:,}.")
    return int(value)


def flag(name: str) -> bool:
    value = text(name).lower()
    if value not in ("1", "true", "0", "false", ""):
        raise BadRequest(f"The parameter {name!r} must be 1 or 0.")
    return value in ("1", "true")


def choice(name: str, choices: tuple[Any, ...]) -> Any:
    """Return one of the choices, of which the first is the default."""
    if (value := text(name).lower() or choices[0]) not in choices:
        raise BadRequest(f"The parameter {name!r} must be one of {', '.join(choices)}.")
    return value


def string_field(body: dict[str, Any], name: str) -> str:
    if not isinstance(value := body.get(name), str):
        raise BadRequest(f"The field {name!r} must be a string.")
    return value.encode(errors="replace").decode()  # JSON can spell half a surrogate pair.


def boolean_field(body: dict[str, Any], name: str, default: bool | None = None) -> bool:
    if not isinstance(value := default if body.get(name) is None else body[name], bool):
        raise BadRequest(f"The field {name!r} must be true or false.")
    return value


def json_body() -> dict[str, Any]:
    """Return the fields of the JSON object in the body."""
    # No web page can send this type to another origin without a preflight, which we never grant.
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON, with the header Content-Type: application/json.")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise RequestEntityTooLarge(f"The request is larger than {MAX_BODY_BYTES:,} bytes.")
    try:
        source = request.get_data(cache=False).decode("utf-8-sig")
        if len(_JSON_STRING.sub("", source, count=MAX_JSON_STRINGS)) > MAX_JSON_STRUCTURE_BYTES:
            raise RequestEntityTooLarge("The JSON holds too many values.")
        body = json.loads(source)
    except RecursionError as error:
        raise BadRequest("The JSON is nested too deeply.") from error
    except ValueError as error:
        raise BadRequest(f"The body is not JSON in UTF-8: {error}.") from error
    if not isinstance(body, dict):
        raise BadRequest("The body must be a JSON object.")
    return json_fields(body)

"""JSON Lines, an array of objects, or indented objects: read one at a time, typed, and written."""

import base64
import io
import json
import math
import re
from collections.abc import Callable, Generator, Iterator, Mapping
from itertools import islice
from typing import Any, TypeAlias

from genrebase.errors import RecordError, TooLargeError
from pagefiles import streams
from pagefiles.fields import Row
from pagefiles.streams import MAX_LINE_CHARS, MAX_LIST_BYTES, UNDECODED

LINES_SUFFIXES = {".jsonl", ".ndjson"}
NOT_AN_OBJECT = "A record must be a JSON object."

_CHUNK_CHARS = 500_000
# Decoded, a string, bracket or comma takes up to 100 bytes. Links may bring more of them along.
_FREE_TOKENS = 1_000_000
_TOKENS_PER_LINK = 100
_MAX_TOKENS = 8_000_000
_MAX_SHAPE_DEPTH = 16
# Past this, an object's keys are data, such as words or addresses, and not fields.
_MAX_FIELDS = 1_000

_OPENS_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_OPENS_DOCUMENT = re.compile(r"\s*+(?:\[\s*+\{|[\[{][ \t]*+[\r\n])")
_VALUE_START = re.compile(r"[^\s,\[\]\ufeff]")
_CUT_OBJECT = re.compile(r"\{.*[^}\r\n]")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{,]', re.DOTALL)
# Not strict: a tab typed inside a string has only one meaning.
_DECODER = json.JSONDecoder(strict=False)

Shape: TypeAlias = "str | list[Shape] | dict[str, Shape]"
"""The type of a column: a list of one shape, an object of shapes, or the name of a plain type.

Those are null, bool, int, float, string, long (an integer that a float would round) and json
(whatever has no one type).
"""
_PLAIN_SHAPES = {type(None): "null", bool: "bool", float: "float", str: "string"}


def is_json(opening: str, suffix: str) -> bool:
    return suffix in {*LINES_SUFFIXES, ".json"} or _OPENS_JSON.match(opening) is not None


def json_rows(name: str, head: bytes, stream: io.BufferedReader) -> Iterator[Row]:
    """A bad line of JSON Lines spoils only itself. Any other JSON ends at its first fault."""
    encoding = json.detect_encoding(head)
    with streams.text_stream(stream, encoding) as text:
        if opening := _OPENS_DOCUMENT.match(head.decode(encoding, "replace")):
            rest = yield from _values(name, 1, "", text.read)
            if "[" in opening[0] and "]" not in rest:
                raise RecordError("It is cut short: its array is not closed.")
            return
        for number, line in enumerate(streams.text_lines(text, MAX_LINE_CHARS), 1):
            try:
                if len(line) > MAX_LINE_CHARS:
                    raise TooLargeError(f"The line is over {MAX_LINE_CHARS:,} characters.")
                _check_structure(line)
                if line.lstrip().startswith(("[", "]")):
                    raise RecordError(NOT_AN_OBJECT)
                yield from _values(name, number, line, None)
            except RecordError as error:
                if number > 1 and len(line) <= MAX_LINE_CHARS and _CUT_OBJECT.fullmatch(line):
                    raise RecordError(f"It is cut short in line {number}.") from error
                yield Row(f"{name}:{number}", {}, error=str(error))


def _values(
    name: str, line: int, text: str, read: Callable[[int], str] | None
) -> Generator[Row, None, str]:
    """Decode value after value from `text` and what `read` adds. An array counts as its members.

    Return what follows the last value.
    """
    position = 0
    while True:
        fault = None
        if found := _VALUE_START.search(text, position):
            line += text.count("\n", position, found.start())
            position, origin = found.start(), f"{name}:{line}"
            try:
                value, end = _DECODER.raw_decode(text, position)
            except (ValueError, RecursionError) as error:
                fault = error
            else:
                if not isinstance(value, dict):
                    yield Row(origin, {}, error=NOT_AN_OBJECT)
                elif text.find(UNDECODED, position, end) != -1:
                    yield Row(origin, {}, error="The text is not UTF-8; save the file as UTF-8.")
                else:
                    yield Row(origin, value, size=end - position)
                line += text.count("\n", position, end) if read else 0
                position = end
                continue
        # The value may only be cut off by the end of what has been read.
        if read and _may_be_cut(fault) and (more := read(max(len(text) - position, _CHUNK_CHARS))):
            streams.check_size(len(text) - position, MAX_LIST_BYTES)
            text, position = text[position:] + more, 0
            _check_structure(text)
        elif fault:
            rest = f" from line {line} on" if read else ""
            raise RecordError(f"This is not valid JSON{rest} ({_spelt(fault)}).")
        else:
            return text[position:]


def _may_be_cut(fault: Exception | None) -> bool:
    if not isinstance(fault, json.JSONDecodeError):
        return fault is None
    is_near_end = fault.pos >= len(fault.doc) - len("\\ud83d\\ude00")
    return is_near_end or fault.msg.startswith("Unterminated string")


def _spelt(fault: Exception) -> str:
    if isinstance(fault, json.JSONDecodeError):
        return f"{fault.msg.lower().removesuffix(' at')} at column {fault.colno}"
    return "nested too deeply" if isinstance(fault, RecursionError) else "a number is too long"


def _check_structure(text: str) -> None:
    """Refuse JSON that would take far more memory than its links and text account for."""
    if len(text) <= _FREE_TOKENS:
        return
    allowed = min(_FREE_TOKENS + _TOKENS_PER_LINK * text.count('"http'), _MAX_TOKENS)
    at_most = text.count('"') // 2 + sum(map(text.count, "[{,"))
    if at_most > allowed and any(islice(_TOKEN.finditer(text), allowed, None)):
        raise TooLargeError(f"A JSON value has more than {allowed:,} strings, brackets and commas.")


def shape_of(value: Any, depth: int = 0) -> Shape:
    if plain := _PLAIN_SHAPES.get(type(value)):
        return plain
    if isinstance(value, int):
        return "int" if abs(value) <= 2**53 else "long" if -(2**63) <= value < 2**63 else "json"
    if depth == _MAX_SHAPE_DEPTH or (isinstance(value, dict) and len(value) > _MAX_FIELDS):
        return "json"
    if isinstance(value, dict):
        return {key: shape_of(inner, depth + 1) for key, inner in value.items()}
    member: Shape = "null"
    for inner in value:
        member = _merged(member, shape_of(inner, depth + 1))
    return [member]


def add_columns(columns: dict[str, Shape], more: Mapping[str, Shape]) -> None:
    """Widen `columns` so that they also hold the values of `more`."""
    for name, shape in more.items():
        columns[name] = _merged(columns.get(name, "null"), shape)


def _merged(one: Shape, other: Shape) -> Shape:
    if other in (one, "null"):
        return one
    if one == "null":
        return other
    if isinstance(one, list) and isinstance(other, list):
        return [_merged(one[0], other[0])]
    if isinstance(one, dict) and isinstance(other, dict):
        add_columns(fields := dict(one), other)
        return fields if len(fields) <= _MAX_FIELDS else "json"
    wider = other if one == "int" else one if other == "int" else None
    return wider if wider in ("long", "float") else "json"


def json_text(value: object) -> str:
    """Spell a value as valid JSON on one line, whatever types it holds."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (ValueError, TypeError):
        text = json.dumps(json_value(value), ensure_ascii=False)
    # JSON allows these raw, but many readers of lines break at them.
    for line_break in "\x85\u2028\u2029":
        text = text.replace(line_break, f"\\u{ord(line_break):04x}")
    return text


def json_value(value: Any) -> Any:
    """JSON has no NaN or infinity, which become null, and no bytes, which become Base64."""
    if isinstance(value, dict):
        return {json_value(key): json_value(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(json_value, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value if value is None or isinstance(value, str | int) else str(value)

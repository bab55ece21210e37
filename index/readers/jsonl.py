"""The objects of a JSON file, one at a time: JSON Lines, an array, or indented objects."""

import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from genrebase.errors import RecordError, TooLargeError
from index.readers.items import Problem
from index.readers.limits import MAX_LINE_CHARS, MAX_LIST_BYTES
from index.readers.streams import check_size, guarded, unpacked

_CHUNK_CHARS = 500_000
_MAX_FAULTS = 100
_MAX_INDENT = 16
# Decoded, a string, bracket or comma takes up to 100 bytes. Links may bring more of them along.
_FREE_TOKENS = 1_000_000
_TOKENS_PER_LINK = 100
_MAX_TOKENS = 8_000_000

_NOT_AN_OBJECT = "A record must be a JSON object."
_NOT_DATA = re.compile(r"\s*+(?:$|#|//|```)")
_OPENS_DOCUMENT = re.compile(r"(?:\s*+(?:#|//|```).*+)*+\s*+(?:\[\s*+\{|[\[{][ \t]*+[\r\n])")
_BETWEEN_VALUES = re.compile(r"(?:[\s,\[\]]++|(?:#|//|```).*+)*+")
_OBJECT_ON_NEW_LINE = re.compile(r"\n(?P<indent>[ \t]*+)(?=\{)")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{,]', re.DOTALL)
_UNDECODED = re.compile("[\udc80-\udcff]")
# Not strict: a tab typed inside a string has only one meaning.
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class JsonValue:
    file: str
    line: int
    value: dict[str, Any]

    @property
    def origin(self) -> str:
        return f"{self.file}:{self.line}"


def read_json_values(path: Path) -> Iterator[JsonValue | Problem]:
    """Stream the values of a `.jsonl` file, compressed or not. A bad line does not end it."""

    def values() -> Iterator[JsonValue | Problem]:
        with path.open("rb") as file:
            yield from json_values(str(path), *unpacked(file))

    return guarded(str(path), values())


def json_values(name: str, head: bytes, stream: io.BufferedReader) -> Iterator[JsonValue | Problem]:
    encoding = json.detect_encoding(head)
    # Undecodable bytes spoil their own value only.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with io.TextIOWrapper(stream, encoding, errors) as text:
        if _OPENS_DOCUMENT.match(head.decode(encoding, "replace")):
            yield from _Scanner(name, 1, "", text.read).values()
            return
        for number, line in enumerate(_lines(text), 1):
            try:
                yield from _line_values(name, number, line)
            except RecordError as error:
                yield Problem(f"{name}:{number}", str(error))


def _lines(text: io.TextIOBase) -> Iterator[str | None]:
    """Yield each line, or None for one past the limit, which is never held whole."""
    while line := text.readline(MAX_LINE_CHARS + 1):
        if len(line) <= MAX_LINE_CHARS:
            # Files joined with `cat` have byte-order marks in the middle.
            yield line.removeprefix("\ufeff")
            continue
        yield None
        while line and not line.endswith("\n"):
            line = text.readline(_CHUNK_CHARS)


def _line_values(name: str, number: int, line: str | None) -> Iterator[JsonValue | Problem]:
    if line is None:
        raise TooLargeError(f"The line is over {MAX_LINE_CHARS:,} characters.")
    if _NOT_DATA.match(line):
        return
    if _BETWEEN_VALUES.fullmatch(line):
        raise RecordError(_NOT_AN_OBJECT)
    _check_structure(line)
    yield from _Scanner(name, number, line.rstrip(), lambda size: "").values()


class _Scanner:
    """Decodes value after value from a window of text. An array counts as its members."""

    def __init__(self, name: str, line: int, text: str, read: Callable[[int], str]) -> None:
        self._name = name
        self._line = line
        self._text = text
        self._position = 0
        self._read = read

    def values(self) -> Iterator[JsonValue | Problem]:
        faults = 0
        while self._skip_punctuation():
            yield (value := self._next_value())
            faults += isinstance(value, Problem)
            if faults == _MAX_FAULTS:
                raise RecordError("The JSON has too many faults to read on.")

    def _next_value(self) -> JsonValue | Problem:
        line = self._line
        origin = f"{self._name}:{line}"
        try:
            value, end = self._decode()
        except (ValueError, RecursionError) as error:
            self._skip_to_next_object()
            return Problem(origin, f"This is not valid JSON ({_fault(error)}).")
        if not isinstance(value, dict):
            newline = self._text.find("\n", end)
            self._move_to(len(self._text) if newline == -1 else newline)
            return Problem(origin, _NOT_AN_OBJECT)
        is_undecoded = not self._text.isascii() and _UNDECODED.search(
            self._text, self._position, end
        )
        self._move_to(end)
        if is_undecoded:
            return Problem(origin, "The text is not UTF-8; save the file as UTF-8.")
        return JsonValue(self._name, line, value)

    def _decode(self) -> tuple[object, int]:
        while True:
            try:
                return _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                is_near_end = error.pos >= len(self._text) - len("\\ud83d\\ude00")
                may_be_cut = is_near_end or error.msg.startswith("Unterminated string")
                if not (may_be_cut and self._read_more()):
                    raise

    def _skip_punctuation(self) -> bool:
        """Move to the next value, and say whether there is one."""
        while True:
            between = _BETWEEN_VALUES.match(self._text, self._position)
            self._move_to(between.end() if between else self._position)
            if self._position < len(self._text):
                return True
            if not self._read_more():
                return False

    def _skip_to_next_object(self) -> None:
        """Go on at an object that starts a line and is indented no deeper than the broken one."""
        line_start = self._text.rfind("\n", 0, self._position) + 1
        indent = min(self._position - line_start, _MAX_INDENT)
        while True:
            for match in _OBJECT_ON_NEW_LINE.finditer(self._text, self._position):
                if len(match["indent"]) <= indent:
                    self._move_to(match.end())
                    return
            self._move_to(max(self._position, len(self._text) - _MAX_INDENT - 1))
            if not self._read_more():
                self._move_to(len(self._text))
                return

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """Drop what is done, but for its indent, and at least double what is not."""
        pending = len(self._text) - self._position
        check_size(pending, MAX_LIST_BYTES)
        size = min(max(pending, _CHUNK_CHARS), MAX_LIST_BYTES + 1 - pending)
        if not (more := self._read(size)):
            return False
        kept = min(self._position, _MAX_INDENT + 1)
        self._text, self._position = self._text[self._position - kept :] + more, kept
        _check_structure(self._text)
        return True


def _check_structure(text: str) -> None:
    """Refuse JSON that would take far more memory than its links and text account for."""
    if len(text) <= _FREE_TOKENS:
        return
    allowed = min(_FREE_TOKENS + _TOKENS_PER_LINK * text.count('"http'), _MAX_TOKENS)
    at_most = text.count('"') // 2 + sum(map(text.count, "[{,"))
    if at_most > allowed and any(islice(_TOKEN.finditer(text), allowed, None)):
        raise TooLargeError(f"A JSON value has more than {allowed:,} strings, brackets and commas.")


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.lower().removesuffix(' at')} at column {error.colno}"
    return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"

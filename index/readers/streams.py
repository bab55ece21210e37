"""Byte streams: unpacking them, looking ahead in them and reading them within a limit."""

import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from w3lib.encoding import html_to_unicode

from genrebase.errors import RecordError, TooLargeError
from index.readers.items import Problem
from pagegenre.limits import MAX_PAGE_CHARS

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

HEAD_BYTES = 4_096
_CHUNK_BYTES = 1 << 16
_ENCODING_SAMPLE_BYTES = 200_000
# A frame, or the frame of notes that `pzstd` puts before it.
_ZSTD_MAGIC = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
# Large dumps are packed with `--long=31`, which is refused unless it is asked for.
_ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}

T = TypeVar("T")


class _PeekedStream(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto1(buffer)


def unpacked(stream: io.BufferedIOBase) -> tuple[bytes, io.BufferedReader]:
    """Return the first bytes and the whole of a stream, decompressed from gzip, xz or zstd."""
    head, whole = _peek(stream)
    if head.startswith(b"\x1f\x8b"):
        return _peek(gzip.GzipFile(fileobj=whole))
    if head.startswith(b"\xfd7zXZ\x00"):
        return _peek(lzma.LZMAFile(whole))
    if head.startswith(_ZSTD_MAGIC):
        return _peek(zstd.ZstdFile(whole, options=_ZSTD_OPTIONS))
    return head, whole


def _peek(stream: io.BufferedIOBase) -> tuple[bytes, io.BufferedReader]:
    head = stream.read(HEAD_BYTES)
    return head, io.BufferedReader(_PeekedStream(head, stream), buffer_size=_CHUNK_BYTES)


def read_within(stream: io.BufferedIOBase, limit: int) -> bytes:
    data = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        data.write(chunk)
        check_size(data.tell(), limit)
    return data.getvalue()


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"It is larger than {limit / 1e6:g} MB.")


def check_length(length: int) -> None:
    if length > MAX_PAGE_CHARS:
        raise TooLargeError(f"It is longer than {MAX_PAGE_CHARS:,} characters.")


def check_content(text: str) -> str:
    """Return a document's text, unless it is empty or too long."""
    if not text.strip():
        raise RecordError("It is empty.")
    check_length(len(text))
    return text


def decode(data: bytes, content_type: str | None = None) -> str:
    """Turn HTML or XML into text as a browser would."""
    # w3lib's detector panics on a page that is cut off right after this.
    if data[-5:].lower() == b"<meta":
        data += b" "
    return html_to_unicode(content_type, data)[1]


def decode_text(data: bytes, content_type: str | None = None) -> str:
    """Turn plain text into a string, with its lines ended by \\n."""
    text = data.decode(text_encoding(data, content_type), "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_encoding(data: bytes, content_type: str | None = None) -> str:
    """Name the encoding of plain text, in which `<meta charset>` declares nothing."""
    # ASCII tells nothing, so the sample is taken from where it ends.
    first = re.search(rb"[\x80-\xff\x1b]", data)
    start = max(first.start() - HEAD_BYTES, 0) if first else 0
    sample = data[start : start + _ENCODING_SAMPLE_BYTES]
    # Exports cut long titles in the middle of a character, which must not garble all the others.
    text = sample.decode(errors="replace")
    if 3 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        sample = text.encode()
    return html_to_unicode(content_type, sample.replace(b"<", b" "))[0]


@contextmanager
def explaining_failures() -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
        raise RecordError("The compressed data is damaged or cut short.") from error
    except OSError as error:
        raise RecordError(f"It cannot be read: {error.strerror or error}.") from error


def guarded(origin: str, items: Iterator[T]) -> Iterator[T | Problem]:
    """Pass on what a reader yields; if its file gives out, end with a problem that says why."""
    try:
        with explaining_failures():
            yield from items
    except RecordError as error:
        yield Problem(origin, str(error))

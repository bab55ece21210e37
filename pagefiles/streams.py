"""Byte streams: their compression, their encoding, and how much of them is taken.

Sizes count bytes after decompression.
"""

import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any, TypeVar

from genrebase.errors import RecordError, TooLargeError

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

MAX_DOCUMENT_BYTES = 50_000_000
MAX_LIST_BYTES = 100_000_000
# Room for the largest page even when JSON spells every character as \uXXXX.
MAX_LINE_CHARS = 64_000_000

COMPRESSION_SUFFIXES = (".gz", ".xz", ".zst", ".zstd")
HEAD_BYTES = 4_096
CHUNK_BYTES = 1 << 16
ENCODING_SAMPLE_BYTES = 200_000

# Stands for bytes that are not in a file's encoding, since no encoding can spell it.
UNDECODED = "\udcff"
codecs.register_error("pagefiles.mark", lambda error: (UNDECODED, error.end))

# A frame, or the frame of notes that `pzstd` puts before it.
_ZSTD_MAGIC = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
# Large dumps are packed with `--long=31`, which is refused unless it is asked for.
_ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}

T = TypeVar("T")


@dataclass(frozen=True)
class Problem:
    """Something that could not be read, at a file, `file:line` or address, and one sentence why."""

    origin: str
    reason: str

    def __str__(self) -> str:
        return f"{self.origin}: {self.reason}"


@dataclass(frozen=True)
class Skipped:
    """Something left out on purpose. `reason` names its kind, so that the like can be counted."""

    origin: str
    reason: str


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


def content_suffix(path: PurePath) -> str:
    """Return the suffix in lower case, looking past that of the compression."""
    return unpacked_name(path).suffix.lower()


def unpacked_name(path: PurePath) -> PurePath:
    return PurePath(path.stem if path.suffix.lower() in COMPRESSION_SUFFIXES else path.name)


def packed(file: IO[bytes], name: PurePath) -> AbstractContextManager[Any]:
    """Give a stream that writes to `file`, compressed as the ending of `name` says."""
    suffix = name.suffix.lower()
    if suffix == ".gz":
        # Without a name or a time in it, the same content gives the same bytes.
        return gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0)
    if suffix == ".xz":
        return lzma.LZMAFile(file, "wb", preset=1)
    return zstd.ZstdFile(file, "wb") if suffix in COMPRESSION_SUFFIXES else nullcontext(file)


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
    return head, io.BufferedReader(_PeekedStream(head, stream), buffer_size=CHUNK_BYTES)


class _PeekedStream(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto1(buffer)


def standard_input() -> Any:
    try:
        # A reader of our own: Python aborts if it exits while a thread is waiting in `sys.stdin`.
        return io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    except io.UnsupportedOperation:
        return sys.stdin.buffer


def read_within(stream: Any, limit: int) -> bytes:
    data = io.BytesIO()
    while chunk := stream.read(CHUNK_BYTES):
        data.write(chunk)
        check_size(data.tell(), limit)
    return data.getvalue()


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"It is larger than {limit / 1e6:g} MB.")


def decode(data: bytes, content_type: str | None = None) -> str:
    """Turn HTML or XML into text as a browser would."""
    from w3lib.encoding import html_to_unicode

    # w3lib's detector panics on a page that is cut off right after this.
    if data[-5:].lower() == b"<meta":
        data += b" "
    return html_to_unicode(content_type, data)[1]


def decode_text(data: bytes, content_type: str | None = None) -> str:
    """Turn plain text into a string, with its lines ended by \\n."""
    text = data.decode(text_encoding(io.BytesIO(data), content_type), "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def text_encoding(stream: IO[bytes], content_type: str | None = None) -> str:
    """Name the encoding of plain text, in which `<meta charset>` declares nothing."""
    # ASCII tells nothing, and may go on for most of a file.
    before = b""
    while (chunk := stream.read(ENCODING_SAMPLE_BYTES)) and chunk.isascii():
        before = chunk
    sample = before + chunk + stream.read(ENCODING_SAMPLE_BYTES)
    # Exports cut long titles in the middle of a character, which must not garble all the others.
    text = sample.decode(errors="replace")
    is_utf8 = 3 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))
    # ISO-2022 is ASCII with escapes.
    if is_utf8 and "\x1b" not in text and "charset" not in (content_type or "").lower():
        return "utf-8"
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(content_type, sample.replace(b"<", b" "))[0]


def text_stream(stream: IO[bytes], encoding: str) -> io.TextIOWrapper:
    """Read text with its line ends as they are, and `UNDECODED` for bytes that are none."""
    return io.TextIOWrapper(stream, encoding, "pagefiles.mark", newline="")


def text_lines(text: io.TextIOBase, limit: int) -> Generator[str, None, None]:
    """Yield each line. One that is past the limit is cut just beyond it, and never held whole."""
    with text:
        while line := text.readline(limit + 1):
            # Files joined with `cat` have byte-order marks in the middle.
            yield line if len(line) > limit else line.removeprefix("\ufeff")
            while line and not line.endswith(("\n", "\r")):
                line = text.readline(CHUNK_BYTES)

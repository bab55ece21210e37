"""A text file that may be a list or a sheet, read line by line."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from genrebase.errors import TooLargeError
from index.readers.limits import MAX_LIST_LINES, MAX_ROW_CHARS
from index.readers.streams import text_encoding

_SAMPLE_CHARS = 1_000_000


@dataclass
class TextFile:
    data: bytes

    @cached_property
    def sample(self) -> str:
        """Enough of the start to tell what the file is."""
        with self._open() as text:
            return text.read(_SAMPLE_CHARS).removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        with self._open() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARS + 1), ""), 1):
                if len(line) > MAX_ROW_CHARS:
                    raise TooLargeError(f"Line {number} is over {MAX_ROW_CHARS:,} characters.")
                if number > MAX_LIST_LINES:
                    raise TooLargeError(f"It has more than {MAX_LIST_LINES:,} lines.")
                yield line.removeprefix("\ufeff")

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), text_encoding(self.data), "replace")

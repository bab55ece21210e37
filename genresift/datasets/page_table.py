"""Web archives, and whatever else `genresift add` reads, as a table with a row for each page."""

from collections.abc import Callable, Iterator

from genrebase.errors import RecordError
from genresift.datasets.rows import Row, Table
from genresift.datasets.shapes import Shape
from index.readers.items import Item, Problem, RecordItem, Skipped

_COLUMNS = ("url", "captured", "title", "snippet", "html", "text")


class PageTable(Table):
    suffix = ".jsonl"

    def __init__(self, name: str, read: Callable[[], Iterator[Item]]) -> None:
        self.name = name
        self._read = read

    @property
    def columns(self) -> dict[str, Shape]:
        return dict.fromkeys(_COLUMNS, "string")

    def rows(self) -> Iterator[Row | Skipped]:
        for item in self._read():
            if isinstance(item, RecordItem):
                cells = {name: getattr(item.record, name) for name in _COLUMNS}
                yield Row(item.origin, cells, item.record)
            elif isinstance(item, Problem):
                if item.origin == self.name:
                    raise RecordError(item.reason)
                yield Row(item.origin, {}, error=item.reason)
            elif isinstance(item, Skipped):
                yield item

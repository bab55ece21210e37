"""Search topics with TREC relevance judgements, and queries that each look for one page."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from genrebase.errors import UserError
from index.readers.streams import decode_text

_JUDGEMENT = re.compile(r"([^\s,;]+)[\s,;]+[^\s,;]+[\s,;]+(\S+?)[\s,;]+(-?\d+)")


@dataclass(frozen=True)
class Topic:
    id: str
    query: str
    genre: str
    relevant: Mapping[str, int]
    """The grade of each relevant page, by its id or URL."""


@dataclass(frozen=True)
class KnownItem:
    """What someone types to find one page again."""

    page: str
    query: str
    kind: str


def read_topics(topics: Path, qrels: Path) -> list[Topic]:
    """Read a table with the columns id, query and genre, and lines of "topic 0 page grade"."""
    relevant = _read_qrels(qrels)
    found = [
        Topic(name, query, genre, relevant[name.casefold()])
        for name, query, genre in _read_table(topics, ("id", "query", "genre"))
    ]
    if not found:
        raise UserError(f"{topics} holds no topics.")
    if unjudged := [topic.id for topic in found if not topic.relevant]:
        raise UserError(f"{qrels} names no relevant page for the topic {unjudged[0]!r}.")
    return found


def read_known_items(path: Path) -> list[KnownItem]:
    """Read a table with the columns id and query, and perhaps kind."""
    if not (rows := _read_table(path, ("id", "query"), optional=("kind",))):
        raise UserError(f"{path} holds no queries.")
    return [KnownItem(*row) for row in rows]


def _read_table(
    path: Path, required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> list[list[str]]:
    text = decode_text(path.read_bytes())
    for delimiter in "\t,;|":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
        rows = ([cell.strip() for cell in row] for row in reader)
        for row in rows:
            headings = [cell.lower() for cell in row]
            if set(required) <= set(headings):
                named = (dict(zip(headings, row, strict=False)) for row in rows if any(row))
                return [
                    _cells(row, required, optional, f"{path}:{reader.line_num}") for row in named
                ]
    raise UserError(f"{path} needs a header with the columns {', '.join(required)}.")


def _cells(
    row: dict[str, str], required: tuple[str, ...], optional: tuple[str, ...], origin: str
) -> list[str]:
    if empty := [name for name in required if not row.get(name)]:
        raise UserError(f"{origin}: The {empty[0]} is missing.")
    return [row.get(name, "") for name in required + optional]


def _read_qrels(path: Path) -> defaultdict[str, dict[str, int]]:
    relevant: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for number, line in enumerate(map(str.strip, decode_text(path.read_bytes()).splitlines()), 1):
        if not line.strip(",;") or line.startswith("#"):
            continue
        if not (match := _JUDGEMENT.fullmatch(line[:10_000])):
            raise UserError(f'{path}:{number}: A judgement reads "topic 0 page grade".')
        if int(match[3]) > 0:
            relevant[match[1].casefold()][match[2]] = int(match[3])
    return relevant

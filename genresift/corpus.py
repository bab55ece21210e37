"""Labelled records for training and evaluation, from tables, folders per genre or a corpus."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from genrebase.addresses import enclosing_sites, site_of
from genrebase.errors import RecordError, UserError
from genretagger.corrections import Correction, Judgements, SiteCorrection
from genretagger.genres import GenreList
from genretagger.records import Record
from genretagger.training.examples import Example
from index.entries import entry_from_json
from index.readers.items import RecordItem
from index.readers.sources import read_source
from pagefiles.fields import Fields, Row, lookup
from pagefiles.streams import Problem
from pagefiles.tables import read_tables, table_files

Report = Callable[[Problem], None]
# The genres that a record has, and those that it may have.
Labels = tuple[tuple[str, ...], tuple[str, ...]]

LISTED_URLS = "listed-urls"

_WRITTEN = "model-written"
_TRAINING_PARTS = (
    "pages/train", "world/train", "results/train", "results/written", "web/train",
    "multilingual/train",
)  # fmt: skip


class Register(NamedTuple):
    """A text of this register has all of `genres`, may have `possible` ones, and has no other.

    `counted` are the tags that count as finding it, in the mean recall by register.
    """

    genres: str
    possible: str
    counted: str = ""


REGISTERS = {
    "ne": Register("journalistic", "blog commercial index", "journalistic"),
    "sr": Register("journalistic", "blog", "journalistic"),
    "nb": Register("blog", "personal", "blog personal"),
    "ob": Register("blog", "personal journalistic review", "blog"),
    "re": Register("recipe informative", "blog personal", "recipe"),
    "HI": Register("informative how-to", "blog documentation community", "how-to recipe"),
    "ID": Register("community", "", "community"),
    "LY": Register("poetry", "blog personal", "poetry"),
    "ra": Register("scientific", "", "scientific"),
    "fi": Register("faq", "informative documentation commercial", "faq"),
    "lt": Register("official", "", "official"),
    "rv": Register("review", "blog community personal shopping", "review"),
    "ds": Register("", "shopping commercial index", "shopping commercial"),
    "en": Register("informative", "", "informative"),
    "ed": Register("journalistic", "blog"),
    "it": Register("", "journalistic blog"),
    "rs": Register("", "blog informative personal"),
    "av": Register("", "informative how-to blog entertainment community"),
    "dtp": Register("", "informative commercial personal index content-delivery shopping"),
}

# No register, and no list of sites, says whether a record is one of these.
_UNNAMED = ("listicle", "reference", "social", "video")
# These are too broad to say anything, unless one of their parts is named too.
_PARTS = {"NA": "ne sr nb", "IN": "en ra dtp fi lt", "OP": "rv ob rs av", "IP": "ds ed", "SP": "it"}


class RegisteredText(NamedTuple):
    """A text with the codes of its CORE registers."""

    record: Record
    codes: set[str]
    language: str | None


@dataclass(frozen=True)
class Columns:
    """Where a table has its records and their labels. Without a `label`, the usual names do."""

    fields: Fields = field(default_factory=Fields)
    label: str | None = None


def read_examples(
    paths: Iterable[Path], report: Report, columns: Columns | None = None
) -> list[Example]:
    """Read every labelled record. Of a corpus, only what is meant for training is read."""
    columns = columns or Columns()
    examples = [example for path in paths for example in _examples_in(path, report, columns)]
    if not examples:
        raise UserError(
            "No labelled records were found. Give a table with a column `genres` or `label`, or "
            "name its column with --label-field; or give a folder with one folder per genre."
        )
    return examples


def read_entries(paths: Iterable[Path], report: Report) -> Iterator[RecordItem]:
    """Read records of any kind, labelled or not."""
    for path in paths:
        for item in read_source(str(path)):
            if isinstance(item, Problem):
                report(item)
            elif isinstance(item, RecordItem):
                yield item


def read_registered_texts(path: Path, report: Report) -> Iterator[RegisteredText]:
    for row in _rows(path, report, Fields()):
        codes = set(str(lookup(row.cells, "register")).split())
        yield RegisteredText(row.record, codes, _language(row.cells))


def read_formatted_texts(path: Path, report: Report) -> Iterator[tuple[Record, str]]:
    """Read whole pages or texts, each with its `format`."""
    for row in _rows(path, report, Fields()):
        if row.record.has_content:
            yield row.record, str(lookup(row.cells, "format"))
        else:
            report(Problem(row.origin, "The record has no html or text."))


def corpus_file(path: Path, part: str) -> Path:
    """Return `path`, or if it is a corpus the records file of one part, such as "pages/test"."""
    return next(iter(sorted(path.glob(f"{part}.jsonl*"))), path)


def training_files(path: Path) -> list[Path]:
    """Return a corpus's files of training records, or none if `path` is no corpus."""
    return [file for part in _TRAINING_PARTS if (file := corpus_file(path, part)) != path]


def is_held_out(example: Example) -> bool:
    """A fifth of a corpus's listed sites is kept out of training, to measure what lists teach."""
    return zlib.crc32(example.group.encode()) % 5 == 0


def owner(record: Record) -> str | None:
    """Return the widest site that a record is part of: `python.org` for `docs.python.org`."""
    site = site_of(record.url or "")
    return enclosing_sites(site)[-1] if site else None


def genres_of(codes: str) -> Labels | None:
    """Return the sure and the possible genres for codes such as "NA nb", if they say enough."""
    given = set(codes.split())
    if "re" in given:
        given.discard("HI")
    is_vague = any(code in given and given.isdisjoint(_PARTS[code].split()) for code in _PARTS)
    registers = [register for code, register in REGISTERS.items() if code in given]
    if is_vague or not registers:
        return None
    genres = {genre for register in registers for genre in register.genres.split()}
    possible = {genre for register in registers for genre in register.possible.split()}
    possible.update(_UNNAMED)
    return tuple(sorted(genres)), tuple(sorted(possible - genres))


def _examples_in(path: Path, report: Report, columns: Columns) -> list[Example]:
    if not (path.is_dir() and (parts := training_files(path))):
        # In a folder per genre, the tables lie a level down and have no labels of their own.
        has_folders = path.is_dir() and not columns.label and path not in _table_folders(path)
        return _from_folders(path, report) if has_folders else _from_table(path, report, columns)
    examples = [example for part in parts for example in _from_table(part, report, columns)]
    if (listed := corpus_file(path, LISTED_URLS)) != path:
        examples += [
            replace(each, possible=tuple(name for name in _UNNAMED if name not in each.genres))
            for each in _from_table(listed, report, columns)
            if not is_held_out(each)
        ]
    return examples


def _table_folders(root: Path) -> set[Path]:
    return {file.parent for file in table_files(root)}


def _from_table(path: Path, report: Report, columns: Columns) -> list[Example]:
    """Unless a column is named, a record's `correction` or its site's beats its other labels."""
    of_sites: list[Correction] = []
    found: list[tuple[Example, Labels | None]] = []
    for row in _rows(path, report, columns.fields):
        try:
            record, labels = row.record, _labels(row.cells, columns.label)
            if not columns.label and lookup(row.cells, "correction") is not None:
                entry = entry_from_json(dict(row.cells))
                if isinstance(entry, SiteCorrection):
                    of_sites.append(entry)
                record = replace(record, correction=getattr(entry, "correction", None))
            found.append((_unlabelled(record, row), labels))
        except RecordError as error:
            report(Problem(row.origin, str(error)))
    if columns.label and found and all(labels is None for _, labels in found):
        raise UserError(f"{path} has no labels in {columns.label!r}, which --label-field names.")
    sites = Judgements(of_sites, GenreList({name for each in of_sites for name in each.genres}))
    examples = []
    for example, labels in found:
        url = example.record.url or ""
        of_site = [
            it.genres for it in sites.of_site(url, site_of(url)) if isinstance(it, Correction)
        ]
        corrections = (example.record.correction, *of_site)
        labels = next(((genres, ()) for genres in corrections if genres is not None), labels)
        if labels is not None:
            examples.append(replace(example, genres=_tidy(labels[0]), possible=labels[1]))
    return examples


def _unlabelled(record: Record, row: Row) -> Example:
    named = lookup(row.cells, "site") or lookup(row.cells, "query")
    group = str(named or owner(record) or record.id or row.origin)
    is_written = lookup(row.cells, "source") == _WRITTEN
    return Example(record, (), group, row.origin, (), is_written, _language(row.cells))


def _language(cells: Mapping[str, Any]) -> str | None:
    return str(lookup(cells, "language") or "").strip().lower() or None


def _labels(cells: Mapping[str, Any], column: str | None) -> Labels | None:
    """A cell holds a list, a number, or names between commas. An empty one is not a label."""
    for name in [column] if column else ["genres", "label"]:
        cell = lookup(cells, name)
        if isinstance(cell, str):
            # In a CSV file, a list is often spelt as JSON or Python spells it.
            is_list = cell.strip()[:1] + cell.strip()[-1:] == "[]"
            names = re.split("[,;]", cell.strip()[1:-1] if is_list else cell)
            cell = [each.strip(" '\"") for each in names] if cell.strip() else None
        if cell is not None and cell == cell:  # NaN is how pandas spells an empty cell.
            return tuple(filter(None, map(_name, cell if isinstance(cell, list) else [cell]))), ()
    return None if column else genres_of(str(lookup(cells, "register")))


def _name(label: object) -> str:
    if not isinstance(label, str | int | float):
        raise RecordError("A label must be a name or a number, or a list of them.")
    return str(label).removesuffix(".0") if isinstance(label, float) else str(label).strip()


def _from_folders(root: Path, report: Report) -> list[Example]:
    """Each folder's name is the genre of its pages. A page in two folders has both."""
    by_content: dict[object, Example] = {}
    for folder in sorted(root.glob("[!.]*/")):
        for entry in read_entries([folder], report):
            record = entry.record
            key = record.html or record.text or record
            known = by_content.get(
                key, Example(record, (), owner(record) or entry.origin, entry.origin)
            )
            by_content[key] = replace(known, genres=_tidy([*known.genres, folder.name]))
    return list(by_content.values())


def _rows(path: Path, report: Report, fields: Fields) -> Iterator[Row]:
    for row in read_tables(str(path), fields):
        if isinstance(row, Problem):
            report(row)
        elif isinstance(row, Row):
            yield row


def _tidy(genres: Iterable[str]) -> tuple[str, ...]:
    """Spaces and commas separate genres in queries, so a name cannot hold them."""
    names = (re.sub(r"[\s,]+", "-", genre.strip().lower()) for genre in genres)
    return tuple(dict.fromkeys(names))

"""Labelled records for training and evaluation, from files, folders per genre or a corpus."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from genrebase.addresses import enclosing_sites, site_of
from genrebase.errors import RecordError, UserError
from genresift.registers import Labels, genres_of
from genretagger.corrections import SiteCorrection
from genretagger.records import Record, genre_names, json_fields
from genretagger.training.examples import Example
from index.entries import entry_from_json
from index.readers.items import RecordItem
from index.readers.sources import read_source
from pagefiles.jsonfile import JsonValue, read_json_values
from pagefiles.streams import Problem

Report = Callable[[Problem], None]

LISTED_URLS = "listed-urls"

_WRITTEN = "model-written"
_TRAINING_PARTS = (
    "pages/train", "results/train", "results/written", "web/train", "multilingual/train"
)  # fmt: skip


class RegisteredText(NamedTuple):
    """A text with the codes of its CORE registers."""

    record: Record
    codes: set[str]
    language: str | None


def read_examples(paths: Iterable[Path], report: Report) -> list[Example]:
    """Read every labelled record. Of a corpus, only what is meant for training is read."""
    examples = [example for path in paths for example in _examples_in(path, report)]
    if not examples:
        raise UserError(
            "No labelled records were found. Give records with `genres` or `correction`, "
            "or a folder that holds one folder of pages per genre."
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
    for value in _reporting(read_json_values(path), report):
        try:
            fields = json_fields(value.value)
            codes = set(str(fields.get("register")).split())
            yield RegisteredText(Record.from_json(fields), codes, _language(fields))
        except RecordError as error:
            report(Problem(value.origin, str(error)))


def read_formatted_texts(path: Path, report: Report) -> Iterator[tuple[Record, str]]:
    """Read whole pages or texts, each with its `format`."""
    for value in _reporting(read_json_values(path), report):
        try:
            if not (record := Record.from_json(value.value)).has_content:
                raise RecordError("The record has no html or text.")
            yield record, str(json_fields(value.value).get("format"))
        except RecordError as error:
            report(Problem(value.origin, str(error)))


def corpus_file(path: Path, part: str) -> Path:
    """Return `path`, or if it is a corpus the records file of one part, such as "pages/test"."""
    return next(iter(sorted(path.glob(f"{part}.jsonl*"))), path)


def training_files(path: Path) -> list[Path]:
    """Return a corpus's files of training records, or none if `path` is no corpus."""
    return [file for part in _TRAINING_PARTS if (file := corpus_file(path, part)) != path]


def is_held_out(example: Example) -> bool:
    """A fifth of a corpus's listed sites is kept out of training, to measure what lists teach."""
    return zlib.crc32(example.group.encode()) % 5 == 0


def _examples_in(path: Path, report: Report) -> list[Example]:
    if not path.is_dir():
        return _from_records(path, report)
    if not (parts := training_files(path)):
        return _from_folders(path, report)
    examples = [example for part in parts for example in _from_records(part, report)]
    if (listed := corpus_file(path, LISTED_URLS)) != path:
        examples += [
            example for example in _from_records(listed, report) if not is_held_out(example)
        ]
    return examples


def _from_records(path: Path, report: Report) -> list[Example]:
    """A record's genres are its `correction`, else its site's, else those that it was given."""
    by_site: dict[str, tuple[str, ...]] = {}
    found: list[tuple[Example, Labels | None]] = []
    for value in _reporting(read_json_values(path), report):
        try:
            entry, fields = entry_from_json(value.value), json_fields(value.value)
            if isinstance(entry, SiteCorrection):
                by_site[entry.address] = entry.genres
            elif isinstance(entry, Record):
                found.append((_unlabelled(entry, fields, value.origin), _given_labels(fields)))
        except RecordError as error:
            report(Problem(value.origin, str(error)))
    examples = []
    for example, labels in found:
        corrections = (example.record.correction, *map(by_site.get, _sites(example.record)))
        labels = next(((genres, ()) for genres in corrections if genres is not None), labels)
        if labels is not None:
            examples.append(replace(example, genres=_tidy(labels[0]), possible=labels[1]))
    return examples


def _unlabelled(record: Record, fields: dict[str, Any], origin: str) -> Example:
    group = fields.get("site") or fields.get("query") or owner(record) or origin
    is_written = fields.get("source") == _WRITTEN
    return Example(record, (), str(group), origin, (), is_written, _language(fields))


def _language(fields: dict[str, Any]) -> str | None:
    return str(fields.get("language") or "").strip().lower() or None


def _given_labels(fields: dict[str, Any]) -> Labels | None:
    genres = genre_names(fields, "label" if fields.get("genres") is None else "genres")
    return genres_of(str(fields.get("register"))) if genres is None else (genres, ())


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


def _reporting(values: Iterable[JsonValue | Problem], report: Report) -> Iterator[JsonValue]:
    for value in values:
        if isinstance(value, Problem):
            report(value)
        else:
            yield value


def _tidy(genres: Iterable[str]) -> tuple[str, ...]:
    """Spaces and commas separate genres in queries, so a name cannot hold them."""
    names = (re.sub(r"[\s,]+", "-", genre.strip().lower()) for genre in genres)
    return tuple(dict.fromkeys(names))


def _sites(record: Record) -> tuple[str, ...]:
    site = site_of(record.url or "")
    return enclosing_sites(site) if site else ()


def owner(record: Record) -> str | None:
    """Return the widest site that a record is part of: `python.org` for `docs.python.org`."""
    return next(reversed(_sites(record)), None)

"""`genresift classify` without `--out`: each tagging on standard output."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict

from genrebase.errors import RecordError
from genrebase.workers import Workers
from genresift.datasets.batches import tagged_batches
from genresift.datasets.fields import Fields
from genresift.datasets.labelling import Progress, Settings, read_rows
from genresift.datasets.rows import Row
from genresift.datasets.sources import open_table
from genresift.datasets.summary import Summary
from genresift.terminal import console, print_json, printable, warn
from genretagger.explain import Reason, explain
from genretagger.genres import label, shown
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging

Reasons = dict[str, list[Reason]]


def print_taggings(
    sources: Sequence[str],
    workers: Workers[Tagger],
    settings: Settings,
    progress: Progress,
    *,
    explained: bool,
    as_json: bool,
) -> Summary:
    summary = Summary()
    for batch in tagged_batches(workers, _rows(sources, settings.fields, summary)):
        summary.count(batch)
        summary.problems.clear()  # With no column to hold them, all are said here.
        for row, tagging in batch:
            if tagging.error:
                warn(f"{row.origin}: {tagging.error}")
            elif settings.keeps(tagging):
                reasons = _reasons(workers.tagger, row, tagging) if explained else None
                (_print_json if as_json else _print)(row, tagging, reasons)
        progress(summary)
    return summary


def _rows(sources: Sequence[str], fields: Fields, summary: Summary) -> Iterator[Row]:
    for source in sources:
        try:
            with ExitStack() as stack:
                yield from read_rows(open_table(source, fields, stack, keep_columns=False), summary)
        except RecordError as error:
            summary.broken.append(f"{source}: {error}")


def _reasons(tagger: Tagger, row: Row, tagging: Tagging) -> Reasons:
    if tagging.basis == "correction":
        return {}
    page = row.record.parse()
    own = {genre.name for genre in tagger.genres.own}
    explained = (genre for genre in tagging.genres if genre not in own)
    return {genre: explain(tagger.model, row.record, page, genre) for genre in explained}


def _print_json(_: Row, tagging: Tagging, reasons: Reasons | None) -> None:
    value = tagging.to_json()
    if reasons is not None:
        value["reasons"] = {genre: list(map(asdict, whys)) for genre, whys in reasons.items()}
    print_json(value)


def _print(row: Row, tagging: Tagging, reasons: Reasons | None) -> None:
    verdict = ", ".join(f"{label(it)} {tagging.scores[it]:.0%}" for it in shown(tagging.genres))
    votes = "; ".join(
        f"{name}: {', '.join(map(label, genres)) or 'none'}"
        for name, genres in tagging.votes.items()
        if genres is not None
    )
    is_web_page = (tagging.url or "").startswith("http")
    name = tagging.url if is_web_page else row.origin
    lines = [(f"{name}", "bold"), (f"  {verdict or 'no genre'}", "cyan")]
    lines += [(f"  {votes}", "dim")] if votes else []
    for genre, whys in (reasons or {}).items():
        lines.append((f"  why {label(genre)}:", ""))
        lines += [(f"    {why.weight:+.2f}  {why.group}: {why.feature}", "") for why in whys]
    out = console()
    for line, style in lines:
        out.print(printable(line), style=style, soft_wrap=True)

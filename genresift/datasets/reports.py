"""What `genresift classify` prints: how a run goes, each tagging, and the share of each genre."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from genrebase.errors import RecordError
from genrebase.wording import counted
from genrebase.workers import Workers
from genresift.datasets.runs import MAX_PROBLEMS, Input, Options, Progress, Totals, labelled
from genresift.evaluation.charts import Chart, save_chart
from genresift.terminal import print_json, printable, progress_bar, warn
from genretagger.explain import Reason, explain
from genretagger.genres import label, shown
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from pagefiles.fields import Row
from pagefiles.tables import Table

if TYPE_CHECKING:
    import rich.progress
    from matplotlib.axes import Axes

_BAR_WIDTH = 30
# A short run is over before the bar's library is imported.
_ROWS_WORTH_A_BAR = 20

Reasons = dict[str, list[Reason]]


class Reporter:
    """Adds up the parts of a run, and says each note and problem once, as soon as it is known."""

    def __init__(self) -> None:
        self.total = Totals()
        self.description = "Classifying"
        self._said: set[str] = set()
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def progress(self, part: Totals) -> None:
        """Take the counts so far of the part that is under way."""
        problems = part.problems[: MAX_PROBLEMS - len(self.total.problems)]
        for line in (*part.notes, *problems, *part.broken):
            self.say(line)
        rows = self.total.rows + part.rows
        if not self._bar and rows > _ROWS_WORTH_A_BAR and sys.stderr.isatty():
            self._bar = progress_bar()
            self._task = self._bar.add_task(self.description, total=None)
            self._bar.start()
        if self._bar:
            self._bar.update(self._task, completed=rows, description=self.description)

    def add(self, part: Totals) -> None:
        self.progress(part)
        self.total.add(part)

    def say(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            warn(line)


def print_taggings(
    inputs: Sequence[Input],
    workers: Workers[Tagger],
    options: Options,
    progress: Progress,
    *,
    explained: bool,
    as_json: bool,
) -> Totals:
    totals = Totals()

    def tables() -> Iterator[Table]:
        for each in inputs:
            try:
                with ExitStack() as stack:
                    yield each.open(options.fields, stack, once=True)
            except RecordError as error:
                totals.broken.append(f"{each.name}: {error}")

    for batch in labelled(tables(), workers, options, totals):
        totals.problems.clear()  # With no column to hold them, all are said here.
        for row, tagging in batch:
            if tagging.error and row.is_empty:
                totals.skipped["an empty row"] += 1
            elif tagging.error:
                warn(f"{row.origin}: {tagging.error}")
            elif options.passes(tagging):
                reasons = _reasons(workers.tagger, row, tagging) if explained else None
                (_print_json if as_json else _print)(row, tagging, reasons)
        progress(totals)
    return totals


def _reasons(tagger: Tagger, row: Row, tagging: Tagging) -> Reasons:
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
    lines = [f"  {votes}"] if votes else []
    for genre, whys in (reasons or {}).items():
        lines.append(f"  why {label(genre)}:")
        lines += [f"    {why.weight:+.2f}  {why.group}: {why.feature}" for why in whys]
    click.secho(printable(f"{name}"), sys.stdout, bold=True)
    click.secho(printable(f"  {verdict or 'no genre'}"), sys.stdout, fg="cyan")
    for line in lines:
        click.secho(printable(line), sys.stdout, dim=line == f"  {votes}")


def print_outcome(totals: Totals, out: str | None, *, as_json: bool) -> None:
    """Without `out`, standard output holds the taggings, so the shares go to standard error."""
    for reason, count in totals.skipped.most_common():
        warn(f"Skipped {count:,}: {reason}")
    if totals.escaped:
        warn(
            f"{counted(totals.escaped, 'cell')} that a spreadsheet would run as a formula got an "
            "apostrophe in front; .jsonl and .parquet keep them as they are."
        )
    if out and as_json:
        shares = totals.shares()
        print_json(
            {"rows": totals.rows, "failed": totals.failed, "empty": totals.empty}
            | {"written": totals.kept, "characters": totals.characters}
            | {"genres": {genre: totals.genres[genre] for genre in shares}}
            | {"shares": {genre: share for genre, (share, _) in shares.items()}}
            | {"character_shares": {genre: share for genre, (_, share) in shares.items()}}
        )
    elif out:
        counts = {"failed": totals.failed, "empty": totals.empty}
        untagged = "".join(f", {count:,} {kind}" for kind, count in counts.items() if count)
        read = counted(totals.rows, "row")
        click.echo(f"{read} read{untagged}, {totals.kept:,} in {printable(out)}")
        _print_shares(totals, err=False)
    elif totals.tagged > 1:
        _print_shares(totals, err=True)


def _print_shares(totals: Totals, *, err: bool) -> None:
    if not (shares := totals.shares()):
        return
    width, digits = max(map(len, shares)), len(f"{totals.rows:,}")
    heading = f"{'rows':>{width + digits + 10}}{'  characters' if totals.characters else ''}"
    click.secho(f"\n{heading}", dim=True, err=err)
    for genre, (share, by_characters) in shares.items():
        count = totals.genres[genre]
        bar = click.style("#" * round(_BAR_WIDTH * count / max(totals.genres.values())), fg="cyan")
        figures = f"{count:>{digits},}  {share:>6.1%}"
        figures += f"  {by_characters:>10.1%}" if totals.characters else ""
        click.echo(f"{printable(genre):<{width}}  {figures}  {bar}", err=err)


def save_shares(totals: Totals, path: Path) -> None:
    shares = totals.shares()
    series = [("rows", "#0072b2"), ("characters", "#e69f00")][: 2 if totals.characters else 1]

    def draw(axes: "Axes") -> None:
        height = 0.8 / len(series)
        for number, (name, colour) in enumerate(series):
            values = [pair[number] for pair in shares.values()]
            places = [row - 0.4 + height * (number + 0.5) for row in range(len(shares))]
            bars = axes.barh(places, values, height, color=colour, label=f"share of the {name}")
            axes.bar_label(bars, [f"{value:.1%}" for value in values], padding=3, fontsize=8)
        axes.set_yticks(range(len(shares)), [printable(genre)[:40] for genre in shares])
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.margins(x=0.1, y=0.02)
        axes.invert_yaxis()

    title = f"Genres of {counted(totals.tagged, 'row')}"
    save_chart(Chart(title, 1.4 + 0.2 * len(series) * len(shares), draw), path)

"""Tells the user how a run goes, and ends with the share of each genre."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from genrebase.wording import counted
from genresift.datasets.summary import Summary
from genresift.evaluation.charts import Chart, save_chart
from genresift.terminal import print_json, printable, progress_bar, warn

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BAR_WIDTH = 30


class Reporter:
    """Adds up the parts of a run, and says each note and problem once, as soon as it is known."""

    def __init__(self) -> None:
        self.total = Summary()
        self.description = "Classifying"
        self._said: set[str] = set()
        self._bar = progress_bar()
        self._task = self._bar.add_task(self.description, total=None)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def progress(self, part: Summary) -> None:
        """Take the counts so far of the part that is under way."""
        so_far = Summary()
        so_far.add(self.total)
        so_far.add(part)
        for line in (*so_far.notes, *so_far.problems, *so_far.broken):
            self.say(line)
        self._bar.update(self._task, completed=so_far.rows, description=self.description)

    def add(self, part: Summary) -> None:
        self.progress(part)
        self.total.add(part)

    def say(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            warn(line)


def print_shares(summary: Summary, *, err: bool = False) -> None:
    shares = summary.shares
    width = max(map(len, shares), default=0)
    digits = len(f"{summary.rows:,}")
    for genre, share in shares.items():
        bar = click.style("#" * round(_BAR_WIDTH * share / max(shares.values())), fg="cyan")
        count = summary.genres[genre]
        click.echo(
            f"{printable(genre):<{width}}  {count:>{digits},}  {share:>6.1%}  {bar}", err=err
        )


def print_outcome(summary: Summary, out: str, *, as_json: bool) -> None:
    counts = {"rows": summary.rows, "failed": summary.failed, "written": summary.kept}
    if as_json:
        genres = {genre: summary.genres[genre] for genre in summary.shares}
        print_json(counts | {"genres": genres, "shares": summary.shares})
        return
    failed = f", {summary.failed:,} failed" if summary.failed else ""
    click.echo(f"{counted(summary.rows, 'row')} read{failed}, {summary.kept:,} in {printable(out)}")
    if summary.genres:
        click.echo()
        print_shares(summary)


def save_shares(summary: Summary, path: Path) -> None:
    shares = summary.shares

    def draw(axes: "Axes") -> None:
        places = range(len(shares))
        bars = axes.barh(places, list(shares.values()), color="#0072b2", label="share of the rows")
        axes.bar_label(bars, [f"{share:.1%}" for share in shares.values()], padding=3)
        axes.set_yticks(places, [printable(genre)[:40] for genre in shares])
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.margins(x=0.1, y=0.02)
        axes.invert_yaxis()

    title = f"Genres of {counted(summary.rows - summary.failed, 'row')}"
    save_chart(Chart(title, 1.4 + 0.25 * len(shares), draw), path)

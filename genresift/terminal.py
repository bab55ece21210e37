"""Output for people and for pipes. Text from pages is never markup or an escape sequence."""

import json
import re
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def printable(text: str) -> str:
    """Return `text` on one line, without control or direction-changing characters."""
    return _CONTROLS.sub(" ", text)


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def progress_bar() -> "Progress":
    """Return a progress display on standard error, drawn only on a terminal."""
    from rich import progress

    errors = console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=errors,
        transient=True,
        redirect_stdout=console().is_terminal,
        disable=not errors.is_terminal,
    )


def print_json(value: object) -> None:
    """Print one line of JSON, in ASCII so that it is safe on any terminal and in any pipe."""
    click.echo(json.dumps(value))


class Problems:
    """Reports each bad record as it comes, so that the rest can go on."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, problem: object) -> None:
        self.count += 1
        warn(str(problem))

    def exit_if_any(self) -> None:
        if self.count:
            raise click.exceptions.Exit(1)


def warn(message: str) -> None:
    # A progress bar replaces `sys.stderr` to keep lines above itself, which Click would bypass.
    print(printable(message), file=sys.stderr)

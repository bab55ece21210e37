"""What the commands that read labelled records share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from genresift.terminal import Problems, progress_bar, warn

if TYPE_CHECKING:
    from genretagger.training.examples import Example
    from genretagger.training.progress import Track

_T = TypeVar("_T")

EXISTING = click.Path(exists=True, path_type=Path)

records_argument = click.argument("records", type=EXISTING)


def labelled(path: Path, part: str | None = None) -> list["Example"]:
    """Read records, or `part` of a corpus. A bad one stops it, as the figures would mislead."""
    from genresift.corpus import corpus_file, read_examples, training_files

    file = corpus_file(path, part) if part else path
    # Else the corpus would be read whole, and a model measured on what it was trained on.
    if part and file == path and training_files(path):
        raise click.UsageError(f"The corpus {path} has no {part}.jsonl.")
    problems = Problems()
    examples = read_examples([file], problems)
    problems.exit_if_any()
    return examples


@contextmanager
def tracking() -> Iterator["Track"]:
    """Show each stage of a long job: as a bar on a terminal, or else as a line."""
    with progress_bar() as progress:

        def track(sequence: Iterable[_T], *, total: float, description: str) -> Iterable[_T]:
            if not sys.stderr.isatty():
                warn(f"{description}...")
            return progress.track(sequence, total=total, description=description)

        yield track

"""The `genresift` command."""

from typing import Any

import click

from genrebase.errors import UserError
from genresift.commands.add import add
from genresift.commands.autostart import autostart
from genresift.commands.benchmark import benchmark
from genresift.commands.classify import classify
from genresift.commands.corrections import corrections
from genresift.commands.evaluate import evaluate
from genresift.commands.export import export
from genresift.commands.extension import extension
from genresift.commands.genres import genres
from genresift.commands.label import label
from genresift.commands.reindex import reindex
from genresift.commands.remove import remove
from genresift.commands.search import search
from genresift.commands.serve import serve
from genresift.commands.setup import setup
from genresift.commands.stats import stats
from genresift.commands.train import train
from genresift.terminal import printable, tolerate_narrow_encodings


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        tolerate_narrow_encodings()
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    commands=[
        *(setup, add, search, serve, extension, autostart),
        *(corrections, export, genres, reindex, remove, stats),
        *(benchmark, classify, evaluate, label, train),
    ],
)
@click.version_option(package_name="genresift")
def main() -> None:
    """Search by genre as well as by topic: poems, not pages about poems."""

"""The `genresift` command."""

import io
import sys
from typing import Any

import click

from genrebase.errors import UserError
from genresift.commands.add import add
from genresift.commands.benchmark import benchmark
from genresift.commands.block import block, unblock
from genresift.commands.classify import classify
from genresift.commands.evaluate import evaluate
from genresift.commands.export import export
from genresift.commands.genres import corrections, genres
from genresift.commands.library import reindex, remove, stats
from genresift.commands.search import search
from genresift.commands.serve import mcp, serve
from genresift.commands.setup import autostart, extension, setup
from genresift.commands.train import label, train
from genresift.terminal import printable

_SECTIONS: dict[str, list[click.Command]] = {
    "Everyday": [setup, add, search, serve, block, unblock],
    "Your library": [genres, corrections, stats, export, remove, reindex, mcp],
    "Data sets and models": [classify, train],
    "Parts of setup": [autostart, extension],
    "Measuring, and the papers' experiments": [evaluate, benchmark, label],
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{it.name:{width}}", it.get_short_help_str(200)) for it in commands]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Print "?" for what the output's encoding lacks, as in a file redirected on Windows.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    commands=[command for commands in _SECTIONS.values() for command in commands],
)
@click.version_option(package_name="genresift")
def main() -> None:
    """Search by genre as well as by topic: poems, not pages about poems."""

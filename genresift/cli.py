"""The `genresift` command."""

from typing import Any

import click

from genresift.terminal import printable
from genretagger.errors import UserError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="genresift")
def main() -> None:
    """Search by genre as well as by topic: poems, not pages about poems."""

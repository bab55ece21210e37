"""`genresift reindex`"""

from pathlib import Path

import click

from genrebase.wording import counted
from genresift.commands.opening import catch_up_own_genres, open_library, showing_progress
from genresift.commands.options import jobs_option, model_option
from genresift.terminal import warn


@click.command()
@jobs_option
@model_option
def reindex(jobs: int, model: Path | None) -> None:
    """Extract, tag and index every stored page anew.

    It checks the store first, fetches nothing and keeps your corrections. A lost index or a new
    model does not need it: the library catches up with those by itself.

    \b
    Example:
      genresift reindex
    """
    with open_library(model) as library:
        with showing_progress("Reindexing") as progress:
            damaged = library.reindex(jobs=jobs, progress=progress)
        catch_up_own_genres(library, jobs)
        pages = library.count() - len(damaged)
    for error in damaged:
        warn(str(error))
    click.echo(f"Reindexed {counted(pages, 'page')}.")
    if damaged:
        raise SystemExit(1)

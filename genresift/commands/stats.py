"""`genresift stats`"""

from pathlib import Path

import click

from genrebase.wording import counted
from genresift.commands.opening import open_library, showing_progress
from genresift.commands.options import jobs_option, json_option, model_option
from genresift.terminal import print_json, printable, warn
from genretagger.genres import label

_BAR_WIDTH = 30


@click.command()
@json_option
@jobs_option
@model_option
def stats(as_json: bool, jobs: int, model: Path | None) -> None:
    """Show what your library holds, and where.

    \b
    Examples:
      genresift stats
      genresift stats --json
    """
    with open_library(model) as library, showing_progress("Catching up") as progress:
        library.catch_up(jobs=jobs, progress=progress)
        totals = library.stats()
        if unread := library.own_genres.unread():
            warn(f"Your own genres have {counted(unread, 'page')} still to read, and to count.")
    if as_json:
        print_json({"folder": str(library.folder)} | totals.to_json())
        return
    facts = {
        "Folder": printable(str(library.folder)),
        "Pages": f"{totals.pages:,} from {counted(totals.sites, 'site')}",
        "Without a copy": f"{totals.bookmarks:,}",
        "Corrected": f"{counted(totals.page_corrections, 'page')}, "
        f"{counted(totals.site_corrections, 'site')}",
        "On disk": f"{totals.store_bytes / 1e6:,.1f} MB store, "
        f"{totals.index_bytes / 1e6:,.1f} MB index",
    }
    for heading, fact in facts.items():
        click.echo(f"{heading:<20}{fact}")
    if totals.genres:
        click.echo()
    for name, count in totals.genres.items():
        bar = "#" * round(_BAR_WIDTH * count / max(totals.genres.values()))
        click.echo(f"{printable(label(name)):<19} {count:>7,}  {click.style(bar, fg='cyan')}")

"""`genresift export`"""

from pathlib import Path

import click

from genresift.commands.opening import open_library, open_storage
from genresift.commands.options import model_option
from genresift.terminal import warn


@click.command()
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The new file: .jsonl, .html or .csv, and then .gz, .xz or .zst to compress it.",
)
@click.option("--genres", is_flag=True, help="In HTML or CSV, add each page's genres to its tags.")
@model_option
def export(out: Path | None, genres: bool, model: Path | None) -> None:
    """Write out your whole library, or its bookmarks for a browser or another service.

    JSON Lines holds everything, and `genresift add` reads it back whole; without --out it goes to
    standard output. HTML and CSV hold addresses, titles, notes, tags and dates, but no copies.
    A file appears only once it is complete, and only you can read it.

    \b
    Examples:
      genresift export --out library.jsonl.gz
      genresift export --out bookmarks.html --genres
    """
    from genresift import exports

    if out and exports.is_for_bookmarks(out):
        by_key = {}
        if genres:
            with open_library(model) as library:
                by_key = library.genres_by_key()
        with open_storage() as storage:
            for note in exports.save_bookmarks(storage.bookmarks(), by_key, out):
                warn(note)
        warn(f"Exported to {out}, without the saved copies: only a .jsonl export holds those.")
        return
    if genres:
        raise click.UsageError("--genres is for --out FILE.html or FILE.csv.")
    with open_storage() as storage:
        if out is None:
            exports.print_entries(storage.export())
        else:
            exports.save_entries(storage.export(), out)
            warn(f"Exported to {out}.")

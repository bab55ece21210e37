"""`genresift remove`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genrebase.wording import counted
from genresift.commands.opening import open_storage
from genresift.commands.options import unused_model_option
from genresift.terminal import warn

if TYPE_CHECKING:
    from index.storage import Storage


@click.command()
@click.argument("names", nargs=-1, metavar="[URL|FILE]...")
@click.option("--site", "sites", multiple=True, help="Every page that searching for site: finds.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask before a FILE erases many pages.")
@unused_model_option
def remove(names: tuple[str, ...], sites: tuple[str, ...], yes: bool) -> None:
    """Erase pages, with their copies and notes, from the store and the index.

    A FILE or folder stands for the pages that adding it brought; it is not touched itself. A page
    that has no URL is named by its id, as id:ID. Later imports leave a removed page out, unless
    you add it by itself.

    \b
    Examples:
      genresift remove https://example.com/old-page
      genresift remove notes.md
      genresift remove --site example.com
    """
    if not names and not sites:
        raise click.UsageError("Give a URL or a file, or a site with --site.")
    with open_storage() as storage:
        found = {name: _stored_as(storage, name) for name in names}
        for name, urls in found.items():
            if len(urls) > 1 and not yes:
                click.confirm(f"Erase the {len(urls):,} pages that {name} holds?", abort=True)
        removed = storage.remove(urls=[url for urls in found.values() for url in urls], sites=sites)
    click.echo(f"Removed {counted(removed, 'page')}.")
    missing = [name for name, urls in found.items() if not urls]
    for name in missing:
        is_host = not ("/" in name or ":" in name or os.path.lexists(name))
        hint = f"; for the whole site, use --site {name}" if is_host else ""
        warn(f"No page is stored as {name}{hint}.")
    if missing or not removed:
        raise SystemExit(1)


def _stored_as(storage: "Storage", name: str) -> set[str]:
    """Return the addresses of the stored pages that a URL, a file or a folder stands for."""
    if os.path.lexists(name):
        urls = {Path(name).resolve().as_uri(), *_addresses_in(name)}
    elif name in storage:
        return {name}
    else:  # It may be a file that has since been deleted.
        urls = {Path(os.path.realpath(name)).as_uri()}
    return {url for url in urls if url in storage}


def _addresses_in(source: str) -> list[str]:
    from index.entries import page_key
    from index.readers.items import RecordItem
    from index.readers.sources import read_source

    records = (item.record for item in read_source(source) if isinstance(item, RecordItem))
    return [page_key(record) for record in records if record.url or record.id is not None]

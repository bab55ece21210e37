"""`genresift remove`, `reindex` and `stats`: looking after the library as a whole."""

import os
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genrebase.wording import counted
from genresift.commands.opening import (
    catch_up_own_genres,
    open_library,
    open_storage,
    showing_progress,
)
from genresift.commands.options import jobs_option, json_option, model_option
from genresift.terminal import print_json, printable, warn
from genretagger.genres import label

if TYPE_CHECKING:
    from index.storage import Storage

_BAR_WIDTH = 30


@click.command()
@click.argument("names", nargs=-1, metavar="[URL|FILE]...")
@click.option("--site", "sites", multiple=True, help="Every page that searching for site: finds.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask before erasing many pages.")
def remove(names: tuple[str, ...], sites: tuple[str, ...], yes: bool) -> None:
    """Erase pages, with their copies and notes, from the store and the index.

    A FILE or folder stands for the pages that adding it brought, even from files that are gone; it
    is not touched itself. A page that has no URL is named by its id, as id:ID. Later imports leave
    a removed page out, unless you add it by itself.

    \b
    Examples:
      genresift remove https://example.com/old-page
      genresift remove notes.md
      genresift remove --site example.com
    """
    if "" in names or not (names or sites):  # An empty path would be the current folder.
        raise click.UsageError("Give a URL or a file, or a site with --site.")
    with open_storage() as storage:
        found = {name: _stored_as(storage, name) for name in names}
        of_sites = {site: set(storage.keys_in_sites([site])) for site in sites}
        for name, keys in (*found.items(), *of_sites.items()):
            if len(keys) > 1 and not yes:
                click.confirm(printable(f"Erase the {len(keys):,} pages of {name}?"), abort=True)
        removed = storage.remove(urls=chain(*found.values(), *of_sites.values()))
        missing = {name: storage.not_found(name).near for name, keys in found.items() if not keys}
    click.echo(f"Removed {counted(removed, 'page')}.")
    for name, near in missing.items():
        is_host = not ("/" in name or ":" in name or os.path.lexists(name))
        hint = f"; for the whole site, use --site {name}" if is_host else ""
        offer = f" Did you mean {' or '.join(near)}?" if near else ""
        warn(f"No page is stored as {name}{hint}.{offer}")
    if missing or not removed:
        raise SystemExit(1)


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


def _stored_as(storage: "Storage", name: str) -> set[str]:
    """Return the keys of the stored pages that a URL, a file or a folder stands for."""
    if not os.path.lexists(name) and name in storage:
        return {name}
    # The file or folder may since have been deleted, or some of what was in it.
    uri = Path(os.path.realpath(name)).as_uri()
    urls = {uri, *(_addresses_in(name) if os.path.lexists(name) else ())}
    return {url for url in urls if url in storage}.union(storage.keys(uri.rstrip("/") + "/"))


def _addresses_in(source: str) -> list[str]:
    from index.entries import page_key
    from index.readers.items import RecordItem
    from index.readers.sources import read_source

    records = (item.record for item in read_source(source) if isinstance(item, RecordItem))
    return [page_key(record) for record in records if record.url or record.id is not None]

"""`genresift add`: bring pages into the library."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genrebase.dates import parse_age
from genrebase.wording import counted
from genresift.commands.opening import catch_up_own_genres, open_library
from genresift.commands.options import jobs_option, model_option
from genresift.terminal import printable, progress_bar, warn

if TYPE_CHECKING:
    from index.fetch.fetcher import FetchSettings
    from index.ingest.intake import Summary
    from index.library import Library
    from index.readers.items import Item, RecordItem

_ROWS_SHOWN = 10

INTERRUPTED = 130
DELAY, TIMEOUT, MAX_PAGES = 1.0, 30.0, 500


def _parse_since(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if (age := parse_age(text)) is not None:
            return datetime.now().astimezone() - age
        return datetime.fromisoformat(text.strip().upper().replace("/", "-")).astimezone()
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter(
            "give a date with the year first, like 2025-03-31, or an age like 12h, 30d, 2w or 6mo."
        ) from None


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--crawl", is_flag=True, help="Also follow each address's links within its site.")
@click.option(
    "--depth", type=click.IntRange(min=0), default=3, show_default=True,
    help="How many links deep a crawl goes.",
)  # fmt: skip
@click.option(
    "--max-pages", type=click.IntRange(min=1), default=MAX_PAGES, show_default=True,
    help="The most pages from one crawled site or online sitemap.",
)  # fmt: skip
@click.option(
    "--since", callback=_parse_since, metavar="WHEN",
    help="Only history visited since a date (2025-03-31) or within an age (30d).",
)  # fmt: skip
@click.option("--refresh", is_flag=True, help="Fetch listed pages again even if they are saved.")
@click.option("--include-removed", is_flag=True, help="Also add pages that you have removed.")
@click.option(
    "--delay", type=click.FloatRange(0, 3600), default=DELAY, show_default=True, metavar="SECONDS",
    help="The pause between requests to one host.",
)  # fmt: skip
@click.option(
    "--timeout", type=click.FloatRange(0.1, 3600), default=TIMEOUT, show_default=True,
    metavar="SECONDS", help="The time allowed for one request.",
)  # fmt: skip
@click.option(
    "--dry-run", is_flag=True, help="List what the sources hold; store and fetch nothing."
)
@click.option("-y", "--yes", is_flag=True, help="Fetch a history or bare domains without asking.")
@jobs_option
@model_option
def add(
    sources: tuple[str, ...],
    crawl: bool,
    depth: int,
    max_pages: int,
    since: datetime | None,
    refresh: bool,
    include_removed: bool,
    delay: float,
    timeout: float,
    dry_run: bool,
    yes: bool,
    jobs: int,
    model: Path | None,
) -> None:
    """Add pages to your library, or update them.

    A SOURCE is an address, sitemap or feed; a text or CSV list of addresses; a browser's bookmarks
    or history; an export of Pocket, Raindrop, Instapaper, Pinboard, wallabag, Omnivore, Readwise,
    Karakeep, Linkwarden, Zotero or Google Takeout; a saved page, text, Markdown or PDF file; a
    WARC, WACZ or ZIP archive; records in .jsonl; a folder; or - for standard input. Links are
    fetched, and keep their notes, tags and dates. An interrupted import carries on when run again.

    \b
    Examples:
      genresift add bookmarks.html
      genresift add ~/Documents/saved-pages
      genresift add example.org/docs/ --crawl --max-pages 100
      genresift add ~/.config/chromium/Default/History --since 30d
    """
    from index.fetch.fetcher import FetchSettings
    from index.readers.sources import may_be_history, read_source

    if since and not any(may_be_history(source) for source in sources):
        raise click.UsageError("--since is for a browser's history file, and no SOURCE is one.")
    items = chain.from_iterable(read_source(source, since=since) for source in sources)
    if dry_run:
        sys.exit(_list(items))
    settings = FetchSettings(
        delay=delay,
        timeout=timeout,
        max_pages=max_pages,
        crawl_depth=depth if crawl else None,
        refresh=refresh,
    )
    with open_library(model) as library:
        status, keys = import_items(
            library, sources, items, settings, jobs, ask=not yes, include_removed=include_removed
        )
        if status != INTERRUPTED:
            catch_up_own_genres(library, jobs, beyond_needed=len(keys))
    sys.exit(status)


def import_items(
    library: "Library",
    sources: tuple[str, ...],
    items: Iterable["Item"],
    settings: "FetchSettings",
    jobs: int,
    *,
    ask: bool = True,
    include_removed: bool = False,
) -> tuple[int, list[str]]:
    """Store and fetch, and say what happened. Return the exit status and the pages' keys."""
    named = {*sources, *(str(Path(source)) for source in sources)}

    def is_wanted_back(item: "RecordItem") -> bool:
        is_document = item.record.has_content and item.origin in named
        return include_removed or item.link == "typed" or is_document

    progress = progress_bar()
    bar = progress.add_task("Adding", total=None)
    run = library.intake(
        jobs=jobs,
        is_wanted_back=is_wanted_back,
        on_problem=lambda problem: warn(str(problem)),
        on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
    )
    try:
        with progress:
            links = run.store(items)
        if settings.crawl_depth is not None and any(link.link != "typed" for link in links):
            warn("Only addresses typed on the command line are crawled.")
        for source, doubtful, advice in _doubtful_links(links):
            due = [it for it in doubtful if settings.refresh or not library.has_copy(it)]
            if due and not _agrees_to_fetch(due, source, ask):
                warn(f"Nothing was fetched. Use --yes to agree beforehand, or {advice}.")
                run.summary.skipped["a link that you chose not to fetch"] += len(links)
                return 1, run.summary.keys
        if links:
            progress.reset(bar, description="Fetching", total=len(links))
            with progress:
                run.fetch(links, settings, library)
    except KeyboardInterrupt:
        warn("Interrupted. What was added is safe; the same command carries on from here.")
        return INTERRUPTED, run.summary.keys
    finally:
        _print_summary(run.summary)
    return 1 if run.summary.failed else 0, run.summary.keys


def _doubtful_links(links: list["RecordItem"]) -> Iterator[tuple[str, list[str], str]]:
    """Yield the links that are fetched only with consent, between their source and some advice."""
    visited = [str(it.record.url) for it in links if it.link == "history"]
    yield "your history", visited, "--since for fewer pages"
    by_file = groupby(links, lambda link: link.origin.rpartition(":")[0])
    for name, listed in ((name, list(group)) for name, group in by_file):
        if 2 * sum(link.is_domain for link in listed) > len(listed):
            advice = f"`genresift block --from {name}` to hide these sites"
            source = f"{name}, whose bare domains may be a blocklist"
            yield source, [str(it.record.url) for it in listed], advice


def _agrees_to_fetch(urls: list[str], source: str, ask: bool) -> bool:
    from genrebase.addresses import site_of, url_key

    pages = set(map(url_key, urls))
    sites = Counter(site_of(url) or url for url in pages)
    amount = f"{counted(len(pages), 'page')} on {counted(len(sites), 'site')}"
    click.echo(printable(f"To fetch from {source}: {amount}."))
    _print_counts(sites, "on other sites (--dry-run lists every address)")
    if not ask:
        return True
    try:
        return click.confirm("Each of these sites will see a request from you. Go on?")
    except click.Abort:
        click.echo()
        return False


def _list(items: Iterable["Item"]) -> int:
    from genrebase.addresses import clean_url
    from index.readers.items import RecordItem
    from pagefiles.streams import Problem, Skipped

    status, listed = 0, []
    skipped: Counter[str] = Counter()
    for item in items:
        if isinstance(item, RecordItem):
            record = item.record
            name = clean_url(record.url) if record.url else item.origin
            cells = ("fetch" if item.link else "store", name, record.title or "")
            click.echo("\t".join(map(printable, cells)).rstrip())
            listed += [item] if item.link == "listed" else []
        elif isinstance(item, Skipped):
            skipped[item.reason] += 1
        elif isinstance(item, Problem):
            warn(str(item))
            status = 1
    for source, urls, _ in _doubtful_links(listed):
        if urls:
            warn(f"You would be asked before anything is fetched from {source}.")
    for reason, count in skipped.most_common():
        warn(f"Skipped {count:,}: {reason}")
    return status


def _print_summary(summary: "Summary") -> None:
    added, updated = summary.outcomes["added"], summary.outcomes["updated"]
    unchanged = summary.outcomes["unchanged"]
    failed = summary.failed.total()
    click.echo(f"{added:,} added, {updated:,} updated, {unchanged:,} unchanged, {failed:,} failed.")
    if summary.not_fetched_again:
        saved = counted(summary.not_fetched_again, "saved page")
        click.echo(f"{saved} not fetched again; --refresh looks for changes.")
    if summary.bookmarks:
        click.echo(f"{summary.bookmarks:,} of the added kept by address and title, unfetched.")
    if summary.corrections:
        click.echo(f"{counted(summary.corrections, 'correction')} read.")
    if summary.genres:
        click.echo(f"{counted(summary.genres, 'genre')} of your own read.")
    if summary.lenses:
        click.echo(f"{summary.lenses:,} {'lens' if summary.lenses == 1 else 'lenses'} read.")
    if summary.outdated:
        click.echo(f"{counted(summary.outdated, 'correction')} left out: the library has newer.")
    if summary.kept_aside:
        click.echo(
            f"{summary.kept_aside:,} of the updated keep showing the copy that they had: the new "
            "one is older, empty, a sign-in wall or from another address. See the page's Copies."
        )
    if summary.other_lines:
        click.echo(
            f"Also read: {counted(summary.other_lines, 'line')} of "
            "earlier copies, other addresses, answers, block rules and removals."
        )
    if summary.failed:
        click.echo("Failed:")
        _print_counts(summary.failed, "for other reasons, shown above")
    if summary.failed_but_kept:
        click.echo(
            f"{counted(summary.failed_but_kept, 'link')} kept by address and title; "
            "the same command tries to fetch them again."
        )
    if summary.skipped:
        click.echo("Skipped:")
        _print_counts(summary.skipped, "for other reasons")


def _print_counts(counts: Counter[str], others: str) -> None:
    rows = counts.most_common(_ROWS_SHOWN)
    if rest := counts.total() - sum(count for _, count in rows):
        rows.append((others, rest))
    for label, count in rows:
        click.echo(f"{count:>8,}  {printable(label)}")

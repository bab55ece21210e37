"""`genresift search`"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from genrebase.wording import counted
from genresift.commands.opening import catch_up_own_genres, open_library, showing_progress
from genresift.commands.options import jobs_option, json_option, model_option
from genresift.terminal import console, print_json, printable
from genretagger.genres import label, shown

if TYPE_CHECKING:
    from rich.table import Table
    from rich.text import Text

    from index.results import Hit, Results


class _WithMinusWords(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Take `-rye` for a word of the query, where click would see three options."""
        words = [f" {arg}" if re.match("-(?!-|h$)", arg) else arg for arg in args]
        return super().parse_args(ctx, words)


@click.command(cls=_WithMinusWords)
@click.argument("words", nargs=-1)
@click.option("--genre", "genres", multiple=True, metavar="G", help="Only pages of this genre.")
@click.option("--exclude", multiple=True, metavar="G", help="No pages of this genre.")
@click.option("--lens", metavar="NAME", help="Show and hide the genres that this lens does.")
@click.option("--limit", default=10, show_default=True, help="Hits to show.")
@click.option("--offset", default=0, help="Hits to skip.")
@click.option("--relax", is_flag=True, help="Drop the genre filter if it leaves nothing.")
@click.option(
    "--match",
    type=click.Choice(["auto", "all", "any"]),
    default="auto",
    help="Need all the words, or any.  [default: all, and close fits that lack one]",
)
@click.option(
    "--sort", type=click.Choice(["relevance", "date"]), default="relevance", show_default=True
)
@json_option
@jobs_option
@model_option
def search(
    words: tuple[str, ...], as_json: bool, jobs: int, model: Path | None, **options: Any
) -> None:
    """Search your pages by topic and genre.

    A page that fits well may lack a word. The query may also hold "these very words", -word, an
    address, genre:G, site:S, tag:T, lang:L, title:W, after:DATE, before:DATE and is:dead.
    --genre and --exclude can be repeated, or take commas.

    \b
    Examples:
      genresift search autumn --genre poetry
      genresift search '"sourdough starter"' -rye --exclude shopping
      genresift search tag:baking after:2024 --sort date --limit 50
    """
    query = " ".join(word.strip() for word in words)
    with open_library(model) as library:
        with showing_progress("Catching up") as progress:
            library.catch_up(jobs=jobs, progress=progress)
        results = library.search(query, **options)
        learning = {genre.name for genre in library.genres().own if genre.learns}
        # Only a filter that needs them is worth the wait for a large library's unread pages.
        if learning.intersection(results.genres + results.exclude) and library.own_genres.unread():
            catch_up_own_genres(library, jobs)
            results = library.search(query, **options)
        if as_json:
            print_json(results.to_json())
        elif library.count():
            _print(results, options["offset"])
        else:
            click.echo("Your library is empty. Fill it with `genresift add`.")


def _print(results: "Results", offset: int) -> None:
    out = console()
    if results.relaxed:
        out.print("Nothing passed the genre filter, so it was dropped.\n")
    if results.respelled:
        out.print(f"Searched for: {printable(results.suggestion or '')}")
    if results.partial and not results.complete_total:
        out.print("No page has every word.")
    if results.partial and (hidden := results.unfiltered_complete_total - results.complete_total):
        out.print(f"The genre filter hides {counted(hidden, 'page')} with every word.")
    if results.hits:
        out.print(_table(results.hits, offset))
        span = f"{offset + 1:,}-{offset + len(results.hits):,}"
        out.print(f"\n{span} of {counted(results.total, 'page')}.")
    elif results.total:
        out.print(f"{counted(results.total, 'page')} in all.")
    elif results.unfiltered_total:
        out.print(f"No hits with that filter; {results.unfiltered_total:,} without it.")
    else:
        out.print("No hits.")
    if results.suggestion and not results.respelled:
        out.print(f"Did you mean: {printable(results.suggestion)}")
    if results.facets:
        counts = ", ".join(f"{label(name)} {count:,}" for name, count in results.facets.items())
        out.print(f"By genre: {printable(counts)}", style="dim")


def _table(hits: list["Hit"], offset: int) -> "Table":
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, padding=(1, 1, 0, 1), header_style="dim")
    table.add_column("#", justify="right", style="dim")
    table.add_column("Genres", style="cyan", max_width=19)
    table.add_column("Page", overflow="fold")
    for number, hit in enumerate(hits, offset + 1):
        genres = "\n".join(printable(label(name)) for name in shown(hit.tagging.genres))
        table.add_row(str(number), genres or "-", Text("\n").join(filter(None, _lines(hit))))
    return table


def _lines(hit: "Hit") -> Iterator["Text"]:
    from rich.text import Text

    from genrebase.dates import local_time

    yield Text(printable(hit.details.user_title or hit.title), "bold")
    yield Text(printable(hit.tagging.url or hit.key), "strike" if hit.dead else "green")
    source = f"In the copy of {local_time(hit.copy.captured).date()}: " if hit.copy else ""
    for prefix, snippet in ((source, hit.snippet), ("Note: ", hit.note)):
        runs = [(printable(run), "bold yellow" * marked) for run, marked in snippet.pieces()]
        if runs:
            yield Text.assemble(prefix, *runs)
    facts = [str(local_time(hit.details.saved).date())]
    if hit.dead:
        facts.append("dead link")
    lists = {"tags": hit.details.tags, "missing": hit.missing, "also at": hit.also_at}
    for heading, values in lists.items():
        if values:
            facts.append(f"{heading}: {', '.join(values)}")
    yield Text(printable(" · ".join(facts)), "dim")

"""`genresift genres`"""

import os
import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genrebase.wording import counted
from genresift.commands.add import DELAY, INTERRUPTED, MAX_PAGES, TIMEOUT, import_items
from genresift.commands.opening import catch_up_own_genres, open_library
from genresift.commands.options import jobs_option, json_option, model_option
from genresift.terminal import print_json, printable, warn
from genretagger.genres import Genre

if TYPE_CHECKING:
    from index.library import Library


@click.group()
def genres() -> None:
    """Add genres of your own beside the shipped ones, list them all, and remove yours.

    \b
    Examples:
      genresift genres add "Trip report" ~/Documents/trips
      genresift genres add spam
      genresift genres list
      genresift genres remove trip-report
    """


@genres.command("add")
@click.argument("name")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option(
    "--learn/--by-hand", "learns", default=None,
    help="Find more pages like the examples, or not.  [default: learn, if it is new and has any]",
)  # fmt: skip
@jobs_option
@model_option
def add_genre(
    name: str, sources: tuple[str, ...], learns: bool | None, jobs: int, model: Path | None
) -> None:
    """Add a genre from about ten example pages, or more examples to one of yours.

    A SOURCE is a saved page's address, or anything that `genresift add` takes, whose pages are then
    saved. Without any, the genre holds only the pages and sites that you put in it.
    """
    with open_library(model) as library:
        own = library.own_genres
        own.check_name(name)
        status, keys = _examples(library, sources, jobs)
        if status == INTERRUPTED:
            sys.exit(status)
        if sources and not keys:
            raise click.ClickException("No example could be read, so the genres are as they were.")
        genre = library.genres().called(name)
        if genre is None:
            genre = own.add(name, learns=bool(sources) if learns is None else learns)
        elif learns is not None:
            genre = own.set_learning(name, learns)
        own.answer(genre.name, keys, True)
        catch_up_own_genres(library, jobs, beyond_needed=0)
        _report(library, genre)
    sys.exit(status)


@genres.command("list")
@json_option
@model_option
def list_all(as_json: bool, model: Path | None) -> None:
    """List every genre, with your own last."""
    with open_library(model) as library:
        known = library.genres()
        answers = {genre.name: library.own_genres.answers(genre.name) for genre in known.own}
    name_width = max(map(len, known.names), default=0)
    label_width = max((len(genre.label) for genre in known), default=0)
    for genre in known:
        said = list(answers.get(genre.name, {}).values())
        counts = {"yes": said.count(True), "no": said.count(False)} if genre.own else {}
        if as_json:
            print_json(genre.to_json() | counts)
        else:
            taught = ": {yes:,} yes, {no:,} no".format(**counts) if genre.learns else ""
            names = f"{genre.label:<{label_width}}  {genre.name:<{name_width}}"
            click.echo(printable(f"{names}  {genre.description}{taught}").rstrip())


@genres.command()
@click.argument("name")
@model_option
def remove(name: str, model: Path | None) -> None:
    """Remove a genre of yours with its answers, from corrections and lenses too. Its pages stay."""
    with open_library(model) as library:
        genre = library.own_genres.named(name)
        library.own_genres.remove(genre.name)
    click.echo(printable(f"Removed the genre {genre.label}. Its pages stay."))


def _examples(library: "Library", sources: tuple[str, ...], jobs: int) -> tuple[int, list[str]]:
    """Save the sources' pages that are not saved yet. Return the exit status, and all the keys."""
    from index.fetch.fetcher import FetchSettings
    from index.readers.items import EntryItem
    from index.readers.sources import read_source

    saved = [each for each in sources if not os.path.lexists(each) and library.has_copy(each)]
    if not (new := [each for each in sources if each not in saved]):
        return 0, saved
    items = (it for it in chain.from_iterable(map(read_source, new)) if type(it) is not EntryItem)
    settings = FetchSettings(delay=DELAY, timeout=TIMEOUT, max_pages=MAX_PAGES)
    status, keys = import_items(library, sources, items, settings, jobs)
    return status, saved + keys


def _report(library: "Library", genre: Genre) -> None:
    from genretagger.own.genre import MIN_EXAMPLES

    own = library.own_genres
    examples = sum(own.answers(genre.name).values())
    if not genre.learns:
        lines = [
            f"{genre.label} holds only what you put in it: {counted(examples, 'page')} so far.",
            f'For a whole site: genresift corrections set --site SITE "{genre.name}"',
        ]
    elif own.questions(genre.name) is None:
        lines = [
            f"{genre.label} has {counted(examples, 'example')}. It needs {MIN_EXAMPLES} with some "
            "text before it finds pages itself, and does better with ten."
        ]
    else:
        lines = [
            f"{genre.label} has learnt from {counted(examples, 'example')}.",
            "To improve it, open Your genres at the foot of the search page and answer yes or no.",
        ]
    for line in lines:
        click.echo(printable(line))
    if genre.learns and (unread := own.unread()):
        warn(
            f"It has {counted(unread, 'saved page')} still to read. The server does that in the "
            "background, and a search for the genre does it first."
        )

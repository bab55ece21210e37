"""`genresift genres` and `genresift corrections`: the user's own say on genres."""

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
from genretagger.corrections import Answer, Correction, Judgement, Kind, correction_of, split
from genretagger.genres import Genre, label

if TYPE_CHECKING:
    from index.library import Library

_site_option = click.option(
    "--site", is_flag=True, help="The whole site, or the part under a path, not only this page."
)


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
        if (genre := own.find(name)) is None:
            own.new_name(name)
        status, keys = _examples(library, sources, jobs)
        if status == INTERRUPTED:
            sys.exit(status)
        if sources and not keys:
            raise click.ClickException("No example could be read, so the genres are as they were.")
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
def list_genres(as_json: bool, model: Path | None) -> None:
    """List every genre, with your own last."""
    with open_library(model) as library:
        known = library.genres()
        answers = [each for each in library.own_genres.answers() if each.kind == "page"]
    name_width = max(map(len, known.names), default=0)
    label_width = max((len(genre.label) for genre in known), default=0)
    for genre in known:
        said = [each.belongs for each in answers if each.genre == genre.name]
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
    """Remove a genre of yours with its answers, from lenses too. Its pages stay."""
    with open_library(model) as library:
        genre = library.own_genres.named(name)
        library.own_genres.remove(genre.name)
    click.echo(printable(f"Removed the genre {genre.label}. Its pages stay."))


@click.group()
def corrections() -> None:
    """Set, list and undo your corrections of the genres of pages and sites.

    \b
    Examples:
      genresift corrections set https://example.com/ode poetry blog
      genresift corrections set --site medium.com/@someone listicle
      genresift corrections list
      genresift corrections undo --site medium.com/@someone
    """


@corrections.command("set")
@click.argument("url")
@click.argument("names", nargs=-1, metavar="[GENRE]...")
@_site_option
@click.option("--none", is_flag=True, help="It has none of the model's genres.")
@model_option
def set_genres(
    url: str, names: tuple[str, ...], site: bool, none: bool, model: Path | None
) -> None:
    """Give a page or a site these genres, whether or not it is in your library.

    The model's genres are replaced by those named. A genre of your own is added to what is there.
    """
    if bool(names) == none:
        raise click.UsageError("Give one or more genres, or else --none.")
    with open_library(model) as library:
        stored = library.correct(correction_of("site" if site else "page", url, names))
        for judgement in split(stored, [genre.name for genre in library.genres().own]):
            click.echo(_describe(judgement))
        if not site and url not in library and (near := library.not_found(url).near):
            warn(f"That address is not saved, but {near[0]} is, and keeps its own genres.")


@corrections.command("list")
@json_option
@model_option
def list_corrections(as_json: bool, model: Path | None) -> None:
    """List every correction, and the pages and sites that are in your own genres or not."""
    with open_library(model) as library:
        stored: list[Judgement] = [*library.corrections(), *library.own_genres.answers()]
        known = library.genres()
    for judgement in stored:
        names = judgement.genres if isinstance(judgement, Correction) else ()
        lacking = ", ".join(name for name in names if not known.find(name))
        if as_json:
            print_json(judgement.to_json())
        else:
            note = f"  (not in this model: {lacking})" if lacking else ""
            click.echo(_describe(judgement) + printable(note))
    if not stored and not as_json:
        click.echo("No corrections yet.")


@corrections.command()
@click.argument("url")
@click.argument("own_genre", required=False)
@_site_option
@model_option
def undo(url: str, own_genre: str | None, site: bool, model: Path | None) -> None:
    """Drop the correction of a page or a site, or your answer on it for a genre of your own."""
    kind: Kind = "site" if site else "page"
    with open_library(model) as library:
        if own_genre:
            is_undone = library.own_genres.withdraw(own_genre, url, kind)
        else:
            is_undone = library.undo_correction(kind, url)
        others = [] if is_undone else library.judgements_on(kind, url)
    if not is_undone:
        warn(f"There is no {'such answer on' if own_genre else 'correction of'} the {kind} {url}.")
        if others:
            warn("To undo one of these, give its address, and any genre that follows + or -:")
        for judgement in others:
            warn(_describe(judgement))
        sys.exit(1)
    click.echo("Undone.")


def _describe(judgement: Judgement) -> str:
    if isinstance(judgement, Answer):
        said = f"{'+' if judgement.belongs else '-'} {label(judgement.genre)}"
    else:
        said = ", ".join(map(label, judgement.genres)) or "no genre"
    return printable(f"{judgement.kind}  {judgement.address}  {said}")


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
    examples = sum(each.belongs for each in own.answers(genre.name) if each.kind == "page")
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

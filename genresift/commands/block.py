"""`genresift block` and `genresift unblock`."""

from dataclasses import asdict
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genrebase.errors import RecordError
from genresift.commands.opening import open_storage
from genresift.commands.options import json_option
from genresift.terminal import Problems, print_json, printable

if TYPE_CHECKING:
    from index.blocklists import Blocklists

_LINES_NAMED = 5


@click.command()
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@click.option("--from", "source", metavar="FILE|URL", help="Take a list, or read it again.")
@click.option("--name", default="", metavar="NAME", help="What to call the list that --from takes.")
@click.option("--update", is_flag=True, help="Read every list again from its file or address.")
@click.option("--list", "show", is_flag=True, help="Show your rules and lists.")
@click.option("--export", is_flag=True, help="Print your rules in uBlacklist's format.")
@json_option
def block(
    sites: tuple[str, ...],
    source: str | None,
    name: str,
    update: bool,
    show: bool,
    export: bool,
    as_json: bool,
) -> None:
    """Hide sites from search engines' results, one by one or by the list.

    A list may be written for uBlacklist, or be a hosts file or plain domains.

    \b
    Examples:
      genresift block example.com medium.com/@someone
      genresift block --from https://example.com/uBlacklist.txt --name Farms
      genresift block --update
      genresift block --list
    """
    from index.blocklists import UPLOAD

    if sum(map(bool, (sites, source, update, show, export))) != 1:
        raise click.UsageError("Give sites, or one of --from, --update, --list and --export.")
    if (name and not source) or (as_json and not show):
        raise click.UsageError("--name goes with --from, and --json with --list.")
    problems = Problems()
    with open_storage() as storage:
        blocklists = storage.blocklists
        for site in sites:
            _block(blocklists, site, problems)
        if source:
            _take(blocklists, _origin(source), name, problems)
        for each in blocklists.lists() if update else ():
            if each.origin.startswith(UPLOAD):
                _say(f"{each.name}: uploaded in the browser, so upload it there again")
            else:
                _take(blocklists, each.origin, each.name, problems)
        if update and not blocklists.lists():
            _say("There is no list to update; take one with --from.")
        if show:
            _show(blocklists, as_json)
        if export:
            click.echo(blocklists.in_ublacklist(), nl=False)
    problems.exit_if_any()


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="SITE|LIST...")
def unblock(names: tuple[str, ...]) -> None:
    """Show a site again, even if a list blocks it, or drop a whole list.

    \b
    Examples:
      genresift unblock example.com
      genresift unblock Farms
    """
    problems = Problems()
    with open_storage() as storage:
        blocklists = storage.blocklists
        for name in names:
            if dropped := blocklists.drop(name) or blocklists.drop(_origin(name)):
                _say(f"Dropped the list {dropped}")
                continue
            try:
                rule, exception = blocklists.unblock(name)
            except RecordError as error:
                problems(f"{error} `genresift block --list` shows your rules and lists.")
            else:
                how = ", by an exception to the other rules" if exception else ""
                _say(
                    f"Removed the exception {rule}" if rule[0] == "@" else f"Unblocked {rule}{how}"
                )
    problems.exit_if_any()


def _block(blocklists: "Blocklists", site: str, problems: Problems) -> None:
    # `hosts.txt` reads as a site, too. `Path.is_file` would raise on a long rule.
    if isfile(site):  # noqa: PTH113
        return problems(f"{site} is a file; take it as a list with --from.")
    try:
        rule, _ = blocklists.block(site)
    except RecordError as error:
        return problems(error)
    return _say(f"Never blocking {rule[1:]}" if rule[0] == "@" else f"Blocked {rule}")


def _is_online(origin: str) -> bool:
    return origin.lower().startswith(("http://", "https://"))


def _origin(source: str) -> str:
    return source if _is_online(source) else str(Path(source).absolute())


def _take(blocklists: "Blocklists", origin: str, name: str, problems: Problems) -> None:
    """A list that cannot be read stays as it was."""
    from index.blockrules import MAX_LIST_BYTES
    from index.fetch.visitor import download

    try:
        if _is_online(origin):
            content = download(origin)
        else:
            with Path(origin).open("rb") as file:
                content = file.read(MAX_LIST_BYTES + 1)
        taken = blocklists.take(content, origin, name)
    except (RecordError, OSError) as error:
        problems(f"{origin}: {error.strerror if isinstance(error, OSError) else error}")
        return
    _say(f"{taken.name}: {taken.counts()}")
    for line in taken.left_out[:_LINES_NAMED]:
        _say(f"  left out: {line[:100]}")
    if len(taken.left_out) > _LINES_NAMED:
        _say("  `genresift block --list --json` names them all.")


def _show(blocklists: "Blocklists", as_json: bool) -> None:
    rules, lists = blocklists.own(), blocklists.lists()
    if as_json:
        print_json({"rules": rules, "lists": list(map(asdict, lists))})
        return
    for rule in rules:
        _say(f"{rule}  (never blocked)" if rule[0] == "@" else rule)
    for each in lists:
        _say(f"List {each.name}: {each.counts()}; read on {each.updated[:10]} from {each.origin}")
    if not (rules or lists):
        _say("Nothing is blocked.")


def _say(line: str) -> None:
    click.echo(printable(line))

"""`genresift setup`, and its two halves: `autostart` and `extension`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genrebase.errors import UserError
from genresift.commands.options import model_option
from genresift.commands.serve import host_option, port_option, token_option
from genresift.terminal import printable

if TYPE_CHECKING:
    from genresift.install.extension import Browser


@click.command()
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help="The port to listen on.  [default: the one used before, or the first free from 5000]",
)
@token_option
@model_option
@click.option("--undo", is_flag=True, help="Stop the server, now and at login. Your pages stay.")
def setup(port: int | None, require_token: bool, model: Path | None, undo: bool) -> None:
    """Start the server now and at each login, and write the extension for your browsers.

    Run it again after an upgrade. It keeps the library, the port, the model and the token.

    \b
    Examples:
      genresift setup
      genresift setup --port 5050 --require-token
      genresift setup --undo
    """
    from genresift.install import service
    from genresift.install.extension import USUAL_BROWSERS, found_browsers, write_unpacked
    from index.store.database import default_folder
    from server.guards import token_path

    folder = Path.home() / "genresift-extension"
    if undo:
        _stop_starting()
        if folder.exists():
            click.echo(printable(f"Remove the extension in your browsers, and then {folder}"))
        return

    earlier, wanted = service.installed(), service.plan(port, require_token, model)
    for note in service.install(wanted):
        click.echo(printable(note))
    try:
        write_unpacked(folder, wanted.port)
    except UserError as error:
        raise UserError(f"{error} `genresift extension DIR` writes the extension there.") from error
    service.wait_until_serving(wanted)

    click.echo(f"The search page is at http://localhost:{wanted.port}/")
    data = Path(wanted.data)
    if data != default_folder().absolute():
        note = f"The library stays in {data}; set GENRESIFT_DATA for other commands to use it."
        click.echo(printable(note))
    _say_how_to_load(folder, found_browsers() or USUAL_BROWSERS)
    if earlier and earlier.port != wanted.port:
        click.echo("In Firefox, or a copy from a store, put the new address in its options.")
    if wanted.require_token:
        click.echo(printable(f"Paste the token in {token_path(data)} into its options."))


@click.command()
@click.option("--undo", is_flag=True, help="Stop the server, now and at login.")
@port_option
@host_option
@token_option
@model_option
def autostart(undo: bool, port: int, host: str, require_token: bool, model: Path | None) -> None:
    """Start the server now and at each login, with these options and the current data folder.

    \b
    Examples:
      genresift autostart
      genresift autostart --port 5050 --require-token
      genresift autostart --undo
    """
    from genresift.install import service
    from index.store.database import default_folder

    if undo:
        _stop_starting()
        return
    data, model_path = str(default_folder().absolute()), str(model.absolute()) if model else None
    for note in service.install(service.ServerOptions(data, port, host, require_token, model_path)):
        click.echo(printable(note))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--zip", "as_zips", is_flag=True, help="Write a zip for each browser's store.")
def extension(folder: Path, as_zips: bool) -> None:
    """Write the browser extension to DIR, ready to load.

    DIR must be new, empty, or written by this command before, in which case it is brought up to
    date. No file of yours is replaced.

    \b
    Examples:
      genresift extension ~/genresift-extension
      genresift extension --zip dist
    """
    from genresift.install import service
    from genresift.install.extension import USUAL_BROWSERS, write_unpacked, write_zips

    if as_zips:
        for path in write_zips(folder):
            click.echo(printable(str(path)))
        return
    installed = service.installed()
    write_unpacked(folder, installed.port if installed else None)
    click.echo(printable(f"The extension is in {folder.resolve()}"))
    _say_how_to_load(folder.resolve(), USUAL_BROWSERS)
    if not installed:
        click.echo("Then start `genresift serve` and search as you always do.")


def _say_how_to_load(folder: Path, browsers: Iterable["Browser"]) -> None:
    click.echo("\nOne step is left, in the browser that you use:")
    for browser in browsers:
        click.secho(f"\n{browser.name}", bold=True)
        for line in browser.instructions(folder).split("\n"):
            click.echo(f"  {printable(line)}")
    click.echo("\nAfter an upgrade, load it again. For private windows, allow it in its details.")


def _stop_starting() -> None:
    from genresift.install import service

    was_set = service.uninstall()
    click.echo(f"Genresift {'no longer starts' if was_set else 'was not set to start'} at login.")

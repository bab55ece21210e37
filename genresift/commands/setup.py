"""`genresift setup`."""

from pathlib import Path

import click

from genrebase.errors import UserError
from genresift.commands.autostart import stop_starting
from genresift.commands.extension import say_how_to_load
from genresift.commands.options import model_option
from genresift.commands.serve import token_option
from genresift.terminal import printable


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

    Run it again after an upgrade. It keeps the port, the model and the token.

    \b
    Examples:
      genresift setup
      genresift setup --port 5050 --require-token
      genresift setup --undo
    """
    from genresift.install import browsers, service
    from genresift.install.extension import write_unpacked
    from genretagger.modelfile import load_model
    from index.store.folder import default_folder
    from server.tokens import token_path

    folder = Path.home() / "genresift-extension"
    if undo:
        stop_starting()
        if folder.exists():
            click.echo(printable(f"Remove the extension in your browsers, and then {folder}"))
        return

    data, earlier = default_folder().absolute(), service.installed()
    if earlier and earlier.model and not model:
        model = Path(earlier.model)
    if model:
        load_model(model)  # A server without a terminal could not say what is wrong with it.
    wanted = service.Service(
        data=str(data),
        port=service.claim_port(port, earlier.port if earlier else None),
        require_token=require_token or token_path(data).exists(),
        model=str(model.absolute()) if model else None,
    )
    for note in service.install(wanted):
        click.echo(printable(note))
    try:
        write_unpacked(folder, wanted.port)
    except UserError as error:
        raise UserError(f"{error} `genresift extension DIR` writes the extension there.") from error
    service.wait_until_serving(wanted)

    click.echo(f"The search page is at http://localhost:{wanted.port}/")
    say_how_to_load(folder, browsers.found_browsers() or browsers.USUAL)
    if earlier and earlier.port != wanted.port:
        click.echo(f"The port was {earlier.port}: load the extension again wherever you have it.")
    if wanted.require_token:
        click.echo(printable(f"Paste the token in {token_path(data)} into its options."))

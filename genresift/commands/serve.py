"""`genresift serve` for browsers and programs, and `genresift mcp` for AI assistants."""

import ctypes
import os
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from genrebase.extras import require
from genrebase.wording import counted
from genresift.commands.opening import open_library
from genresift.commands.options import model_option
from genresift.terminal import printable, warn

_M_ARENA_MAX = -8

host_option = click.option(
    "--host",
    default="localhost",
    show_default=True,
    help="The address to listen on. Beyond loopback, the token is always required.",
)
port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=5000,
    show_default=True,
    metavar="PORT",
    help="The port to listen on; 0 takes any free one.",
)
token_option = click.option(
    "--require-token",
    is_flag=True,
    help="Answer only those who give the token in the data folder's file 'token', made if missing.",
)


@click.command()
@click.option("--demo", is_flag=True, help="Serve sample pages, leaving your own untouched.")
@port_option
@host_option
@token_option
@model_option
# For `autostart`: not every system's login items can set GENRESIFT_DATA.
@click.option("--data", type=click.Path(path_type=Path), hidden=True)
@click.option("--background", is_flag=True, hidden=True)
def serve(
    demo: bool,
    port: int,
    host: str,
    require_token: bool,
    model: Path | None,
    data: Path | None,
    background: bool,
) -> None:
    """Serve the search page, and the API that the extension uses.

    \b
    Examples:
      genresift serve --demo
      curl 'localhost:5000/search?q=poem&genre=poetry'
      genresift serve --port 5050 --require-token
    """
    from concurrent.futures import ThreadPoolExecutor

    from genresift.demo import demo_records
    from genretagger.tagger import Tagger
    from index.library import Library
    from index.store.database import default_folder
    from server.app import create_app
    from server.guards import load_token, token_path
    from server.listener import Listener

    _share_one_heap()
    if background:
        _send_messages_to(data or default_folder())
    # A service manager's stop is as orderly as Ctrl+C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(Listener(host, port))
        if background:
            from genresift.install.autostart import record_pid

            record_pid(os.getpid())
        if demo:
            data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="genresift-demo-")))
        folder = data or default_folder()
        library = stack.enter_context(Library(folder, Tagger.load(model)))
        if demo:
            list(library.add_many(demo_records()))
        token = load_token(folder) if require_token or not listener.loopback_only else None
        app = create_app(library, token=token, loopback_only=listener.loopback_only, demo=demo)

        pages = counted(library.count(), "sample page" if demo else "page")
        click.echo(f"Serving {pages} at {listener.url} (Ctrl+C stops it)")
        if demo:
            click.echo(f"Try {listener.url}?q=poem and then choose poetry.")
        if token:
            click.echo(printable(f"Clients need the token in {token_path(folder)}"))
        elif not listener.tells_accounts:
            warn("If others have accounts on this machine, keep them out with --require-token.")
        if not listener.loopback_only:
            warn("Other machines can connect, and the traffic is not encrypted.")
        warming_up = stack.enter_context(ThreadPoolExecutor())
        warming_up.submit(library.tagger.warm_up)
        warming_up.submit(library.warm_up)
        listener.serve(app)


@click.command()
@model_option
def mcp(model: Path | None) -> None:
    """Let an AI assistant search and read your pages, and tag web results.

    The assistant runs this command, and speaks the Model Context Protocol to it over standard
    input and output. It can change nothing, but what it reads goes to its provider.
    """
    require("mcp")
    from genresift.assistant import assistant_server

    with open_library(model) as library:
        assistant_server(library).run()


def _share_one_heap() -> None:
    """glibc would give each thread a heap, and each would keep its largest search's memory."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


def _send_messages_to(folder: Path) -> None:
    from index.store.database import make_private

    make_private(folder)
    sys.stdout = sys.stderr = (folder / "server.log").open("w", buffering=1, encoding="utf-8")

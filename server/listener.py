"""The sockets, and waitress on them."""

import errno
import ipaddress
import json
import logging
import socket
from contextlib import ExitStack
from typing import Any, Self
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer
from waitress.task import ErrorTask, ThreadedTaskDispatcher, WSGITask

from genrebase.errors import UserError
from server.accounts import can_tell_accounts, is_own_account
from server.guards import OTHER_ACCOUNT
from server.limits import MAX_BODY_BYTES, MAX_HEADER_BYTES

_THREADS = 8


class ListenError(UserError):
    """The server cannot have the address that it was given."""


class Listener:
    """Holds the port from the moment it is made, so a taken one is known before anything loads."""

    def __init__(self, host: str, port: int) -> None:
        self._sockets = _bind(host, port)
        self._stopped = False
        self.port: int = self._sockets[0].getsockname()[1]
        addresses = [ipaddress.ip_address(each.getsockname()[0]) for each in self._sockets]
        self.loopback_only = all(address.is_loopback for address in addresses)
        self.tells_accounts = self.loopback_only and can_tell_accounts(self._sockets[0])
        local = host == "localhost" or addresses[0].is_unspecified
        name = "localhost" if local else str(addresses[0])
        self.url = f"http://[{name}]:{self.port}/" if ":" in name else f"http://{name}:{self.port}/"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for each in self._sockets:
            each.close()

    def serve(self, app: WSGIApplication) -> None:
        """Answer requests until interrupted, or until another thread calls `stop`."""
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A queue is no fault.
        settings = Adjustments(
            ident="genresift",
            max_request_header_size=MAX_HEADER_BYTES,
            # Past this, waitress hangs up in mid-upload, and a client may miss the reason.
            max_request_body_size=4 * MAX_BODY_BYTES,
        )
        channels: dict[int, Any] = {}
        workers = ThreadedTaskDispatcher()
        workers.set_thread_count(_THREADS)
        for each in self._sockets:
            details = (each.family, each.type, each.proto, each.getsockname())
            server = TcpWSGIServer(
                app, channels, _sock=each, dispatcher=workers, adj=settings,
                sockinfo=details, bind_socket=False,
            )  # fmt: skip
            server.channel_class = _AccountChannel if self.tells_accounts else _Channel
        try:
            while not self._stopped:
                wasyncore.loop(timeout=settings.asyncore_loop_timeout, map=channels, count=1)
        finally:
            workers.shutdown()
            wasyncore.close_all(channels)

    def stop(self) -> None:
        self._stopped = True


def _bind(host: str, port: int) -> list[socket.socket]:
    # "localhost" means both loopback addresses. Browsers try IPv6 first, so whoever else held
    # that one would get the user's requests.
    with ExitStack() as opened:
        sockets: list[socket.socket] = []
        for address in ["127.0.0.1", "::1"] if host == "localhost" else [host]:
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            chosen = sockets[0].getsockname()[1] if sockets else port
            try:
                bound = socket.create_server((address, chosen), family=family)
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    if chosen != port:  # Any port will do, and this one was free only for IPv4.
                        return _bind(host, port)
                    raise ListenError(
                        f"Port {port} is taken: Genresift may be running already, "
                        "or choose another port with --port."
                    ) from error
                if sockets:  # This machine has no IPv6.
                    continue
                raise ListenError(f"Cannot listen on {host}: {error.strerror}.") from error
            sockets.append(opened.enter_context(bound))
        opened.pop_all()
    return sockets


class _JsonErrorTask(ErrorTask):
    """Gives waitress's own refusals the form of the API's."""

    def execute(self) -> None:
        error = self.request.error
        body = json.dumps({"error": f"{error.reason}: {error.body}."}).encode()
        self.status = f"{error.code} {error.reason}"
        self.response_headers.append(("Content-Type", "application/json"))
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _JsonErrorTask


class _AccountTask(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environ = super().get_environment()
        environ[OTHER_ACCOUNT] = self.channel.other_account
        return environ


class _AccountChannel(_Channel):
    """A connection that knows whether another account opened it, and tells the guards."""

    task_class = _AccountTask

    def __init__(self, server: Any, connection: socket.socket, *args: Any, **kwargs: Any) -> None:
        self.other_account = not is_own_account(connection)
        super().__init__(server, connection, *args, **kwargs)

"""The sockets, waitress on them, and which account opened each connection."""

import errno
import ipaddress
import json
import logging
import os
import socket
import struct
import sys
from contextlib import ExitStack
from typing import Any, Self
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer
from waitress.task import ErrorTask, ThreadedTaskDispatcher, WSGITask

from genrebase.errors import UserError
from server.guards import OTHER_ACCOUNT
from server.inputs import MAX_BODY_BYTES, MAX_HEADER_BYTES

_THREADS = 8

# Linux can name the owner of a socket; see sock_diag(7).
_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_NLM_F_REQUEST = 1
_TCP_LISTEN = 10
_ANY = 0xFFFFFFFF

_HEADER = struct.Struct("=IHHII")  # nlmsghdr
_ANSWER = struct.Struct("=xB62xII")  # inet_diag_msg: its state, uid and inode

Address = tuple[str, int]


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
        self.tells_accounts = self.loopback_only and _can_tell_accounts(self._sockets[0])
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


def is_own_account(connection: socket.socket) -> bool:
    """Say whether the other end of an accepted loopback connection belongs to this account."""
    try:
        ends = connection.getpeername(), connection.getsockname()
        state, uid, inode = _look_up(connection.family, *ends)
    except OSError:
        return False
    # A socket that its program has closed has no inode and may be reported as root's. Once it is
    # gone altogether, the kernel answers with any socket that listens on its port.
    return inode != 0 and state != _TCP_LISTEN and sys.platform == "linux" and uid == os.geteuid()


def _can_tell_accounts(listening: socket.socket) -> bool:
    """Say whether this system names the owners of sockets, by asking about one of our own."""
    nobody = ("::" if listening.family == socket.AF_INET6 else "0.0.0.0", 0)
    try:
        return bool(_look_up(listening.family, listening.getsockname(), nobody))
    except OSError:
        return False


def _look_up(family: int, own: Address, peer: Address) -> tuple[int, ...]:
    """Ask the kernel for one TCP socket, which unlike /proc/net/tcp does not list them all."""
    if sys.platform != "linux":
        raise OSError("Only Linux names the owner of a socket.")
    request = (  # inet_diag_req_v2
        struct.pack("=BBxxI", family, socket.IPPROTO_TCP, _ANY)
        + struct.pack("!HH", own[1], peer[1])
        + socket.inet_pton(family, own[0]).ljust(16, b"\0")
        + socket.inet_pton(family, peer[0]).ljust(16, b"\0")
        + struct.pack("=III", 0, _ANY, _ANY)
    )
    header = _HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(header + request)
        answer = kernel.recv(4096)
    if _HEADER.unpack_from(answer)[1] != _SOCK_DIAG_BY_FAMILY:
        raise OSError("There is no such socket.")
    return _ANSWER.unpack_from(answer, _HEADER.size)

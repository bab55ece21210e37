"""One HTTP request, within a deadline and a size, without cookies, to an allowed address."""

import gzip
import io
import socket
import ssl
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from genrebase.errors import RecordError, UserError, os_errors_as
from index.fetch.links import AGENT
from index.privacy import is_public_address, is_public_host
from pagefiles.streams import MAX_DOCUMENT_BYTES, check_size, read_within

_CONNECT_SECONDS = 10
_MEDIA = ("image/", "video/", "audio/", "font/")
_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {AGENT}/{version('genresift')})",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip",
}


class UnreachableError(RecordError):
    """The host gave no answer, which says something about its other pages too."""


class GoneError(RecordError):
    """The link is dead, and not merely failing for now."""


class UnknownHostError(UnreachableError, GoneError):
    """No host has this name."""


class PrivateAddressError(RecordError):
    def __init__(self) -> None:
        super().__init__("It leads to a private address, which is refused.")


@dataclass(frozen=True)
class Response:
    """`body` is read only from a success that is not an image, a sound or a film."""

    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    from_public_address: bool


class Client:
    """Thread-safe. Follows no redirect, so that the caller judges each hop."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        with os_errors_as("The certificate settings cannot be used"):
            self._certificates = httpx.create_ssl_context()

    def get(self, url: str, *, public_only: bool) -> Response:
        """Return the answer, whatever its status, or raise `RecordError`."""
        guard = _ConnectionGuard(url, public_only)
        deadline = threading.Timer(self._timeout, guard.expire)
        deadline.daemon = True
        deadline.start()
        try:
            with (
                self._new_session(proxy_for(url)) as session,
                session.stream("GET", url, extensions={"trace": guard.trace}) as answer,
            ):
                is_media = answer.headers.get("Content-Type", "").lower().startswith(_MEDIA)
                body = _body(answer) if answer.is_success and not is_media else b""
            if guard.expired:
                raise httpx.ReadTimeout("cut off")
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, ValueError) as error:
            raise RecordError("The address, or the one it redirects to, is not valid.") from error
        except (httpx.HTTPError, SOCKSError) as error:
            if guard.expired or isinstance(error, httpx.TimeoutException):
                raise UnreachableError("The server took too long to answer.") from error
            raise _unreachable(error) from error
        finally:
            deadline.cancel()
            guard.close()
        return Response(url, answer.status_code, answer.headers, body, guard.is_public)

    def _new_session(self, proxy: str | None) -> httpx.Client:
        """Each request has its own, so it has no cookie, and no old connection without a guard."""
        try:
            transport = httpx.HTTPTransport(self._certificates, proxy=proxy)
        except (ValueError, httpx.InvalidURL) as error:
            raise UserError(f"The proxy settings cannot be used: {error}") from error
        timeout = httpx.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_SECONDS))
        return httpx.Client(transport=transport, headers=_HEADERS, timeout=timeout)


def proxy_for(url: str) -> str | None:
    """Return the proxy, if any, that the user's settings name for an address.

    httpx reads these settings too, but fails on an IPv6 range and ignores an IPv4 one.
    """
    settings, parts = getproxies(), urlsplit(url)
    proxy, host = settings.get(parts.scheme) or settings.get("all"), parts.hostname or ""
    if not proxy or proxy_bypass(parts.netloc):
        return None
    for name in map(str.strip, settings.get("no", "").split(",")):
        if name == "*" or (name.startswith("*.") and host.endswith(name[1:])):
            return None
        with suppress(ValueError):
            if ip_address(host) in ip_network(name.replace("[", "").replace("]", ""), strict=False):
                return None
    scheme, _, address = proxy.rpartition("://")
    # GNOME's settings write `socks://`.
    return f"{'socks5' if scheme == 'socks' else scheme or 'http'}://{address}"


class _ConnectionGuard:
    """Watches one connection being made: where it leads, and for how long it stays open."""

    def __init__(self, url: str, public_only: bool) -> None:
        self.is_public = True
        self.expired = False
        self._url = url
        self._public_only = public_only
        self._through_proxy = False
        self._socket: socket.socket | None = None

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            target = httpx.URL(self._url)
            host = target.raw_host.decode("ascii")
            port = target.port or (443 if target.scheme == "https" else 80)
            self._through_proxy = (info["host"], info["port"]) != (host, port)
            if self._public_only or self._through_proxy:
                self._admit(self._resolves_to_public(host))
        elif event.endswith("connect_tcp.complete"):
            connection: socket.socket = info["return_value"].get_extra_info("socket")
            try:
                # TLS takes the original over; a duplicate can still end the connection.
                self._socket = connection.dup()
                # A name can resolve differently the second time. Nothing has been sent yet.
                if not self._through_proxy:
                    self._admit(is_public_address(connection.getpeername()[0]))
                if self.expired:
                    raise TimeoutError
            except OSError as error:
                connection.close()
                raise httpx.ConnectError(str(error)) from error
            except PrivateAddressError:
                connection.close()
                raise

    def _admit(self, is_public: bool) -> None:
        self.is_public = is_public
        if self._public_only and not is_public:
            raise PrivateAddressError

    def _resolves_to_public(self, host: str) -> bool:
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except socket.gaierror:
            # A proxy may know names that we do not; without one, connecting fails next.
            return is_public_host(host) or not self._through_proxy
        return all(is_public_address(str(address[0])) for *_, address in found)

    def expire(self) -> None:
        """End the connection: a timeout on each read would let a server drip bytes for ever."""
        self.expired = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self._socket:
            self._socket.close()


def _body(answer: httpx.Response) -> bytes:
    """Read the raw bytes, because httpx would expand a chunk whole before it could be measured."""
    encoding = answer.headers.get("Content-Encoding", "").strip().lower()
    if "," in encoding or encoding in ("br", "compress", "deflate", "zstd"):
        raise RecordError("The server compressed the page in a way that was not asked for.")
    if (stated := answer.headers.get("Content-Length", "")).isdecimal():
        check_size(int(stated), MAX_DOCUMENT_BYTES)
    raw = bytearray()
    for chunk in answer.iter_raw():
        raw += chunk
        check_size(len(raw), MAX_DOCUMENT_BYTES)
    if encoding not in ("gzip", "x-gzip"):
        return bytes(raw)
    try:
        return read_within(gzip.GzipFile(fileobj=io.BytesIO(raw)), MAX_DOCUMENT_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise RecordError("The compressed page is damaged or cut short.") from error


def _unreachable(error: Exception) -> UnreachableError:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, socket.gaierror):
            # Without a network, the failure is a temporary one on most systems.
            kind = UnknownHostError if cause.errno == socket.EAI_NONAME else UnreachableError
            return kind("The host name was not found.")
        if isinstance(cause, ssl.SSLCertVerificationError):
            return UnreachableError("The server's certificate is not trusted.")
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ConnectError | httpx.ProxyError | SOCKSError):
        return UnreachableError("No connection could be made.")
    return UnreachableError("The server broke off its answer.")

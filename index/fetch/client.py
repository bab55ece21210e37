"""One HTTP request, within a deadline and a size, without cookies, to an allowed address."""

import gzip
import io
import socket
import ssl
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from genrebase.errors import RecordError, UserError
from index.fetch.links import AGENT
from index.privacy import is_public_host
from pagefiles.streams import MAX_DOCUMENT_BYTES, check_size, read_within

_CONNECT_SECONDS = 10
_MEDIA = ("image/", "video/", "audio/", "font/")
_HOST_NOT_FOUND = "The host name was not found."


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

    def __init__(self, timeout: float, is_public: Callable[[str], bool]) -> None:
        self._timeout = timeout
        self._is_public = is_public
        self._proxies = Proxies()
        self._by_proxy: dict[str | None, httpx.Client] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            for client in self._by_proxy.values():
                client.close()

    def get(self, url: str, *, public_only: bool) -> Response:
        """Return the answer, whatever its status, or raise `RecordError`."""
        guard = _ConnectionGuard(url, public_only, self._is_public)
        deadline = threading.Timer(self._timeout, guard.expire)
        deadline.daemon = True
        deadline.start()
        try:
            http = self._http(self._proxies.for_url(url))
            with http.stream("GET", url, extensions={"trace": guard.trace}) as answer:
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

    def _http(self, proxy: str | None) -> httpx.Client:
        with self._lock:
            if proxy not in self._by_proxy:
                self._by_proxy[proxy] = _new_client(proxy, self._timeout)
            return self._by_proxy[proxy]


class Proxies:
    """Which proxy, if any, the user's settings name for an address.

    httpx reads these settings too, but fails on an IPv6 range and ignores an IPv4 one.
    """

    def __init__(self) -> None:
        self._settings = getproxies()
        self._exempt = [name.strip() for name in self._settings.get("no", "").split(",")]

    def for_url(self, url: str) -> str | None:
        parts = urlsplit(url)
        proxy = self._settings.get(parts.scheme) or self._settings.get("all")
        if not proxy or self._is_exempt(parts.hostname or "") or proxy_bypass(parts.netloc):
            return None
        scheme, _, address = proxy.rpartition("://")
        # GNOME's settings write `socks://`.
        return f"{'socks5' if scheme == 'socks' else scheme or 'http'}://{address}"

    def _is_exempt(self, host: str) -> bool:
        for name in self._exempt:
            if name == "*" or (name.startswith("*.") and host.endswith(name[1:])):
                return True
            with suppress(ValueError):
                network = ip_network(name.replace("[", "").replace("]", ""), strict=False)
                if ip_address(host) in network:
                    return True
        return False


def _new_client(proxy: str | None, timeout: float) -> httpx.Client:
    # Every request makes its own connection, so none gets past the guard on an old one.
    limits = httpx.Limits(max_keepalive_connections=0)
    try:
        transport = httpx.HTTPTransport(proxy=proxy, limits=limits)
    except (ValueError, OSError, httpx.InvalidURL) as error:
        raise UserError(f"The proxy or certificate settings cannot be used: {error}") from error
    return httpx.Client(
        transport=transport,
        headers={
            "User-Agent": f"Mozilla/5.0 (compatible; {AGENT}/{version('genresift')})",
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip",
        },
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
    )


class _ConnectionGuard:
    """Watches one connection being made: where it leads, and for how long it stays open."""

    def __init__(self, url: str, public_only: bool, is_public: Callable[[str], bool]) -> None:
        self.is_public = True
        self.expired = False
        self._url = url
        self._public_only = public_only
        self._is_public_address = is_public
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
                    self._admit(self._is_public_address(connection.getpeername()[0]))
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
        return all(self._is_public_address(str(address[0])) for *_, address in found)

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
            is_unknown = cause.errno == socket.EAI_NONAME
            return (UnknownHostError if is_unknown else UnreachableError)(_HOST_NOT_FOUND)
        if isinstance(cause, ssl.SSLCertVerificationError):
            return UnreachableError("The server's certificate is not trusted.")
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ConnectError | httpx.ProxyError | SOCKSError):
        return UnreachableError("No connection could be made.")
    return UnreachableError("The server broke off its answer.")

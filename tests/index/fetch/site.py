"""A web server on loopback whose pages a test sets, and which remembers what it was asked."""

import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from urllib.parse import urlsplit

# The one loopback address that the tests count as being on the open internet.
PUBLIC = "127.0.0.2"


@dataclass
class Request:
    path: str
    headers: dict
    time: float


def page(title, *links, head=""):
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"<!doctype html><title>{title}</title>{head}<h1>{title}</h1><p>All about it. {anchors}"


def answer(body="", status=200, content_type="text/html; charset=utf-8", **headers):
    """Return a route. `Retry_After="1"` sends the header `Retry-After`."""
    data = body.encode() if isinstance(body, str) else body

    def route(handler):
        handler.send_response(status)
        for name, value in {"Content_Type": content_type, **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(data)

    return route


def redirect(location):
    return answer(status=302, Location=location)


def in_turn(*routes):
    """Answer by each route once, and by the last from then on."""
    remaining = list(routes)
    return lambda handler: (remaining.pop(0) if len(remaining) > 1 else remaining[0])(handler)


def stay_on_loopback(monkeypatch):
    """Stand in for DNS: a name resolves to its listed addresses in turn, and nothing else does."""
    table = {}
    resolve = socket.getaddrinfo

    def getaddrinfo(host, *args, **kwargs):
        if addresses := table.get(host):
            host = addresses.pop(0) if len(addresses) > 1 else addresses[0]
        elif not host.startswith("127."):
            raise socket.gaierror(socket.EAI_NONAME, "unknown host")
        assert ip_address(host).is_loopback
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    return table


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append(Request(self.path, dict(self.headers), time.monotonic()))
        # A client that takes this server for its proxy sends the whole URL.
        route = site.routes.get(urlsplit(self.path).path, answer("Not here", 404))
        with suppress(ConnectionError):
            (answer(route) if isinstance(route, str) else route)(self)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def verify_request(self, *_):
        self.site.connections += 1
        return True

    def handle_error(self, *_):
        pass  # Browsers and guards hang up without a word.


class Site:
    """`routes` maps a path to HTML or to a function of the request handler."""

    def __init__(self, address="127.0.0.1", tls=None):
        self.routes = {}
        self.requests = []
        self.connections = 0
        self.closing = threading.Event()
        self._server = _Server((address, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http{'s' if tls else ''}://{address}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def hang(self, handler):
        self.closing.wait(30)

import socket
import threading
from types import SimpleNamespace

import pytest

from genrebase.errors import UserError
from index.fetch.client import proxy_for
from tests.index.fetch.fetching import fetch
from tests.index.fetch.site import Site, page

PROXY = "http://proxy.example:3128"


@pytest.mark.parametrize(
    ("url", "proxy"),
    [
        ("https://ex.org/", PROXY),
        ("https://notcorp.example/", PROXY),
        ("http://11.0.0.1/", PROXY),
        ("http://[fd00::5]:8080/", None),
        ("http://[::1]/", None),
        ("http://10.1.2.3/", None),
        ("https://wiki.corp.example/", None),
        ("https://a.lan/", None),
    ],
)
def test_no_proxy_takes_names_and_ranges(monkeypatch, url, proxy):
    monkeypatch.setenv("ALL_PROXY", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", "fd00::/8, [::1],10.0.0.0/8,corp.example,*.lan")
    assert proxy_for(url) == proxy


def test_an_ipv6_range_does_not_stop_fetching(site, monkeypatch):
    site.routes["/"] = page("Home")
    monkeypatch.setenv("HTTPS_PROXY", PROXY)
    monkeypatch.setenv("NO_PROXY", "fe80::/10")
    assert list(fetch(site.url).pages) == [site.url]


@pytest.fixture
def socks():
    """A SOCKS 5 proxy for one request, which it answers itself."""
    proxy = SimpleNamespace(asked=b"")

    def serve():
        with listener.accept()[0] as connection:
            connection.recv(99)
            connection.sendall(b"\5\0")
            proxy.asked = connection.recv(999)
            connection.sendall(b"\5\0\0\1" + bytes(6))
            connection.recv(9_999)
            connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Tide")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        proxy.address = f"127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=serve, daemon=True).start()
        yield proxy


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_used(socks, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{socks.address}/")
    [copy] = fetch("http://news.example.org/", kind="history").pages.values()
    assert copy.html == "<p>Tide"
    assert b"news.example.org" in socks.asked


def test_a_proxy_that_cannot_be_used_is_never_passed_by(site, monkeypatch):
    with Site() as closed:
        pass
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{closed.port}")
    assert "No connection" in fetch(site.url).reason
    monkeypatch.setenv("ALL_PROXY", f"socks4://127.0.0.1:{closed.port}")
    with pytest.raises(UserError, match="proxy"):
        fetch(site.url)
    assert site.connections == 0


def test_missing_certificates_are_one_sentence(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    with pytest.raises(UserError, match="certificate settings"):
        fetch()

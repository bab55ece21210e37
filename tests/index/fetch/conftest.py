import os
import socket
from ipaddress import ip_address

import pytest

from tests.index.fetch.site import Site

PUBLIC = "127.0.0.2"


@pytest.fixture(autouse=True)
def names(monkeypatch):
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


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def public_site():
    """A site at the one loopback address that these tests count as public."""
    try:
        server = Site(PUBLIC)
    except OSError:
        pytest.skip(f"needs the loopback address {PUBLIC}")
    with server:
        yield server

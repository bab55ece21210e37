import os
import socket
import subprocess
import sys

import httpx
import pytest

from server.app import create_app
from server.inputs import MAX_BODY_BYTES, MAX_HEADER_BYTES
from server.listener import Listener, ListenError, is_own_account
from tests.server.serving import serving

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux names a socket's owner")

AS_NOBODY = """
import http.client, os, sys, encodings.idna
os.setuid(65534)
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
connection.request("GET", "/search")
response = connection.getresponse()
print(response.status, response.read())
"""


@pytest.fixture
def listener(library):
    with serving(create_app(library)) as listener:
        yield listener


def skip_without_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6 on loopback")


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
def test_the_owner_is_answered_on_both_loopback_addresses(listener, host):
    if ":" in host:
        skip_without_ipv6()
    assert httpx.get(f"http://{host}:{listener.port}/health", trust_env=False).status_code == 200


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_INET6])
def test_a_port_taken_on_either_address_is_one_sentence(family):
    if family == socket.AF_INET6:
        skip_without_ipv6()
    with socket.create_server(
        ("::1" if family == socket.AF_INET6 else "127.0.0.1", 0), family=family
    ) as other:
        port = other.getsockname()[1]
        with pytest.raises(ListenError, match=f"Port {port} is taken.*--port"):
            Listener("localhost", port)


@on_linux
def test_another_account_is_refused(listener):
    if os.geteuid() != 0:
        pytest.skip("only root can start a process as another account")
    command = [sys.executable, "-c", AS_NOBODY, str(listener.port)]
    answer = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert answer.startswith("403")
    assert "another account" in answer


@on_linux
def test_a_client_that_has_already_gone_is_not_taken_for_the_owner():
    with socket.create_server(("127.0.0.1", 0)) as server:
        client = socket.create_connection(server.getsockname())
        with server.accept()[0] as connection:
            client.shutdown(socket.SHUT_WR)
            assert is_own_account(connection)
            client.close()
            assert not is_own_account(connection)


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (f"POST /pages HTTP/1.1\r\nContent-Length: {100 * MAX_BODY_BYTES}\r\n\r\n", 413),
        ("GET /search?q=".ljust(MAX_HEADER_BYTES, "a"), 431),
        ("nonsense\r\n\r\n", 400),
    ],
    ids=["body", "address", "not HTTP"],
)
def test_what_waitress_refuses_is_refused_at_once_in_json(listener, head, status):
    with socket.create_connection(("127.0.0.1", listener.port), timeout=10) as connection:
        connection.sendall(head.encode())
        with connection.makefile() as stream:
            answer = stream.read()
    assert answer.split()[1] == str(status)
    assert '{"error": ' in answer

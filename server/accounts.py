"""Which account on this machine opened a connection. Linux can tell; see sock_diag(7)."""

import os
import socket
import struct
import sys

_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_NLM_F_REQUEST = 1
_TCP_LISTEN = 10
_ANY = 0xFFFFFFFF

_HEADER = struct.Struct("=IHHII")  # nlmsghdr
_ANSWER = struct.Struct("=xB62xII")  # inet_diag_msg: its state, uid and inode

Address = tuple[str, int]


def is_own_account(connection: socket.socket) -> bool:
    """Say whether the other end of an accepted loopback connection belongs to this account."""
    try:
        found = _look_up(connection.family, connection.getpeername(), connection.getsockname())
    except OSError:
        return False
    if found is None:
        return False
    state, uid, inode = found
    # A socket that its program has closed has no inode and may be reported as root's. Once it is
    # gone altogether, the kernel answers with any socket that listens on its port.
    return inode != 0 and state != _TCP_LISTEN and sys.platform == "linux" and uid == os.geteuid()


def can_tell_accounts(listening: socket.socket) -> bool:
    """Say whether this system names the owners of sockets, by asking about one of our own."""
    nobody = ("::" if listening.family == socket.AF_INET6 else "0.0.0.0", 0)
    try:
        return _look_up(listening.family, listening.getsockname(), nobody) is not None
    except OSError:
        return False


def _look_up(family: int, own: Address, peer: Address) -> tuple[int, ...] | None:
    """Ask the kernel for one TCP socket, which unlike /proc/net/tcp does not list them all."""
    if sys.platform != "linux":
        return None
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
        return None
    return _ANSWER.unpack_from(answer, _HEADER.size)

"""A real server on a free loopback port, for as long as a test needs it."""

import socket
import threading
from contextlib import contextmanager, suppress

from server.listener import Listener

TOKEN = "a-token-for-the-tests"


@contextmanager
def serving(app):
    with Listener("localhost", 0) as listener:
        thread = threading.Thread(target=listener.serve, args=[app])
        thread.start()
        try:
            yield listener
        finally:
            listener.stop()
            with suppress(OSError):  # A connection wakes it sooner than its next tick.
                socket.create_connection(("127.0.0.1", listener.port)).close()
            thread.join()

"""Taking turns: a host gets one request at a time, with a pause after each."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar
from urllib.parse import urlsplit

from genrebase.errors import RecordError

MAX_PAUSE_SECONDS = 60
_FAILURES_IN_A_ROW = 5

T = TypeVar("T")


def authority_of(url: str) -> str:
    try:
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    except ValueError:
        return ""


class RateLimiter:
    """When one host may next be asked, and whether that is still worth it."""

    def __init__(self, delay: float, stopped: threading.Event) -> None:
        self.delay = delay
        self._stopped = stopped
        self._lock = threading.Lock()
        self._ready_at = 0.0
        self._failures = 0
        self._given_up: str | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            if self._given_up:
                raise RecordError(self._given_up)
            if self._stopped.wait(self._ready_at - time.monotonic()):
                raise RecordError("Fetching was stopped.")
            try:
                yield
            finally:
                self.hold_off(self.delay)

    def hold_off(self, seconds: float) -> None:
        if seconds > max(MAX_PAUSE_SECONDS, self.delay):
            self._given_up = "The server asks for a long pause; try again later."
        else:
            self._ready_at = max(self._ready_at, time.monotonic() + seconds)

    def record_result(self, *, answered: bool) -> None:
        """Count failures, so that a dead host does not cost a timeout for each of its pages."""
        self._failures = 0 if answered else self._failures + 1
        if self._failures >= _FAILURES_IN_A_ROW:
            self._given_up = "It was not tried, as its host keeps failing."


class HostQueue(Generic[T]):
    """Hands out tasks host by host in rotation, so that one large site holds up no other."""

    def __init__(self) -> None:
        self._tasks: dict[str, deque[T]] = {}
        self._idle_hosts: deque[str] = deque()
        self._changed = threading.Condition()
        self._closed = False

    def put(self, host: str, task: T) -> None:
        with self._changed:
            if host not in self._tasks:
                self._tasks[host] = deque()
                self._idle_hosts.append(host)
                self._changed.notify()
            self._tasks[host].append(task)

    def take(self) -> tuple[str, T] | None:
        """Wait for a task, whose host is then the caller's until `release`. None once closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._idle_hosts or self._closed)
            if self._closed:
                return None
            host = self._idle_hosts.popleft()
            return host, self._tasks[host].popleft()

    def release(self, host: str) -> None:
        with self._changed:
            if self._tasks[host]:
                self._idle_hosts.append(host)
                self._changed.notify()
            else:
                del self._tasks[host]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

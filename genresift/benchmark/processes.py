"""The real commands, run as processes of their own and watched from outside."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from genrebase.errors import UserError

_COMMAND = [sys.executable, "-m", "genresift"]


class Run(NamedTuple):
    seconds: float
    megabytes: float | None


def run(folder: Path, *arguments: str) -> Run:
    """Run a command to its end on the data folder `folder`."""
    started, peaks = time.perf_counter(), []
    with _start(folder, arguments) as process:
        while process.returncode is None:
            peaks.append(peak_megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.25)
    if process.returncode:
        raise UserError(f"`genresift {arguments[0]}` failed: {output.strip()[-300:]}")
    return Run(time.perf_counter() - started, max(filter(None, peaks), default=None))


class Client:
    """One kept-alive connection to a server."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def close(self) -> None:
        self._connection.close()

    def ask(self, path: str, body: object = None) -> Any:
        """GET, or POST `body`, and return the answer. Anything but success is an error."""
        if body is None:
            self._connection.request("GET", path)
        else:
            headers = {"Content-Type": "application/json"}
            self._connection.request("POST", path, json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise UserError(f"The server answered {response.status}: {answer[:200]!r}")
        return json.loads(answer)


class Server(NamedTuple):
    pid: int
    port: int


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    with _start(folder, ("serve", "--port", "0")) as process:
        try:
            greeting = process.stdout.readline() if process.stdout else ""
            address = re.search(r"http://\S+", greeting)
            if not address or not (port := urlsplit(address[0]).port):
                raise UserError(f"`genresift serve` failed: {greeting.strip()}")
            yield Server(process.pid, port)
        finally:
            process.terminate()


def peak_megabytes(pid: int) -> float | None:
    """Return the peak resident memory of a process plus its children's, where Linux tells it."""
    try:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return None
    children = sum(peak_megabytes(int(child)) or 0 for child in " ".join(lists).split())
    return int(peak[1]) * 1024 / 1e6 + children if peak else None


def _start(folder: Path, arguments: tuple[str, ...]) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [*_COMMAND, *arguments],
        env=os.environ | {"GENRESIFT_DATA": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

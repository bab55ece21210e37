"""Figures, clocks, and the real commands, run as processes and watched from outside."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import psutil

from genrebase.errors import UserError

Item = TypeVar("Item")


class Figure(NamedTuple):
    """`value` is None where this system cannot measure it."""

    name: str
    value: float | None
    unit: str

    def __str__(self) -> str:
        value = "n/a" if self.value is None else f"{self.value:,.{2 * (self.value % 1 > 0)}f}"
        return f"  {self.name:<60}{value:>10} {self.unit}".rstrip()


def ratio(one: float | None, other: float | None) -> float | None:
    return one / other if one and other else None


def cpu_milliseconds(work: Callable[[Item], object], item: Item) -> float:
    """Return the processor time of `work`, over all threads: what it would take on one core."""
    started = time.process_time()
    work(item)
    return 1000 * (time.process_time() - started)


def helpers_milliseconds() -> float:
    """Return the processor time so far of the child processes, in one of which pages are parsed."""
    times = [child.cpu_times() for child in psutil.Process().children(recursive=True)]
    return 1000 * sum(each.user + each.system for each in times)


def taking_turns(
    rivals: Sequence[Callable[[Item], object]], items: Sequence[Item]
) -> list[list[float]]:
    """Return each rival's processor time on each item. A busy moment costs them all alike."""
    for work in rivals:
        work(items[0])
    by_item = [[cpu_milliseconds(work, item) for work in rivals] for item in items]
    return list(map(list, zip(*by_item, strict=True)))


def p95(times: list[float]) -> float:
    return float(np.percentile(times, 95))


def peak_megabytes(pid: int) -> float | None:
    """Return the peak resident memory of a process plus its children's, where Linux tells it."""
    try:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return None
    children = sum(peak_megabytes(int(child)) or 0 for child in " ".join(lists).split())
    return int(peak[1]) * 1024 / 1e6 + children if peak else None


def worker_megabytes(pid: int) -> float | None:
    """Return what a command's largest worker and its parser hold, and share with no process."""
    sizes = []
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children():
            if "--multiprocessing-fork" in child.cmdline():
                sizes.append(sum(it.memory_full_info().uss for it in [child, *child.children()]))
    return max(sizes) / 1e6 if sizes else None


class Run(NamedTuple):
    seconds: float
    megabytes: float | None


def run(
    folder: Path,
    *arguments: str,
    python: str = sys.executable,
    memory: Callable[[int], float | None] = peak_megabytes,
) -> Run:
    """Run a command to its end on the data folder `folder`."""
    started, peaks = time.perf_counter(), []
    with _start(python, folder, arguments) as process:
        while process.returncode is None:
            peaks.append(memory(process.pid))
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.25)
    if process.returncode:
        raise UserError(f"`genresift {arguments[0]}` failed: {output.strip()[-300:]}")
    return Run(time.perf_counter() - started, max(filter(None, peaks), default=None))


class ApiClient(NamedTuple):
    """One kept-alive connection to the server with this process id."""

    pid: int
    connection: HTTPConnection

    def ask(self, path: str, body: object = None) -> Any:
        """GET, or POST `body`, and return the answer. Anything but success is an error."""
        if body is None:
            self.connection.request("GET", path)
        else:
            headers = {"Content-Type": "application/json"}
            self.connection.request("POST", path, json.dumps(body).encode(), headers)
        response = self.connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise UserError(f"The server answered {response.status}: {answer[:200]!r}")
        return json.loads(answer)

    def time(self, path: str, body: object = None) -> float:
        """Ask, and return the milliseconds that it took."""
        started = time.perf_counter()
        self.ask(path, body)
        return 1000 * (time.perf_counter() - started)

    def warm_up(self) -> None:
        """Wait for the model, which the server loads once it listens."""
        self.ask("/annotate", {"results": [{"text": "A first page."}]})


@contextmanager
def serving(folder: Path, python: str = sys.executable) -> Iterator[ApiClient]:
    """Run a server on the data folder `folder`, and yield a connection to it."""
    with _start(python, folder, ("serve", "--port", "0")) as process:
        try:
            greeting = process.stdout.readline() if process.stdout else ""
            if not (port := re.search(r"http://localhost:(\d+)", greeting)):
                raise UserError(f"`genresift serve` failed: {greeting.strip()}")
            with closing(HTTPConnection("127.0.0.1", int(port[1]), timeout=120)) as connection:
                yield ApiClient(process.pid, connection)
        finally:
            process.terminate()


def _start(python: str, folder: Path, arguments: tuple[str, ...]) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [python, "-P", "-m", "genresift", *arguments],
        # The shipped model, which is the one that this process measures too.
        env=os.environ | {"GENRESIFT_DATA": str(folder), "GENRESIFT_MODEL": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

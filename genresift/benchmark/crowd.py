"""Many clients searching, annotating and saving at once, while an import runs."""

import http.client
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from genrebase.errors import UserError
from genresift.benchmark.figures import Figure, p95
from genresift.benchmark.processes import Client, run, serving
from genresift.benchmark.workload import Document, Question, ten_results

_MIX = {"search": 6, "annotate": 3, "save": 1}


@dataclass
class _Log:
    times: dict[str, list[float]] = field(default_factory=lambda: {kind: [] for kind in _MIX})
    saved: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Crowd:
    clients: int
    seconds: float
    pages: Sequence[Document]
    questions: Sequence[Question]

    def measure(self, folder: Path, to_import: Path, imported: int) -> Iterator[Figure]:
        log = _Log()
        with serving(folder) as server, ThreadPoolExecutor(self.clients + 1) as pool:
            with closing(Client(server.port)) as client:
                before = client.ask("/search")["total"]
            tasks = [pool.submit(self._visit, server.port, n, log) for n in range(self.clients)]
            pool.submit(run, folder, "add", str(to_import), "--jobs", "1").result()
            for task in tasks:
                task.result()
            with closing(Client(server.port)) as client:
                after = client.ask("/search")["total"]
        answered = sum(map(len, log.times.values()))
        yield Figure(
            f"requests answered, {self.clients} clients", answered / self.seconds, "a second"
        )
        for kind, times in log.times.items():
            yield Figure(f"{kind}, 95th percentile", p95(times) if times else None, "ms")
        yield Figure("errors", len(log.errors), "", at_most=0)
        lost = before + imported + len(log.saved) - after
        yield Figure(f"lost, of {imported + len(log.saved):,} writes", lost, "", at_most=0)

    def _visit(self, port: int, number: int, log: _Log) -> None:
        rng = random.Random(number)
        deadline = time.perf_counter() + self.seconds
        with closing(Client(port)) as client:
            while (started := time.perf_counter()) < deadline:
                [kind] = rng.choices(list(_MIX), list(_MIX.values()))
                url = f"https://client{number}.example/{rng.getrandbits(64)}"
                try:
                    client.ask(*self._request(kind, url, rng))
                except (UserError, OSError, http.client.HTTPException) as error:
                    log.errors.append(str(error))
                    client.close()
                    continue
                log.times[kind].append(1000 * (time.perf_counter() - started))
                if kind == "save":
                    log.saved.append(url)

    def _request(self, kind: str, url: str, rng: random.Random) -> tuple[str, object]:
        if kind == "search":
            return rng.choice(self.questions).path(), None
        if kind == "save":
            page = rng.choice(self.pages)
            return "/pages", {"url": url, "title": page.title, "text": page.text}
        return "/annotate", ten_results(self.pages, rng)

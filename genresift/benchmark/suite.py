"""The parts of the benchmark. What several of them need is built once, when first asked for."""

import itertools
import os
import random
import statistics
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

from genrebase.errors import UserError
from genrebase.extras import require
from genresift.benchmark import peers, workload
from genresift.benchmark.crowd import Crowd
from genresift.benchmark.enlarging import enlarge
from genresift.benchmark.figures import (
    Figure,
    milliseconds,
    p95,
    taking_turns,
)
from genresift.benchmark.kills import Trial
from genresift.benchmark.processes import Client, Run, peak_megabytes, run, serving
from genresift.benchmark.tagging import page_figures, text_figures
from genresift.benchmark.workload import Document, Question
from genretagger.records import Record
from genretagger.tagger import Tagger
from index.library import Library

_SAMPLE_PAGES = 2000


@dataclass(frozen=True)
class Sizes:
    queries: int
    growth: int
    scale: int
    clients: int
    seconds: float
    kills: int
    rows: int


class Suite:
    def __init__(
        self, scratch: Path, pages: Iterable[Record], texts: list[Record], sizes: Sizes
    ) -> None:
        self._texts = texts
        self._scratch = scratch
        self._sizes = sizes
        self._tagger = Tagger.load(None)
        self._corpus = scratch / "corpus.jsonl"
        self._library = scratch / "library"
        self._open = ExitStack()
        self.page_count = workload.write_records(self._corpus, pages)
        if not self.page_count:
            raise UserError("The corpus holds no HTML pages.")

    def close(self) -> None:
        self._open.close()

    def tagging(self) -> Iterator[Figure]:
        yield from page_figures(self._tagger, workload.read_records(self._corpus))
        if self._texts:
            yield from text_figures(self._tagger, self._texts[:100])

    def add(self) -> Iterator[Figure]:
        ours = self.page_count / self._added.seconds
        yield Figure("genresift add --jobs 2, from HTML", ours, "pages/s")
        theirs = len(self._documents) / self._whoosh[1]
        yield Figure("stock Whoosh, from extracted text", theirs, "pages/s")
        yield Figure("our rate against stock Whoosh's", ours / theirs, "x", at_least=0.9)

    def search(self) -> Iterator[Figure]:
        engines = [self._whoosh[0], self._build(peers.Fts5)[0], self._build(peers.Tantivy)[0]]
        with Library(self._library, self._tagger) as library:

            def search(question: Question) -> object:
                return library.search(" ".join(question.words), genres=[question.genre]).to_json()

            ours, *theirs = taking_turns([search, *(e.search for e in engines)], self._questions)
        yield Figure("Genresift, median", statistics.median(ours), "ms")
        yield Figure("Genresift, 95th percentile", p95(ours), "ms")
        for engine, times, target in zip(engines, theirs, (4, 2, 1), strict=True):
            yield Figure(f"{engine.name}, median", statistics.median(times), "ms")
            yield Figure(f"{engine.name}, 95th percentile", p95(times), "ms")
            ratio = p95(times) / p95(ours) if p95(ours) else None
            yield Figure(f"our speed against {engine.name}", ratio, "x", at_least=target)
        served, _ = _search_times(self._library, self._questions)
        yield Figure("GET /search through HTTP, 95th percentile", p95(served), "ms")

    def scale(self) -> Iterator[Figure]:
        paths = {"plain": [question.path() for question in self._questions]}
        for kind, queries in workload.hard_queries(self._documents, self._sizes.queries).items():
            paths[kind] = ["/search?" + urlencode({"q": query}) for query in queries]
        for count in (self._sizes.scale // 100, self._sizes.scale):
            folder = self._scratch / f"scale-{count}"
            enlarge(self._library, folder, self._tagger, count)
            yield from measure_kinds(folder, f"{count:,} pages", paths)

    def annotate(self) -> Iterator[Figure]:
        rng = random.Random(0)
        bodies = [workload.ten_results(self._documents, rng) for _ in self._questions]
        with serving(self._library) as server, closing(Client(server.port)) as client:
            client.ask("/annotate", {"results": [{"text": "A first page."}]})
            times = milliseconds(lambda body: client.ask("/annotate", body), bodies)
        yield Figure("POST /annotate, ten results, median", statistics.median(times), "ms")
        yield Figure("POST /annotate, ten results, 95th percentile", p95(times), "ms", at_most=50)

    def start(self) -> Iterator[Figure]:
        path = self._questions[0].path()
        helps = [run(self._library, "--help").seconds for _ in range(5)]
        yield Figure("--help, median of 5", statistics.median(helps), "s", at_most=0.3)
        starts = [_first_answer(self._library, path) for _ in range(3)]
        yield Figure("serve to first hits, median of 3", statistics.median(starts), "s", at_most=3)

    def growth(self) -> Iterator[Figure]:
        folder, large = self._scratch / "growing", self._sizes.growth
        per_page, memory, questions = [], [], list[Question]()
        for numbers in (range(large // 10), range(large // 10, large)):
            added = run(folder, "add", str(self._recombined(numbers)), "--jobs", "2")
            questions = questions or self._ask_about(workload.documents(folder, self._tagger, 1000))
            times, server = _search_times(folder, questions)
            per_page.append(1000 * added.seconds / len(numbers))
            memory.append(added.megabytes)
            size = f"{numbers.stop:,} pages"
            yield Figure(f"add, up to {size}", per_page[-1], "ms/page")
            yield Figure(f"add's memory with its workers, up to {size}", added.megabytes, "MB")
            yield Figure(f"GET /search, 95th percentile, {size}", p95(times), "ms", at_most=150)
            yield Figure(f"server's memory, {size}", server, "MB", at_most=600)
        first = _first_answer(folder, questions[0].path())
        yield Figure(f"serve to first hits, {size}", first, "s", at_most=3)
        removed = run(folder, "remove", workload.address(large // 2))
        yield Figure(f"remove one page, {size}", removed.seconds, "s", at_most=1)
        yield Figure("growth of add's time per page", per_page[1] / per_page[0], "x", at_most=1.5)
        ratio = memory[1] / memory[0] if memory[0] and memory[1] else None
        yield Figure("growth of add's memory", ratio, "x", at_most=1.25)

    def clients(self) -> Iterator[Figure]:
        crowd = Crowd(self._sizes.clients, self._sizes.seconds, self._documents, self._questions)
        numbers = range(round(50 * self._sizes.seconds))
        yield from crowd.measure(self._library, self._recombined(numbers), len(numbers))

    def kills(self) -> Iterator[Figure]:
        if os.name != "posix":  # It needs fork.
            yield Figure("faults after kills", None, "", at_most=0)
            return
        trial = Trial(self._scratch / "kills", seed=0)
        faults = {fault for _ in range(self._sizes.kills) for fault in trial.kill_one()}
        yield Figure("writes acknowledged by killed processes", trial.acknowledged, "")
        yield Figure(f"faults after {self._sizes.kills:,} kills", len(faults), "", at_most=0)

    def datasets(self) -> Iterator[Figure]:
        require("parquet")
        require("dask")
        from genresift.benchmark.datasets import data_set_figures

        texts = self._texts or list(workload.as_texts(self._corpus, self._sizes.rows))
        yield from data_set_figures(self._scratch / "sets", self._tagger, texts, self._sizes.rows)

    @cached_property
    def _added(self) -> Run:
        return run(self._library, "add", str(self._corpus), "--jobs", "2")

    @cached_property
    def _documents(self) -> list[Document]:
        _ = self._added
        return workload.documents(self._library, self._tagger)

    @cached_property
    def _questions(self) -> list[Question]:
        return self._ask_about(self._documents)

    @cached_property
    def _whoosh(self) -> tuple[peers.Peer, float]:
        return self._build(peers.Whoosh)

    def _ask_about(self, documents: list[Document]) -> list[Question]:
        if questions := workload.questions(documents, self._sizes.queries):
            return questions
        raise UserError("No page has both a genre and English words to search for.")

    def _build(self, kind: type[peers.Peer]) -> tuple[peers.Peer, float]:
        """Return a peer that has indexed the pages, and the seconds that took."""
        folder, documents = self._scratch / kind.name, self._documents
        folder.mkdir()
        started = time.perf_counter()
        peer = self._open.enter_context(closing(kind(folder, documents)))
        return peer, time.perf_counter() - started

    def _recombined(self, numbers: range) -> Path:
        step = max(self.page_count // _SAMPLE_PAGES, 1)
        sample = itertools.islice(workload.read_records(self._corpus), 0, None, step)
        path = self._scratch / "recombined.jsonl"
        workload.write_records(path, workload.recombined(sample, numbers))
        return path


def measure_kinds(folder: Path, size: str, paths: dict[str, list[str]]) -> Iterator[Figure]:
    """Time each kind of query through HTTP."""
    started = time.perf_counter()
    with serving(folder) as server, closing(Client(server.port)) as client:
        client.ask(paths["plain"][0])
        yield Figure(f"serve to first hits, {size}", time.perf_counter() - started, "s")
        client.ask("/annotate", {"results": [{"text": "A first page."}]})
        for kind, its_paths in paths.items():
            times = milliseconds(client.ask, its_paths)
            yield Figure(f"{kind} queries, median, {size}", statistics.median(times), "ms")
            yield Figure(f"{kind} queries, 95th percentile, {size}", p95(times), "ms", at_most=150)
        yield Figure(f"server's memory, {size}", peak_megabytes(server.pid), "MB")


def _search_times(folder: Path, questions: list[Question]) -> tuple[list[float], float | None]:
    """Time each question through HTTP, and return the server's peak memory too."""
    with serving(folder) as server, closing(Client(server.port)) as client:
        # The first page to be tagged and the first search load what the later ones reuse.
        client.ask("/annotate", {"results": [{"text": "A first page."}]})
        client.ask(questions[0].path())
        times = milliseconds(client.ask, [question.path() for question in questions])
        return times, peak_megabytes(server.pid)


def _first_answer(folder: Path, path: str) -> float:
    started = time.perf_counter()
    with serving(folder) as server, closing(Client(server.port)) as client:
        client.ask(path)
        return time.perf_counter() - started

"""The parts of the benchmark. What several of them need is built once, when first asked for."""

import http.client
import itertools
import os
import random
import statistics
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import urlencode

from genrebase.errors import UserError
from genrebase.extras import require
from genresift.benchmark import peers, tagging, workload
from genresift.benchmark.kills import Trial
from genresift.benchmark.measures import (
    ApiClient,
    Figure,
    Run,
    milliseconds,
    p95,
    peak_megabytes,
    run,
    serving,
    taking_turns,
    worker_megabytes,
)
from genresift.benchmark.workload import PeerPage, Question
from genresift.commands.labelled import labelled
from genretagger.records import Record
from genretagger.tagger import Tagger
from index.library import Library

_SAMPLE_PAGES = 2000
_RESULT_PAGES_FOR_MEMORY = 100
_COLD_STARTS = 5
_CROWD_MIX = {"search": 6, "annotate": 3, "save": 1}


@dataclass(frozen=True)
class SuiteOptions:
    """The command's options, which its help describes."""

    corpus: tuple[Path, ...]
    pages: int | None
    texts: Path | None
    results: Path | None
    test: Path | None
    train: tuple[Path, ...]
    fasttext: Path | None
    baseline: str | None
    queries: int
    growth: int
    scale: int
    clients: int
    seconds: float
    kills: int
    rows: int


class Suite:
    def __init__(self, scratch: Path, options: SuiteOptions) -> None:
        self._options = options
        self._pythons = [sys.executable, *filter(None, [options.baseline])]
        self._scratch = scratch
        self._tagger = Tagger.load(None)
        self._corpus = scratch / "corpus.jsonl"
        self._library = scratch / "library"
        self._empty = scratch / "empty"
        self._open = ExitStack()
        pages = workload.having("html", options.corpus, options.pages)
        self.page_count = workload.write_records(self._corpus, pages)
        if not self.page_count:
            raise UserError("The corpus holds no HTML pages.")

    def close(self) -> None:
        self._open.close()

    def tagging(self) -> Iterator[Figure]:
        yield from tagging.page_figures(self._tagger, workload.read_records(self._corpus))
        if texts := list(workload.having("text", [self._options.texts], 100)):
            yield from tagging.transformer_figures(self._tagger, texts)

    def crawl(self) -> Iterator[Figure]:
        path = self._options.fasttext or self._scratch / "fasttext.bin"
        if not self._options.test or not (self._options.train or path.exists()):
            raise UserError("The part crawl needs --test, and --train or a model for --fasttext.")
        if not path.exists():
            examples = [example for file in self._options.train for example in labelled(file)]
            tagging.train_fasttext(examples, path, self._scratch)
        yield from tagging.fasttext_figures(path, labelled(self._options.test))

    def add(self) -> Iterator[Figure]:
        ours = self.page_count / self._added.seconds
        yield Figure("genresift add --jobs 2, from HTML", ours, "pages/s")
        theirs = len(self._documents) / self._whoosh[1]
        yield Figure("stock Whoosh, from extracted text", theirs, "pages/s")
        yield Figure("our rate against stock Whoosh's", ours / theirs, "x")

    def search(self) -> Iterator[Figure]:
        engines = [self._whoosh[0], self._build(peers.Fts5)[0], self._build(peers.Tantivy)[0]]
        with Library(self._library, self._tagger) as library:

            def search(question: Question) -> object:
                return library.search(" ".join(question.words), genres=[question.genre]).to_json()

            ours, *theirs = taking_turns([search, *(e.search for e in engines)], self._questions)
        yield Figure("Genresift, median", statistics.median(ours), "ms")
        yield Figure("Genresift, 95th percentile", p95(ours), "ms")
        for engine, times in zip(engines, theirs, strict=True):
            yield Figure(f"{engine.name}, median", statistics.median(times), "ms")
            yield Figure(f"{engine.name}, 95th percentile", p95(times), "ms")
            ratio = p95(times) / p95(ours) if p95(ours) else None
            yield Figure(f"our speed against {engine.name}", ratio, "x")
        yield from _through_http(self._library, "through HTTP", self._questions)

    def scale(self) -> Iterator[Figure]:
        hard = workload.hard_queries(self._documents, self._options.queries)
        for count in (self._options.scale // 100, self._options.scale):
            folder = self._scratch / f"scale-{count}"
            workload.enlarge(self._library, folder, self._tagger, count)
            yield from _through_http(folder, f"{count:,} pages", self._questions, **hard)

    def annotate(self) -> Iterator[Figure]:
        bodies = [{"results": [it.to_json() for it in ten]} for ten in self._result_pages]
        times: list[list[float]] = [[] for _ in self._pythons]
        with ExitStack() as stack:
            clients = [
                stack.enter_context(serving(self._scratch / f"empty-{number}", python))
                for number, python in enumerate(self._pythons)
            ]
            for client in clients:
                client.warm_up()
            for count, body in enumerate(bodies, 1):
                for client, its_times in zip(clients, times, strict=True):
                    its_times += milliseconds(partial(client.ask, "/annotate"), [body])
                if count <= _RESULT_PAGES_FOR_MEMORY:
                    memory = [peak_megabytes(client.pid) for client in clients]
        yield from _compared("ten results, median", map(statistics.median, times), "ms")
        yield from _compared("ten results, 95th percentile", map(p95, times), "ms")
        seen = 10 * min(len(bodies), _RESULT_PAGES_FOR_MEMORY)
        yield from _compared(f"server's memory after {seen:,} results", memory, "MB")

    def workers(self) -> Iterator[Figure]:
        path, pages = self._scratch / "mixed.jsonl", workload.read_records(self._corpus)
        # Each page of results is followed by a whole page, so that a worker gets both kinds.
        mixed = ([*ten, page] for ten, page in zip(self._result_pages, itertools.cycle(pages)))
        workload.write_records(path, itertools.chain.from_iterable(mixed))
        command = ("classify", str(path), "--json", "--jobs=2")
        done = run(self._empty, *command, memory=worker_megabytes)
        yield Figure("a further worker's own memory", done.megabytes, "MB")

    def start(self) -> Iterator[Figure]:
        helps = [run(self._empty, "--help").seconds for _ in range(_COLD_STARTS)]
        yield Figure("--help, median", statistics.median(helps), "s")
        path, turns = self._scratch / "one.jsonl", []
        for text in workload.as_texts(self._corpus, _COLD_STARTS):
            workload.write_records(path, [text])
            command = ("classify", str(path), "--json")
            turns.append([run(self._empty, *command, python=it).seconds for it in self._pythons])
        medians = map(statistics.median, zip(*turns, strict=True))
        yield from _compared("one text from a cold start, median", medians, "s")
        query = self._questions[0].path()
        starts = [_first_answer(self._library, query) for _ in range(3)]
        yield Figure("serve to first hits, median", statistics.median(starts), "s")

    def growth(self) -> Iterator[Figure]:
        folder, large = self._scratch / "growing", self._options.growth
        per_page, memory, questions = [], [], list[Question]()
        for numbers in (range(large // 10), range(large // 10, large)):
            added = run(folder, "add", str(self._recombined(numbers)), "--jobs", "2")
            questions = questions or self._ask_about(workload.documents(folder, self._tagger, 1000))
            per_page.append(1000 * added.seconds / len(numbers))
            memory.append(added.megabytes)
            size = f"{numbers.stop:,} pages"
            yield Figure(f"add, up to {size}", per_page[-1], "ms/page")
            yield Figure(f"add's memory with its workers, up to {size}", added.megabytes, "MB")
            yield from _through_http(folder, size, questions)
        removed = run(folder, "remove", workload.address(large // 2))
        yield Figure(f"remove one page, {size}", removed.seconds, "s")
        yield Figure("growth of add's time per page", per_page[1] / per_page[0], "x")
        ratio = memory[1] / memory[0] if memory[0] and memory[1] else None
        yield Figure("growth of add's memory", ratio, "x")

    def clients(self) -> Iterator[Figure]:
        clients, seconds = self._options.clients, self._options.seconds
        crowd = _Crowd(clients, seconds, self._documents, self._questions)
        numbers = range(round(50 * seconds))
        yield from crowd.measure(self._library, self._recombined(numbers), len(numbers))

    def kills(self) -> Iterator[Figure]:
        if os.name != "posix":  # It needs fork.
            yield Figure("faults after kills", None, "")
            return
        trial = Trial(self._scratch / "kills", seed=0)
        faults = {fault for _ in range(self._options.kills) for fault in trial.kill_one()}
        yield Figure("writes acknowledged by killed processes", trial.acknowledged, "")
        yield Figure(f"faults after {self._options.kills:,} kills", len(faults), "")

    def datasets(self) -> Iterator[Figure]:
        require("parquet")
        require("dask")
        from genresift.benchmark.datasets import data_set_figures

        rows = self._options.rows
        texts = list(workload.having("text", [self._options.texts], rows))
        texts = texts or list(workload.as_texts(self._corpus, rows))
        yield from data_set_figures(self._scratch / "sets", self._tagger, texts, rows)

    @cached_property
    def _added(self) -> Run:
        return run(self._library, "add", str(self._corpus), "--jobs", "2")

    @cached_property
    def _documents(self) -> list[PeerPage]:
        _ = self._added
        return workload.documents(self._library, self._tagger)

    @cached_property
    def _questions(self) -> list[Question]:
        return self._ask_about(self._documents)

    @cached_property
    def _result_pages(self) -> list[list[Record]]:
        """Return tens of results: those that were given, or else ones made from the pages."""
        rng, count = random.Random(0), self._options.queries
        given = list(workload.having("url", [self._options.results]))
        if tens := [given[start : start + 10] for start in range(0, len(given) - 9, 10)]:
            return rng.sample(tens, min(count, len(tens)))
        return [workload.ten_results(self._documents, rng) for _ in range(count)]

    @cached_property
    def _whoosh(self) -> tuple[peers.Peer, float]:
        return self._build(peers.Whoosh)

    def _ask_about(self, documents: list[PeerPage]) -> list[Question]:
        if questions := workload.questions(documents, self._options.queries):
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


@dataclass
class _Crowd:
    """Many clients searching, annotating and saving at once, while an import runs."""

    clients: int
    seconds: float
    pages: list[PeerPage]
    questions: list[Question]
    answered: list[tuple[str, float]] = field(default_factory=list)
    """The kind of each request, and its milliseconds."""

    def measure(self, folder: Path, to_import: Path, imported: int) -> Iterator[Figure]:
        with serving(folder) as client, ThreadPoolExecutor(self.clients) as pool:
            before = client.ask("/health")["pages"]
            client.close()  # The server would drop a connection that is idle for so long.
            visits = [pool.submit(self._visit, client, number) for number in range(self.clients)]
            run(folder, "add", str(to_import), "--jobs", "1")
            errors = sum(visit.result() for visit in visits)
            stored = client.ask("/health")["pages"] - before
        rate = len(self.answered) / self.seconds
        yield Figure(f"requests answered, {self.clients} clients", rate, "a second")
        times = {kind: [ms for it, ms in self.answered if it == kind] for kind in _CROWD_MIX}
        for kind, its_times in times.items():
            yield Figure(f"{kind}, 95th percentile", p95(its_times) if its_times else None, "ms")
        yield Figure("errors", errors, "")
        writes = imported + len(times["save"])
        yield Figure(f"lost, of {writes:,} writes", writes - stored, "")

    def _visit(self, first: ApiClient, number: int) -> int:
        """Ask without a pause until the time is up, and return how many requests failed."""
        rng, errors = random.Random(number), 0
        deadline = time.perf_counter() + self.seconds
        with closing(ApiClient(first.pid, first.port)) as client:
            while (started := time.perf_counter()) < deadline:
                [kind] = rng.choices(list(_CROWD_MIX), list(_CROWD_MIX.values()))
                try:
                    client.ask(*self._request(kind, rng))
                    self.answered.append((kind, 1000 * (time.perf_counter() - started)))
                except (UserError, OSError, http.client.HTTPException):
                    errors += 1
                    client.close()
        return errors

    def _request(self, kind: str, rng: random.Random) -> tuple[str, object]:
        if kind == "search":
            return rng.choice(self.questions).path(), None
        if kind == "save":
            page, url = rng.choice(self.pages), f"https://client.example/{rng.getrandbits(64)}"
            return "/pages", {"url": url, "title": page.title, "text": page.text}
        results = workload.ten_results(self.pages, rng)
        return "/annotate", {"results": [result.to_json() for result in results]}


def _compared(name: str, values: Iterable[float | None], unit: str) -> Iterator[Figure]:
    """Yield our figure and, if there is a baseline, its figure and their ratio."""
    ours, *baseline = values
    yield Figure(name, ours, unit)
    for theirs in baseline:
        yield Figure(f"{name}, baseline", theirs, unit)
        yield Figure(f"{name}, baseline over ours", ours and theirs and theirs / ours, "x")


def _through_http(
    folder: Path, size: str, questions: list[Question], **others: list[str]
) -> Iterator[Figure]:
    """Time the questions on a server, and any other kinds of query."""
    paths = {"plain": [question.path() for question in questions]}
    for kind, queries in others.items():
        paths[kind] = ["/search?" + urlencode({"q": query}) for query in queries]
    started = time.perf_counter()
    with serving(folder) as client:
        client.ask(paths["plain"][0])
        yield Figure(f"serve to first hits, {size}", time.perf_counter() - started, "s")
        client.warm_up()
        for kind, its_paths in paths.items():
            times = milliseconds(client.ask, its_paths)
            yield Figure(f"{kind} queries, median, {size}", statistics.median(times), "ms")
            yield Figure(f"{kind} queries, 95th percentile, {size}", p95(times), "ms")
        yield Figure(f"server's memory, {size}", peak_megabytes(client.pid), "MB")


def _first_answer(folder: Path, path: str) -> float:
    started = time.perf_counter()
    with serving(folder) as client:
        client.ask(path)
        return time.perf_counter() - started

"""The parts of the benchmark. What several of them need is built once, when first asked for."""

import itertools
import os
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import urlencode

from genrebase.errors import UserError
from genrebase.extras import require
from genresift.benchmark import measures, peers, tagging, workload
from genresift.benchmark.kills import Trial
from genresift.benchmark.measures import Figure, p95, peak_megabytes, ratio, run, serving
from genresift.benchmark.workload import PeerPage, Question
from genresift.commands.labelled import labelled
from genretagger.records import Record
from genretagger.tagger import Tagger
from index.library import Library
from index.results import SavedPage

_RESULT_PAGES_FOR_MEMORY = 100
_COLD_STARTS = 5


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
    scale: int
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
        pages = workload.having("html", options.corpus, options.pages)
        self.page_count = workload.write_records(self._corpus, pages)
        if not self.page_count:
            raise UserError("The corpus holds no HTML pages.")

    def tagging(self) -> Iterator[Figure]:
        return tagging.page_figures(self._tagger, self._pages())

    def crawl(self) -> Iterator[Figure]:
        path = self._options.fasttext or self._scratch / "fasttext.bin"
        if not self._options.test or not (self._options.train or path.exists()):
            raise UserError("The part crawl needs --test, and --train or a model for --fasttext.")
        if not path.exists():
            examples = [example for file in self._options.train for example in labelled(file)]
            tagging.train_fasttext(examples, path, self._scratch)
        yield from tagging.fasttext_figures(path, labelled(self._options.test))

    def add(self) -> Iterator[Figure]:
        ours = self.page_count / self._seconds_to_add
        yield Figure("genresift add --jobs 2, from HTML", ours, "pages/s")
        documents, started = self._documents, time.perf_counter()
        with closing(peers.Whoosh(Path(mkdtemp(dir=self._scratch)), documents)):
            theirs = len(documents) / (time.perf_counter() - started)
        yield Figure("stock Whoosh, from extracted text", theirs, "pages/s")
        yield Figure("our rate against stock Whoosh's", ours / theirs, "x")

    def search(self) -> Iterator[Figure]:
        questions = self._questions
        with Library(self._library, self._tagger) as library, ExitStack() as stack:

            def search(question: Question) -> object:
                return library.search(" ".join(question.words), genres=[question.genre]).to_json()

            rivals: list[Callable[[Question], object]] = [search]
            for kind in peers.PEERS:
                peer = kind(Path(mkdtemp(dir=self._scratch)), self._documents)
                rivals.append(stack.enter_context(closing(peer)).search)
            ours, *theirs = measures.taking_turns(rivals, questions)
        yield from _spread("Genresift", ours)
        for kind, times in zip(peers.PEERS, theirs, strict=True):
            yield from _spread(kind.name, times)
            yield Figure(f"our speed against {kind.name}", ratio(p95(times), p95(ours)), "x")

    def scale(self) -> Iterator[Figure]:
        paths = {"plain": [question.path() for question in self._questions]}
        for kind, queries in workload.hard_queries(self._documents, self._options.queries).items():
            paths[kind] = ["/search?" + urlencode({"q": query}) for query in queries]
        for count in (self._options.scale // 100, self._options.scale):
            folder, size = self._scratch / f"scale-{count}", f"{count:,} pages"
            workload.enlarge(self._saved, folder, self._tagger, count)
            started = time.perf_counter()
            with serving(folder) as client:
                client.ask(paths["plain"][0])
                yield Figure(f"{size}, serve to first hits", time.perf_counter() - started, "s")
                client.warm_up()
                for kind, its_paths in paths.items():
                    yield from _spread(f"{size}, {kind} queries", [*map(client.time, its_paths)])
                yield Figure(f"{size}, server's memory", peak_megabytes(client.pid), "MB")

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
                    its_times.append(client.time("/annotate", body))
                if count <= _RESULT_PAGES_FOR_MEMORY:
                    memory = [peak_megabytes(client.pid) for client in clients]
        yield from _compared("ten results, median", map(statistics.median, times), "ms")
        yield from _compared("ten results, 95th percentile", map(p95, times), "ms")
        seen = 10 * min(len(bodies), _RESULT_PAGES_FOR_MEMORY)
        yield from _compared(f"server's memory after {seen:,} results", memory, "MB")

    def workers(self) -> Iterator[Figure]:
        path, pages = self._scratch / "mixed.jsonl", self._pages()
        # Each page of results is followed by a whole page, so that a worker gets both kinds.
        mixed = ([*ten, page] for ten, page in zip(self._result_pages, itertools.cycle(pages)))
        workload.write_records(path, itertools.chain.from_iterable(mixed))
        command = ("classify", str(path), "--json", "--jobs=2")
        done = run(self._empty, *command, memory=measures.worker_megabytes)
        yield Figure("a further worker's own memory", done.megabytes, "MB")

    def start(self) -> Iterator[Figure]:
        helps = [run(self._empty, "--help").seconds for _ in range(_COLD_STARTS)]
        yield Figure("--help, median", statistics.median(helps), "s")
        path, turns = self._scratch / "one.jsonl", []
        for text in workload.as_texts(self._pages(), _COLD_STARTS):
            workload.write_records(path, [text])
            command = ("classify", str(path), "--json")
            turns.append([run(self._empty, *command, python=it).seconds for it in self._pythons])
        medians = map(statistics.median, zip(*turns, strict=True))
        yield from _compared("one text from a cold start, median", medians, "s")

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
        texts = texts or list(workload.as_texts(self._pages(), rows))
        yield from data_set_figures(self._scratch / "sets", self._tagger, texts, rows)

    def _pages(self) -> Iterator[Record]:
        return workload.having("html", [self._corpus])

    @cached_property
    def _seconds_to_add(self) -> float:
        return run(self._library, "add", str(self._corpus), "--jobs", "2").seconds

    @cached_property
    def _saved(self) -> list[SavedPage]:
        _ = self._seconds_to_add
        with Library(self._library, self._tagger) as library:
            return workload.saved_pages(library)

    @cached_property
    def _documents(self) -> list[PeerPage]:
        return [PeerPage(page.title, page.text, page.tagging.genres) for page in self._saved]

    @cached_property
    def _questions(self) -> list[Question]:
        return workload.questions(self._documents, self._options.queries)

    @cached_property
    def _result_pages(self) -> list[list[Record]]:
        """Return tens of results: those that were given, or else ones made from the pages."""
        rng, count = random.Random(0), self._options.queries
        given = list(workload.having("url", [self._options.results]))
        if tens := [given[start : start + 10] for start in range(0, len(given) - 9, 10)]:
            return rng.sample(tens, min(count, len(tens)))
        return [workload.ten_results(self._documents, rng) for _ in range(count)]


def _spread(name: str, times: list[float]) -> Iterator[Figure]:
    yield Figure(f"{name}, median", statistics.median(times), "ms")
    yield Figure(f"{name}, 95th percentile", p95(times), "ms")


def _compared(name: str, values: Iterable[float | None], unit: str) -> Iterator[Figure]:
    """Yield our figure and, if there is a baseline, its figure and their ratio."""
    ours, *baseline = values
    yield Figure(name, ours, unit)
    for theirs in baseline:
        yield Figure(f"{name}, baseline", theirs, unit)
        yield Figure(f"{name}, baseline over ours", ratio(theirs, ours), "x")

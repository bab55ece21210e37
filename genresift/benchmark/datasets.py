"""Labelling data sets: what each interface costs, more jobs, and more rows."""

import logging
import os
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import distributed
import pyarrow as pa
import pyarrow.parquet as pq

from genrebase.workers import Workers
from genresift.benchmark.measures import Figure, Run, helpers_milliseconds, run
from genresift.datasets.batches import batch_rows, classify
from genresift.datasets.reports import Reporter
from genresift.datasets.runs import Input, Options
from genresift.datasets.shards import label_folder
from genretagger.records import Record
from genretagger.tagger import Tagger

_TURNS = 3
_PAYLOAD_BYTES = 2_000

Rows = Sequence[dict[str, Any]]


def data_set_figures(
    scratch: Path, tagger: Tagger, texts: Sequence[Record], rows: int
) -> Iterator[Figure]:
    """`rows` texts are labelled by the command, and ten times as many addresses."""
    scratch.mkdir()
    with_text: Rows = [{"id": n, "url": it.url, "text": it.text} for n, it in enumerate(texts)]
    addresses: Rows = [{"url": it.url or f"https://example.org/{n}"} for n, it in enumerate(texts)]
    fast = Tagger.load(tagger.path, fast=True)
    with local_cluster(1) as cluster:
        for kind, judge, sample, size in (
            ("text", tagger, with_text, 40),
            ("text with --fast", fast, with_text, 1),
            ("address", tagger, addresses, 5),
        ):
            part = list(islice(cycle(sample), max(rows // size, 1)))
            yield from _interfaces(scratch / kind, judge, cluster.scheduler_address, part, kind)
    yield from _jobs(scratch, with_text, rows)
    yield from _growth(scratch, addresses, rows)


@contextmanager
def local_cluster(workers: int) -> Iterator[Any]:
    dask: Any = distributed  # Its functions are not annotated.
    with dask.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster


def _interfaces(
    folder: Path, tagger: Tagger, scheduler: str, rows: Rows, kind: str
) -> Iterator[Figure]:
    folder.mkdir()
    source, outputs = _write(folder / "in.parquet", iter(rows)), count()
    records = list(map(Record.from_json, rows))

    def bare() -> None:
        for start in range(0, len(records), size := batch_rows(tagger)):
            tagger.tag_all(records[start : start + size])

    def to_folder(address: str | None) -> None:
        out = folder / str(next(outputs))
        with Workers(tagger, 1) as workers:
            inputs = [Input(source, {})]
            label_folder(inputs, out, workers, Options(), Reporter(), scheduler=address)

    rivals: dict[str, Callable[[], object]] = {
        "bare": bare,
        "genresift.classify": lambda: sum(1 for _ in classify(rows, tagger=tagger)),
        "Parquet to Parquet": lambda: to_folder(None),
        "the same through Dask": lambda: to_folder(scheduler),
    }
    # The first turn warms up.
    _, *turns = (
        {name: _milliseconds(work, everywhere="Dask" in name) for name, work in rivals.items()}
        for _ in range(1 + _TURNS)
    )
    each = statistics.median(turn["bare"] for turn in turns) / len(rows)
    yield Figure(f"the bare tagger, per {kind}", each, "ms")
    for name in list(rivals)[1:]:
        ratio = statistics.median(turn["bare"] / turn[name] for turn in turns)
        yield Figure(f"{name} against it", ratio, "x")


def _milliseconds(work: Callable[[], object], *, everywhere: bool) -> float:
    """Return the processor time of this process, or also of the cluster's."""

    def clock() -> float:
        return 1000 * time.process_time() + (helpers_milliseconds() if everywhere else 0)

    started = clock()
    work()
    return clock() - started


def _jobs(scratch: Path, texts: Rows, rows: int) -> Iterator[Figure]:
    source = _write(scratch / "texts.parquet", islice(cycle(texts), rows))
    seconds = []
    for jobs in (1, 2):
        before = _children_seconds()
        seconds.append(_classify(source, jobs).seconds)
        cores = (_children_seconds() - before) / seconds[-1]
        yield Figure(f"{rows:,} texts from a cold start, --jobs {jobs}", seconds[-1], "s")
        yield Figure("cores that it kept busy", cores or None, "")
    yield Figure("--jobs 2 against --jobs 1", seconds[0] / seconds[1], "x")


def _children_seconds() -> float:
    """Return the processor time of the commands that have ended. Windows says 0."""
    times = os.times()
    return times.children_user + times.children_system


def _growth(scratch: Path, addresses: Rows, rows: int) -> Iterator[Figure]:
    """Addresses are the quickest to tag. Each carries some bytes, which would show if kept."""
    rng, memory = random.Random(0), []
    for size in (rows, 10 * rows):
        laden = (row | {"payload": rng.randbytes(_PAYLOAD_BYTES)} for row in cycle(addresses))
        done = _classify(_write(scratch / "addresses.parquet", islice(laden, size)), jobs=2)
        memory.append(done.megabytes)
        yield Figure(f"{size:,} addresses from a cold start, --jobs 2", done.seconds, "s")
        yield Figure("memory, over its processes", done.megabytes, "MB")
    ratio = memory[1] / memory[0] if memory[0] and memory[1] else None
    yield Figure("growth of memory with ten times the rows", ratio, "x")


def _classify(source: str, jobs: int) -> Run:
    folder = Path(source).parent
    return run(folder / "data", "classify", source, f"--out={folder}/out.parquet", f"--jobs={jobs}")


def _write(path: Path, rows: Iterator[dict[str, Any]]) -> str:
    """Write one row group, which is the hardest to read in little memory."""
    pq.write_table(pa.Table.from_pylist(list(rows)), path, row_group_size=1 << 26)
    return str(path)

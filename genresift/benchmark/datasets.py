"""Labelling data sets: what each interface costs, more jobs, and more rows."""

import logging
import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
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
            ("text", tagger, with_text, 10),
            ("text with --fast", fast, with_text, 3),
            ("address", tagger, addresses, 5),
        ):
            part = list(islice(cycle(sample), max(rows // size, 1)))
            yield from _interfaces(scratch / kind, judge, cluster.scheduler_address, part, kind)
    yield from _commands(scratch, with_text, addresses, rows)


def local_cluster(workers: int) -> Any:
    dask: Any = distributed  # Its functions are not annotated.
    return dask.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


def _interfaces(
    folder: Path, tagger: Tagger, scheduler: str, rows: Rows, kind: str
) -> Iterator[Figure]:
    folder.mkdir()
    source, outputs = _write(folder / "in.parquet", rows), count()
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


def _commands(scratch: Path, texts: Rows, addresses: Rows, rows: int) -> Iterator[Figure]:
    """Run `classify` from a cold start: texts for more jobs, and addresses for more rows."""

    def label(sample: Iterable[dict[str, Any]], size: int, jobs: int) -> Run:
        source, out = _write(scratch / "in.parquet", islice(sample, size)), scratch / "out.parquet"
        return run(scratch / "data", "classify", source, f"--out={out}", f"--jobs={jobs}")

    seconds = [label(cycle(texts), rows, jobs).seconds for jobs in (1, 2)]
    for jobs, taken in enumerate(seconds, 1):
        yield Figure(f"{rows:,} texts from a cold start, --jobs {jobs}", taken, "s")
    yield Figure("--jobs 2 against --jobs 1", seconds[0] / seconds[1], "x")

    # Addresses are the quickest to tag. Each carries some bytes, which would show if kept.
    laden = (row | {"payload": random.randbytes(_PAYLOAD_BYTES)} for row in cycle(addresses))
    for size in (rows, 10 * rows):
        done = label(laden, size, jobs=2)
        yield Figure(f"{size:,} addresses from a cold start, --jobs 2", done.seconds, "s")
        yield Figure("memory, over its processes", done.megabytes, "MB")


def _write(path: Path, rows: Iterable[dict[str, Any]]) -> str:
    """Write one row group, which is the hardest to read in little memory."""
    pq.write_table(pa.Table.from_pylist(list(rows)), path, row_group_size=1 << 26)
    return str(path)

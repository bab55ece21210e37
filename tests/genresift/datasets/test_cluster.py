"""`classify --scheduler`, on a real Dask cluster of two worker processes."""

import gc
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import psutil
import pytest

from tests.corpora import pages
from tests.genresift.datasets.samples import SMALL_MODEL, classify, read, write

distributed = pytest.importorskip("distributed", reason="needs the dask extra")

# Dask warns of its own affairs, such as sockets that a killed worker left open.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

MODEL = f"--model={SMALL_MODEL}"


@pytest.fixture(autouse=True)
def _leave_nothing_to_later_tests():
    with mock.patch.dict(os.environ):  # Dask sets its workers' variables here.
        yield
    gc.collect()


@pytest.fixture
def client(monkeypatch):
    from genresift.benchmark.datasets import local_cluster

    monkeypatch.setattr("genresift.datasets.cluster._CONNECT_SECONDS", 120)
    with (
        local_cluster(2) as cluster,
        distributed.Client(cluster, timeout=120, set_as_default=False) as client,
    ):
        yield client


def test_a_worker_is_killed_half_way_and_no_row_is_lost_or_doubled(client, tmp_path):
    rows = pages(16)
    for number in range(6):
        write(f"in/{number}.jsonl", rows[number::6])
    victim = tmp_path / "victim"

    def die_once_within_a_file():
        from genresift.datasets.runs import Totals

        count = Totals.count

        def count_or_die(summary, batch):
            count(summary, batch)
            if summary.rows > 2 and len(list(tmp_path.glob("out/*.jsonl"))) >= 2:
                with suppress(FileExistsError), victim.open("x") as file:
                    print(os.getpid(), file=file, flush=True)
                    psutil.Process().kill()

        Totals.count = count_or_die

    client.run(die_once_within_a_file)
    workers = client.run(os.getpid).values()
    result = classify("in", "--out=out", "--json", MODEL, "--scheduler", client.scheduler.address)

    # Closing a cluster while it replaces a worker can time out.
    client.wait_for_workers(2, timeout=120)
    assert int(victim.read_text()) in workers
    assert result.stdout == classify("in", "--out=here", "--json", MODEL).stdout
    names = [f"{number}.jsonl" for number in range(6)]
    assert sorted(path.name for path in Path("out").iterdir()) == [".genresift", *names]
    for number, name in enumerate(names):
        assert [row["id"] for row in read(f"out/{name}")] == [it["id"] for it in rows[number::6]]
        assert read(f"out/{name}") == read(f"here/{name}")
    assert not list(Path("out/.genresift").glob("drafts*"))


@pytest.mark.heavy
def test_a_worker_without_genresift_is_named(client):
    client.run(lambda: sys.modules.update({"genresift.datasets": None}))
    source = write("in.jsonl", pages(1))
    result = classify(source, "--out=out", "--scheduler", client.scheduler.address, status=1)
    assert "Install this version of Genresift for tcp://127.0.0.1" in result.stderr


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    from genresift.datasets import cluster

    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        source = write("in.jsonl", pages(1))
        result = classify(source, "--out=out", "--scheduler", address, status=1)
    assert f"No Dask scheduler answers at {address}" in result.stderr

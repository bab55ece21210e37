"""`classify --out DIR`."""

import gzip
import os
import re
from pathlib import Path

import pytest
from filelock import FileLock

from tests.genresift.datasets.samples import (
    ROWS,
    SMALL_MODEL,
    as_csv,
    as_jsonl,
    classify,
    read,
    without_labels,
    write,
)
from tests.genresift.running import run


def outputs(folder="out"):
    """Return the ids in each file that a reader of the folder would see."""
    paths = (it for it in Path(folder).rglob("*") if it.is_file() and ".genresift" not in it.parts)
    return {it.relative_to(folder).as_posix(): [row["id"] for row in read(it)] for it in paths}


def inodes():
    return {name: Path("out", name).stat().st_ino for name in outputs()}


@pytest.fixture(autouse=True)
def _inputs(_scratch):
    write("in/2023/part.csv", ROWS[:1])
    write("in/2024/part.csv", ROWS[1:2])
    write("in/2024/more.json.gz", gzip.compress(as_jsonl(ROWS[2:]).encode()))
    for other in ("README.md", "dataset_info.json", "_SUCCESS"):
        write(f"in/{other}", "{}")


ALL = {"2023/part.csv": ["007"], "2024/part.csv": ["008"], "2024/more.jsonl.gz": ["009"]}


def test_each_input_gets_a_file_of_its_own_kind():
    result = classify("in", "--out", "out")
    assert outputs() == ALL
    assert without_labels(read("out/2023/part.csv")) == ROWS[:1]
    assert "3 rows read, 3 in out" in result.stdout
    assert "Skipped 2: a file beside" in result.stderr


def test_inputs_that_would_share_an_output_do_not():
    sources = ["in/2023/part.csv", write("in/2023/part.jsonl", ROWS[2:]), "in/2023/./part.csv"]
    classify(*sources, "--out", "out", "--format=jsonl")
    classify("in/2024/part.csv", "--out", "out", "--format=jsonl")
    assert outputs() == {"part.jsonl": ["007"], "part-2.jsonl": ["009"], "part-3.jsonl": ["008"]}


@pytest.mark.parametrize("stop", ["more.jsonl.gz.receipt", "more.jsonl.gz"])
def test_a_stopped_run_resumes_and_counts_everything(monkeypatch, stop):
    whole = classify("in", "--out", "whole", "--json").stdout
    replace = Path.replace

    def stop_before(draft, target):
        if target.name == stop:
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stop_before)
        classify("in", "--out", "out", status=1)
    before = inodes()
    assert list(before) == ["2023/part.csv"]
    result = classify("in", "--out", "out", "--json")
    assert "1 of 3 files finished already" in result.stderr
    assert (outputs(), result.stdout) == (ALL, whole)
    assert before.items() <= inodes().items()


def test_a_deleted_output_and_a_changed_input_are_done_again():
    classify("in", "--out", "out")
    Path("out/2023/part.csv").unlink()
    write("in/2024/part.csv", ROWS)
    assert "1 of 3 files" in classify("in", "--out", "out").stderr
    assert outputs() == ALL | {"2024/part.csv": ["007", "008", "009"]}


def test_no_row_is_doubled_when_the_inputs_are_named_otherwise_or_have_moved():
    classify("in/2023/part.csv", "--out", "out")
    classify("in", "--out", "out")
    before = inodes()
    assert len(before) == 3
    Path("in").rename("moved")
    Path("moved/2024/part.csv").rename("moved/2024/renamed.csv")
    classify("moved", "--out", "out")
    assert inodes() == before
    write("moved/2023/part.csv", ROWS[1:])
    classify("moved", "--out", "out")
    assert outputs()["part.csv"] == ["008", "009"]
    assert len(outputs()) == 3


@pytest.mark.parametrize(
    "option",
    [
        *("--genre=faq", "--exclude=faq", "--min-score=0.5", "--keep=id", "--text-field=id"),
        *("--prefix=x", "--format=csv", "--fast", f"--model={SMALL_MODEL}"),
    ],
)
def test_a_folder_is_not_resumed_with_other_options_or_another_model(option):
    classify("in/2023", "--out", "out")
    result = classify("in", "--out", "out", option, status=1)
    assert re.search(f"begun with another -*{option[2:].partition('=')[0]} ", result.stderr)
    assert outputs() == {"part.csv": ["007"]}


def test_options_may_change_while_nothing_is_finished():
    classify("in", "--out", "out", "--text-field=body", status=1)
    classify("in", "--out", "out")
    assert outputs() == ALL


def test_a_damaged_input_gets_no_output_and_the_rest_go_on():
    whole = Path("in/2024/more.json.gz").read_bytes()
    write("in/2024/more.json.gz", whole[:-9])
    result = classify("in", "--out", "out", status=1)
    assert "more.json.gz: The compressed data is damaged" in result.stderr
    assert len(outputs()) == 2
    write("in/2024/more.json.gz", whole)
    classify("in", "--out", "out")
    assert outputs() == ALL


def test_inputs_are_never_written_over_and_outputs_never_read():
    assert "was not written by" in classify("in", "--out", "in", status=1).stderr
    assert read("in/2023/part.csv") == ROWS[:1]
    for _ in range(2):
        classify("in", "--out", "in/out")
        assert outputs("in/out") == ALL
    assert "is an output" in classify("in/out/2023/part.csv", "--out", "in/out", status=1).stderr


@pytest.mark.skipif(os.name != "posix", reason="makes links")
def test_a_link_is_known_by_its_own_name_wherever_it_leads():
    for rows, blob in ((ROWS[:1], "blobs/1a"), (ROWS[1:], "blobs/2b")):
        Path("part.csv").unlink(missing_ok=True)
        Path("part.csv").symlink_to(write(blob, as_csv(rows)))
        classify("part.csv", "--out", "out")
        assert outputs() == {"part.csv": [row["id"] for row in rows]}


def test_one_run_at_a_time_writes_to_a_folder():
    Path("out/.genresift").mkdir(parents=True)
    with FileLock("out/.genresift/lock"):
        assert "Another run" in classify("in", "--out", "out", status=1).stderr


def test_an_address_is_no_shard():
    assert "need a file as --out" in classify("a.example/b", "--out", "out", status=1).stderr


def test_an_emptied_output_is_done_again_and_one_whose_input_is_gone_is_named():
    classify("in", "--out", "out")
    Path("out/2023/part.csv").write_bytes(b"")
    Path("in/2024/part.csv").unlink()
    result = classify("in", "--out", "out")
    assert f"{Path('out/2024/part.csv')} stays, but its input" in result.stderr
    assert outputs() == ALL


def test_a_run_keeps_the_own_genres_that_it_began_with(data_folder):
    def trusted(folder):
        classify("in", "--out", folder, "--format=jsonl")
        return ["trusted" in read(it)[0]["genres"] for it in sorted(Path(folder).glob("*/*.jsonl"))]

    assert run("genres", "add", "trusted", "--by-hand").exit_code == 0
    assert run("corrections", "set", "--site", "a.example", "trusted").exit_code == 0
    stored = {it: it.read_bytes() for it in data_folder.glob("*.sqlite")}
    assert trusted("out") == [True, False, True]
    assert stored == {it: it.read_bytes() for it in data_folder.glob("*.sqlite")} != {}
    assert run("corrections", "set", "--site", "b.example", "trusted").exit_code == 0
    Path("out/2024/more.jsonl").unlink()
    assert trusted("out") == [True, False, True]
    assert trusted("new") == [True, True, True]

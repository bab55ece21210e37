import json
import os
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from pagefiles.fields import Fields
from pagefiles.tables import read_tables
from tests.docs.test_heavy_examples import ON_THIS_MACHINE
from tests.genresift.datasets.samples import (
    LABELS,
    RECIPE,
    ROWS,
    SMALL_MODEL,
    as_csv,
    classify,
    have_their_genres,
    read,
    without_labels,
    write,
)
from tests.genresift.running import run

pa = pytest.importorskip("pyarrow", reason="needs the parquet extra")
pq = pytest.importorskip("pyarrow.parquet")

MOMENT = 1_714_521_600_000_000_001
SPARK = "org.apache.spark.sql.parquet.row.metadata"


@pytest.fixture
def typed():
    def thrice(value, kind):
        return pa.array([value, None, value], kind)

    table = pa.table(
        {
            "id": pa.array([1, 2, 2**64 - 1], pa.uint64()),
            "text": pa.array([row["text"] for row in ROWS], pa.large_string()),
            "meta": pa.array(
                [{"url": row["url"], "at": MOMENT} for row in ROWS],
                pa.struct([("url", pa.string()), ("at", pa.timestamp("ns"))]),
            ),
            "dump": pa.array(["a", "b", "a"]).dictionary_encode(),
            "day": thrice(date(2024, 5, 1), pa.date32()),
            "price": thrice(Decimal("1.10"), pa.decimal128(5, 2)),
            "vector": thrice([0.5, float("inf")], pa.list_(pa.float32())),
            "raw": thrice(b"\xff", pa.binary()),
            "headers": thrice([("a", 1)], pa.map_(pa.string(), pa.int8())),
        },
        metadata={"licence": "ODC-By", SPARK: "{}"},
    )
    pq.write_table(table, "in.parquet", row_group_size=2)
    return pq.read_table("in.parquet")


def test_parquet_keeps_every_type_and_value(typed):
    classify("in.parquet", "--url-field=meta.url", "--out=o.parquet")
    table = pq.read_table("o.parquet")
    assert table.drop_columns(LABELS).to_pydict().keys() == typed.to_pydict().keys()
    assert table.drop_columns(LABELS).equals(typed)
    assert have_their_genres(table.select(LABELS).to_pylist())
    assert table["scores"][0]["recipe"].as_py() > 0.5
    assert table.schema.metadata == {b"licence": b"ODC-By"}

    classify("in.parquet", "--url-field=meta.url", "--out=o.parquet", "--genre=recipe,forum")
    assert pq.read_table("o.parquet")["id"].to_pylist() == [1, 2**64 - 1]
    classify("in.parquet", "--out=o.parquet", "--genre=poetry")
    assert pq.read_table("o.parquet").schema == table.schema


def test_its_types_are_spelt_out_in_json_and_csv(typed):
    for out in ("o.jsonl", "o.csv"):
        classify("in.parquet", "--url-field=meta.url", "--out", out)
    assert without_labels(read("o.jsonl"))[0] == {
        "id": 1,
        "text": RECIPE,
        "meta": {"url": ROWS[0]["url"], "at": "2024-05-01 00:00:00.000000001"},
        "dump": "a",
        "day": "2024-05-01",
        "price": "1.10",
        "vector": [0.5, None],
        "raw": "/w==",
        "headers": {"a": 1},
    }
    assert [row["headers"] for row in read("o.csv")] == ['{"a": 1}', "", '{"a": 1}']


def test_html_may_be_bytes_and_unread_text_is_pointed_out():
    page = f"<meta charset=cp1252><p>{RECIPE}"
    Path("set").mkdir()
    pq.write_table(
        pa.table(
            {"page": [page.encode("cp1252"), None], "title": [None, "A"], "body": ["a b " * 99] * 2}
        ),
        "set/a.parquet",
    )
    result = classify("set", "--html-field=page", "--json")
    assert (
        result.stdout
        == classify(write("a.jsonl", [{"html": page}, {"title": "A"}]), "--json").stdout
    )
    assert "'body' is not read" in result.stderr


def test_json_gets_the_types_that_hold_all_its_values():
    first = {"n": 1, "x": 1, "mixed": 1, "meta": {"a": []}, "none": {}, "exact": 2**60}
    last = {"n": 2, "x": 0.5, "mixed": "1", "meta": {"a": [True], "b": "\ud83d"}, "exact": 0.5}
    rows = [first, *[{}] * 70, last | {"late": "z"}]
    classify(write("in.jsonl", [{"url": "a.example"} | row for row in rows]), "--out=o.parquet")
    table = pq.read_table("o.parquet").drop_columns(["url", *LABELS]).take([0, 71])
    assert table.to_pydict() == {
        "n": [1, 2],
        "x": [1.0, 0.5],
        "mixed": ["1", '"1"'],
        "meta": [{"a": [], "b": None}, {"a": [True], "b": "\\ud83d"}],
        "none": ["{}", None],
        "exact": [str(2**60), "0.5"],
        "late": [None, "z"],
    }
    assert table["n"].type == pa.int64()


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(st.lists(VALUES, min_size=1, max_size=3))
@example([json.loads("[" * 200 + "]" * 200)])
def test_any_json_fits_in_parquet(values):
    classify(write("in.jsonl", [{"url": "a.example", "x": it} for it in values]), "--out=o.parquet")
    assert [row["x"] is None for row in read("o.parquet")] == [it is None for it in values]


def test_inputs_of_several_kinds_join_where_their_types_agree():
    schema = pa.schema([("text", pa.string()), pa.field("n", pa.int32(), nullable=False)])
    pq.write_table(pa.table({"text": [RECIPE], "n": [1]}, schema), "a.parquet")
    sources = [
        "a.parquet",
        write("b.csv", ROWS),
        write("c.jsonl", [{"url": "a.example", "n": 0.5}]),
    ]
    classify(*sources, "--out=o.parquet")
    assert [(row["n"], row["id"]) for row in read("o.parquet")][::2] == [
        (1, None),
        (None, "008"),
        (0.5, None),
    ]
    clash = write("d.csv", [{"url": "a.example", "n": "one"}])
    assert "give a folder" in classify("a.parquet", clash, "--out=p.parquet", status=1).stderr


def test_a_damaged_file_is_named(typed):
    write("cut.parquet", Path("in.parquet").read_bytes()[:-20])
    assert "cut.parquet: It cannot be read as Parquet" in classify("cut.parquet", status=1).stderr


FORMATS = [".csv", ".tsv", ".jsonl", ".parquet"]
CELLS = st.text("ab ,;|\"'\n\r\t\\#é東\u2028", max_size=8).map("a{}".format) | st.just("")


@pytest.mark.parametrize("second", FORMATS)
@pytest.mark.parametrize("first", FORMATS)
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(
    others=st.lists(st.sampled_from(["id", "a b", "href", "correction", "é", "x;y"]), unique=True),
    cells=st.lists(st.lists(CELLS, min_size=7, max_size=7), min_size=1, max_size=4),
)
def test_any_table_keeps_its_rows_columns_and_values_through_any_two_formats(
    first, second, others, cells
):
    rows = [dict(zip([*others, "url"], row, strict=False)) for row in cells]
    source, out = Path(f"in{first}"), Path(f"out{second}")
    if first == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), source)
    else:
        write(source, as_csv(rows, "\t") if first == ".tsv" else rows)
    out.unlink(missing_ok=True)
    run("classify", source, "--out", out, "--jobs=1", "--model", SMALL_MODEL)
    assert [list(it.items()) for it in without_labels(read(out))] == [
        list(it.items()) for it in rows
    ]


def test_a_partitions_column_is_kept_in_one_file_and_in_a_folder():
    table = pa.table({"url": [row["url"] for row in ROWS], "lang": ["de", "en", "en"]})
    pq.write_to_dataset(table.append_column("set", [["a"] * 3]), "in", ["set", "lang"])
    for out in ("o.parquet", "o.csv", "out/"):
        classify("in", "--out", out)
    expected = [row | {"set": "a"} for row in table.to_pylist()]
    assert without_labels(read("o.parquet")) == without_labels(read("o.csv")) == expected
    assert without_labels(pq.read_table("out").to_pylist()) == expected


def test_pandas_gets_its_index_back_when_rows_are_left_out():
    pandas = pytest.importorskip("pandas")
    pandas.DataFrame(ROWS, pandas.RangeIndex(100, 106, 2)).to_parquet("in.parquet")
    classify("in.parquet", "--genre=recipe,forum", "--out=o.parquet")
    frame = pandas.read_parquet("o.parquet")
    assert (list(frame.index), list(frame)) == ([100, 104], [*ROWS[0], *LABELS])


def test_a_large_value_that_rows_repeat_is_not_held_many_times_over():
    column = pa.DictionaryArray.from_arrays([0] * 40, ["a" * 9_000_000])
    pq.write_table(
        pa.table({"url": ["a.example"] * 40, "raw": column}), "a.parquet", store_schema=False
    )
    held = [pa.total_allocated_bytes() for _ in read_tables("a.parquet", Fields())]
    assert len(held) == 40
    assert max(held) < 250_000_000


def test_a_folder_of_json_becomes_one_table_of_parquet_even_in_two_runs():
    rows = [{"who": None, "links": [], "n": 1}, {"who": "Ann", "links": ["a"], "n": 0.5, "more": 1}]
    for number, row in enumerate(rows):
        write(f"in/{number}.jsonl", [{"url": "a.example"} | row])
        classify("in", "--out=out", "--format=parquet")
    assert pq.read_schema("out/0.parquet") == pq.read_schema("out/1.parquet")
    assert pq.read_table("out")["who"].to_pylist() == [None, "Ann"]
    assert "2 of 2 files" in classify("in", "--out=out", "--format=parquet").stderr


def test_sparks_timestamps_keep_their_moments():
    moments = [datetime(9999, 12, 31, tzinfo=UTC), datetime(2024, 5, 1, 1, 2, 3, 456789, UTC)]
    table = pa.table({"url": ["a.example"] * 2, "at": moments, "all": [moments, []]})
    pq.write_table(table, "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    classify("a.parquet", "--out=o.parquet")
    assert pq.read_table("o.parquet").drop_columns(LABELS).equals(table)


ROUND_TRIP = """
import subprocess, sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.session.timeZone", "Asia/Tokyo").getOrCreate()
frame = spark.sql(
    "SELECT 'https://a.example/' url, timestamp'9999-12-31 00:00:00' end, 1.10 price, 'en' lang, "
    "timestamp_ntz'2024-05-01 01:02:03' local, "
    "array(struct(timestamp'2024-05-01 01:02:03.456789' at)) log"
)
frame.write.partitionBy("lang").parquet("in")
for out in ("o.parquet", "out"):
    subprocess.run([sys.executable, "-m", "genresift", "classify", "in", "--out", out], check=True)
    back = spark.read.parquet(out)
    assert "genres" in back.columns
    back = back.select(*frame.columns)
    assert back.dtypes == frame.dtypes
    assert back.toJSON().collect() == frame.toJSON().collect()
"""


@pytest.mark.heavy
def test_spark_reads_back_what_it_wrote():
    pytest.importorskip("pyspark")
    subprocess.run([sys.executable, "-c", ROUND_TRIP], env=os.environ | ON_THIS_MACHINE, check=True)

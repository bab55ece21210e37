import csv
import json

import pytest

from genrebase.errors import UserError
from genresift.corpus import REGISTERS, Columns, genres_of, read_examples
from genretagger.genres import STANDARD_GENRES
from pagefiles.fields import Fields
from tests.corpora import WORDS, pages, write_records
from tests.genresift.running import run

UNNAMED = {"listicle", "reference", "social", "video"}


@pytest.mark.parametrize(
    ("codes", "labels"),
    [
        ("LY", (("poetry",), ("blog", "personal"))),
        ("IP ds", ((), ("commercial", "index", "shopping"))),
        ("HI NA nb re", (("blog", "informative", "recipe"), ("personal",))),
        ("IN", None),
        ("IN NA ne", None),
        ("unheard of", None),
    ],
)
def test_registers_give_sure_and_possible_genres_or_say_too_little(codes, labels):
    expected = labels and (labels[0], tuple(sorted({*labels[1], *UNNAMED})))
    assert genres_of(codes) == expected


def test_every_genre_named_is_one_of_ours():
    named = {name for register in REGISTERS.values() for name in " ".join(register).split()}
    assert named <= {genre.name for genre in STANDARD_GENRES}


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize(
    ("cell", "genres"),
    [
        ("Trip Report", ("trip-report",)),
        ("a; b,c", ("a", "b", "c")),
        ('["a", "b"]', ("a", "b")),
        ("['a', 'b']", ("a", "b")),
        ("[]", ()),
        (["a", 2], ("a", "2")),
        (0, ("0",)),
        (3.0, ("3",)),
        (False, ("false",)),
    ],
)
def test_a_label_is_read_as_tables_spell_it(tmp_path, cell, genres):
    rows = [{"text": "One", "meta": {"Kind": cell}}, {"text": "Two", "meta": {"kind": " "}}]
    file = write_records(tmp_path / "rows.jsonl", rows)
    [example] = read_examples([file], pytest.fail, Columns(label="meta.kind"))
    assert example.genres == genres


def test_a_named_column_is_the_only_label_and_a_wrong_name_is_refused(tmp_path):
    rows = [["body", "correction", "kind"], ["Some words", "not a genre", "memo"]]
    file, fields = write_csv(tmp_path / "rows.csv", rows), Fields(text="body")
    [example] = read_examples([file], pytest.fail, Columns(fields, "kind"))
    assert (example.record.text, example.genres) == ("Some words", ("memo",))
    with pytest.raises(UserError, match="no labels in 'sort'"):
        read_examples([file], pytest.fail, Columns(fields, "sort"))


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet", "shards"])
def test_a_table_trains_a_model_and_gets_held_out_scores(tmp_path, name):
    rows = [{"body": page["html"], "kind": page["genres"][0]} for page in pages(5)]
    table, model = tmp_path / name, tmp_path / "my.model"
    if name == "rows.csv":
        write_csv(table, [["body", "kind"], *map(dict.values, rows)])
    elif name == "shards":
        for row in rows:
            file = table / f"kind={row['kind']}" / f"{len(row['body'])}-{hash(row['body'])}.jsonl"
            write_records(file, [{"body": row["body"]}])
    else:
        pytest.importorskip("pandas").DataFrame(rows).to_parquet(table)
    options = "--text-field", "body", "--label-field", "kind", "--jobs", 1
    result = run("train", table, *options, "--out", model)
    assert result.exit_code == 0
    lines = [line.split() for line in result.stdout.splitlines()]
    assert all([genre, "5", "1.000", "1.000", "1.000"] in lines for genre in WORDS)
    new = write_records(tmp_path / "new.jsonl", [{"text": "Nothing that it has met."}])
    assert len(json.loads(run("classify", new, "--json", "--model", model).stdout)["genres"]) == 1

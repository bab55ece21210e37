"""`classify` on one table at a time: what is read, and what is written."""

import gzip
import json
import lzma
import os
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from genrebase import extras
from genresift.cli import main
from genretagger.records import Record
from genretagger.tagger import Tagger
from pagefiles.streams import zstd
from tests.genresift.datasets.samples import (
    LABELS,
    RECIPE,
    ROWS,
    TERMS,
    as_csv,
    as_jsonl,
    classify,
    have_their_genres,
    read,
    without_labels,
    write,
)

CSV, JSONL = as_csv(ROWS), as_jsonl(ROWS).encode()
SAVED_AS = {
    "plain.csv": CSV,
    "semicolons.csv": as_csv(ROWS, ";"),
    "tabs.tsv": as_csv(ROWS, "\t"),
    "pipes.txt": as_csv(ROWS, "|"),
    "marked.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode.txt": as_csv(ROWS, "\t").encode("utf-16"),
    "mac.csv": CSV.replace("\r\n", "\r"),
    "titled.csv": f"sep=,\nMy pages,,\n\n{CSV}\n\n",
    "joined.csv": as_csv(ROWS[:1]) + "\ufeff" + as_csv(ROWS[1:]),
    "typed.csv": CSV.replace("id,url,text", "id, url, text").replace(",http", ", http"),
    "packed.CSV.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": JSONL,
    "lines.jsonl.zst": zstd.compress(JSONL[:100]) + zstd.compress(JSONL[100:]),
    "lines.json.gz": gzip.compress(JSONL),
    "lines.ndjson.xz": lzma.compress(JSONL),
    "array.json": json.dumps(ROWS, indent=2),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_gives_the_same_rows_however_it_was_saved(name):
    classify(write(name, SAVED_AS[name]), "--out", "out.jsonl")
    assert without_labels(read("out.jsonl")) == ROWS
    assert have_their_genres(read("out.jsonl"))
    printed = map(json.loads, classify(name, "--json").stdout.splitlines())
    assert [it["scores"] for it in printed] == [it["scores"] for it in read("out.jsonl")]


@pytest.mark.parametrize("out", ["o.csv", "o.tsv", "o.csv.gz", "o.jsonl.zst", "o.jsonl.xz"])
def test_each_format_has_the_columns_and_then_the_labels(out):
    classify(write("in.jsonl", ROWS), "--out", out)
    rows = read(out)
    assert list(rows[0]) == [*ROWS[0], *LABELS]
    assert without_labels(rows) == ROWS
    assert have_their_genres(rows)
    assert rows[0]["language"] == "en"
    assert (json.loads(it) if isinstance(it := rows[0]["scores"], str) else it)["recipe"] > 0.5


@pytest.mark.parametrize("content", [CSV, gzip.compress(JSONL)], ids=["csv", "jsonl"])
def test_a_table_may_come_through_a_pipe(content):
    CliRunner().invoke(main, ["classify", "-", "--out", "o.csv"], content, catch_exceptions=False)
    assert without_labels(read("o.csv")) == ROWS
    printed = CliRunner().invoke(main, ["classify", "-", "--json"], content).stdout
    assert have_their_genres(map(json.loads, printed.splitlines()))


def warc_record(kind, url, content_type, body):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Type: {content_type}"
        f"\r\nWARC-Date: 2024-05-01T00:00:00Z"
        f"\r\nWARC-Record-ID: <urn:{kind}>\r\nWARC-Refers-To: <urn:response>"
        f"\r\nContent-Length: {len(body.encode())}\r\n\r\n"
    )
    return gzip.compress(f"{head}{body}\r\n\r\n".encode())


def test_web_archives_give_a_row_for_each_page():
    http = "application/http; msgtype=response"
    page = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n<p>{RECIPE}"
    write(
        "crawl/a.warc.gz",
        warc_record("response", "https://a.example/gone", http, "HTTP/1.1 404 No\r\n\r\n")
        + warc_record("response", "https://a.example/1", http, page),
    )
    write("crawl/b.warc.wet.gz", warc_record("conversion", ROWS[1]["url"], "text/plain", TERMS))
    assert "Skipped 1: not a page" in classify("crawl", "--out", "o.jsonl").stderr
    warc, wet = read("o.jsonl")
    assert (warc["url"], warc["html"]) == ("https://a.example/1", f"<p>{RECIPE}")
    assert (wet["text"], wet["captured"][:10]) == (TERMS, "2024-05-01")
    assert (wet["warc_record_id"], wet["warc_refers_to"]) == (
        "<urn:conversion>",
        warc["warc_record_id"],
    )
    assert "recipe" in warc["genres"]
    assert "official" in wet["genres"]


def test_lists_of_links_keep_their_columns_or_get_some():
    sheet = [{"Who": "Ann", "Link": ROWS[2]["url"], "Name": "Re: help"}]
    bare = write("bare.csv", f"{ROWS[2]['url']},Re: help\n")
    classify(write("sheet.csv", sheet), bare, ROWS[2]["url"], "--out", "o.jsonl")
    named, unnamed, typed = read("o.jsonl")
    assert without_labels([named]) == sheet
    assert named["scores"] == unnamed["scores"] != typed["scores"]
    assert unnamed["url"] == typed["url"] == ROWS[2]["url"]
    assert "no 'body' for" in classify(bare, "--text-field=body", status=1).stderr


def test_beside_a_text_no_other_column_is_taken_for_its_address():
    classify(write("a.csv", [{"image_url": ROWS[2]["url"], "text": TERMS}]), "--out=a.jsonl")
    classify(write("b.csv", [{"text": TERMS}]), "--out=b.jsonl")
    assert read("a.jsonl")[0]["scores"] == read("b.jsonl")[0]["scores"]


def test_a_folder_of_saved_pages_is_no_data_set_for_a_stray_table():
    for name in ("a.html", "b.html"):
        write(f"saved/{name}", f"<p>{TERMS}")
    write("saved/prices.csv", "fruit,price\npear,2\n")
    classify("saved", "--out=o.csv")
    assert [row["url"][-6:] for row in read("o.csv")] == ["a.html", "b.html"]


NESTED = [{"body": row["text"], "meta": {"url": row["url"]}, "kind": "text"} for row in ROWS]


@pytest.mark.parametrize("name", ["in.jsonl", "in.csv"])
def test_other_columns_are_named_by_options(name):
    write(
        name, [row | {"meta": json.dumps(row["meta"])} if "csv" in name else row for row in NESTED]
    )
    result = classify(name, "--text-field=Body", "--url-field=meta.url", "--out=o.jsonl")
    assert have_their_genres(read("o.jsonl"))
    assert result.stderr == ""
    for _ in range(2):  # The second run must know the first one's output.
        classify(name, "--text-field=body", "--url-field=meta.url", "--out=o.csv")
    assert "only 'body', 'meta', 'kind'; name one" in classify(name, "--out=p.csv", status=1).stderr
    for wrong in ("bodi", "meta.uri"):
        result = classify(name, "--text-field", wrong, "--out=p.csv", status=1)
        assert f"no {wrong!r} for --text-field; its columns are 'body'" in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == [name, "o.csv", "o.jsonl"]


def test_long_text_that_is_not_read_is_pointed_out_once_even_if_it_comes_late():
    late = {"url": "https://a.example/", "page": {"story": TERMS}, "title": RECIPE, "copy": RECIPE}
    result = classify(write("in.jsonl", [*ROWS, late, late]), "--out", "o.csv")
    [note] = result.stderr.splitlines()
    assert "'page.story' is not read" in note
    assert [row["page"] for row in read("o.csv")][2:4] == ["", json.dumps(late["page"])]


def test_columns_with_the_names_of_labels_are_kept():
    rows = [{"text": RECIPE, "Language": "eng_Latn"}, {"text": TERMS, "genres": "mine"}]
    result = classify(write("in.jsonl", rows), "--out", "o.jsonl")
    first, second = read("o.jsonl")
    assert (first["Language"], first["genresift_language"]) == ("eng_Latn", "en")
    assert (second["genres"], "genres" in first) == ("mine", False)
    assert "recipe" in first["genresift_genres"]
    assert "ours is 'genresift_genres'" in result.stderr
    assert classify("in.jsonl", "--out=o.jsonl", "--prefix=g_").stderr == ""
    assert list(read("o.jsonl")[0])[2:] == [f"g_{name}" for name in LABELS]


def test_bad_lines_keep_their_place():
    bad = '{"id": "a", "text": 5}\n{"id": \n{"id": "c"}\n'
    result = classify(write("in.jsonl", bad + as_jsonl(ROWS)), "--out", "o.jsonl", status=1)
    rows = read("o.jsonl")
    assert [(row.get("id"), row["genres"], row["scores"]) for row in rows[:3]] == [
        (name, [], None) for name in ("a", None, "c")
    ]
    assert rows[1]["error"].startswith("in.jsonl:2: This is not valid JSON")
    assert have_their_genres(rows[3:])
    assert "in.jsonl:1: The field 'text' must be a string." in result.stderr
    assert "6 rows read, 3 failed, 6 in o.jsonl" in result.stdout


def test_bad_rows_of_csv_keep_their_place_whether_written_or_printed():
    bad = '1,https://a.example/,one,two\n2,https://a.example/,"open\n3,,\n'
    source = write("in.csv", CSV.replace("\r\n", f"\n{bad}", 1))
    written, printed = (classify(source, it, status=1) for it in ("--out=o.jsonl", "--json"))
    rows = read("o.jsonl")
    assert [row["text"] for row in rows[:3]] == ["one,two", '"open', ""]
    for row, cause in zip(rows, ["4 cells", "quotation mark", "no url"], strict=False):
        assert cause in row["error"]
    assert without_labels(rows[3:]) == ROWS
    assert printed.stderr.startswith(written.stderr)


def test_an_empty_row_keeps_its_place_and_is_no_failure():
    source = write("in.csv", as_csv([ROWS[0], dict.fromkeys(ROWS[0]), ROWS[1]]))
    assert "3 rows read, 1 empty, 3 in" in classify(source, "--out=o.csv").stdout
    assert [row["id"] for row in read("o.csv")] == ["007", "", "008"]
    assert "Skipped 1: an empty row" in classify(source).stderr


@pytest.mark.parametrize("name", ["in.json", "in.csv"])
@pytest.mark.parametrize("others", [["href", "description"], ["Password"], ["time_usec"]])
def test_no_service_is_guessed_from_the_names_of_columns(name, others):
    rows = [{"url": ROWS[2]["url"]} | dict.fromkeys(others, "1")]
    source = write(name, json.dumps(rows) if "json" in name else rows)
    classify(source, "--out=o.jsonl")
    assert without_labels(read("o.jsonl")) == rows
    assert json.loads(classify(source, "--json").stdout)["scores"] == read("o.jsonl")[0]["scores"]


def test_a_browsers_bookmarks_in_json_give_a_row_for_each_link():
    tree = {"title": "", "root": "placesRoot", "children": [{"uri": row["url"]} for row in ROWS]}
    classify(write("Bookmarks", json.dumps(tree, indent=1)), "--out=o.csv")
    assert [row["url"] for row in read("o.csv")] == [row["url"] for row in ROWS]


def test_a_huge_cell_is_kept_and_an_encoding_may_show_late():
    rows = [{"id": "1", "text": "word " * 2_100_000}, {"id": "2", "text": RECIPE}]
    classify(write("in.csv", as_csv(rows).encode("cp1252")), "--out", "o.csv", status=1)
    huge, recipe = read("o.csv")
    assert without_labels([huge, recipe]) == rows
    assert "longer than 10,000,000" in huge["error"]


def test_the_run_says_how_many_cells_got_an_apostrophe():
    source = write(
        "in.jsonl", [{"url": "https://a.example/", "=name": it} for it in ("@ann", "-5")]
    )
    assert classify(source, "--out=o.csv").stderr.startswith("2 cells that a spreadsheet")
    assert [row["'=name"] for row in read("o.csv")] == ["'@ann", "-5"]
    assert classify(source, "--out=o.jsonl").stderr == ""


def test_json_stays_valid_and_one_line_a_row():
    line = '{"text": "a\\u2028b\\ud83d é", "n": NaN, "big": 123456789012345678901234567890}'
    classify(write("in.jsonl", line), "--out", "o.jsonl")
    assert without_labels(read("o.jsonl")) == [json.loads(line.replace("NaN", "null"))]


def test_genre_keeps_matching_rows_and_shares_count_them_all():
    source, genres = write("in.csv", ROWS), ["--genre=recipes", "--genre=forum"]
    outcome = json.loads(classify(source, *genres, "--out=o.csv", "--json", "--chart=c.svg").stdout)
    assert [row["id"] for row in read("o.csv")] == ["007", "009"]
    assert (outcome["rows"], outcome["written"], outcome["genres"]["official"]) == (3, 2, 1)
    assert outcome["shares"]["official"] == 1 / 3
    assert outcome["character_shares"]["official"] == len(TERMS) / len(TERMS + RECIPE)
    assert ">official<" in Path("c.svg").read_text()
    printed = classify(source, *genres, "--json")
    assert [json.loads(line)["id"] for line in printed.stdout.splitlines()] == ["007", "009"]
    assert re.search(r"^official +1 +33.3% +[0-9.]+% +#", printed.stderr, re.MULTILINE)
    assert "There is no genre" in classify(source, "--genre=cake", status=1).stderr


def test_a_table_without_rows_gives_one_without_rows():
    classify(write("in.csv", "id,text\n"), write("in.jsonl", ""), "--out=o.csv", "--chart=c.svg")
    assert Path("o.csv").read_text().split() == ["id,text,genres,scores,language,error"]


def test_only_an_earlier_output_is_replaced():
    source, other = write("a.csv", ROWS), write("b.csv", ROWS)
    assert "also an input" in classify(source, "--out", source.resolve(), status=1).stderr
    assert "left alone" in classify(source, "--out", other, status=1).stderr
    assert read(source) == read(other) == ROWS
    classify(source, "--out", "o.csv")
    classify(source, other, "--out", "o.csv")
    assert len(read("o.csv")) == 6
    assert "no such file" in classify("c.csv", "--out", "o.csv", status=1).stderr
    assert len(read("o.csv")) == 6


def test_an_interrupted_run_leaves_the_earlier_output(monkeypatch):
    classify(write("in.csv", ROWS), "--out", "o.csv")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    classify("in.csv", "--out", "o.csv", "--genre=recipe", status=1)
    assert len(read("o.csv")) == 3
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "o.csv"]


def test_a_file_that_is_cut_short_gives_what_it_has_and_says_so():
    padded = [{"url": f"https://a.example/{n}", "n": "0" * 9_000} for n in range(20)]
    packed = zstd.compress(as_jsonl(padded).encode()) + zstd.compress(JSONL)[:-9]
    result = classify(write("in.jsonl.zst", packed), "--out", "o.csv", status=1)
    assert "in.jsonl.zst: The compressed data is damaged or cut short." in result.stderr
    assert len(read("o.csv")) == 20
    classify(write("whole.csv", ROWS), "--out", "o.csv")
    assert "left as it is" in classify("in.jsonl.zst", "--out", "o.csv", status=1).stderr
    assert without_labels(read("o.csv")) == ROWS


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out=o.xlsx"], "end a file's name in"),
        (["--out=o.csv", "--explain"], "does not go with --out"),
        (["--out=o.csv", "--format=csv"], "needs a folder"),
        (["--keep=id"], "needs --out"),
        (["--min-score=90"], "not in the range"),
    ],
)
def test_options_that_cannot_work_are_refused_before_the_work(arguments, cause):
    assert cause in classify(write("in.csv", ROWS), *arguments, status=2).stderr


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    result = classify(write("in.csv", ROWS), "--out=o.parquet", status=1)
    assert "uv tool install '.[parquet]'" in result.stderr


def test_rows_and_columns_can_be_left_out():
    source = write("in.csv", ROWS)
    classify(source, "--exclude=recipe", "--keep=ID", "--out=o.csv")
    assert without_labels(read("o.csv")) == [{"id": "008"}, {"id": "009"}]
    classify(source, "--genre=recipe,forum", "--exclude=forum", "--keep=url,id", "--out=o.jsonl")
    assert without_labels(read("o.jsonl")) == [{"url": ROWS[0]["url"], "id": "007"}]
    assert "no 'ib' for --keep" in classify(source, "--keep=ib", "--out=o.csv", status=1).stderr


@pytest.mark.parametrize("score", [0.01, 0.9, 1])
def test_a_minimum_score_decides_the_genres(score):
    classify(write("in.csv", ROWS), f"--min-score={score}", "--out=o.jsonl")
    for row in read("o.jsonl"):
        reaching = sorted((it for it in row["scores"].values() if it >= score), reverse=True)
        assert [row["scores"][genre] for genre in row["genres"]] == reaching


def test_fast_is_the_fast_taggers_way(tagger):
    classify(write("in.csv", ROWS[:1]), "--fast", "--out=o.jsonl")
    [row], record = read("o.jsonl"), Record.from_json(ROWS[0])
    assert row["scores"] == Tagger.load(fast=True).tag(record).scores != tagger.tag(record).scores


@pytest.mark.parametrize(
    "content",
    [
        "film_genres,test_scores,native_language,std_error\n",
        "genres,scores,language,error\nnoir,7,fr,\n",
    ],
)
def test_a_table_whose_headings_are_only_like_ours_is_left_alone(content):
    mine = write("mine.csv", content)
    assert "left alone" in classify(write("in.csv", ROWS), "--out", mine, status=1).stderr
    assert mine.read_text() == content


@pytest.mark.skipif(os.name != "posix", reason="sets a file's mode")
@pytest.mark.parametrize(("out", "file"), [("o.csv", "o.csv"), ("out/", "out/in.csv")])
def test_an_output_that_is_replaced_keeps_its_mode(out, file):
    classify(write("in.csv", ROWS[:1]), "--out", out)
    Path(file).chmod(0o640)
    classify(write("in.csv", ROWS), "--out", out)
    assert (len(read(file)), Path(file).stat().st_mode & 0o777) == (3, 0o640)


def test_an_earlier_output_among_a_folders_inputs_is_not_read():
    write("in/a.csv", ROWS)
    for out in ("in/o.csv", "in/o.jsonl.gz", "in/labelled/"):
        assert classify("in", "--out", out).stdout.startswith("3 rows read")
    assert "Skipped 3: an earlier output" in classify("in").stderr
    assert classify("in/labelled", "--out=again.csv").stdout.startswith("3 rows read")


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl"])
def test_a_plain_file_that_is_cut_short_replaces_no_whole_output(name):
    classify(source := write(name, ROWS * 2), "--out=o.jsonl")
    source.write_bytes(source.read_bytes().rpartition(b"simmer")[0])
    assert "cut short" in classify(source, "--out=o.jsonl", status=1).stderr
    assert without_labels(read("o.jsonl")) == ROWS * 2

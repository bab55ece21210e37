import gzip
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genretagger.corrections import PageCorrection, SiteCorrection
from genretagger.records import Record
from index.readers.items import RecordItem
from pagefiles import jsonfile
from pagefiles.streams import guarded, unpacked
from tests.index.readers.reading import read, records

VALUES = [{"url": "https://a.example/", "title": "Café"}, {"id": 7, "text": "Tide\u2028out"}]
LINES = [json.dumps(value, ensure_ascii=False) for value in VALUES]
CLEAN = "\n".join(LINES) + "\n"


def rows_of(path):
    with path.open("rb") as file:
        return list(guarded(str(path), jsonfile.json_rows(str(path), *unpacked(file))))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n\n  \n"),
        CLEAN.replace("\n", ""),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "\n\ufeff".join(LINES),
        gzip.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        json.dumps(VALUES),
        json.dumps(VALUES, indent=2),
        "[" + ",\n".join(LINES) + "]",
        "\n".join(json.dumps(value, indent=2) for value in VALUES),
    ],
)
def test_every_spelling_gives_the_same_records(tmp_path, content):
    assert records(read(tmp_path, "pages.jsonl", content)) == [Record(**it) for it in VALUES]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"url": ', "not valid JSON"),
        (b"```json", "not valid JSON"),
        (b"words", "not valid JSON"),
        (b"[1, 2]", "must be a JSON object"),
        (b"[]", "must be a JSON object"),
        (b"{}", "no url"),
        (b'{"url": 3}', "must be a string"),
        (b'{"title": "caf\xe9"}', "not UTF-8"),
        pytest.param(b'{"a":' * 100_000, "nested too deeply", id="deep"),
        pytest.param(b'{"id": ' + b"9" * 10_000 + b"}", "too long", id="long number"),
    ],
)
@pytest.mark.parametrize("place", [0, 1])
def test_a_bad_line_is_reported_and_the_rest_go_on(tmp_path, line, reason, place):
    lines = [line.encode() for line in LINES]
    lines.insert(place, line)
    items = read(tmp_path, "pages.jsonl", b"\n".join(lines) + b"\n")
    bad = items.pop(place)
    assert bad.origin.endswith(f"pages.jsonl:{place + 1}")
    assert reason in bad.reason
    assert len(records(items)) == 2


def test_a_line_past_the_limit_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonfile, "MAX_LINE_CHARS", 100)
    bad, *good = read(tmp_path, "pages.jsonl", json.dumps({"text": "a" * 500}) + "\n" + CLEAN)
    assert "over 100 characters" in bad.reason
    assert [item.origin[-2:] for item in good] == [":2", ":3"]


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_a_cut_file_gives_what_it_has_and_says_so(tmp_path, pack):
    packed = pack("".join(f'{{"text": "{n**7}"}}\n' for n in range(5_000)).encode())
    *good, bad = read(tmp_path, "pages.jsonl.gz", packed[: len(packed) // 2])
    assert len(records(good)) > 1_000
    assert "cut short" in bad.reason


def test_an_export_holds_corrections_and_no_links_to_fetch(tmp_path):
    export = """{"url": "https://a.example/"}
        {"site": "a.example", "correction": ["blog"]}
        {"page": "https://b.example/", "correction": []}"""
    bookmark, site, page = read(tmp_path, "export.jsonl", export)
    assert bookmark == RecordItem(bookmark.origin, Record(url="https://a.example/"), link=None)
    assert site.entry == SiteCorrection("a.example", ("blog",))
    assert page.entry == PageCorrection("https://b.example/", ())


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_is_read_in_parts_and_ends_at_its_first_fault(tmp_path, indent):
    values = [{"text": "é😀" * (n * 37 % 900), "n": [-1.5e10, True, None]} for n in range(600)]
    (path := tmp_path / "a.json").write_text(text := json.dumps(values, indent=indent))
    assert [found.cells for found in rows_of(path)] == values
    path.write_text('"n" '.join(text.rsplit('"n":', 2)))
    *good, bad = rows_of(path)
    assert len(good) == 598
    assert f"not valid JSON from line {2 + 598 * 8 if indent else 1} on" in bad.reason


@pytest.mark.parametrize("end", ["", ",\n"])
def test_an_array_that_is_cut_between_its_objects_says_so(tmp_path, end):
    *good, bad = read(tmp_path, "a.json", f"[{', '.join(LINES)}{end}")
    assert len(records(good)) == 2
    assert "cut short" in bad.reason


@pytest.mark.parametrize(
    "field",
    [{"body": "Low tide"}, {"transcript": "word " * 20}, {"data": [{"part": "字" * 300}]}],
)
def test_content_in_a_field_that_is_not_read_is_pointed_out(tmp_path, field):
    value = {"url": "https://a.example/", "lang": "en", "image": "https://a.example/" + "a" * 400}
    _, skipped = read(tmp_path, "a.jsonl", json.dumps(value | field))
    assert repr(*field) in skipped.reason


OBJECTS = st.dictionaries(st.text(), st.text() | st.integers() | st.lists(st.text()), min_size=1)


@given(st.lists(OBJECTS | st.sampled_from(["oops", '{"a": ', "]", "3"])), st.booleans())
def test_each_line_gets_one_answer_with_its_number(tmp_path_factory, lines, escaped):
    path = tmp_path_factory.getbasetemp() / "lines.jsonl"
    spelt = [it if isinstance(it, str) else json.dumps(it, ensure_ascii=escaped) for it in lines]
    path.write_text("".join(f"{it}\n" for it in spelt), encoding="utf-8")
    answers = rows_of(path)
    assert [answer.origin for answer in answers] == [f"{path}:{n + 1}" for n in range(len(lines))]
    for line, answer in zip(lines, answers, strict=True):
        assert answer.error if isinstance(line, str) else answer.cells == line

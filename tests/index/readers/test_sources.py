import gzip
import io
import json
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.readers.items import LIST_NOT_NAMED, NOT_A_DOCUMENT, RecordItem
from index.readers.sources import read_source
from pagefiles.streams import Problem, Skipped
from tests.index.readers.reading import links, problems, read, records, skipped
from tests.index.readers.test_bookmarks import SITEMAP, URL, export
from tests.index.readers.test_services import OMNIVORE
from tests.pagefiles.test_documents import pdf
from tests.pagefiles.test_warc import response


def test_an_address_is_a_link_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert links(list(read_source("example.org"))) == [("https://example.org", None)]
    (tmp_path / "example.org").write_text("A note")
    assert records(list(read_source("example.org")))[0].text == "A note"
    assert records(list(read_source((tmp_path / "example.org").as_uri())))[0].text == "A note"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("missing.html", "no such file"),
        ("", "no such file"),
        ("ftp://example.org/", "not an http(s) address"),
        pytest.param("https://example.org/" + "a" * 9_000, "longer than", id="long"),
    ],
)
def test_a_bad_source_is_named(source, reason):
    [problem] = problems(list(read_source(source)))
    assert reason in problem


@pytest.mark.parametrize(
    ("piped", "field", "value"),
    [
        (gzip.compress(b'{"text": "Tide"}'), "text", "Tide"),
        (b"example.org/a\n", "url", "https://example.org/a"),
        (b"<html>Tide", "html", "<html>Tide"),
    ],
)
def test_standard_input(monkeypatch, piped, field, value):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert getattr(list(read_source("-"))[-1].record, field) == value


def test_a_folder_gives_its_documents_in_order_and_nothing_to_fetch(tmp_path):
    names = "b.html b_files/frame.html a/z.TXT a/y.md .git/x.txt c.png package.json"
    contents = dict.fromkeys(names.split(), "Tide") | {
        "links.txt": URL,
        "d.html": export((URL, "")),
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    items = list(read_source(str(tmp_path)))
    stored = [str(tmp_path / name) for name in ("a/y.md", "a/z.TXT", "b.html")]
    assert [item.origin for item in items if isinstance(item, RecordItem)] == stored
    assert sum(isinstance(item, Skipped) for item in items) == 6


SAMPLES = {
    "a.jsonl": b'{"url": "https://a.example/", "correction": ["blog"]}\n{"site": "a.example"}\n',
    "Bookmarks": b'{\n"roots": {"bookmark_bar": {"children": [{"url": "http://a.org"}]}}}',
    "a.csv": f'Title;URL\n"A; b";{URL}\nC;example.org\n'.encode(),
    "a.txt": f"- [A]({URL})\nB: {URL}\n".encode(),
    "a.html": export((URL, "A &amp; b")).encode(),
    "a.xml": SITEMAP.encode(),
    "a.md": b"---\ntitle: A\n---\n# B\n",
    "a.mhtml": b'Content-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
    b"Content-Transfer-Encoding: quoted-printable\nContent-Location: http://a.org/\n\nA=3D\n--b--",
    "a.warc": response("a", b"1\r\na\r\n0\r\n\r\n", "Transfer-Encoding: chunked\r\n"),
    "a.pdf": pdf("Tide"),
    "a.gz": gzip.compress(URL.encode(), mtime=0),
    "History": b"SQLite format 3\0" + bytes(100),
}
DAMAGE = st.tuples(
    st.integers(0, 500),
    st.integers(0, 8),
    st.binary(max_size=4)
    | st.sampled_from([b'"', b"\n", b"<![", b"&#x110000;", b"\\ud800", b"9" * 30]),
)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=80)
@given(damage=st.lists(DAMAGE, min_size=1, max_size=4))
def test_a_damaged_file_never_raises_or_gives_text_that_cannot_be_stored(
    tmp_path_factory, name, damage
):
    content = bytearray(SAMPLES[name])
    for place, length, insert in damage:
        start = place % (len(content) + 1)
        content[start : start + length] = insert
    for item in read(tmp_path_factory.getbasetemp(), name, bytes(content)):
        if isinstance(item, RecordItem):
            assert "".join(map(str, item.record.to_json().values())).encode()
        if isinstance(item, Problem):
            assert item.reason.endswith(".")


SHEET = f"title,url\nPeas,{URL}"


def packed(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6)), content, method)
    return data.getvalue()


def test_a_packed_folder_gives_its_documents(tmp_path):
    members = {"my notes/a.txt": "Tide", "b.png": "", "__MACOSX/a.txt": "x", "../c.txt": "x"}
    items = read(tmp_path, "a.zip", packed(members))
    [note] = records(items)
    assert note.url == f"{tmp_path.resolve().as_uri()}/a.zip/my%20notes/a.txt"
    assert (note.title, note.text, note.captured) == ("a", "Tide", "2020-01-02T03:04:06Z")
    assert skipped(items) == [NOT_A_DOCUMENT]
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


def test_an_export_gives_its_lists_but_no_table_that_lies_deep_in_it(tmp_path):
    items = read(tmp_path, "a.zip", packed({"part_0.csv": SHEET, "Takeout/Drive/a.csv": SHEET}))
    assert (links(items), skipped(items)) == ([(URL, "Peas")], [LIST_NOT_NAMED])


def test_an_accounts_other_data_is_neither_stored_nor_a_failure(tmp_path):
    members = {"photo.jpg.json": json.dumps({"title": "Me", "url": URL}), "pay.csv": "day,sum\n1,2"}
    items = read(tmp_path, "a.zip", packed(members))
    assert (records(items), skipped(items)) == ([], [NOT_A_DOCUMENT] * 2)


def test_omnivores_articles_and_highlights_join_their_links(tmp_path):
    members = {"content/peas-1.html": "<p>Peas", "highlights/peas-1.md": "> Soak"}
    members["metadata_0_to_20.json"] = json.dumps([OMNIVORE])
    [item] = read(tmp_path, "a.zip", packed(members))
    assert (item.record.url, item.record.html, item.record.note) == (
        OMNIVORE["url"],
        "<p>Peas",
        "> Soak",
    )
    assert item.link is None


def test_a_wacz_gives_its_archived_pages_even_in_a_folder(tmp_path):
    members = {"archive/data.warc.gz": gzip.compress(response("a", b"<p>Tide"))}
    members |= {"datapackage.json": "{}", "pages/pages.jsonl": '{"title": "All Pages"}'}
    (tmp_path / "a.wacz").write_bytes(packed(members, zipfile.ZIP_STORED))
    [item] = read_source(str(tmp_path))
    assert (item.record.url, item.record.html) == ("https://a.example/a", "<p>Tide")


def test_a_bad_member_does_not_end_the_archive(tmp_path):
    content = packed({"a.txt": "Tide", "b.txt": "Mud"}, zipfile.ZIP_STORED)
    bad, good = read(tmp_path, "a.zip", content.replace(b"Tide", b"Tied"))
    assert "a.zip/a.txt: The ZIP archive is damaged" in str(bad)
    assert good.record.text == "Mud"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (packed({"a.txt": "Tide"})[:-30], "cut short"),
        (packed({}), "empty"),
        (packed({"a.txt": "Tide"}, zipfile.ZIP_BZIP2), "unpack the archive"),
        (packed({"[Content_Types].xml": ""}), "not a kind of file"),
        (gzip.compress(packed({"a.txt": "Tide"})), "unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_cannot_be_read_is_named(tmp_path, content, reason):
    [problem] = problems(read(tmp_path, "a.zip", content))
    assert reason in problem

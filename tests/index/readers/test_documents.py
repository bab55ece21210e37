import gzip
import os

import pytest

from genrebase import isolation
from index.readers import files
from index.readers.sources import read_source
from tests.index.readers.reading import problems, read, records


def test_a_saved_page_is_known_by_its_file_and_decoded_as_it_declares(tmp_path):
    html = '<meta charset="koi8-r"><p>Щи'
    [page] = records(read(tmp_path, "my #1.HTM", html.encode("koi8-r")))
    assert (page.url, page.html) == (f"{tmp_path.resolve().as_uri()}/my%20%231.HTM", html)


@pytest.mark.parametrize(
    ("name", "content", "captured"),
    [
        ("a.html", "<p>Tide", "2020-09-13T12:26:40Z"),
        (
            "a.html",
            "<!--\n Page saved with SingleFile \n url: https://a.example/ \n"
            " saved date: Thu Jan 02 2020 03:04:05 GMT+0100 (Central European Time)\n--><p>Tide",
            "2020-01-02T02:04:05Z",
        ),
        (
            "a.mhtml",
            "Date: Thu, 2 Jan 2020 03:04:05 -0000\nContent-Type: text/html\n\n<p>Tide",
            "2020-01-02T03:04:05Z",
        ),
    ],
)
def test_a_copy_is_dated_as_it_states_or_else_by_its_file(tmp_path, name, content, captured):
    (path := tmp_path / name).write_text(content)
    os.utime(path, (1_600_000_000, 1_600_000_000))
    assert [page.captured for page in records(list(read_source(str(path))))] == [captured]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_text_about_a_charset_does_not_declare_one(tmp_path, name):
    [note] = records(read(tmp_path, name, 'Café: old pages start with <meta charset="koi8-r">'))
    assert "Café" in (note.html or note.text)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-8-sig"])
def test_text_in_other_encodings(tmp_path, encoding):
    text = "Мороз и солнце; день чудесный! Ещё ты дремлешь, друг прелестный."
    assert records(read(tmp_path, "a.txt", text.encode(encoding)))[0].text == text


@pytest.mark.parametrize("tags", ["[sea, 'low tide']", "sea, low tide", "\n  - sea\n  - low tide"])
def test_front_matter_gives_tags_and_a_date(tmp_path, tags):
    [note] = records(read(tmp_path, "a.md", f"---\ntags: {tags}\ndate: 2020-01-02\n---\nMud"))
    assert (note.tags, note.saved) == (("sea", "low tide"), "2020-01-02T00:00:00Z")


def test_markdown_that_explodes_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "MAX_MEMORY_BYTES", 150_000_000)
    text = f"[a]: https://a.example/{'x' * 100_000}\n\n" + "[a] " * 40_000
    assert "too complex" in problems(read(tmp_path, "a.md", text))[0]


@pytest.mark.parametrize(
    "comment",
    [
        "<!-- saved from url=(0019)https://a.example/b -->",
        "<!--\n Page saved with SingleFile \n url: https://a.example/b \n saved date: today\n-->",
    ],
)
def test_a_saved_page_that_states_its_address_is_known_by_it(tmp_path, comment):
    [page] = records(read(tmp_path, "page", f"<!DOCTYPE html>\n{comment}<p>Hello"))
    assert page.url == "https://a.example/b"


def test_a_page_that_is_cut_off_anywhere_is_read(tmp_path):
    html = '<p>Tide<META charset="utf-8"><!-- a --></p>'
    for end in range(7, len(html)):
        assert records(read(tmp_path, "a.html", html[:end]))[0].html.startswith("<p>Tide")


def test_text_is_titled_by_its_file(tmp_path):
    [note] = records(read(tmp_path, "Tide.txt.gz", gzip.compress(b"In it comes,\r\nout it goes.")))
    assert (note.title, note.text) == ("Tide", "In it comes,\nout it goes.")


@pytest.mark.parametrize(
    ("start", "title"),
    [("", "note"), ("# Peas & *ham*\n", "Peas & ham"), ('---\ntitle: "Soup"\n---\n# A\n', "Soup")],
)
def test_markdown_is_rendered(tmp_path, start, title):
    [note] = records(read(tmp_path, "note.md", f"{start}1. Boil\n2. [Stir](https://a.example/)\n"))
    assert note.title == title
    assert "<li>Boil</li>" in note.html
    assert "title:" not in note.html


def test_markdown_too_long_to_render_is_kept_as_text(tmp_path):
    [note] = records(read(tmp_path, "note.md", text := "- a\n" * 100_000))
    assert (note.text, note.html) == (text, None)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("empty.html", "", "empty"),
        ("blank.txt", " \n", "empty"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "not a kind of file"),
        ("mail.mhtml", "Content-Type: text/plain\n\nHello", "no HTML page"),
        ("bomb.html.gz", gzip.compress(b"<p>" * 1_000_000), "larger than 0.1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, monkeypatch, name, content, reason):
    monkeypatch.setattr(files, "MAX_DOCUMENT_BYTES", 100_000)
    [problem] = problems(read(tmp_path, name, content))
    assert reason in problem

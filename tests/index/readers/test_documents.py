import gzip
import io

import pytest
from pypdf import PdfWriter

from genretagger.records import Record
from index.readers import documents, files
from tests.index.readers.reading import problems, read, records


def test_a_saved_page_is_known_by_its_file_and_decoded_as_it_declares(tmp_path):
    html = '<meta charset="koi8-r"><p>Щи'
    assert records(read(tmp_path, "my #1.HTM", html.encode("koi8-r"))) == [
        Record(url=f"{tmp_path.resolve().as_uri()}/my%20%231.HTM", html=html)
    ]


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


def blank_pdf(pages=1, password=None):
    writer = PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(100, 100)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("scan.pdf", blank_pdf(), "no text"),
        ("locked.pdf", blank_pdf(password="secret"), "encrypted"),
        ("cut.pdf", blank_pdf()[:200], "damaged"),
        ("long.pdf", blank_pdf(pages=3), "more than 2 pages"),
        ("empty.html", "", "empty"),
        ("blank.txt", " \n", "empty"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "not a kind of file"),
        ("mail.mhtml", "Content-Type: text/plain\n\nHello", "no HTML page"),
        ("bomb.html.gz", gzip.compress(b"<p>" * 1_000_000), "larger than 0.1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, monkeypatch, name, content, reason):
    monkeypatch.setattr(documents, "MAX_PDF_PAGES", 2)
    monkeypatch.setattr(files, "MAX_DOCUMENT_BYTES", 100_000)
    [problem] = problems(read(tmp_path, name, content))
    assert reason in problem

import gzip
import io
import json
import os
import plistlib
import zipfile

import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from genrebase import isolation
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
        ("bomb.html.gz", gzip.compress(b"<p>" * 1_000_000) * 17, "larger than 50 MB"),
        ("noise.html", b"<html>" + b" " * 5_000 + bytes(range(256)) * 9, "binary"),
        ("notes.txt", b"A long start. " * 900 + bytes(20), "binary"),
        (
            "settings",
            plistlib.dumps({"a": "b" * 9_000}, fmt=plistlib.FMT_BINARY),
            "not a web archive",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, reason):
    [problem] = problems(read(tmp_path, name, content))
    assert reason in problem


def dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf(*lines, pages=1, **passwords):
    writer = PdfWriter()
    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    drawing = ContentStream(None, writer)
    text = "".join(f"({line}) Tj T* " for line in lines)
    drawing.set_data(f"BT /F 12 Tf 14 TL 20 200 Td {text}ET".encode())
    for _ in range(pages):
        page = writer.add_blank_page(400, 300)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
    page.replace_contents(drawing)
    if passwords:
        writer.encrypt(**passwords)
    writer.write(data := io.BytesIO())
    return data.getvalue()


def test_words_split_at_the_end_of_a_line_are_joined(tmp_path):
    [found] = records(read(tmp_path, "Leaves.pdf", pdf("By photo-", "synthesis, a well-", "")))
    assert found.title == "Leaves"
    assert found.text.startswith("By photosynthesis, a well")


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_a_pdf_with_only_an_owners_password_opens(tmp_path, algorithm):
    content = pdf("Tide", user_password="", owner_password="secret", algorithm=algorithm)
    assert records(read(tmp_path, "a.pdf", content))[0].text == "Tide"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (pdf, "no text"),
        (lambda: pdf("Tide", user_password="secret"), "encrypted"),
        (lambda: pdf("Tide")[:200], "damaged"),
        (lambda: pdf("Tide", pages=3_001), "more than 3,000 pages"),
    ],
)
def test_a_pdf_that_cannot_be_read_is_named(tmp_path, make, reason):
    [problem] = problems(read(tmp_path, "a.pdf", make()))
    assert reason in problem


def self_extracting(root=""):
    data = io.BytesIO(b"<!DOCTYPE html><html data-sfz><meta charset=windows-1252><body hidden><!--")
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        for folder, name in ((f"{root}frames/0/", "advert"), (root, "café")):
            manifest = {"originalUrl": f"https://a.example/{name}", "archiveTime": "2020-01-02"}
            archive.writestr(f"{folder}manifest.json", json.dumps(manifest))
            archive.writestr(f"{folder}index.html", f"<meta charset=utf-8><p>{name}")
    return data.getvalue() + b"--><sfz-extra-data></sfz-extra-data></body></html>"


@pytest.mark.parametrize("root", ["", "1700000000_7/"])
def test_singlefiles_self_extracting_page_is_unpacked(tmp_path, root):
    [page] = records(read(tmp_path, "a.zip.html", self_extracting(root)))
    assert (page.url, page.captured) == ("https://a.example/café", "2020-01-02T00:00:00Z")
    assert page.html == "<meta charset=utf-8><p>café"


def web_archive(fmt=plistlib.FMT_BINARY):
    main = {"Data": "<p>Щи".encode("koi8-r"), "URL": "https://a.example/", "MIMEType": "text/html"}
    main = {f"WebResource{key}": it for key, it in (main | {"TextEncodingName": "KOI8-R"}).items()}
    sheet = {"WebResourceData": b"p{margin:0}" * 900}
    return plistlib.dumps(
        {"WebSubresources": [sheet], "WebMainResource": main}, fmt=fmt, sort_keys=False
    )


@pytest.mark.parametrize("fmt", plistlib.PlistFormat)
def test_safaris_web_archive_gives_its_page_also_in_a_folder(tmp_path, fmt):
    (tmp_path / "a.webarchive").write_bytes(web_archive(fmt))
    [page] = records(list(read_source(str(tmp_path))))
    assert (page.url, page.html) == ("https://a.example/", "<p>Щи")

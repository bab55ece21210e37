import csv
import io
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.addresses import as_url
from index.readers.sources import read_source
from tests.index.readers.reading import links, problems, read, records, skipped

SOUP, ODE = "https://cook.example.org/soup?a=1,2", "https://poems.example.org/Ode_(tide)"
TITLED = [(SOUP, "Crème soup, quick"), (ODE, "An ode")]
BARE = [(SOUP, None), (ODE, None)]
SHEET = f'Title,URL\n"Crème soup, quick","{SOUP}"\nAn ode,{ODE}\n'


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("HTTP://Example.org/a b", None),
        ("example.org", "https://example.org"),
        ("www.example.co.uk/a?b", "https://www.example.co.uk/a?b"),
        ("bücher.de/neu", "https://bücher.de/neu"),
        ("localhost:8000/a", "http://localhost:8000/a"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000"),
        ("point.md/news", "https://point.md/news"),
        *((name, None) for name in ["notes.md", "a.html", "docs/a", "3.14", "a@b.org", "ftp://b"]),
    ],
)
def test_typed_addresses(typed, url):
    assert as_url(typed) == url


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{SOUP}\n{ODE}", BARE),
        (f"# to read\r\n\r\n  {SOUP}  \r\n{ODE}\r\n", BARE),
        (f"My links\n- {SOUP}\n2. <{ODE}>\n", BARE),
        (f'"{SOUP}",\n"{ODE}"\n', BARE),
        (f"{SOUP}, {ODE}", BARE),
        (f"{SOUP};{ODE}", BARE),
        (f"{SOUP[8:]}\n{ODE[8:]}", BARE),
        (f"{SOUP} | Crème soup, quick\n{ODE}\tAn ode", TITLED),
        (f"Crème soup, quick: {SOUP}\nAn ode - {ODE}", TITLED),
        (f"* [Crème soup, quick]({SOUP})\n* [An ode]({ODE})", TITLED),
        (f"{SOUP},Crème soup, quick\n{ODE};An ode", TITLED),
        (f"{SOUP} Cre\u0300me soup, quick\0\n{ODE} An\xa0ode", TITLED),
        (f"Crème soup, quick {SOUP}\nAn ode {ODE}", TITLED),
        (f'- [ ] [Crème soup, quick]({SOUP} "hint") and [An ode]({ODE})', TITLED),
        ("To read.\n" + f"{SOUP} Crème soup, quick\n{ODE} An ode\n" * 2, TITLED * 2),
        (SHEET, TITLED),
    ],
)
def test_text_lists(tmp_path, text, expected):
    assert links(read(tmp_path, "links.txt", text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"I made the soup at {SOUP} last night.\n",
        f"The tide comes in\nand takes the sand,\nthe tide goes out\nand leaves the land.\n{ODE}",
        "My site, at last\nexample.org\nIt took all winter.\nCome and look.\nLove, Ann",
        f"Agenda, see {ODE}\nWe will move the launch to May, details at {SOUP}\nAll is well.",
        f"{ODE} is the poem that we read at the funeral\nEveryone cried.",
        "Booking.com\nwas where we found the cottage",
    ],
)
def test_prose_that_mentions_an_address_is_a_document(tmp_path, text):
    assert [record.text for record in records(read(tmp_path, "note.txt", text))] == [text]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(
            f'title,url,time_added,tags,status\n"Crème soup, quick","{SOUP}",1700000000,a,unread\n'
            f"An ode,{ODE},1700000001,,archive\n",
            id="Pocket",
        ),
        pytest.param(
            f'URL,Title,Selection,Folder,Timestamp,Tags\n"{SOUP}","Crème soup, quick",,Food,1,[]\n'
            f'{ODE},An ode,"two\nlines",Archive,1700000002,"[""sea""]"\n',
            id="Instapaper",
        ),
        pytest.param(
            "id,title,note,excerpt,url,folder,tags,created,cover,highlights,favorite\n"
            f'1,"Crème soup, quick",,,"{SOUP}",Food,,2024-01-02T03:04:05.000Z,{ODE}.jpg,,false\n'
            f"2,An ode,{SOUP[:-4]},,{ODE},,,2024-01-02T03:04:05Z,{ODE}.png,{'a' * 200_000},true",
            id="Raindrop",
        ),
        SHEET.encode("cp1252"),
        SHEET.encode("utf-16"),
        SHEET.replace("\n", "\r"),
        f"Links\nFrom https://cook.example.org/\n\n{SHEET},\n---,---\n",
        f"sep=;\n NAME ;Image URL; Link \nCrème soup, quick;{ODE}.png;{SOUP}\nAn ode;;{ODE}",
        f"1\tCrème soup, quick\t{SOUP}\n2\tAn ode\t{ODE}",
        f"Title;Website;Article URL\nCrème soup, quick;ex.org;{SOUP}\nAn ode;ex.org;{ODE}",
        f"Title;Site;Where\nCrème soup, quick;example.org;{SOUP}\nAn ode;example.org;{ODE}",
        f"Titel;Adresse\nCrème soup, quick;{SOUP}\nAn ode;{ODE}",
        f'Title;URL\nCrème soup, quick;"=HYPERLINK(""{SOUP}"")"\nAn ode;{ODE[8:]}',
    ],
)
def test_sheets(tmp_path, content):
    assert links(read(tmp_path, "links.CSV", content)) == TITLED


@pytest.mark.parametrize("name", ["links.txt", "links.md"])
def test_the_words_beside_a_link_are_its_note(tmp_path, name):
    found = records(read(tmp_path, name, f"# Sea\n- [An ode]({ODE}) - read at dusk\n- {SOUP}\n"))
    assert [(it.url, it.note) for it in found] == [(ODE, "read at dusk"), (SOUP, None)]


def test_markdown_with_words_of_its_own_is_a_document(tmp_path):
    [note] = records(read(tmp_path, "a.md", f"For the wake:\n\n- [An ode]({ODE})\n- {SOUP}\n"))
    assert "For the wake" in note.html


@pytest.mark.parametrize("title", [b'"Best of 2020', b"Cut \xc3"])
def test_a_faulty_row_is_named_and_keeps_its_link(tmp_path, title):
    rows = [f"url,title\n{ODE}1,".encode(), title, f'\n{ODE}2,"Зимний сад"\n'.encode()]
    first, problem, second = read(tmp_path, "a.csv", b"".join(rows))
    assert links([first, second]) == [
        (f"{ODE}1", title.decode(errors="replace")),
        (f"{ODE}2", "Зимний сад"),
    ]
    assert problems([problem])[0].startswith(f"{tmp_path / 'a.csv'}:2: ")


@pytest.mark.parametrize("other", ["chrome://settings/", "mailto:ann@example.org", "about:blank"])
@pytest.mark.parametrize(
    ("name", "start", "bar"), [("a.txt", "", " | "), ("a.csv", "url,title\n", ",")]
)
def test_a_tab_that_is_no_web_page_is_skipped(tmp_path, other, name, start, bar):
    items = read(
        tmp_path, name, f"{start}{other}{bar}Some settings of the browser's own\n{ODE}{bar}Ode"
    )
    assert (links(items), skipped(items)) == ([(ODE, "Ode")], ["not an http(s) address"])


@pytest.mark.parametrize(("other", "month"), [("31/01/2024", "02"), ("01/31/2024", "01")])
def test_one_date_shows_how_its_column_is_written(tmp_path, other, month):
    found = records(read(tmp_path, "a.csv", f"URL,Date added\n{ODE},01/02/2024\n{ODE},{other}"))
    assert found[0].saved.startswith(f"2024-{month}-")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"{ODE}\n" + "\n" * 20_000_000),
        ("a.csv", f"url,title\n{ODE},a\n" + "," * 20_000_000),
        ("a.json", '{"a": [' + "[]," * 7_000_000 + "[]]}"),
        ("a.jsonl", '{"a": 1}\n{"a": [' + "{}," * 3_000_000 + "{}]}"),
    ],
    ids=["blank lines", "empty cells", "empty lists", "empty objects"],
)
def test_a_file_with_few_links_takes_little_memory(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr("index.readers.items.MAX_LIST_LINES", 10_000)
    (path := tmp_path / name).write_text(content)
    tracemalloc.start()
    try:
        found = problems(list(read_source(str(path))))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert re.search("more than|is over", found[-1])
    assert peak < 20_000_000 + 4 * len(content)


@pytest.mark.parametrize(
    ("name", "start", "junk"),
    [
        ("a.csv", f"url,title\n{ODE},A\n", "x,y\n"),
        ("a.jsonl", "", "x\n"),
        ("a.html", "<!DOCTYPE NETSCAPE-Bookmark-file-1>", "<a "),
    ],
)
def test_a_list_that_is_nearly_all_faults_is_given_up(tmp_path, monkeypatch, name, start, junk):
    monkeypatch.setattr("index.readers.sources.MAX_NON_LINKS", 100)
    items = read(tmp_path, name, start + junk * 10_000)
    assert len(items) < 120
    assert "More than 100" in items[-1].reason


def test_the_column_called_url_is_read_however_late_its_first_address(tmp_path):
    text = "Title,Url\n" + "A book,\n" * 300 + f"An ode,{ODE}\n"
    assert links(read(tmp_path, "a.csv", text)) == TITLED[1:]


@pytest.mark.parametrize("header", ["url\n", ""])
def test_a_single_column_keeps_the_commas_in_its_addresses(tmp_path, header):
    assert links(read(tmp_path, "links.csv", f"{header}{SOUP}\n{ODE}\n")) == BARE


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.csv", f"{SHEET}Typo,htps:/x\n", "a.csv:4: 'htps:/x' is not an http(s) address"),
        ("a.csv", f"url,saved\n{ODE},01/02/2024\n", "a.csv:2: The link is kept without its date"),
        ("a.csv", "name,age\nAnn,3\n", "holds no web addresses"),
        ("a.txt", f"{SOUP}\nhtps://old.example.org/\n{ODE}", "a.txt:2: 'htps://old.example.org/'"),
        ("a.xlsx", "PK\3\4", "save the sheet as CSV"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, name, text, problem):
    [found] = problems(read(tmp_path, name, text))
    assert problem in found


@given(
    rows=st.lists(
        st.tuples(st.text("ab1,;|=&", max_size=8), st.text('ab ,;|"\t\né', max_size=20)), min_size=1
    ),
    columns=st.permutations(["url", "title", "added"]),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_table_with_a_header_reads_back(tmp_path_factory, rows, columns, delimiter, quoting):
    rows = [{"url": f"{ODE}?{query}", "title": title, "added": 1} for query, title in rows]
    writer = csv.DictWriter(text := io.StringIO(), columns, delimiter=delimiter, quoting=quoting)
    writer.writeheader()
    writer.writerows(rows)
    assert links(read(tmp_path_factory.getbasetemp(), "table.csv", text.getvalue())) == [
        (row["url"], " ".join(row["title"].split()) or None) for row in rows
    ]

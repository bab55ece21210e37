import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.errors import TooLargeError
from pagefiles.csvfile import CsvFile, CsvWriter
from pagefiles.fields import Row


def opened(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return CsvFile("a.csv", lambda: io.BytesIO(data), **options)


def rows(content, **options):
    """Each row's cells and fault, or why it was left out."""
    return [
        (*it.cells.values(), it.error) if isinstance(it, Row) else it.reason
        for it in opened(content, **options).rows()
    ]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("id,body,type\n1,Soak,post\n2,url,text\n", ["id", "body", "type"]),
        ("Report, May\n\nid;body;n\n1;Soak;1,5\n2;Boil;2,5\n", ["id", "body", "n"]),
        ("sep=,\nReport,,\n,,\nid,body,n\n1,,\n2,Boil,\n", ["id", "body", "n"]),
        (",,,Sizes,\nid,body,n,w,h\n1,a,2,3,4\n", ["id", "body", "n", "w", "h"]),
        (",body\n0,Soak\n1,Boil\n", ["", "body"]),
        ("id,body,\n1,Soak,mine\n2,Boil,mine\n", ["id", "body", ""]),
        ("id,body\n1,Soak,\n2,Boil,\n", ["id", "body"]),
        ("Link;Note\nhttps://a.example/;Soak;\nhttps://b.example/;Boil;\n", ["Link", "Note"]),
        ("url,title\nhttps://a.example/,Soak, boil\nhttps://b.example/,A, B\n", ["url", "title"]),
        ("a,a,A\n1,2,3\n", ["a", "a_2", "A"]),
        ("text\nSoak, then boil\nStir, then serve\n", ["text"]),
        ("user.name,meta.link\nAnn,https://a.example/\n", ["user.name", "meta.link"]),
        ("1,Peas,https://a.example/p\n2,Ham,https://a.example/h\n", ["column_1", "title", "url"]),
        ("1,example.org\n2,example.com\n", ["column_1", "url"]),
    ],
)
def test_the_header_is_the_first_row_of_full_width(content, names):
    assert opened(content).names == names


def test_every_line_after_the_header_is_a_row_or_is_counted():
    assert rows("Report\nid,text\n1,a\n,\n\n# a note\nid,text\n2\n") == [
        "above the table's header",
        ("1", "a", None),
        ("", "", None),
        "an empty line",
        "a comment",
        "the header again",
        ("2", None),
    ]
    assert rows("text\nOne\n\ntext\n# Two, three\n") == [
        (it, None) for it in ("One", "", "text", "# Two, three")
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (rb'2,"A \"pea\" soup"', "backslashes"),
        (rb'2,"A 9\" tin, or a \"big\" one"', "backslashes"),
        (b'2,"Open', "quotation mark"),
        (b'2,"Best" soup', "quotation mark"),
        (b"2,one,two", "3 cells"),
        (b"2,caf\xe9", "another encoding"),
    ],
)
def test_a_bad_row_is_named_and_spoils_no_other(line, cause):
    good = '1,"crème, 東京"\n'.encode()
    first, (_, text, fault), last = rows(b"id,text\n" + good + line + b"\n" + good)
    assert first == last == ("1", "crème, 東京", None)
    assert text == line[2:].decode(errors="replace")
    assert cause in fault


def test_quotation_marks_left_open_cost_no_more_than_a_few_readings():
    assert len(rows('id,text\n1,"open\n' + "2,x\n" * 500, max_row_chars=100)) == 501
    with pytest.raises(TooLargeError, match="quotation marks"):
        rows("id,text\n" + 'x","y\n' * 5_000, max_row_chars=10_000)


def test_quotation_marks_between_tabs_are_text():
    texts = ['"Hello," she said', '"Open', 'and shut"', "plain"]
    content = "id\ttext\n" + "".join(f"1\t{it}\n" for it in texts)
    assert rows(content) == [("1", it, None) for it in texts]
    [(_, _, fault)] = rows('id\ttext\n1\t"Open\n2\tand shut"\n')
    assert "rows of their own" in fault


@given(st.lists(st.text('a ,;|"\n\r#\\'), min_size=1), st.sampled_from(",;|"))
def test_valid_csv_is_read_cell_for_cell(texts, delimiter):
    table = [("https://a.example/", f"{it}\nhttps://b.example/,{it}") for it in texts]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("url", "text"), *table])
    assert rows(text.getvalue()) == [(*cells, None) for cells in table]


def test_no_cell_is_written_as_a_formula():
    formulas = ["=1+1", "+cmd", "-a", "@SUM(A1)", "\t=1", " =1"]
    writer = CsvWriter(stream := io.BytesIO())
    writer.write([formulas, ["-5", "+1.5e3", -2, "a=b", None, [True]]])
    assert list(csv.reader(io.StringIO(stream.getvalue().decode()))) == [
        [f"'{cell}" for cell in formulas],
        ["-5", "+1.5e3", "-2", "a=b", "", "[true]"],
    ]
    assert writer.escaped == len(formulas)

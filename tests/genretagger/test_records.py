import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.errors import RecordError, TooLargeError
from genretagger.records import Record

JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=3)
FIELDS = st.sampled_from([*vars(Record()), "other"])


def test_null_blank_and_unknown_fields_are_absent():
    value = {"ID": 7.0, "Url": " https://a.example ", "html": None, "text": " ", "genres": 3}
    assert Record.from_json(value) == Record(id=7, url="https://a.example")


def test_an_empty_correction_says_no_genre():
    assert Record.from_json({"correction": []}).correction == ()


def test_a_blank_correction_is_absent():
    assert Record.from_json({"correction": " "}).correction is None


@pytest.mark.parametrize("tags", ["Sea, tide  tables,,sea", ["Sea", " tide\ntables", "", "SEA"]])
def test_tags_are_distinct_and_on_one_line(tags):
    assert Record.from_json({"tags": tags}).tags == ("Sea", "tide tables")


def test_dates_are_kept_in_utc():
    record = Record.from_json({"saved": "2020-01-02T03:04:05+01:00", "captured": 1600000000})
    assert (record.saved, record.captured) == ("2020-01-02T02:04:05Z", "2020-09-13T12:26:40Z")


def test_half_a_surrogate_pair_is_replaced():
    assert Record.from_json({"text": "a\ud83d"}).text == "a\ufffd"


@pytest.mark.parametrize(
    "value", [[], {"html": 3}, {"correction": [1]}, {"id": True}, {"tags": [1]}, {"saved": True}]
)
def test_a_wrong_type_is_named(value):
    with pytest.raises(RecordError, match="must be"):
        Record.from_json(value)


def test_limits():
    with pytest.raises(TooLargeError, match="url"):
        Record(url="a" * 9_000)
    with pytest.raises(TooLargeError, match="deep"):
        Record(html="<div>" * 5_000).parse()


@given(st.dictionaries(FIELDS, JSON))
def test_any_json_is_refused_or_round_trips(value):
    try:
        record = Record.from_json(value)
    except RecordError:
        return
    written = {k: list(v) if isinstance(v, tuple) else v for k, v in record.to_json().items()}
    assert Record.from_json(written) == record


def test_a_record_whose_html_has_no_text_is_read_by_its_text():
    shell = "<title>Tide</title><div id=app></div><script>start()</script>"
    page = Record(html=shell, text="The tide came in.").parse()
    assert (page.title, page.main_text) == ("Tide", "The tide came in.")
    assert Record(html="<p>Ebb", text="Flow").parse().text == "Ebb"

"""Whatever is added, refreshed, corrected, exported or killed, nothing acknowledged is lost."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genresift.benchmark.kills import PlainTagger, Trial
from genretagger.corrections import PageCorrection
from genretagger.records import Record
from index.entries import entry_from_json
from index.library import Library
from tests.index.pages import fill, sql

URLS = [
    "https://a.com/p", "http://a.com/p", "https://www.a.com/p/", "https://a.com/p#top",
    "https://a.com/p#end", "https://a.com/p#/route", "https://sho.rt/1", "https://a.com/",
]  # fmt: skip

url = st.sampled_from(URLS)
word = st.sampled_from(["one", "two", "three"])
date = st.none() | st.sampled_from([f"{year}-01-01T00:00:00Z" for year in (2015, 2020, 2025)])
own = {"note": st.none() | word, "user_title": st.none() | word, "saved": date}
own |= {"tags": st.none() | st.tuples(word), "correction": st.sampled_from([None, (), ("faq",)])}
html = st.builds("<p>{}{}".format, word | st.just("Loading"), st.sampled_from(["", "<br>"]))
capture = st.builds(Record, url=url, html=html, captured=date, final_url=st.none() | url, **own)
bookmark = st.builds(Record, url=url, title=st.none() | word, snippet=st.none() | word, **own)
record = capture | capture | bookmark
step = st.one_of(
    st.tuples(st.just("import"), st.lists(record, min_size=1, max_size=5)),
    st.tuples(st.just("save"), record),
    st.tuples(st.sampled_from(["restore", "correct", "edit", "remove"]), url),
)


def exported(library):
    return [json.dumps(entry.to_json()) for entry in library.export()]


def contents(library):
    return {json.loads(line).get("html") for line in exported(library)} - {None}


def act(library, action, value):
    """Do a step, and return the HTML that the library has acknowledged."""
    if action == "import":
        answers = zip(library.add_many(value), value, strict=True)
        return {it.html for answer, it in answers if not isinstance(answer, Exception)}
    if action == "save":
        library.add(value)
        return {value.html}
    page = library.read(value)
    if action == "correct":
        library.correct(PageCorrection(value, ("blog",)))
    elif action == "remove":
        library.remove(urls=[value])
    elif action == "edit" and page:
        library.edit(value, {"note": "mine", "tags": None})
    elif action == "restore" and page and page.copies:
        library.restore(value, page.copies[-1].id)
    return set()


@settings(max_examples=40)
@given(st.lists(step, min_size=3, max_size=10))
def test_no_copy_is_lost_and_an_export_rebuilds_the_library(tmp_path_factory, steps):
    folder, promised = tmp_path_factory.mktemp("history"), set()
    with (
        Library(folder / "first", PlainTagger()) as library,
        Library(folder / "second", PlainTagger()) as other,
    ):
        for action, value in steps:
            promised |= act(library, action, value) - {None}
            if action == "remove":
                promised &= contents(library)
        assert contents(library) == promised

        lines = exported(library)
        entries = [entry_from_json(json.loads(line)) for line in lines]
        fill(other, entries)
        assert exported(other) == lines
        assert set(fill(library, entries)) <= {"unchanged"}
        assert exported(library) == lines
    assert sql(folder / "first", "PRAGMA foreign_key_check") == []


@pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGKILL")
@pytest.mark.parametrize("seed", range(2))
def test_random_work_and_kills_lose_nothing_that_was_acknowledged(tmp_path, seed):
    trial = Trial(tmp_path, seed)
    assert [fault for _ in range(15) for fault in trial.kill_one()] == []
    assert trial.acknowledged > 5

    sql(tmp_path / "data", "UPDATE pages SET note = NULL")
    assert any("is lost" in fault for fault in trial.kill_one())

import sqlite3
from contextlib import closing, contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.store import copies

text = st.text(' ",\\]a\né😀', max_size=30)
request = st.tuples(st.integers(0, 2), st.none() | st.integers(1, 30))


@contextmanager
def opened(packed):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE contents (id INTEGER PRIMARY KEY, text, record)")
        yield copies.Openings(db, copies.add_contents(db, packed, b""))


@settings(max_examples=200)
@given(st.tuples(text, text, text), st.lists(request, min_size=1), st.integers(1, 20))
def test_each_start_is_true_and_long_enough(texts, requests, step):
    with opened(copies.pack(texts)) as reader, patch.object(copies, "_FIRST_BYTES", step):
        for number, characters in requests:
            start = reader.read(number, characters)
            assert texts[number].startswith(start)
            assert start.startswith(texts[number][:characters])


@pytest.mark.parametrize("damaged", [b"", b"junk", copies.pack(["Title", "Some words", ""])[:9]])
def test_a_damaged_copy_reads_as_empty(damaged):
    with opened(damaged) as reader:
        assert reader.read(0) == ""

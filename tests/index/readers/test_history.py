import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from index.readers.history import REDIRECT
from index.readers.items import RecordItem
from index.readers.sources import may_be_history, read_source
from tests.index.readers.reading import problems, read, records, skipped

PLAIN, DOUBTFUL = "https://ex.org/tide", "https://ex.org/account/orders"
SEARCH, HOP = "https://ex.org/?wd=gout", "https://ex.org/short"
URLS = [PLAIN, DOUBTFUL, SEARCH, HOP]
UNIX = 1_600_000_000


def database(path, schema, *tables):
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(schema)
        for name, rows in tables:
            db.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", rows)


def chromium(path):
    time = (UNIX + 11_644_473_600) * 10**6
    database(
        path,
        """CREATE TABLE urls (id, url, title, hidden, last_visit_time);
        CREATE TABLE visits (url, transition)""",
        ("urls", [(n, url, "Tide", 0, time) for n, url in enumerate(URLS)]),
        ("visits", [(0, 0x10000000), (0, -0x60000000), (1, 0x30000000), (3, 0x10000001)]),
    )


def firefox(path):
    database(
        path,
        """CREATE TABLE moz_places (id, url, title, hidden, last_visit_date);
        CREATE TABLE moz_historyvisits (id, from_visit, place_id, visit_type);
        CREATE TABLE moz_bookmarks (id, parent, guid, fk, title, dateAdded, position)""",
        ("moz_places", [(n, url, "Tide", 0, UNIX * 10**6) for n, url in enumerate(URLS)]),
        ("moz_historyvisits", [(1, 0, 3, 2), (2, 1, 0, 5), (3, 2, 1, 1)]),
    )


def safari(path):
    time = UNIX - 978_307_200 + 0.5
    database(
        path,
        """CREATE TABLE history_items (id, url);
        CREATE TABLE history_visits (
            history_item, title, visit_time, redirect_destination, http_non_get
        )""",
        ("history_items", list(enumerate(URLS))),
        ("history_visits", [(n, "Tide", time, 1 if n == 3 else None, 0) for n in range(4)]),
        ("history_visits", [(0, "Earlier", time - 99, None, 1)]),
    )


def safari_export(path):
    rows = [{"url": url, "title": "Tide", "time_usec": UNIX * 10**6} for url in URLS]
    rows[-1]["destination_url"] = PLAIN
    path.write_text(json.dumps({"metadata": {"data_type": "history"}, "history": rows}))


def takeout(path):
    rows = [{"url": url, "title": "Tide", "time_usec": UNIX * 10**6} for url in URLS[:3] * 2]
    path.write_text(json.dumps({"Browser History": rows}, indent=1))


def activity_json(path):
    row = {"header": "Chrome", "products": [], "title": "Visited Tide", "time": UNIX}
    urls = [f"https://www.google.com/url?q={PLAIN}&usg=AFQ", DOUBTFUL, SEARCH]
    path.write_text(json.dumps([row | {"titleUrl": url} for url in urls]))


def activity_html(path):
    cells = "".join(
        '<div class="outer-cell mdl-cell"><div class="content-cell mdl-typography--body-1">'
        f'Visited&nbsp;<a href="{url}">Tide</a><br>Sep 13, 2020, 2:26:40\u202fPM CEST</div></div>'
        for url in (f"{PLAIN}#:~:text=gout", DOUBTFUL, SEARCH)
    )
    path.write_text(f"<html><style>{' ' * 9_000}</style>{cells}", encoding="utf-8")


KNOWING_REDIRECTS = [chromium, firefox, safari, safari_export]


@pytest.mark.parametrize("write", [*KNOWING_REDIRECTS, takeout, activity_json, activity_html])
def test_plain_pages_are_fetched_doubtful_ones_kept_and_the_rest_left_out(tmp_path, write):
    write(path := tmp_path / "History")
    assert may_be_history(str(path))
    items = list(read_source(str(path), since=datetime(2020, 9, 13, tzinfo=UTC)))
    kinds = {it.record.url: it.link for it in items if isinstance(it, RecordItem)}
    assert kinds == {PLAIN: "history", DOUBTFUL: None}
    assert [(it.title, it.user_title, it.saved) for it in records(items)] == [
        ("Tide", None, "2020-09-13T12:26:40Z")
    ] * 2
    assert any("search" in reason for reason in skipped(items))
    assert (REDIRECT in skipped(items)) == (write in KNOWING_REDIRECTS)
    [nothing] = read_source(str(path), since=datetime(2020, 9, 14, tzinfo=UTC))
    assert nothing.reason == "a file with no page or link to add"


@pytest.mark.parametrize(("write", "table"), [(chromium, "urls"), (firefox, "moz_places")])
def test_pages_that_the_browser_hides_are_left_out_and_counted(tmp_path, write, table):
    write(path := tmp_path / "History")
    database(path, f"UPDATE {table} SET hidden = 1")
    assert [item.reason for item in read_source(str(path))] == [REDIRECT] * len(URLS)


@pytest.mark.parametrize("write", [takeout, activity_html, chromium])
def test_a_history_in_a_folder_is_not_read(tmp_path, write):
    write(tmp_path / "MyActivity.html")
    assert not any(isinstance(item, RecordItem) for item in read_source(str(tmp_path)))


def test_an_overlong_address_is_left_out_and_is_no_failure(tmp_path):
    row = {"url": f"{PLAIN}?SAMLRequest={'a' * 9_000}", "time_usec": UNIX}
    assert skipped(read(tmp_path, "a.json", json.dumps([row]))) == ["holding a password or token"]


def test_another_database_or_a_damaged_one_is_named(tmp_path):
    database(path := tmp_path / "notes.db", "CREATE TABLE notes (text)")
    assert "not the history of" in problems(list(read_source(str(path))))[0]
    assert "damaged" in problems(read(tmp_path, "History", path.read_bytes()[:150]))[0]


def test_the_answer_to_a_form_is_not_asked_for_again(tmp_path):
    safari(path := tmp_path / "History.db")
    database(path, "UPDATE history_visits SET http_non_get = 1")
    items = list(read_source(str(path)))
    assert (records(items), skipped(items).count("the answer to a form")) == ([], 3)


def test_since_counts_the_visits_whose_dates_it_cannot_read(tmp_path):
    activity_html(path := tmp_path / "MyActivity.html")
    english, since = path.read_text("utf-8"), datetime(2020, 9, 1, tzinfo=UTC)
    for date, kept in (("13 sept. 2020", 2), ("13 de septiembre de 2020", 2), ("13 wrz 2020", 0)):
        path.write_text(english.replace("Sep 13, 2020", date), "utf-8")
        items = list(read_source(str(path), since=since))
        assert (len(records(items)), len(items)) == (kept, 3)

from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.dates import iso_date, parse_age, parse_date
from genrebase.errors import RecordError


@pytest.mark.parametrize(
    "written",
    [
        "2020-09-13T12:26:40Z",
        "2020-09-13t14:26:40.123+0200",
        "2020-09-13 12:26:40",
        "2020/09/13 12:26:40",
        "13.09.2020 12:26:40",
        "13/9/2020 12:26:40",
        "9/13/20 12:26:40 PM",
        "Sun, 13 Sep 2020 08:26:40 EDT",
        "Sep 13, 2020, 12:26:40\u202fPM UTC",
        "44087.5185185",
        "Sun Sep 13 2020 14:26:40 GMT+0200",
        "13/Sep/2020:15:26:40 +0300",
        1600000000,
        "13244473600000000",
        1600000000.5,
        "1600000000000",
        1600000000000000,
    ],
)
def test_every_spelling_gives_the_same_moment(written):
    assert parse_date(written) == "2020-09-13T12:26:40Z"


def test_a_date_with_two_readings_is_not_guessed():
    with pytest.raises(RecordError, match="two ways"):
        parse_date("01/02/2024")
    assert parse_date("01/02/2024", day_first=True) == "2024-02-01T00:00:00Z"
    assert parse_date("01/02/2024", day_first=False) == "2024-01-02T00:00:00Z"
    assert parse_date("2024/01/02", day_first=True) == "2024-01-02T00:00:00Z"


@pytest.mark.parametrize("written", ["soon", "Monday", "3 May", "7", "2020-13-45", "9" * 30])
def test_what_is_no_date_is_refused(written):
    with pytest.raises(RecordError, match="not a date"):
        parse_date(written)


@given(st.datetimes(timezones=st.just(UTC)))
def test_our_spelling_reads_back(moment):
    assert parse_date(iso_date(moment)) == iso_date(moment)


@pytest.mark.parametrize(
    "written",
    [
        "13 févr. 2020, 14:26:40 CET",
        "13 février 2020 à 14:26:40 UTC+1",
        "13 févr. 2020, 08:26:40 UTC−05:00",
        "13 feb 2020, 14:26:40 CET",
        "13 de febrero de 2020, 7:26:40 a.\xa0m. GMT-06:00",
        "13 feb. 2020 1:26:40 p.m. UTC",
        "13.02.2020, 14:26:40 MEZ",
    ],
)
def test_dates_as_takeout_writes_them_in_other_languages(written):
    assert parse_date(written) == "2020-02-13T13:26:40Z"


def test_ages():
    assert [parse_age(it).days for it in ("48h", "2 Weeks ago", "6mo")] == [2, 14, 180]
    assert parse_age("3m") is None

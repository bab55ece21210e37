"""Dates as exports and people write them, turned into one spelling that sorts as text."""

import re
from datetime import UTC, datetime, timedelta

from genrebase.errors import RecordError

_TIMESTAMP = re.compile(r"\d{9,19}(?:\.\d+)?")
# A spreadsheet counts days, and shows the count when a cell loses its format: 1982 to 2064.
_SERIAL_DAY = re.compile(r"[345]\d{4}(?:\.\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2\d\d(?:\d\d)?(?!\d)")
_TIME_IN_LOGS = re.compile(r"(?<=/\d{4}):")
# Unix time in seconds passes this in the year 5138, so a larger number counts smaller units.
_MAX_SECONDS = 10**11
# Chromium counts microseconds from 1601. As Unix time, those would be after the year 2338.
_CHROMIUM_EPOCH = 11_644_473_600_000_000
_MAX_CHARS = 100
# In hours from UTC: RFC 5322's zones, and Europe's. Most other abbreviations are ambiguous.
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MEZ": 1, "MESZ": 2, "HNEC": 1, "HAEC": 2}
# The months in French and Spanish, in full and cut short, where English spells them otherwise.
_MONTHS = {
    "Jan": "janvier janv enero ene",
    "Feb": "février févr febrero",
    "Mar": "mars marzo",
    "Apr": "avril avr abril abr",
    "May": "mai mayo",
    "Jun": "juin junio",
    "Jul": "juillet juil julio",
    "Aug": "août agosto ago",
    "Sep": "septembre septiembre setiembre set",
    "Oct": "octobre octubre",
    "Nov": "novembre noviembre",
    "Dec": "décembre déc diciembre dic",
}
_IN_ENGLISH = {word: month for month, words in _MONTHS.items() for word in words.split()}
_IN_ENGLISH |= {"de": "", "à": "", "a. m": "AM", "a.m": "AM", "p. m": "PM", "p.m": "PM"}
_WORD = re.compile(r"([ap]\. ?m|[^\W\d]+)\.?")
_AGE = re.compile(r"(\d{1,4}) ?(?:(h)(?:our)?|(d)(?:ay)?|(w)(?:eek)?|(mo)(?:nth)?|(y)(?:ear)?)s?")
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "mo": 30, "y": 365}


def iso_date(moment: datetime) -> str:
    """Spell a moment as `2020-01-02T03:04:05Z`. One without a time zone is taken as UTC."""
    utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return utc.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def parse_date(value: str | float, *, day_first: bool | None = None) -> str:
    """Return a written date, or Unix time in any unit, as `iso_date` spells it.

    Raises `RecordError` for what is no date, and for `01/02/2024` unless `day_first` is given.
    """
    text = " ".join(str(value)[:_MAX_CHARS].split())
    try:
        if _TIMESTAMP.fullmatch(text):
            return iso_date(_from_timestamp(float(text)))
        if _SERIAL_DAY.fullmatch(text):
            return iso_date(_SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86_400)))
        try:
            return iso_date(datetime.fromisoformat(text))
        except ValueError:
            return iso_date(_from_words(text, day_first))
    except (ValueError, ArithmeticError, OSError):
        raise RecordError(f"{text[:40]!r} is not a date; write it like 2025-03-31.") from None


def parse_age(text: str) -> timedelta | None:
    """Read an age such as `12h`, `30d`, `2 weeks ago`, `6mo` or `1y`. Anything else gives None."""
    if not (age := _AGE.fullmatch(text.strip().lower().removesuffix(" ago"))):
        return None
    return timedelta(days=int(age[1]) * _DAYS[next(filter(None, age.groups()[1:]))])


def is_day_first(text: str) -> bool | None:
    """Tell whether a date in figures has its day before its month, or None if it does not show."""
    if not (match := _DAY_OR_MONTH_FIRST.match(text)):
        return None
    first, separator, second = match.groups()
    if int(second) > 12:
        return False
    return True if int(first) > 12 or separator == "." else None


def _from_timestamp(count: float) -> datetime:
    if _CHROMIUM_EPOCH <= count < 2 * _CHROMIUM_EPOCH:
        count -= _CHROMIUM_EPOCH
    while count > _MAX_SECONDS:
        count /= 1_000
    return datetime.fromtimestamp(count, UTC)


def _from_words(text: str, day_first: bool | None) -> datetime:
    from dateutil.parser import parse

    # Browsers write GMT+0100 for an hour ahead, which the parser would take for an hour behind.
    text = re.sub(r"(?:GMT|UTC)(?=[-+])", "", _TIME_IN_LOGS.sub(" ", text).replace("−", "-"))
    text = _WORD.sub(lambda word: _IN_ENGLISH.get(word[1].lower(), word[0]), text)
    figures = _DAY_OR_MONTH_FIRST.match(text)
    if (shown := is_day_first(text)) is not None:
        day_first = shown
    elif figures and day_first is None and int(figures[1]) != int(figures[3]):
        raise RecordError(f"The date {text!r} can be read in two ways; write it like 2025-03-31.")
    # The parser takes what is missing from a default, so two defaults show a missing year.
    one, other = (
        parse(text, default=default, dayfirst=bool(figures and day_first), tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 1, 1))
    )
    if one != other:
        raise ValueError("no year")
    return one


def _zone_offset(name: str | None, offset: int | None) -> int:
    return offset if offset is not None else 3_600 * _ZONES.get(name or "", 0)


def local_time(date: str) -> datetime:
    """Return a stored date in this machine's time zone."""
    utc = datetime.fromisoformat(date)
    try:
        return utc.astimezone()
    except (OverflowError, OSError, ValueError):  # The system's calendar does not reach that far.
        return utc

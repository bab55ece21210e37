"""The user's own block rules and the lists that they take, and which results these block.

The user's rules beat the lists'. Of the user's the narrowest decides; among lists an exception
beats any block, as in uBlacklist. Rules stay in the store, so their number costs no memory.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from genrebase.dates import iso_date
from genrebase.errors import RecordError
from genrebase.wording import counted
from genretagger.genres import BLOCKED
from genretagger.tagging import Tagging
from index.blockrules import (
    REGEX_KEY,
    BlockError,
    Regexes,
    ResultAddress,
    Rule,
    parse_lines,
    parse_list,
    parse_rule,
    typed_rule,
)
from index.entries import Blocklist, BlockRule, Outcome
from index.store.database import Database

UPLOAD = "upload:"
"""How the origin of a list starts if it came through the browser, and so cannot be read again."""
MAX_NAME_CHARS = 80
_OWN = 0  # In place of a list's id.
_EVERY_LIST = "SELECT id, name, origin, updated, left_out FROM blocklists ORDER BY lower(name)"
_LIST_FROM = "SELECT name, updated FROM blocklists WHERE origin = ?"
# "0" is the character after "/".
_HOSTS_WITH_RULES = """SELECT value FROM json_each(?) AS host WHERE EXISTS
    (SELECT 1 FROM block_rules AS r WHERE r.key BETWEEN host.value || '/' AND host.value || '0')"""


@dataclass(frozen=True)
class BlockedTagging(Tagging):
    """`blocked_by` has the `rule`, and the name of its `list` unless it is the user's own."""

    blocked_by: dict[str, str | None] | None = None


@dataclass(frozen=True)
class ListSummary:
    """A list, with the number of its rules and the lines that were not understood."""

    name: str
    origin: str
    updated: str
    rules: int
    left_out: list[str]

    def counts(self) -> str:
        left_out = f", {counted(len(self.left_out), 'line')} left out" if self.left_out else ""
        return counted(self.rules, "rule") + left_out


class _StoredRule(NamedTuple):
    list_id: int
    rule: Rule


class Blocklists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def own(self) -> list[str]:
        """Return the user's own rules in alphabetical order, exceptions first."""
        with self._database.reading() as db:
            return sorted(_rules_of(db, _OWN), key=lambda rule: (rule[0] != "@", rule))

    def block(self, text: str) -> tuple[str, str | None]:
        """Store a rule as typed. Return it, and the opposite rule if it took the place of one."""
        rule = typed_rule(text)
        opposite = replace(rule, is_exception=not rule.is_exception)
        with self._database.writing() as db:
            _delete_own(db, rule)
            replaced = _delete_own(db, opposite)
            _insert(db, _OWN, [rule])
        return str(rule), str(opposite) if replaced else None

    def unblock(self, text: str) -> tuple[str, str | None]:
        """Drop one of the user's rules, and make an exception where other rules would still block.

        Return the rule, and that exception.
        """
        rule = typed_rule(text)
        url = f"https://{rule.host}{rule.path.partition('*')[0]}"
        with self._database.writing() as db:
            was_own = _delete_own(db, rule)
            if not rule.is_exception and (
                any(_blocks(db, [url])) or (not was_own and _is_in_a_list(db, rule))
            ):
                _insert(db, _OWN, [replace(rule, is_exception=True)])
                return str(rule), f"@{rule}"
            if not was_own:
                raise BlockError(f"{rule} is not among your rules, and no list blocks it.")
        return str(rule), None

    def lists(self) -> list[ListSummary]:
        with self._database.reading() as db:
            sizes = dict(db.execute("SELECT list, count(*) FROM block_rules GROUP BY list"))
            return [
                ListSummary(name, origin, updated, sizes.get(list_id, 0), json.loads(left_out))
                for list_id, name, origin, updated, left_out in db.execute(_EVERY_LIST)
            ]

    def take(self, content: bytes, origin: str, name: str = "") -> ListSummary:
        """Store a list in place of any from the same origin, which passes on its name."""
        parsed, now = parse_list(content), iso_date(datetime.now(UTC))
        origin = origin.encode(errors="replace").decode()  # A file's name may not be UTF-8.
        default = parsed.name or PurePosixPath(origin.partition("?")[0].replace("\\", "/")).stem
        with self._database.writing() as db:
            earlier = db.execute(_LIST_FROM, [origin]).fetchone()
            name = name or (earlier[0] if earlier else default.removeprefix(UPLOAD))
            summary = ListSummary(name, origin, now, len(parsed.rules), parsed.left_out)
            return _put_list(db, summary, parsed.rules)

    def drop(self, name: str) -> str | None:
        """Drop the list that has this name or origin, if there is one, and return its name."""
        with self._database.writing() as db:
            for called, origin in db.execute("SELECT name, origin FROM blocklists").fetchall():
                if name == origin or _same(name, called):
                    _delete_list(db, origin)
                    return str(called)
        return None

    def in_ublacklist(self) -> str:
        """Return the user's own rules in uBlacklist's format."""
        rules = filter(None, map(parse_rule, self.own()))
        return "".join(f"{line}\n" for rule in rules for line in rule.in_ublacklist())


def mark(
    db: sqlite3.Connection, answers: Sequence[Tagging | RecordError], saved: Sequence[object]
) -> list[Tagging | RecordError]:
    """Add the genre `blocked` to each tagging that a rule blocks, unless its page is `saved`."""
    urls = [(each.url or "") if isinstance(each, Tagging) else "" for each in answers]
    names = dict(db.execute("SELECT id, name FROM blocklists"))
    return [
        _blocked(answer, str(block.rule), names.get(block.list_id))
        if block and not page and isinstance(answer, Tagging)
        else answer
        for answer, block, page in zip(answers, _blocks(db, urls), saved, strict=True)
    ]


def entries(db: sqlite3.Connection) -> Iterator[BlockRule | Blocklist]:
    """Yield the rules and the lists for an export."""
    yield from map(BlockRule, _rules_of(db, _OWN))
    for list_id, name, origin, updated, left_out in db.execute(_EVERY_LIST).fetchall():
        rules = tuple(_rules_of(db, list_id))
        yield Blocklist(name, origin, updated, rules, tuple(json.loads(left_out)))


def put_entry(db: sqlite3.Connection, entry: BlockRule | Blocklist) -> Outcome:
    """Store an entry of an export. What the library says already, or says later, stays."""
    if isinstance(entry, BlockRule):
        rule = typed_rule(entry.rule)
        stored = _parsed(_rows_under(db, rule.key))
        if any(each.list_id == _OWN and _same(each.rule.body, rule.body) for each in stored):
            return "unchanged"
        _insert(db, _OWN, [rule])
        return "added"
    name, updated = db.execute(_LIST_FROM, [entry.origin]).fetchone() or (entry.name, None)
    if updated is not None and updated >= entry.updated:
        return "unchanged"
    rules, left_out = parse_lines(entry.rules)
    left_out += entry.left_out
    _put_list(db, ListSummary(name, entry.origin, entry.updated, len(rules), left_out), rules)
    return "added" if updated is None else "updated"


def _blocked(tagging: Tagging, rule: str, list_name: str | None) -> BlockedTagging:
    genres = list(dict.fromkeys([*tagging.genres, BLOCKED.name]))
    tagging = replace(tagging, genres=genres, scores=tagging.scores | {BLOCKED.name: 1.0})
    return BlockedTagging(**vars(tagging), blocked_by={"rule": rule, "list": list_name})


def _blocks(db: sqlite3.Connection, urls: Sequence[str]) -> Iterator[_StoredRule | None]:
    """Yield for each address the rule that blocks it, unless an exception beats that."""
    addresses = list(map(ResultAddress.of, urls))
    hosts = json.dumps([host for each in addresses if each for host in each.hosts()])
    ruled = {host for [host] in db.execute(_HOSTS_WITH_RULES, [hosts])}
    regexes, regex_rules = _compiled(_rows_under(db, REGEX_KEY))
    for url, address in zip(urls, addresses, strict=True):
        found = []
        if address:
            for host in filter(ruled.__contains__, address.hosts()):
                near = _rules_along(db, host, address.path.lower())
                found += [stored for stored in near if stored.rule.matches(address)]
            found += [regex_rules[position] for position in regexes.matching(url)]
        winner = max(found, key=_strength, default=None)
        yield winner if winner and not winner.rule.is_exception else None


def _strength(stored: _StoredRule) -> tuple[int, ...]:
    rule = stored.rule
    if stored.list_id != _OWN:
        return False, rule.is_exception
    return True, len(rule.path.replace("*", "")), len(rule.host), rule.is_exception


def _rules_along(db: sqlite3.Connection, host: str, path: str) -> Iterator[_StoredRule]:
    """Yield the rules of one host whose keys the path starts with, the longest first.

    The last key up to the path is one of those, or else shares with it a start that has them all.
    """
    start, end = f"{host}/", host + path
    last_key = "SELECT max(key) FROM block_rules WHERE key BETWEEN ? AND ?"
    while key := db.execute(last_key, [start, end]).fetchone()[0]:
        if end.startswith(key):
            yield from _parsed(_rows_under(db, key))
            end = key[:-1]
        else:
            end = end[: next(at for at, letter in enumerate(key) if letter != end[at])]


def _rows_under(db: sqlite3.Connection, key: str) -> tuple[tuple[int, str], ...]:
    return tuple(db.execute("SELECT list, rule FROM block_rules WHERE key = ?", [key]))


def _parsed(rows: Sequence[tuple[int, str]]) -> list[_StoredRule]:
    return [_StoredRule(list_id, rule) for list_id, text in rows if (rule := parse_rule(text))]


@lru_cache(maxsize=4)
def _compiled(rows: tuple[tuple[int, str], ...]) -> tuple[Regexes, list[_StoredRule]]:
    rules = _parsed(rows)
    return Regexes([stored.rule.regex for stored in rules]), rules


def _is_in_a_list(db: sqlite3.Connection, rule: Rule) -> bool:
    """Say whether a list has this rule or, of a site, blocks any part."""
    query = "SELECT rule FROM block_rules WHERE list != ? AND rule NOT LIKE '@%' AND instr(key, ?)"
    listed = filter(None, (parse_rule(text) for [text] in db.execute(query, [_OWN, rule.key])))
    return any(
        each == rule or (rule.is_site and f".{each.host}".endswith(f".{rule.host}"))
        for each in listed
    )


def _rules_of(db: sqlite3.Connection, list_id: int) -> list[str]:
    query = "SELECT rule FROM block_rules WHERE list = ? ORDER BY rule"
    return [rule for [rule] in db.execute(query, [list_id])]


def _insert(db: sqlite3.Connection, list_id: int, rules: Sequence[Rule]) -> None:
    rows = sorted((rule.key, list_id, str(rule)) for rule in rules)
    db.executemany("INSERT OR IGNORE INTO block_rules VALUES (?, ?, ?)", rows)


def _delete_own(db: sqlite3.Connection, rule: Rule) -> bool:
    query = "DELETE FROM block_rules WHERE key = ? AND list = ? AND rule = ? COLLATE NOCASE"
    return db.execute(query, [rule.key, _OWN, str(rule)]).rowcount > 0


def _same(name: str, other: str) -> bool:
    return name.casefold().split() == other.casefold().split()


def _put_list(db: sqlite3.Connection, summary: ListSummary, rules: Sequence[Rule]) -> ListSummary:
    """Many lists are called uBlacklist.txt, so a name that another has gets a number."""
    wanted = " ".join("".join(filter(str.isprintable, summary.name)).split())[:MAX_NAME_CHARS]
    others = db.execute(
        "SELECT name FROM blocklists WHERE origin != ?", [summary.origin]
    ).fetchall()
    names = (f"{wanted or 'List'} {number}".removesuffix(" 1") for number in count(1))
    name = next(name for name in names if not any(_same(name, other) for [other] in others))
    _delete_list(db, summary.origin)
    row = [name, summary.origin, summary.updated, json.dumps(summary.left_out)]
    list_id = db.execute("INSERT INTO blocklists VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
    assert list_id
    _insert(db, list_id, rules)
    return replace(summary, name=name)


def _delete_list(db: sqlite3.Connection, origin: str) -> None:
    query = "DELETE FROM block_rules WHERE list = (SELECT id FROM blocklists WHERE origin = ?)"
    db.execute(query, [origin])
    db.execute("DELETE FROM blocklists WHERE origin = ?", [origin])

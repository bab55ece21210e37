"""What a search asks for: the words, phrases and operators of its text, and its options."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from rapidfuzz import process
from rapidfuzz.distance import OSA

from genrebase.addresses import exact_key, is_registered, url_key
from genretagger.genres import GenreList
from index.engine import analysis
from index.engine.documents import address_text
from index.engine.fulltext import Pattern
from index.errors import QueryError
from index.search.catalogue import QUOTES
from index.search.filters import Part, resolve_genres

Match = Literal["auto", "all", "any"]
Sort = Literal["relevance", "date"]

MAX_QUERY_CHARS = 1000
MAX_QUERY_WORDS = 64
MAX_LIMIT = 1000

_MAX_ADDRESS_WORDS = 24
_ADDRESS = re.compile(r"(?:https?|file)://|www\.\w|(?P<host>[\w.-]+\.[a-z]{2,})/", re.IGNORECASE)
_POSSESSIVE = re.compile(r"(?<=\w)['’][sS]\b")
_UNSPACED_RUN = re.compile("[^、。，・]+")
# What stands between the figures of one number, and between its thousands.
_IN_NUMBER = re.compile(r"\d[.,:'’٫٬]\d")
_THOUSANDS = re.compile(r"\d{1,3}(?:[.,'’٬]\d{3})+|\d{4,15}")

OPERATORS = ("genre", "site", "tag", "lang", "title", "after", "before", "is")
# What other engines call them.
_ELSEWHERE = {
    "domain": "site", "host": "site", "url": "site", "inurl": "site", "type": "genre",
    "label": "tag", "folder": "tag", "language": "lang", "intitle": "title", "allintitle": "title",
    "date": "after", "year": "after", "since": "after", "until": "before",
}  # fmt: skip
_SCHEMES = ("id", "mailto", "urn")
_MAX_LABEL_WORDS = 3

_PART = re.compile(
    # "The error is: …" is a sentence.
    rf"(?P<minus>(?<!\S)-(?!-))?(?:(?!is:(?!\S))(?P<operator>{'|'.join(OPERATORS)}):\s*+|(?=\S))"
    rf"(?:[{QUOTES}](?P<quoted>[^{QUOTES}]*+)[{QUOTES}]?"
    # After a number, a quotation mark means inches.
    rf'|(?P<bare>(?:[^\s{QUOTES}]|(?<=[0-9¼½¾])["”])*+))',
    re.IGNORECASE | re.ASCII,
)
_LIKE_OPERATOR = re.compile(r"([A-Za-z]{2,20}):(?![:/\\])(.?)")
_NEXT_WORD = re.compile(r" +[^\s\"-][^\s:]+(?!\S)")
_BOOLEAN = re.compile(r"(?<=[a-z\"”]) +(?:AND +(?=NOT))?(OR|AND|NOT) +(?=[a-z\"“])")
_INSTEAD_OF = {
    "OR": "match=any (--match any) finds the pages with any of the words",
    "AND": "match=all (--match all) finds the pages with every word",
    "NOT": "a minus, as in -word, leaves out the pages that have a word",
}


@dataclass(frozen=True)
class Clause:
    """One thing that a page should have: a word, a phrase or an address."""

    text: str
    start: int
    """Where `text` stands in the query."""
    patterns: tuple[Pattern, ...]
    """Any of them will do."""
    binding: bool = False
    """Whether every hit must have it."""
    in_title: bool = False
    key: str | None = None
    """For an address, the key of the page that is saved under it."""

    def with_parts(self) -> list[Pattern]:
        """Return the patterns, and for each loose word one that finds it inside longer words."""
        parts = [pattern._replace(part=True) for pattern in self.patterns if not pattern.exact]
        return [*self.patterns, *parts]


@dataclass(frozen=True)
class Query:
    """`wordless` is true of text such as `???`, which asks for something that no page has."""

    text: str
    clauses: tuple[Clause, ...]
    forbidden: tuple[Clause, ...]
    filters: tuple[Part, ...]
    genres: tuple[str, ...]
    excluded_genres: tuple[str, ...]
    wordless: bool


@dataclass(frozen=True)
class Options:
    limit: int = 10
    offset: int = 0
    relax: bool = False
    match: Match = "auto"
    sort: Sort = "relevance"

    def __post_init__(self) -> None:
        if not 0 <= self.limit <= MAX_LIMIT or self.offset < 0:
            raise QueryError(f"The limit must be 0 to {MAX_LIMIT:,}, and the offset 0 or more.")
        if self.match not in get_args(Match):
            raise QueryError("match must be auto, all or any.")
        if self.sort not in get_args(Sort):
            raise QueryError("sort must be relevance or date.")


class OperatorError(QueryError):
    """An operator of other engines, or a slip, with the search here that does what it asks.

    The message adds advice to the `reason`, for those who cannot be given that search as a link.
    """

    def __init__(self, reason: str, advice: str, query: str, **options: str) -> None:
        super().__init__(f"{reason}; {advice}.")
        self.reason, self.query, self.options = f"{reason}.", query, options


def parse_query(
    text: str, known: GenreList, genres: Iterable[str] = (), exclude: Iterable[str] = ()
) -> Query:
    """Parse `text`, adding the genres that were chosen beside it to those that it names."""
    check_length(text)
    wanted, unwanted = [*genres], [*exclude]
    clauses: list[Clause] = []
    forbidden: list[Clause] = []
    filters: list[Part] = []
    has_text = False
    for part in _parts(text, known):
        if part.operator and not part.value.strip(" ,"):
            raise QueryError(f"{part.operator}: needs something after it.")
        if part.operator == "genre":
            (unwanted if part.negated else wanted).append(part.value)
        elif part.operator in (None, "title"):
            if not (part.operator or part.quoted):
                _refuse_unknown_operator(text, part)
            (forbidden if part.negated else clauses).extend(_clauses(part))
            has_text |= not part.negated
        else:
            filters.append(part)
    words = sum(len(clause.patterns[0].words) for clause in clauses + forbidden)
    values = sum(part.value.count(",") + 1 for part in filters)
    if words + values > MAX_QUERY_WORDS:
        raise QueryError(f"The query has more than {MAX_QUERY_WORDS} words.")
    return Query(
        text=text,
        clauses=_distinct(clauses),
        forbidden=_distinct(forbidden),
        filters=tuple(filters),
        genres=resolve_genres(known, wanted),
        excluded_genres=resolve_genres(known, unwanted),
        wordless=has_text and not clauses,
    )


def check_length(text: str) -> None:
    if len(text) > MAX_QUERY_CHARS:
        raise QueryError(f"The query is longer than {MAX_QUERY_CHARS:,} characters.")


def _clauses(part: Part) -> Iterator[Clause]:
    in_title = part.operator == "title"
    if part.quoted:
        if words := tuple(analysis.words(part.value)):
            yield Clause(part.value, part.start, (Pattern(words, exact=True),), True, in_title)
    elif _is_address(part.value):
        key = exact_key(part.value)
        if words := tuple(analysis.words(address_text(url_key(key)))[:_MAX_ADDRESS_WORDS]):
            yield Clause(part.value, part.start, (Pattern(words, exact=True),), True, in_title, key)
    else:
        value = _POSSESSIVE.sub("  ", part.value)
        if part.negated and len(words := tuple(analysis.words(value))) > 1:
            yield Clause(part.value, part.start, (Pattern(words, exact=True),), True, in_title)
        else:
            for start, word, patterns in _loose_words(value):
                yield Clause(word, part.start + start, patterns, in_title, in_title)


def _is_address(text: str) -> bool:
    """`example.org/docs` is one, and `node.js/express` is not."""
    found = _ADDRESS.match(text)
    return found is not None and (not found["host"] or is_registered(found["host"]))


def _loose_words(text: str) -> Iterator[tuple[int, str, tuple[Pattern, ...]]]:
    """Split unquoted text into words, numbers, and runs in scripts that are written unspaced."""
    for run in _UNSPACED_RUN.finditer(text):
        joined = list(analysis.joined_words(run[0]))
        groups: list[list[re.Match[str]]] = []
        for word in analysis.WORD.finditer(run[0]):
            if groups and _continues(groups[-1][-1], word):
                groups[-1].append(word)
            else:
                groups.append([word])
        number = 0
        for group in groups:
            start, words = group[0].start(), tuple(word[0] for word in group)
            typed = run[0][start : group[-1].end()]
            first = Pattern(words, exact=len(words) > 1 or bool(analysis.UNSPACED.match(typed)))
            wholes = [Pattern((whole,)) for numbers, whole in joined if number in numbers]
            yield run.start() + start, typed, (first, *wholes, *_same_number(typed))
            number += len(group)


def _continues(last: re.Match[str], word: re.Match[str]) -> bool:
    if analysis.UNSPACED.match(last[0]) and analysis.UNSPACED.match(word[0]):
        return True
    return _IN_NUMBER.fullmatch(word.string, last.end() - 1, word.start() + 1) is not None


def _same_number(typed: str) -> list[Pattern]:
    """Return the other way to write a number of thousands: 25000 for 25,000, and the reverse."""
    if not _THOUSANDS.fullmatch(typed):
        return []
    if typed.isdecimal():
        return [Pattern(tuple(re.split(r"\B(?=(?:\d{3})+$)", typed)), exact=True)]
    return [Pattern((re.sub(r"\D", "", typed),))]


def _distinct(clauses: list[Clause]) -> tuple[Clause, ...]:
    firsts: dict[object, Clause] = {}
    for clause in clauses:
        words, exact, _ = clause.patterns[0]
        firsts.setdefault((tuple(map(analysis.fold, words)), exact, clause.in_title), clause)
    return tuple(firsts.values())


def _parts(text: str, known: GenreList) -> Iterator[Part]:
    text = re.sub(r"\s", " ", text)
    position = 0
    while found := _PART.search(text, position):
        quoted, operator = found["quoted"] is not None, found["operator"]
        start, end = found.span("quoted" if quoted else "bare")
        position = found.end()
        if operator and operator.lower() == "genre" and not quoted:
            position = end = _end_of_label(text, start, end, known)
        span = (found.start(), position)
        negated = bool(found["minus"])
        yield Part(operator and operator.lower(), text[start:end], negated, quoted, span, start)


def _refuse_unknown_operator(text: str, part: Part) -> None:
    """Explain a bare part that was meant as an operator. `12:30` and `std::map` were not."""
    if boolean := _BOOLEAN.match(text, part.span[1]):
        word = boolean[1]
        plain = _BOOLEAN.sub(lambda found: " -" if found[1] == "NOT" else " ", text)
        match = "any" if word == "OR" else "all"
        raise OperatorError(f"There is no {word}", _INSTEAD_OF[word], plain, match=match)
    if not (found := _LIKE_OPERATOR.match(text, part.start)) or found[1] in _SCHEMES:
        return
    name, following = found[1], found[2].strip()
    reason, (start, end) = f"There is no operator “{name}:”", part.span
    # One edit would make `is` of any two letters.
    near = process.extractOne(name.lower(), OPERATORS[:-1], scorer=OSA.distance, score_cutoff=1)
    if following and (meant := _ELSEWHERE.get(name.lower()) or (near and near[0])):
        advice = f"try {meant}: or, if it is plain words, quotes"
        raise OperatorError(reason, advice, text[: part.start] + meant + text[found.end(1) :])
    if following and name == "sort":
        advice = "sort=date (--sort date) puts the latest saved first"
        rest = f"{text[:start].rstrip()} {text[end:].lstrip()}".strip()
        raise OperatorError(reason, advice, rest, sort="date")
    if following and name.islower() and (following.isalpha() or following in QUOTES):
        known = ", ".join(f"{operator}:" for operator in OPERATORS)
        raise QueryError(f"{reason}; in quotes it is plain words. There are {known}")


def take_genre_terms(text: str, known: GenreList) -> tuple[str, list[str], list[str]]:
    """Return a query's text without its `genre:` and `-genre:` terms, and the values of each."""
    terms = [part for part in _parts(text, known) if part.operator == "genre" and part.value]
    for start, end in reversed([term.span for term in terms]):
        text = f"{text[:start].rstrip()} {text[end:].lstrip()}"
    wanted = [term.value for term in terms if not term.negated]
    return text.strip(), wanted, [term.value for term in terms if term.negated]


def with_genre_renamed(text: str, known: GenreList, typed: str, meant: str) -> str:
    """Return a query's text with one name changed in its `genre:` terms."""
    for part in reversed(list(_parts(text, known))):
        if part.operator == "genre":
            names = [meant if name.strip() == typed else name for name in part.value.split(",")]
            text = text[: part.start] + ",".join(names) + text[part.start + len(part.value) :]
    return text


def _end_of_label(text: str, start: int, end: int, known: GenreList) -> int:
    """Take in the next words too where they finish a label, as in `genre:Prose fiction`."""
    longer = end
    for _ in range(_MAX_LABEL_WORDS - 1):
        if not (word := _NEXT_WORD.match(text, longer)):
            break
        longer = word.end()
        if any(map(known.find, (piece for piece in text[start:longer].split(",") if " " in piece))):
            end = longer
    return end

"""What a search asks for: the words, phrases and operators of its text, and its options."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from rapidfuzz import process
from rapidfuzz.distance import OSA

from genretagger.genres import GenreList
from index.addresses.keys import url_key
from index.addresses.sites import is_registered
from index.engine import analysis
from index.engine.documents import address_text
from index.engine.fulltext import Pattern
from index.errors import QueryError
from index.search.filters import Filter, Part, parse_filter, resolve_genres

Match = Literal["auto", "all", "any"]
Sort = Literal["relevance", "date"]

MAX_QUERY_CHARS = 1000
MAX_QUERY_WORDS = 64
MAX_LIMIT = 1000

_MAX_ADDRESS_WORDS = 24
_ADDRESS = re.compile(r"(?:https?|file)://|www\.\w|(?P<host>[\w.-]+\.[a-z]{2,})/", re.IGNORECASE)
_POSSESSIVE = re.compile(r"(?<=\w)['’][sS]\b")
_UNSPACED_RUN = re.compile("[^、。，・]+")

OPERATORS = ("genre", "site", "tag", "lang", "title", "after", "before")
# What other engines call them.
_ELSEWHERE = {
    "domain": "site", "host": "site", "url": "site", "inurl": "site", "type": "genre",
    "label": "tag", "folder": "tag", "language": "lang", "intitle": "title", "allintitle": "title",
    "date": "after", "year": "after", "since": "after", "until": "before",
}  # fmt: skip
_SCHEMES = ("id", "mailto", "urn")
_MAX_LABEL_WORDS = 3

_QUOTES = '"“”„«»'
_PART = re.compile(
    rf"(?P<minus>(?<!\S)-(?!-))?(?:(?P<operator>{'|'.join(OPERATORS)}):\s*+|(?=\S))"
    rf"(?:[{_QUOTES}](?P<quoted>[^{_QUOTES}]*+)[{_QUOTES}]?"
    # After a number, a quotation mark means inches.
    rf'|(?P<bare>(?:[^\s{_QUOTES}]|(?<=[0-9¼½¾])["”])*+))',
    re.IGNORECASE | re.ASCII,
)
_LIKE_OPERATOR = re.compile(r"([A-Za-z]{2,20}):(?![:/\\])(.?)")
_NEXT_WORD = re.compile(r" +[^\s\"-][^\s:]+(?!\S)")
_BOOLEAN = re.compile(r"(?<=[a-z\"”]) +(?:AND +(?=NOT))?(OR|AND|NOT) +(?=[a-z\"“])")
_INSTEAD_OF = {
    "OR": "match=any (--match any) finds the pages with any of the words",
    "AND": "the pages with every word come without it",
    "NOT": "a minus, as in -word, leaves out the pages that have a word",
    "sort": "sort=date (--sort date) puts the latest saved first",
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
    """Whether even the closest pages must have it."""
    in_title: bool = False
    key: str | None = None
    """For an address, the key of the page that is saved under it."""


@dataclass(frozen=True)
class Query:
    """`wordless` is true of text such as `???`, which asks for something that no page has."""

    text: str
    clauses: tuple[Clause, ...]
    forbidden: tuple[Clause, ...]
    filters: tuple[Filter, ...]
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
    closest: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.limit <= MAX_LIMIT or self.offset < 0:
            raise QueryError(f"The limit must be 0 to {MAX_LIMIT:,}, and the offset 0 or more.")
        if self.match not in get_args(Match):
            raise QueryError("match must be auto, all or any.")
        if self.sort not in get_args(Sort):
            raise QueryError("sort must be relevance or date.")


def parse_query(
    text: str, known: GenreList, genres: Iterable[str] = (), exclude: Iterable[str] = ()
) -> Query:
    """Parse `text`, adding the genres that were chosen beside it to those that it names."""
    check_length(text)
    wanted, unwanted = [*genres], [*exclude]
    clauses: list[Clause] = []
    forbidden: list[Clause] = []
    filters: defaultdict[tuple[str, bool], list[Part]] = defaultdict(list)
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
            filters[part.operator, part.negated].append(part)
    words = sum(len(clause.patterns[0].words) for clause in clauses + forbidden)
    values = sum(part.value.count(",") + 1 for group in filters.values() for part in group)
    if words + values > MAX_QUERY_WORDS:
        raise QueryError(f"The query has more than {MAX_QUERY_WORDS} words.")
    return Query(
        text=text,
        clauses=_distinct(clauses),
        forbidden=_distinct(forbidden),
        filters=tuple(each for group in filters.values() for each in parse_filter(group)),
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
        key = url_key(part.value)
        if words := tuple(analysis.words(address_text(key))[:_MAX_ADDRESS_WORDS]):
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
    """Split unquoted text into single words, except in scripts that put no space between them."""
    for run in _UNSPACED_RUN.finditer(text):
        compounds = list(analysis.compounds(run[0]))
        numbered = enumerate(analysis.WORD.finditer(text, *run.span()))
        for unspaced, group in itertools.groupby(numbered, _is_unspaced):
            if unspaced:
                words = [word for _, word in group]
                start, end = words[0].start(), words[-1].end()
                yield start, text[start:end], (Pattern(tuple(w[0] for w in words), exact=True),)
                continue
            for number, word in group:
                joined = [whole for numbers, whole in compounds if number in numbers]
                yield word.start(), word[0], tuple(Pattern((w,)) for w in [word[0], *joined])


def _is_unspaced(numbered: tuple[int, re.Match[str]]) -> bool:
    return analysis.UNSPACED.match(numbered[1][0]) is not None


def _distinct(clauses: list[Clause]) -> tuple[Clause, ...]:
    firsts: dict[object, Clause] = {}
    for clause in clauses:
        words, exact = clause.patterns[0]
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
        raise QueryError(f"There is no {boolean[1]}; {_INSTEAD_OF[boolean[1]]}.")
    if not (found := _LIKE_OPERATOR.match(text, part.start)) or found[1] in _SCHEMES:
        return
    name, following = found[1], found[2].strip()
    near = process.extractOne(name.lower(), OPERATORS, scorer=OSA.distance, score_cutoff=1)
    meant = _ELSEWHERE.get(name.lower()) or (near and near[0])
    if following and (meant or (name.islower() and (following.isalpha() or following in _QUOTES))):
        advice = f"try {meant}:" if meant else "there are " + ", ".join(f"{o}:" for o in OPERATORS)
        advice = _INSTEAD_OF.get(name, advice)
        raise QueryError(f"There is no operator {name}: ({advice}); in quotes it is plain words.")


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

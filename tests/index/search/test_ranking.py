"""Whatever was added, changed and removed, a search equals a plain reading of every page."""

import math
from functools import cache, partial
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genretagger.corrections import SiteCorrection
from genretagger.records import Record
from index.engine import analysis, indexer
from index.library import Library
from index.search import ranking

GENRES = ["poetry", "blog", "recipe"]
SITES = ["a.com", "docs.a.com", "b.org"]

word = st.sampled_from(["sea", "seas", "Salt", "wind", "poem", "the"])
words = st.lists(word, max_size=6).map(" ".join)
genres = st.lists(st.sampled_from(GENRES), max_size=2, unique=True).map(tuple)
url = st.builds("https://{}/{}".format, st.sampled_from(SITES), st.integers(0, 3))
LEAD = "Enough running text stands here for the extractor to take this part as the main one. " * 2
html = st.builds(
    f"<title>{{}}</title><nav>{{}}</nav><main><p>{LEAD} {{}}</main>".format, words, words, words
)
record = st.builds(
    Record, url=url, html=html, note=st.none() | words, correction=st.none() | genres
) | st.builds(Record, url=url, text=words.map("{} .".format), correction=genres)
step = st.one_of(
    st.tuples(st.just("import"), st.lists(record, min_size=2, max_size=6)),
    st.tuples(st.just("add"), st.lists(record, min_size=1, max_size=8)),
    st.tuples(st.just("remove"), url),
    st.tuples(st.just("correct"), st.builds(SiteCorrection, st.sampled_from(SITES), genres)),
)
phrase = st.lists(word, min_size=1, max_size=2)
query = st.fixed_dictionaries(
    {
        "loose": st.lists(word, max_size=2),
        "quoted": st.lists(phrase, max_size=1),
        "forbidden": st.lists(phrase.map(lambda p: [*p, "wind"][:2]), max_size=1),
        "site": st.sampled_from([None, None, None, *SITES]),
        "genres": genres,
        "exclude": genres.map(lambda names: names[1:]),
        "match": st.sampled_from(["auto", "all", "any"]),
    }
)


class Reading:
    """One page, with no index. What is sought is a loose word, or a tuple of very words."""

    def __init__(self, library, record):
        page = record.parse()
        self.url = record.url
        address = record.url.removeprefix("https://")
        texts = (page.title, page.main_text, page.text, record.note or "", "", address)
        saved = library.read(record.url)
        lines = dict.fromkeys("\n".join(texts[:3]).splitlines(), "")
        for copy in sorted(saved.copies, key=lambda copy: -copy.id):
            other = library.read(record.url, copy.id)
            for line in f"{other.title}\n{other.main_text}\n{other.text}".splitlines():
                lines.setdefault(line, line)
        texts += (" ".join(lines.values()),)
        self.fields = [analysis.words(text.lower()) for text in texts]
        self.sizes = by_field(map(len, self.fields))
        self.tagging = saved.tagging
        self.places = cache(self.places)

    def places(self, sought):
        """Return for each field the places at which this starts."""
        language = analysis.analysed_as(self.tagging.language)
        words, form = (
            (sought, str) if isinstance(sought, tuple) else ([sought], partial(stem, language))
        )
        wanted = list(map(form, words))
        return [
            {
                at
                for at in range(len(field))
                if list(map(form, field[at : at + len(words)])) == wanted
            }
            for field in self.fields
        ]

    def counts(self, sought):
        return by_field(map(len, self.places(sought)))

    def neighbours(self, first, second):
        """Count in each field the words of `first` that a word of `second` follows."""

        def taken(sought):
            length = len(sought) if isinstance(sought, tuple) else 1
            return [{at + n for at in its for n in range(length)} for its in self.places(sought)]

        pairs = zip(taken(first), taken(second), strict=True)
        return by_field(sum(at + 1 in there for at in here) for here, there in pairs)

    def has(self, sought):
        return any(self.counts(sought))


@cache
def stem(language, word):
    return analysis.terms(word, language)


def by_field(counts):
    title, main, whole, *others = counts
    return title, main, max(whole - main, 0), *others


def exhaustive(pages, loose, quoted, forbidden, site, genres, exclude, match):
    """Return the hits' scores by URL."""
    phrases = [tuple(map(str.lower, phrase)) for phrase in quoted]
    sought = list(dict.fromkeys([*map(str.lower, loose), *phrases]))
    optional = {"poem"} if "poetry" in genres else set()

    def is_complete(page):
        excused = optional if "poetry" in page.tagging.genres else set()
        return all(page.has(each) or each in excused for each in sought)

    admitted = [
        page
        for page in pages
        if all(map(page.has, phrases))
        and not any(page.has(tuple(map(str.lower, phrase))) for phrase in forbidden)
        and (site is None or f"{site}/" in page.url)
    ]
    scores = {page.url: score(page, pages, sought, optional, genres) for page in admitted}
    has_all = any(all(map(page.has, sought)) for page in admitted)
    best = max(topic for topic, _ in scores.values()) if has_all else 0
    allowed = [
        page
        for page in admitted
        if not set(exclude) & set(page.tagging.genres)
        and (not genres or set(genres) & set(page.tagging.genres))
    ]
    complete = list(filter(is_complete, allowed))
    close = [page for page in allowed if page in complete or any(map(page.has, sought))]
    fitting = [page for page in close if scores[page.url][0] >= ranking.GOOD_FIT * best]
    hits = {"all": complete, "any": close, "auto": complete + fitting or close}[match]
    return {page.url: scores[page.url][1] for page in hits}


def score(page, pages, sought, optional, genres):
    """Return the score of the words by themselves, and the whole score."""
    sizes = zip(*(other.sizes for other in pages), strict=True)
    averages = [max(sum(field) / max(sum(map(bool, field)), 1), 1) for field in sizes]

    def idf(each):
        holders = sum(other.has(each) for other in pages)
        return math.log(1 + (len(pages) - holders + 0.5) / (holders + 0.5))

    def saturated(counts):
        fields = zip(ranking.FIELD_WEIGHTS, counts, page.sizes, averages, strict=True)
        tf = sum(w * n / (1 - ranking.B + ranking.B * size / mean) for w, n, size, mean in fields)
        return tf * (ranking.K1 + 1) / (tf + ranking.K1)

    plain = sum(idf(each) * saturated(page.counts(each)) for each in sought)
    pairs = ((idf(a) + idf(b)) / 2 * saturated(page.neighbours(a, b)) for a, b in pairwise(sought))
    topic = plain + sum(pairs)
    if not genres:
        return plain, topic
    weight = sum(idf(each) for each in sought if each not in optional)
    in_title = sum(idf(each) for each in sought if each not in optional and page.counts(each)[0])
    probability = 1 - math.prod(1 - page.tagging.scores[genre] for genre in genres)
    bonus = 1 + ranking.TITLE_BONUS * (in_title / weight if weight else 0)
    return plain, (ranking.BASE_SCORE + topic) * bonus * probability


def check(library, pages, asked):
    text = " ".join(
        asked["loose"]
        + [f'"{" ".join(phrase)}"' for phrase in asked["quoted"]]
        + [f'-"{" ".join(phrase)}"' for phrase in asked["forbidden"]]
        + [f"site:{asked['site']}"] * bool(asked["site"])
    )
    filters = {name: asked[name] for name in ("genres", "exclude", "match")}
    results = library.search(text, limit=100, **filters)
    scores = exhaustive(pages, **asked)
    assert {hit.key: hit.score for hit in results.hits} == pytest.approx(scores, rel=1e-5)
    assert results.total == len(scores)
    assert results.hits == sorted(results.hits, key=lambda hit: -hit.score)
    assert library.search(text, limit=2, offset=1, **filters).hits == results.hits[1:3]


@settings(max_examples=30)
@given(st.lists(step, min_size=4, max_size=8), st.lists(query, min_size=5, max_size=5))
def test_search_is_identical_to_an_exhaustive_one(tmp_path_factory, tagger, steps, queries):
    folder = tmp_path_factory.mktemp("exhaustive")
    # With segments this small, imports write some midway and searches meet too large a backlog.
    with (
        patch.object(indexer, "SEGMENT_PAGES", 2),
        Library(folder, tagger) as writer,
        Library(folder, tagger) as reader,
    ):
        for action, value in steps:
            if action == "import":
                list(writer.add_many(value))
            elif action == "add":
                for record in value:
                    writer.add(record)
            elif action == "remove":
                writer.remove(urls=[value])
            else:
                writer.correct(value)
            assert reader.search().total == writer.count()  # It has a past to keep up from.
        pages = [
            Reading(writer, record) for record in writer.export() if isinstance(record, Record)
        ]
        for asked in queries:
            check(reader, pages, asked)

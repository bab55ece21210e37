"""The groups of features: how much each counts, and their extraction from a batch of pages."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagegenre.features.address import address_features
from pagegenre.features.markup import markup_features
from pagegenre.features.text import SAMPLE_CHARS, text_features
from pagegenre.features.wordlists import CUES
from pagegenre.features.words import Tokens, stems, tokens, words
from pagegenre.page import Page
from pagegenre.terms import Terms, TermTable, rows_of

# A group may come in several parts.
Features = list[tuple[str, Terms]]

# "wording" is text that only the markup can point out, such as headings.
# "name" and "slug" are the parts of a URL that its author chose.
Source = Literal["text", "wording", "markup", "host", "url", "name", "slug"]
# A whole page. The name and the slug are left out, being part of the URL.
SOURCES: tuple[Source, ...] = ("text", "wording", "markup", "host", "url")


class Group(NamedTuple):
    """A group holds counts of terms, unless it holds measures, each on a scale of its own.

    `weight` is its share of a linear model's kernel, set by cross-validation on training pages.
    A term joins the vocabulary if it occurs on `min_sites` sites. `form` is how a page gives the
    group: as terms, as words to stem, as named measures, or as a text to cut into such n-grams.
    """

    source: Source
    weight: float
    min_sites: int = 3
    form: Literal["terms", "words", "measures"] | tuple[int, ...] = "terms"


# Saved models read these, so a group whose meaning or weight changes needs a new name.
GROUPS = {
    "style": Group("text", 1.4, form="measures"),
    "function word": Group("text", 0.4),
    "word": Group("text", 3.0),
    "word pair": Group("text", 5.0, min_sites=6),
    "punctuation": Group("text", 0.3),
    "POS": Group("text", 0.4),
    "POS trigram": Group("text", 1.3, min_sites=20),
    "sentence start": Group("text", 1.3),
    "line shape": Group("text", 0.7),
    "opening": Group("text", 1.5, form="words"),
    "title": Group("text", 1.8, min_sites=2),
    "cues in the title": Group("text", 0.3, form="measures"),
    "cues in the opening": Group("text", 0.2, form="measures"),
    "cues in the text": Group("text", 0.3, form="measures"),
    "heading": Group("wording", 0.7, form="words"),
    "description": Group("wording", 1.1, form="words"),
    "link text": Group("wording", 1.0, form="words"),
    "surroundings": Group("wording", 1.3, form="words"),
    "cues in the headings": Group("wording", 0.2, form="measures"),
    "cues in the description": Group("wording", 0.2, form="measures"),
    "cues in the surroundings": Group("wording", 0.2, form="measures"),
    "layout": Group("markup", 0.6, form="measures"),
    "tag": Group("markup", 0.7),
    "class name": Group("markup", 2.3),
    "declared": Group("markup", 0.5),
    "form field": Group("markup", 0.2),
    "link target": Group("markup", 2.3, min_sites=4),
    "address": Group("url", 0.2, form="measures"),
    "URL word": Group("url", 1.1, min_sites=2, form="words"),
    "URL part": Group("url", 0.5, min_sites=2),
    "URL gram": Group("url", 2.0, form=(3, 4, 5)),
    "host gram": Group("host", 0.8, form=(3, 4, 5)),
    "host part": Group("host", 0.4, min_sites=2),
    "cues in the URL": Group("url", 0.2, form="measures"),
    "site name gram": Group("name", 1.0, form=(3, 4, 5)),
    "slug gram": Group("slug", 1.0, form=(4, 5)),
    "character pair": Group("text", 3.0),
    "title gram": Group("text", 2.2, form=(3, 5)),
    "opening gram": Group("text", 1.8, form=(4,)),
}

_CUED_GROUPS = {
    "title": "title",
    "opening": "opening",
    "word": "text",
    "heading": "headings",
    "description": "description",
    "surroundings": "surroundings",
    "URL word": "URL",
}
_OPENING_CHARS, _OPENING_GRAM_CHARS, _PAIRED_CHARS = 500, 300, 1_000
# Thai, Lao, Burmese, Khmer, kana, Chinese characters and Hangul, where spaces mark no single words.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]+"
)
_DIGIT = re.compile(r"\d")


def extract(pages: Sequence[Page], wanted: Collection[str] = GROUPS) -> Features:
    """Return the terms and measures of these pages, in the wanted groups."""
    text = Tokens([tokens(page.main_text[:SAMPLE_CHARS]) for page in pages])
    given = list(map(_page_features, pages, text.tallies()))
    features = [*_title_features(pages), *_running_text_features(text), _character_pairs(pages)]
    for name in GROUPS:
        if (name in wanted or name in _CUED_GROUPS) and any(page.get(name) for page in given):
            features.append((name, _terms(GROUPS[name], [page.get(name) for page in given])))
    for name, terms in features[:]:
        if name in _CUED_GROUPS:
            features.append((f"cues in the {_CUED_GROUPS[name]}", _cues(terms, len(pages))))
    return [(name, terms) for name, terms in features if name in wanted and len(terms.rows)]


def _page_features(page: Page, tally: dict[str, int]) -> dict[str, Any]:
    """Return the groups that are read a page at a time, each in its `form`."""
    features = {
        "opening": words(page.main_text[:_OPENING_CHARS]),
        "title gram": page.title and _DIGIT.sub("0", f" {page.title.lower()} "),
        "opening gram": _DIGIT.sub("0", page.main_text[:_OPENING_GRAM_CHARS].lower()),
    }
    if page.main_text or page.markup:
        features |= text_features(page.main_text, tally)
    if page.markup:
        features |= markup_features(page, page.markup)
    if page.url:
        features |= address_features(page.url)
    return features


def _terms(group: Group, pages: list[Any]) -> Terms:
    match group.form:
        case "terms":
            return Terms.of([page or [] for page in pages])
        case "words":
            return Tokens([page or [] for page in pages]).terms("stem")
        case "measures":
            return Terms.of_measures([page or {} for page in pages])
        case sizes:
            return Terms.of_grams([page or "" for page in pages], sizes)


def _running_text_features(text: Tokens) -> Iterator[tuple[str, Terms]]:
    plain, stemmed, tags = map(text.terms, ("word", "stem", "tag"))
    yield "function word", plain.where(text.is_function_word)
    yield "word", stemmed.where(~(text.is_mark | text.is_function_word))
    yield "word pair", stemmed.runs(2)
    yield "punctuation", plain.where(text.is_mark)
    yield "POS", tags.where(text.tag_is_a_word)
    yield "POS trigram", tags.runs(3)


def _title_features(pages: Sequence[Page]) -> Iterator[tuple[str, Terms]]:
    """Yield the title's stems and their pairs, the first of which marks how it starts."""
    title = Tokens([["^", *words(page.title)] for page in pages])
    stemmed = title.terms("stem")
    yield "title", stemmed.where(~title.is_mark)
    yield "title", stemmed.runs(2)


def _character_pairs(pages: Sequence[Page]) -> tuple[str, Terms]:
    """Return what stands in for words in scripts that do not set them apart."""
    texts = (f"{page.title} {page.main_text[:_PAIRED_CHARS]}" for page in pages)
    runs = [[] if text.isascii() else _UNSPACED.findall(text) for text in texts]
    pairs = Terms.of_grams([run for found in runs for run in found], (2,))
    return "character pair", replace(pairs, rows=rows_of(runs)[pairs.rows])


def _cues(stemmed: Terms, pages: int) -> Terms:
    """Count the different cue words of each kind."""
    table, kinds_of, kinds = _cue_tables()
    numbers = table.numbers(stemmed.keys("cue"))
    found = np.zeros((pages, len(kinds_of) + 1), bool)
    found[stemmed.rows, numbers] = True
    rows, cues = found[:, :-1].nonzero()
    counts = np.zeros((pages, len(CUES)), np.float32)
    np.add.at(counts, rows, kinds_of[cues])
    rows, places = counts.nonzero()
    named = kinds.hashes[places], kinds.lengths[places]
    return Terms(rows, *named, lambda n: kinds.spell(places[n]), counts[rows, places])


@cache
def _cue_tables() -> tuple[TermTable, NDArray[np.float32], Terms]:
    """Return the cues' stems, the kinds of each, and the kinds' names."""
    by_kind = [set(stems(cues.split())) for cues in CUES.values()]
    cues = sorted(set().union(*by_kind))
    kinds_of = np.array([[each in kind for kind in by_kind] for each in cues], np.float32)
    return TermTable.of({"cue": cues}), kinds_of, Terms.of([CUES])

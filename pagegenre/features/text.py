"""Features of a text's style, and of the shape of its sentences and lines."""

import re
from collections import Counter
from itertools import pairwise
from typing import Any

from pagegenre.features.wordlists import IMPERATIVES, WORD_CLASSES

# Genre shows early: reading further costs time and adds no accuracy.
SAMPLE_CHARS = 8_000

_SENTENCE = re.compile(r"""\S(?:[^.!?\n]++|[.!?]++(?!["'”’)]*+(?:\s|$)))*+[.!?]*""")
_SENTENCE_TYPES = {".": "declarative", "?": "interrogative", "!": "exclamatory"}
_SHARES_OF_WORDS = ("persons", "function words", "word length", "long words", *WORD_CLASSES)
# Several patterns that each start with a literal scan a text sooner than one that does not.
_PATTERNS = {
    name: list(map(re.compile, patterns))
    for name, patterns in {
        "prices": [rf"{sign} ?\d" for sign in (r"\$", *"£€¥₹")],
        "years": [r"19\d\d\b", r"20\d\d\b"],
        "times of day": [r":\d\d\b"],
        "citations": [r"\[\d{1,3}\]", "et al", "doi"],
        "quoted speech": [f"{mark}(?<=[,.!?].)" for mark in '"”’'],
    }.items()
}
_LINE_PATTERNS = {
    "numbered lines": re.compile(r"\d{1,2}[.)]\s"),
    "numbered steps": re.compile(r"\W*(?:\d+\.\s*)?(?i:step)\s*\d"),
    "dialogue lines": re.compile(r"[\"“‘']\w"),
    "speaker lines": re.compile(r"[A-Z][\w ]{0,20}:\s"),
    "question and answer lines": re.compile(r"\W*[QA]\d*[:.]"),
    "bulleted lines": re.compile(r"[•*-]\s"),
    "quoted replies": re.compile(r">"),
    "quantity lines": re.compile(r"\W*[\d½¼¾⅓][\d/ ]*\s?[a-z]"),
}
_ANY_LINE_PATTERN = re.compile("|".join(rule.pattern for rule in _LINE_PATTERNS.values()))


def text_features(text: str, tally: dict[str, int]) -> dict[str, Any]:
    """`tally` is that of the tokens in the text's first `SAMPLE_CHARS`."""
    sample = text[:SAMPLE_CHARS]
    lines = list(map(str.strip, sample.split("\n")))
    sentences = _SENTENCE.findall(sample)
    alphabetical = tally["lower-case"] + tally["capitalised"] + tally["upper-case"]
    word_count = alphabetical + tally["number"]
    style = {
        "text length": len(text),
        **_token_measures(sample, tally, alphabetical),
        **_word_measures(sample, tally, max(word_count, 1)),
        **_sentence_measures(sentences, word_count),
        **_line_measures(list(filter(None, lines))),
        **_verse_measures(lines),
    }
    return {
        "style": style,
        "sentence start": [sentence[:20].split()[0].lower() for sentence in sentences],
        "line shape": _line_shapes(lines),
    }


def _token_measures(sample: str, tally: dict[str, int], alphabetical: int) -> dict[str, float]:
    counts = {
        # With a letter at each end, every run of spaces stands between two pieces.
        "separating tokens": len(f"a{sample}a".split()) - 1,
        "alphabetical tokens": alphabetical,
        "numerical tokens": tally["number"],
        "symbolic tokens": tally["mark"],
    }
    total = max(sum(counts.values()), 1)
    counts["special characters"] = tally["special characters"]
    return {name: count / total for name, count in counts.items()} | {
        f"{case} words": tally[case] / max(alphabetical, 1)
        for case in ("upper-case", "capitalised")
    }


def _word_measures(sample: str, tally: dict[str, int], total: int) -> dict[str, float]:
    return {
        **{
            name: sum([len(rule.findall(sample)) for rule in rules]) / total
            for name, rules in _PATTERNS.items()
        },
        **{name: tally[name] / total for name in _SHARES_OF_WORDS},
        "vocabulary richness": tally["distinct words"] / total**0.8,
    }


def _sentence_measures(sentences: list[str], word_count: int) -> dict[str, float]:
    found = Counter([f"{_SENTENCE_TYPES.get(each[-1], 'other')} sentences" for each in sentences])
    found["imperative sentences"] = sum(
        sentence.lstrip("•0123456789.) ").partition(" ")[0].lower() in IMPERATIVES
        for sentence in sentences
    )
    found["sentence length"] = word_count
    return {name: count / max(len(sentences), 1) for name, count in found.items()} | {
        "sentences": len(sentences)
    }


def _line_measures(lines: list[str]) -> dict[str, float]:
    if not lines:
        return {}
    lengths = sorted(map(len, lines))
    found = Counter(
        name
        for line in filter(_ANY_LINE_PATTERN.match, lines)
        for name, rule in _LINE_PATTERNS.items()
        if rule.match(line)
    )
    found["question lines"] = sum(line.endswith("?") for line in lines)
    found["repeated lines"] = len(lines) - len(set(lines))
    return {
        **{name: count / len(lines) for name, count in found.items()},
        "lines": len(lines),
        "median line length": lengths[len(lengths) // 2],
        "longest line": lengths[-1],
        "text in paragraphs": sum(length for length in lengths if length > 150) / sum(lengths),
    }


def _verse_measures(lines: list[str]) -> dict[str, float]:
    """Verse is a run of short lines of ordinary words, where a menu is a run of Short Labels."""
    runs: list[list[str]] = [[]]
    stanza_breaks = 0
    for line in lines:
        if _could_be_verse(line):
            runs[-1].append(line)
        elif line:
            runs.append([])
        elif runs[-1]:
            stanza_breaks += 1
    verse = [line for run in runs if len(run) >= 4 for line in run]
    if not verse:
        return {}
    endings = [line.rstrip(".,;:!?\"'”’)—- ")[-2:] for line in verse]
    rhymes = sum(ending in endings[i + 1 : i + 3] for i, ending in enumerate(endings))
    return {
        "text in verse": sum(map(len, verse)) / sum(map(len, lines)),
        "longest run of verse": max(map(len, runs)),
        "stanza length": len(verse) / (stanza_breaks + 1),
        "rhyming lines": rhymes / len(verse),
        "run-on lines": sum(line[-1] not in ".?!:" for line in verse) / len(verse),
        "verse line length": sum(map(len, verse)) / len(verse),
    }


def _could_be_verse(line: str) -> bool:
    if not 8 <= len(line) <= 70 or line[0] in "•>0123456789":
        return False
    later_words = line.split()[1:]
    lower_case = sum(word.islower() and word[0].isalpha() for word in later_words)
    return lower_case > 0.6 * len(later_words)


def _line_shapes(lines: list[str]) -> list[str]:
    """Describe each line by its first character, length and last character; then each pair."""
    shapes = [
        f"{_kind(line[0])}{len(line).bit_length()}{_kind(line[-1])}" if line else "_"
        for line in lines
    ]
    return shapes + list(map(" ".join, pairwise(shapes)))


def _kind(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "0" if character.isdigit() else character

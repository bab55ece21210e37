"""The tagger beside Beautiful Soup and fastText: processor time on one core."""

import gc
import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from genrebase.errors import RecordError, UserError
from genresift.benchmark.measures import Figure, cpu_milliseconds, helpers_milliseconds
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from genretagger.training.examples import Example

_BATCH = 64
# These and the threshold did best on sites held out of the training texts.
_FASTTEXT = {"wordNgrams": 2, "dim": 64, "epoch": 40, "lr": 1.0, "loss": "ova", "bucket": 500_000}
_FASTTEXT_THRESHOLD = 0.2
_FASTTEXT_CHARS = 3_000
_LABEL = "__label__"

Work = Callable[[list[Record]], object]


def page_figures(tagger: Tagger, pages: Iterable[Record]) -> Iterator[Figure]:
    from bs4 import BeautifulSoup

    def soup(batch: list[Record]) -> list[str]:
        return [BeautifulSoup(record.html or "", "lxml").get_text() for record in batch]

    ours, theirs, _ = _race(tagger, soup, pages)
    yield Figure("Genresift, parsing and all classifiers", ours, "ms/page")
    yield Figure("Beautiful Soup with lxml, text only", theirs, "ms/page")
    yield Figure("our speed against Beautiful Soup's", theirs / ours, "x")


def train_fasttext(examples: Sequence[Example], path: Path, scratch: Path) -> None:
    import fasttext

    lines = []
    for example in examples:
        with suppress(RecordError):
            if example.genres and (page := example.record.parse()):
                labels = " ".join(_LABEL + genre for genre in example.genres)
                words = _words(example.record.url, page.main_text or page.text)
                lines.append(f"{labels} {words}\n")
    random.Random(0).shuffle(lines)
    (scratch / "fasttext.txt").write_text("".join(lines), encoding="utf-8")
    model = fasttext.train_supervised(str(scratch / "fasttext.txt"), verbose=0, **_FASTTEXT)
    model.save_model(str(path))


def fasttext_figures(path: Path, examples: Sequence[Example]) -> Iterator[Figure]:
    """Race the fastText model at `path` on labelled texts, and score both sides."""
    import fasttext

    try:
        model = fasttext.load_model(str(path))
    except ValueError as error:
        raise UserError(f"{path} is not a fastText model.") from error

    # Splitting its input into words is not counted against it.
    records = [example.record for example in examples]
    lines = {id(record): _words(record.url, record.text or "") for record in records}

    def peer(batch: list[Record]) -> Any:
        return model.predict([lines.get(id(record), "") for record in batch], k=4)

    # It gets its likeliest label, and any other that reaches the threshold.
    chosen = [
        [it.removeprefix(_LABEL) for it in labels[: max(sum(scores >= _FASTTEXT_THRESHOLD), 1)]]
        for labels, scores in zip(*peer(records), strict=True)
    ]
    yield Figure("fastText, micro-F1", _micro_f1(examples, chosen), "")
    for name, fast in (("Genresift with --fast", True), ("Genresift", False)):
        tagger = Tagger.load(fast=fast)
        ours, theirs, answers = _race(tagger, peer, records)
        genres = [each.genres if isinstance(each, Tagging) else [] for each in answers]
        yield Figure(f"{name}, micro-F1", _micro_f1(examples, genres), "")
        yield Figure(name, ours, "ms/text")
        yield Figure("fastText, in turns with it", theirs, "ms/text")
        yield Figure(f"{name}, its time against fastText's", ours / theirs, "x")


def _words(url: str | None, text: str) -> str:
    return " ".join(re.findall(r"\w+", f"{url or ''} {text[:_FASTTEXT_CHARS]}".lower()))


def _micro_f1(examples: Sequence[Example], given: list[list[str]]) -> float:
    pairs = [(set(it.genres), set(genres)) for it, genres in zip(examples, given, strict=True)]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def _race(
    tagger: Tagger, peer: Work, records: Iterable[Record]
) -> tuple[float, float, list[Tagging | RecordError]]:
    """Return our milliseconds for a record, the peer's, and our answers. The two take turns."""
    answers: list[Tagging | RecordError] = []

    def tag(batch: list[Record]) -> None:
        answers.extend(tagger.tag_all(batch))

    sample = [Record(html="<p>A first page.", text="A first page.")]
    tagger.warm_up()
    tagger.tag_all(sample)
    peer(sample)
    ours, theirs = -helpers_milliseconds(), 0.0
    records = iter(records)
    while batch := list(islice(records, _BATCH)):
        ours += cpu_milliseconds(tag, batch)
        theirs += cpu_milliseconds(peer, batch)
        gc.collect()  # Or we would be timed freeing the peer's trees.
    return (ours + helpers_milliseconds()) / len(answers), theirs / len(answers), answers

"""How well the built-in lenses filter labelled search results."""

from collections.abc import Sequence
from statistics import fmean

from genresift.evaluation.report import Row, Section
from genretagger.genres import GenreList
from genretagger.tagging import Tagging
from genretagger.training.examples import Example
from index.entries import Lens
from index.lenses import BUILT_IN, passes, within

_NOTE = (
    "A result is wanted if its labels fit the lens, and kept if the extension would show it. "
    "That includes every result that gets no genre."
)


def evaluate_lenses(
    known: GenreList, results: Sequence[Example], taggings: Sequence[Tagging]
) -> Section:
    labels = [known.tidy(result.genres) for result in results]
    lenses = filter(None, (within(known, lens) for lens in BUILT_IN))
    rows = [_measure(lens, labels, taggings) for lens in lenses]
    return Section("lenses", f"The built-in lenses on {len(results):,} results", rows, _NOTE)


def _measure(lens: Lens, labels: Sequence[Sequence[str]], taggings: Sequence[Tagging]) -> Row:
    wanted = [passes(row, lens.show, lens.hide) and bool(row or not lens.show) for row in labels]
    kept = [passes(tagging.genres, lens.show, lens.hide) for tagging in taggings]
    pairs = list(zip(wanted, kept, strict=True))
    return {
        "lens": lens.name,
        "wanted": sum(wanted),
        "kept": sum(kept),
        "of the kept, wanted": _share([is_wanted for is_wanted, is_kept in pairs if is_kept]),
        "of the wanted, lost": _share([not is_kept for is_wanted, is_kept in pairs if is_wanted]),
        "of the rest, hidden": _share([not stays for is_wanted, stays in pairs if not is_wanted]),
    }


def _share(outcomes: Sequence[bool]) -> float | None:
    return fmean(outcomes) if outcomes else None

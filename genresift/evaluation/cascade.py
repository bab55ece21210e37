"""The open-set cascade as a labeller: does it turn strange pages away, and does it help LIB?"""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from genrebase.errors import UserError
from genresift.evaluation.metrics import (
    pages_of,
    sample_note,
    strata,
    stratified_folds,
    subsample,
    with_pages,
)
from genresift.evaluation.report import Row, Section, figures
from genretagger.training.examples import Example
from pagegenre.adaboost import OpenSetCascade
from pagegenre.page import Page
from pagegenre.vectorizer import PageVectorizer
from urlgenre.bayes import UrlBayes

_PARTS = 5


class Labeller:
    """An open-set cascade, trained on pages and their genres.

    It never reads a URL: LIB would only learn back what the URL had already said.
    """

    def __init__(self, pages: Sequence[Page], genres: Sequence[Sequence[str]]) -> None:
        binarizer = MultiLabelBinarizer()
        labels = binarizer.fit_transform(genres)
        self._genres = binarizer.classes_.tolist()
        vectorizer = PageVectorizer(sources=("text", "wording", "markup"), max_shares=10_000)
        self._pipeline = make_pipeline(vectorizer, OpenSetCascade()).fit(pages, labels)

    def label(self, pages: Sequence[Page]) -> list[str | None]:
        """Return each page's genre, or None where no classifier accepts it."""
        rows = self._pipeline.predict(pages)
        return [self._genres[row.argmax()] if row.any() else None for row in rows]


def evaluate_hidden_labels(given: Sequence[Example], limit: int) -> list[Section]:
    """Train the cascade on known labels, let it label more pages, and see what LIB gains."""
    usable = [example for example in with_pages(given) if example.record.url]
    examples = subsample(usable, limit, at_least=50)
    known, hidden, test = _split_by_site(examples)

    guesses = _label([examples[row] for row in hidden], like=[examples[row] for row in known])
    accepted = {row: guess for row, guess in zip(hidden, guesses, strict=True) if guess}
    right = sum(guess in examples[row].genres for row, guess in accepted.items())

    urls = np.array([example.record.url for example in examples], dtype=object)
    truth = strata(examples)
    guessed = np.array([accepted.get(row, label) for row, label in enumerate(truth)])
    training_sets = {
        "the known labels": (known, truth),
        "those and the cascade's": ([*known, *accepted], guessed),
        "those and the hidden true ones": ([*known, *hidden], truth),
    }
    values: Row = {
        "pages with known labels": len(known),
        "pages with hidden labels": len(hidden),
        "left unclassified": 1 - len(accepted) / len(hidden),
        "right, of those classified": right / max(len(accepted), 1),
    }
    for name, (rows, labels) in training_sets.items():
        predicted = UrlBayes().fit(list(urls[rows]), labels[rows]).predict(list(urls[test]))
        f1 = f1_score(truth[test], predicted, average="weighted")
        values[f"LIB's weighted F1 from {name}"] = f1
    note = sample_note(len(examples), len(given))
    return [figures("hidden_labels", "Labelling pages to train LIB", values, note)]


def evaluate_left_out(given: Sequence[Example], genres: Sequence[str], limit: int) -> list[Section]:
    """Train on two thirds without one genre, then test on the rest with it."""
    examples = subsample(with_pages(given), limit)
    labels = strata(examples)
    train_rows, test_rows = stratified_folds(labels, 3)[0]
    train = [examples[row] for row in train_rows]
    test = [examples[row] for row in test_rows]
    rows = []
    for genre in genres:
        if genre not in labels[test_rows]:
            raise UserError(f"{genre!r} is not among the genres {', '.join(np.unique(labels))}.")
        guesses = _label(test, like=[example for example in train if genre not in example.genres])
        rows.append(_left_out_row(genre, test, guesses))
    return [Section("left_out", "A genre left out", rows, sample_note(len(examples), len(given)))]


def _split_by_site(examples: Sequence[Example]) -> tuple[list[int], list[int], list[int]]:
    """Return the rows with known labels, with hidden labels and for testing: 1:3:1 by site."""
    sites, site_of_row = np.unique([example.group for example in examples], return_inverse=True)
    if len(sites) < _PARTS:
        raise UserError(f"This needs pages from at least {_PARTS} sites.")
    part_of_site = np.random.default_rng(0).permutation(len(sites)) % _PARTS
    parts = part_of_site[site_of_row]
    rows = np.arange(len(examples))
    return rows[parts == 0].tolist(), rows[parts > 1].tolist(), rows[parts == 1].tolist()


def _label(examples: Sequence[Example], like: Sequence[Example]) -> list[str | None]:
    train = subsample(like, len(like))
    labeller = Labeller(pages_of(train), [example.genres for example in train])
    return labeller.label(pages_of(examples))


def _left_out_row(genre: str, test: Sequence[Example], guesses: Sequence[str | None]) -> Row:
    pairs = zip(test, guesses, strict=True)
    right = np.array([guess in example.genres for example, guess in pairs])
    left_out = np.array([genre in example.genres for example in test])
    unclassified = np.array([guess is None for guess in guesses])
    others_classified = np.sum(~left_out & ~unclassified)
    return {
        "left out": genre,
        "its pages unclassified": unclassified[left_out].mean(),
        "other pages unclassified": unclassified[~left_out].mean(),
        "other pages right, if classified": right[~left_out].sum() / max(others_classified, 1),
    }

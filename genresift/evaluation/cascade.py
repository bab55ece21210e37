"""The open-set cascade: does it turn strange pages away, and do its labels help LIB?"""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import f1_score

from genresift.evaluation.report import Row, Section, figures
from genresift.evaluation.samples import (
    pages_of,
    rarest_labels,
    sample_note,
    stratified_folds,
    subsample,
    with_pages,
)
from genresift.labelling import Labeller
from genretagger.errors import UserError
from genretagger.training.examples import Example
from urlgenre.bayes import UrlBayes

_PARTS = 5


def evaluate_hidden_labels(given: Sequence[Example], limit: int) -> list[Section]:
    """Split by site: a fifth teaches the cascade, it labels three fifths, and a fifth tests LIB."""
    examples = subsample([e for e in with_pages(given) if e.record.url], limit, at_least=50)
    _, sites = np.unique([example.group for example in examples], return_inverse=True)
    if sites.max() + 1 < _PARTS:
        raise UserError(f"This needs pages from at least {_PARTS} sites.")
    part = np.random.default_rng(0).permutation(sites.max() + 1)[sites] % _PARTS
    known, hidden, test = (
        np.flatnonzero(rows).tolist() for rows in (part == 0, part > 1, part == 1)
    )

    labeller = Labeller([examples[row] for row in known])
    guesses = labeller.label(pages_of([examples[row] for row in hidden]))
    accepted = {row: guess for row, guess in zip(hidden, guesses, strict=True) if guess}
    right = sum(guess in examples[row].genres for row, guess in accepted.items())

    urls = np.array([example.record.url for example in examples], dtype=object)
    truth = rarest_labels(examples)
    guessed = np.array([accepted.get(row, label) for row, label in enumerate(truth)])
    lessons = {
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
    for name, (rows, labels) in lessons.items():
        said = UrlBayes().fit(list(urls[rows]), labels[rows]).predict(list(urls[test]))
        values[f"LIB's weighted F1 from {name}"] = f1_score(truth[test], said, average="weighted")
    note = sample_note(len(examples), len(given))
    return [figures("hidden_labels", "Labelling pages to train LIB", values, note)]


def evaluate_left_out(given: Sequence[Example], genres: Sequence[str], limit: int) -> list[Section]:
    """Train on two thirds without one genre, then test on the rest with it."""
    examples = subsample(with_pages(given), limit)
    labels, pages = rarest_labels(examples), pages_of(examples)
    train, test = stratified_folds(labels, 3)[0]
    rows = []
    for genre in genres:
        if genre not in labels[test]:
            raise UserError(f"{genre!r} is not among the genres {', '.join(np.unique(labels))}.")
        teachers = [examples[row] for row in train if genre not in examples[row].genres]
        guesses = np.array(Labeller(teachers).label([pages[row] for row in test]), dtype=object)
        strange = np.array([genre in examples[row].genres for row in test])
        refused = np.array([guess is None for guess in guesses])
        right = np.array([g in examples[row].genres for g, row in zip(guesses, test, strict=True)])
        classified = max((~strange & ~refused).sum(), 1)
        rows.append({
            "left out": genre,
            "its pages unclassified": refused[strange].mean(),
            "other pages unclassified": refused[~strange].mean(),
            "other pages right, if classified": right[~strange].sum() / classified,
        })  # fmt: skip
    return [Section("left_out", "A genre left out", rows, sample_note(len(examples), len(given)))]

"""Cross-validation of the whole of training, for a corpus with no test set of its own."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import GroupKFold

from genrebase.errors import UserError
from genresift.evaluation.report import Section, figures
from genresift.evaluation.samples import Split, strata, stratified_folds, subsample
from genretagger.tagger import Tagger
from genretagger.training.examples import Example, Instance
from genretagger.training.progress import Track
from genretagger.training.train import Settings, train_model


def evaluate_folds(
    given: Sequence[Example], *, count: int, by_site: bool, jobs: int, track: Track
) -> list[Section]:
    """A record counts as right if its likeliest genre is one of its own."""
    examples = subsample(given, len(given), at_least=2 * count)
    groups = [example.group for example in examples]
    if not by_site:
        folds = stratified_folds(strata(examples), count)
    elif len(set(groups)) >= count:
        folds = list(GroupKFold(count, shuffle=True, random_state=0).split(groups, groups=groups))
    else:
        raise UserError(f"{count} folds by site need records from {count} sites or more.")
    results = Parallel(jobs, return_as="generator")(delayed(_run)(examples, fold) for fold in folds)
    right = list(track(results, total=count, description="Training on each fold"))
    values = {
        "accuracy": np.concatenate(right).mean(),
        "standard deviation between folds": np.std([np.mean(fold) for fold in right], ddof=1),
    }
    grouping = " grouped by site" if by_site else ""
    title = f"{len(examples):,} records, {count} folds{grouping}"
    return [figures("folds", title, values, "Each fold's model is trained from scratch.")]


def _run(examples: list[Example], split: Split) -> list[bool]:
    train_rows, test_rows = split
    model = train_model([Instance.of(examples[row]) for row in train_rows], Settings())
    tagger = Tagger(model, Path(), "unsaved")
    return [_likeliest(tagger, examples[row]) in examples[row].genres for row in test_rows]


def _likeliest(tagger: Tagger, example: Example) -> str:
    scores = tagger.tag(example.record).scores
    return max(scores, key=lambda genre: scores[genre])

"""From labelled records to a model."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrebase.errors import ModelError
from genretagger.model import Model
from genretagger.training.examples import (
    FOLDS,
    Instance,
    TrainingSet,
    assign_folds,
    regrouped,
    with_known_hosts,
)
from genretagger.training.progress import Checkpoints, Track, untracked
from genretagger.training.stackers import fit_stackers
from genretagger.training.variations import variations
from genretagger.training.voters import encode_table, fit_voters
from genretagger.voters import Scores

MIN_RECORDS = 2 * FOLDS


@dataclass(frozen=True)
class TrainingOptions:
    """How to train. `encoder` names the pretrained model whose word pieces it reads, if any."""

    seed: int = 0
    jobs: int = 1
    encoder: str | None = None
    checkpoints: Checkpoints = Checkpoints()  # noqa: RUF009 (it is frozen)


class Trained(NamedTuple):
    """A model, and for each real record its genres and those that it got when held out."""

    model: Model
    labels: NDArray[np.bool_]
    held_out: NDArray[np.bool_]


def train_model(
    instances: Sequence[Instance], settings: TrainingOptions, track: Track = untracked
) -> Trained:
    table = build_table(instances, settings.seed)
    checkpoints = settings.checkpoints.about([settings.seed, *map(_identity, instances)])
    encoder, score_held_out = None, None
    if settings.encoder:
        from genretagger.training.encoder import train_encoder

        unfinished, encoder = train_encoder(
            settings.encoder, table, settings.seed, settings.jobs, track, checkpoints
        )
        score_held_out = unfinished.score
    encoding = encode_table(table, track)
    voters, votes = fit_voters(table, encoding, settings.seed, settings.jobs, track, checkpoints)
    table, hosts = with_known_hosts(table)
    stackers = fit_stackers(table, voters, votes, score_held_out, track)
    parts = encoding.vocabularies, voters, stackers, encoder, hosts
    model = Model(table.genres, *parts, table.single_label)
    rows = np.flatnonzero(table.trusted & table.fully_labelled).tolist()
    held_out = [_held_out_genres(model, table, votes, row) for row in rows]
    return Trained(model, table.labels[rows], np.reshape(held_out, (len(rows), -1)))


def build_table(given: Sequence[Instance], seed: int) -> TrainingSet:
    genres = sorted({genre for each in given for genre in each.genres})
    if not genres or len(given) < MIN_RECORDS:
        raise ModelError(f"Training needs at least {MIN_RECORDS} labelled records.")
    if len({each.genres for each in given}) < 2:
        raise ModelError("All the records have the same genres; add some that differ.")
    instances = regrouped(given)
    fold_of = assign_folds(instances, seed)
    instances += variations(instances, random.Random(seed))
    return TrainingSet(genres, instances, np.array([fold_of[each.group] for each in instances]))


def _held_out_genres(
    model: Model, table: TrainingSet, votes: dict[str, Scores], row: int
) -> NDArray[np.bool_]:
    """Judge an instance by the quick voters that were fitted without its fold."""
    stacker = model.stacker_for(table.instances[row].evidence.clues)
    scores = np.reshape([votes[name][row] for name in stacker.voters], stacker.weights.shape)
    return model.chosen(stacker.probabilities(scores), stacker)


def _identity(instance: Instance) -> tuple[object, ...]:
    pages = [(page.url, page.title, page.text) for page in instance.evidence.views.values()]
    return pages, instance.genres, instance.possible, instance.group, instance.kind

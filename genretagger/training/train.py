"""From labelled records to a model."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from genrebase.errors import ModelError
from genretagger.model import Model
from genretagger.training.checkpoints import Checkpoints
from genretagger.training.examples import Instance
from genretagger.training.folds import FOLDS, assign_folds, regrouped
from genretagger.training.hosts import with_known_hosts
from genretagger.training.progress import Track, untracked
from genretagger.training.stacking import fit_stackers
from genretagger.training.table import Table
from genretagger.training.variations import variations
from genretagger.training.voting import encode_table, fit_voters

MIN_RECORDS = 2 * FOLDS


@dataclass(frozen=True)
class Settings:
    """How to train. `encoder` names the pretrained model to fine-tune, if any."""

    seed: int = 0
    jobs: int = 1
    encoder: str | None = None
    checkpoints: Checkpoints = Checkpoints()  # noqa: RUF009 (it is frozen)


def train_model(
    instances: Sequence[Instance], settings: Settings, track: Track = untracked
) -> Model:
    table = build_table(instances, settings.seed)
    checkpoints = settings.checkpoints.about([settings.seed, *map(_identity, instances)])
    encoder, score_held_out = None, None
    if settings.encoder:
        from genretagger.training.encoder.tuning import fine_tune

        unfinished, encoder = fine_tune(
            settings.encoder, table, settings.seed, settings.jobs, track, checkpoints
        )
        score_held_out = unfinished.scores
    encoding = encode_table(table, track)
    voters, votes = fit_voters(table, encoding, settings.seed, settings.jobs, track, checkpoints)
    table, hosts = with_known_hosts(table)
    stackers = fit_stackers(table, voters, votes, score_held_out, track)
    return Model(table.genres, encoding.vocabularies, voters, stackers, encoder, hosts)


def build_table(given: Sequence[Instance], seed: int) -> Table:
    genres = sorted({genre for each in given for genre in each.genres})
    if not genres or len(given) < MIN_RECORDS:
        raise ModelError(f"Training needs at least {MIN_RECORDS} labelled records.")
    if len({each.genres for each in given}) < 2:
        raise ModelError("All the records have the same genres; add some that differ.")
    instances = regrouped(given)
    fold_of = assign_folds(instances, seed)
    instances += variations(instances, random.Random(seed))
    return Table(genres, instances, np.array([fold_of[each.group] for each in instances]))


def _identity(instance: Instance) -> tuple[object, ...]:
    pages = [(page.url, page.title, page.text) for page in instance.evidence.views.values()]
    return pages, instance.genres, instance.possible, instance.group, instance.kind

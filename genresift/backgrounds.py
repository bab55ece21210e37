"""Remakes the background of own genres for the shipped model: `make backgrounds CORPUS=…`."""

import random
import sys
from pathlib import Path

from genresift.commands.labelled import labelled
from genretagger.evidence import Evidence
from genretagger.own.profiles import SHIPPED_BACKGROUND, Background, features_of, save_background
from genretagger.tagger import Tagger

# How many pages of each part of the corpus describe the web. No label is used.
_SAMPLES = {"web/train": 3_500, "pages/train": 1_200, "multilingual/train": 600}


def make_background(corpus: Path) -> None:
    tagger = Tagger.load()
    features = [
        features_of(tagger.model, Evidence.of(each.record, each.record.parse()))
        for part, size in _SAMPLES.items()
        for each in random.Random(0).sample(labelled(corpus, part), size)
    ]
    save_background(Background.of(features, tagger.model_id), SHIPPED_BACKGROUND)


if __name__ == "__main__":
    make_background(Path(sys.argv[1]))

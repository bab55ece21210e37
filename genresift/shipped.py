"""Remakes the data that ships beside the model: `make background` and `make languages`."""

import random
import sys
from pathlib import Path

import numpy as np

from genresift.commands.labelled import labelled
from genretagger import language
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


def make_languages() -> None:
    """Spell out the n-grams that py3langid keeps as an automaton, and round their weights."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    given = LanguageIdentifier.from_model_file(MODEL_FILE)
    moves = np.reshape(given.tk_nextmove, (-1, 256))
    gram_of_state, states = {0: 0}, [0]
    grams = np.zeros(len(given.nb_ptc) + 1, np.uint64)
    for state in states:  # Breadth first, so each state is reached by its own n-gram.
        if (feature := given.tk_output[state]) >= 0 and not grams[feature]:
            grams[feature] = gram_of_state[state]
        for byte, following in enumerate(moves[given.tk_row[state]].tolist()):
            if following not in gram_of_state:
                gram_of_state[following] = gram_of_state[state] << 8 | byte + 1
                states.append(following)
    columns = [
        n for n in np.argsort(given.nb_classes, stable=True) if len(given.nb_classes[n]) == 2
    ]
    assert [given.nb_classes[n] for n in columns] == language.CODES
    weights = np.vstack([given.nb_ptc, given.nb_pc])[:, columns]
    rows = np.zeros(len(grams), language.ROW)
    rows["key"] = language.gram_keys(grams)
    rows["steps"] = np.round((weights.max(axis=1, keepdims=True) - weights) / language.STEP)
    np.save(language.WEIGHTS_FILE, rows)


if __name__ == "__main__":
    if sys.argv[1] == "background":
        make_background(Path(sys.argv[2]))
    else:
        make_languages()

"""The user's own genres at one moment, as plain data that a run of `classify` can keep."""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from genrebase.addresses import exact_key
from genretagger.corrections import Answer, Judgements
from genretagger.genres import GenreList, own_genre
from genretagger.own.genre import Classifier, OwnGenre
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging


class Snapshot:
    """What the genres have learnt, and the pages and sites that were put in them by hand."""

    def __init__(self, genres: Sequence[OwnGenre] = (), answers: Sequence[Answer] = ()) -> None:
        self.genres = genres
        self.answers = answers
        self._judgements = Judgements(answers, GenreList((), [each.genre for each in genres]))

    def __bool__(self) -> bool:
        return bool(self.genres)

    def tagger(self, tagger: Tagger) -> Tagger:
        """Return a tagger that also gives these genres, as far as they are learnt."""
        return tagger.with_own(self.genres) if self else tagger

    def apply(self, tagging: Tagging) -> Tagging:
        """Overrule a tagging by the answers on its address and its site."""
        if not (self.answers and tagging.url):
            return tagging
        return self._judgements.apply(tagging, exact_key(tagging.url))

    def to_json(self) -> dict[str, Any]:
        return {
            "genres": list(map(_genre_json, self.genres)),
            "answers": list(map(asdict, self.answers)),
        }

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        answers = [Answer(**fields) for fields in value["answers"]]
        return cls(list(map(_genre, value["genres"])), answers)


def _genre_json(own: OwnGenre) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": own.genre.name, "learns": own.genre.learns}
    if classifier := own.classifier:
        fields["weights"] = base64.b64encode(classifier.weights.astype("<f2").tobytes()).decode()
        fields["intercepts"] = classifier.intercepts.tolist()
        fields["vector_width"] = classifier.vector_width
    return fields


def _genre(fields: dict[str, Any]) -> OwnGenre:
    genre = own_genre(fields["name"], learns=fields["learns"])
    if "weights" not in fields:
        return OwnGenre(genre)
    weights = np.frombuffer(base64.b64decode(fields["weights"]), "<f2")
    intercepts = np.array(fields["intercepts"], np.float32)
    return OwnGenre(genre, Classifier(weights, intercepts, fields["vector_width"]))

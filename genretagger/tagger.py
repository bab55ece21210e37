"""Tags records with a trained model."""

import copy
import hashlib
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from genrebase.errors import ModelError, RecordError
from genretagger.evidence import Evidence, Views, views_of
from genretagger.genres import GenreList, with_own_genres
from genretagger.model import Model, Verdict
from genretagger.modelfile import SHIPPED_MODEL, load_model
from genretagger.own.genre import OwnGenre, own_scores
from genretagger.own.profiles import load_background, profile_of
from genretagger.records import Record
from genretagger.tagging import VOTES, Basis, Tagging
from genretagger.voters import BoostedVoter, LibVoter, Scores
from pagegenre.page import Page

_loaded = WeakValueDictionary[str, Model]()
_loading = threading.Lock()


class Tagger:
    """A model at work. One tagger can serve many threads.

    It is pickled without its model, which the other process loads once, when it first tags.
    """

    def __init__(self, model: Model, path: Path, model_id: str, fast: bool = False) -> None:
        self.model = model
        self.fast = fast
        self.path = path
        self.model_id = model_id
        self.genres = GenreList(model.genres)
        self.own: tuple[OwnGenre, ...] = ()
        self._warming_up = threading.Lock()
        # On another machine, the shipped model may lie elsewhere.
        self._model_file = (None if path == SHIPPED_MODEL else path.absolute(), model_id)

    def __getstate__(self) -> dict[str, Any]:
        return {key: it for key, it in vars(self).items() if key not in ("model", "_warming_up")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _warming_up=threading.Lock())

    @cached_property
    def model(self) -> Model:
        with _loading:
            return _kept_model(*self._model_file)

    @classmethod
    def load(cls, path: Path | str | None = None, *, fast: bool = False) -> Self:
        """Load the model at `path`, or the shipped one. If `fast`, English skips the encoder."""
        path = Path(path or SHIPPED_MODEL)
        model = load_model(path)
        with path.open("rb") as file:
            model_id = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        _loaded.setdefault(model_id, model)
        return cls(model, path, model_id, fast)

    def with_own(self, own: Sequence[OwnGenre]) -> Self:
        """Return a tagger that shares this one's model, and also gives these genres."""
        tagger = copy.copy(self)
        tagger.model, tagger._warming_up, tagger.own = self.model, self._warming_up, tuple(own)
        tagger.genres = with_own_genres(self.genres, tuple(each.genre for each in own))
        return tagger

    def warm_up(self) -> None:
        """Load the word lists and the networks now, which else the first records wait for."""
        sample = Record(url="https://example.org/", text="A few plain words")
        with self._warming_up:
            self.model.judge([Evidence.of(sample, sample.parse())], max_doubt=0)

    def tag(self, record: Record, page: Page | None = None) -> Tagging:
        """Tag a record by all that it holds. Pass `page` if `record.parse()` is already at hand."""
        [answer] = self.tag_all([record], [page])
        if isinstance(answer, RecordError):
            raise answer
        return answer

    def tag_all(
        self,
        records: Sequence[Record],
        pages: Sequence[Page | None] | None = None,
    ) -> list[Tagging | RecordError]:
        """Tag each record as `tag` would, but sooner. One that cannot be tagged gets its error."""
        with self._warming_up:
            pass  # Not to load it all a second time, beside the first.
        found = list(map(_views, records, pages or [None] * len(records)))
        usable = Evidence.of_all([each for each in found if not isinstance(each, RecordError)])
        judged = zip(usable, self.model.judge(usable, fast=self.fast), strict=True)
        answers = [
            each if isinstance(each, RecordError) else self._tagging(record, *next(judged))
            for record, each in zip(records, found, strict=True)
        ]
        if not self.own:
            return answers
        learnt = any(each.classifier for each in self.own)
        profiles = [profile_of(shipped_model(), each) if learnt else b"" for each in usable]
        scores = iter(own_scores(self.own, profiles))
        return [it.with_scores(next(scores)) if isinstance(it, Tagging) else it for it in answers]

    def _tagging(self, record: Record, evidence: Evidence, verdict: Verdict) -> Tagging:
        votes: dict[str, list[str] | None] = dict.fromkeys(VOTES)
        for name, scores in zip(verdict.stacker.voters, verdict.votes, strict=True):
            if isinstance(voter := self.model.voters.get(name), BoostedVoter | LibVoter):
                vote = "lib" if isinstance(voter, LibVoter) else "adaboost"
                votes[vote] = self._names(scores, scores >= voter.thresholds)
        probabilities = verdict.probabilities
        return Tagging(
            id=record.id,
            url=record.url,
            genres=self._names(probabilities, self.model.chosen(probabilities, verdict.stacker)),
            scores=dict(zip(self.model.genres, probabilities.round(4).tolist(), strict=True)),
            votes=votes,
            basis=_basis(evidence),
            language=evidence.language,
        )

    def _names(self, scores: Scores, chosen: NDArray[np.bool_]) -> list[str]:
        """Name the chosen genres, the likeliest first."""
        genres = sorted(chosen.nonzero()[0].tolist(), key=lambda genre: -scores[genre])
        return [self.genres.names[genre] for genre in genres]


def shipped_model() -> Model:
    """Return the model through which own genres see pages, whichever model gives the others."""
    with _loading:
        return _kept_model(None, load_background().model_id)


@lru_cache(maxsize=2)
def _kept_model(path: Path | None, model_id: str) -> Model:
    """Keep a model between the tasks of a worker, each of which brings a tagger of its own."""
    if model := _loaded.get(model_id):
        return model
    tagger = Tagger.load(path)
    if tagger.model_id != model_id:
        raise ModelError(
            f"The model {tagger.path} is not the one that this work began with: "
            "it was replaced, or this machine has another version."
        )
    return tagger.model


def _views(record: Record, page: Page | None) -> Views | RecordError:
    try:
        return views_of(record, page or record.parse())
    except RecordError as error:
        # Its traceback would keep a refused page alive for the whole batch.
        return type(error)(str(error))


def _basis(evidence: Evidence) -> Basis:
    if "text" in evidence.clues:
        return "page"
    return "result" if "summary" in evidence.clues else "url"

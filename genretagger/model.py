"""A trained model: classifiers that vote, and stackers that weigh their votes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from genretagger.encoder import Encoder
from genretagger.evidence import Evidence, View
from genretagger.stacker import Stacker
from genretagger.voters import Encoded, Scores, Voter, encode
from pagegenre.learning.terms import Terms
from pagegenre.learning.vocabulary import Vocabulary

# Below this doubt the encoder seldom changes a verdict, and it takes most of the time.
MAX_DOUBT = 0.3
HOSTS = "host"


@dataclass(frozen=True)
class Verdict:
    """A record's probabilities, and what they came from. `votes` follow `stacker.voters`."""

    record: Encoded
    stacker: Stacker
    votes: NDArray[np.float64]
    probabilities: Scores

    @property
    def doubt(self) -> float:
        """How many genres it expects to be wrong about."""
        return np.minimum(self.probabilities, 1 - self.probabilities).sum()


@dataclass(frozen=True)
class Model:
    """Voters and stackers, the last from the best informed to one that needs no clue at all."""

    genres: list[str]
    vocabularies: dict[View, Vocabulary]
    voters: dict[str, Voter]
    stackers: list[Stacker]
    encoder: Encoder | None = None
    hosts: Terms | None = None

    def judge(
        self,
        batch: Sequence[Evidence],
        max_doubt: float = MAX_DOUBT,
        *,
        fast: bool = False,
        one_core: bool = False,
    ) -> list[Verdict]:
        """Let the quick voters vote on each record, then the encoder where they are unsure."""
        verdicts = list(map(self._quick_verdict, batch))
        doubtful = {
            place: verdict.stacker.with_encoder
            for place, verdict in enumerate(verdicts)
            if verdict.stacker.with_encoder
            and verdict.doubt > max_doubt
            and not (fast and "english" in batch[place].clues)
        }
        passages = [batch[place].passage(stacker.clues) for place, stacker in doubtful.items()]
        scores = self.encoder.scores(passages, one_core=one_core) if self.encoder else []
        for (place, stacker), score in zip(doubtful.items(), scores, strict=False):
            votes = np.vstack([verdicts[place].votes, score])
            verdicts[place] = Verdict(
                verdicts[place].record, stacker, votes, stacker.probabilities(votes)
            )
        return verdicts

    def _quick_verdict(self, evidence: Evidence) -> Verdict:
        clues = evidence.clues
        if self.hosts and self.hosts.numbers({HOSTS: [evidence.host]})[0] >= 0:
            clues |= {"known"}
        stacker = next(stacker for stacker in self.stackers if clues >= set(stacker.clues))
        record = encode(evidence, self.vocabularies)
        scores = [self.voters[name].score(record) for name in stacker.voters]
        votes = np.reshape(scores, (len(scores), len(self.genres)))
        return Verdict(record, stacker, votes, stacker.probabilities(votes))

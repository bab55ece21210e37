"""Trains the encoder in two rounds: without the held-out fold, then with it.

Only this module and `network` need the `train` extra.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from genretagger.encoder import UNKNOWN, Encoder
from genretagger.evidence import Passage, cut_url, excerpt
from genretagger.training.examples import HELD_OUT_FOLD, TrainingSet
from genretagger.training.network import Network
from genretagger.training.progress import Checkpoints, Track

# Each round's epochs, and its highest learning rate.
_FIRST_ROUND, _SECOND_ROUND = (7, 3e-3), (2, 1e-3)
_BATCH = 64
_WARM_UP = 0.05
_WEIGHT_DECAY = 0.05
# Without some of its pieces, a passage cannot be learnt by heart.
_PIECE_DROPOUT = 0.12
_PAGES_ALSO_AS_RESULTS = 0.3
_SENTENCE_START = re.compile(r"(?<=[.!?。\n])\s*(?=\S)")


def train_encoder(
    pretrained: str,
    table: TrainingSet,
    seed: int,
    jobs: int,
    track: Track,
    checkpoints: Checkpoints,
) -> tuple[Encoder, Encoder]:
    """Return the encoder after the first round, and after the second."""
    torch.set_num_threads(jobs)
    torch.manual_seed(seed)
    usable = table.having(["summary"]) & ~table.of_kind("variation")
    shares = (table.labels[usable].sum(axis=0) + 0.5) / (usable.sum() + 1)
    network = Network(pretrained, torch.tensor(shares, dtype=torch.float32))
    trainer = _Trainer(network, table, seed, track, checkpoints.about([pretrained]))
    is_held_out = (table.folds == HELD_OUT_FOLD) & table.trusted
    first = trainer.descend(np.flatnonzero(usable & ~is_held_out).tolist(), *_FIRST_ROUND)
    return first, trainer.descend(np.flatnonzero(usable).tolist(), *_SECOND_ROUND)


@dataclass(frozen=True)
class _Trainer:
    network: Network
    table: TrainingSet
    seed: int
    track: Track
    checkpoints: Checkpoints

    def descend(self, rows: Sequence[int], epochs: int, peak_rate: float) -> Encoder:
        """Learn from these instances, at a rate that rises to its peak and falls to nothing."""
        network, checkpoints = self.network, self.checkpoints.about([rows, epochs])
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
        done = 0
        if saved := checkpoints.load("descent"):
            done, weights, moments = saved
            network.load_state_dict(weights)
            optimiser.load_state_dict(moments)
        left = range(done, epochs)
        for epoch in self.track(left, total=len(left), description="Training the encoder"):
            rng = random.Random(f"{self.seed} {epochs} {epoch}")
            torch.manual_seed(rng.getrandbits(32))
            batches = self._batches(rows, rng)
            for step, (pieces, its_rows) in enumerate(batches):
                progress = (epoch + (step + 0.5) / len(batches)) / epochs
                rate = peak_rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
                optimiser.param_groups[0]["lr"] = rate
                optimiser.zero_grad()
                self._loss(pieces, its_rows).backward()  # type: ignore[no-untyped-call]
                optimiser.step()
            checkpoints.save("descent", (epoch + 1, network.state_dict(), optimiser.state_dict()))
        return network.export()

    def _batches(self, rows: Sequence[int], rng: random.Random) -> list[tuple[Tensor, list[int]]]:
        """Gather passages of one length, so that none needs padding, and shuffle the batches."""
        split = self.network.export().pieces.split
        by_length = defaultdict[int, list[tuple[list[int], int]]](list)
        for row in rng.sample(rows, len(rows)):
            for pieces in map(split, self._passages(row, rng)):
                by_length[len(pieces)].append((pieces, row))
        lots = [it[n : n + _BATCH] for it in by_length.values() for n in range(0, len(it), _BATCH)]
        rng.shuffle(lots)
        return [(torch.tensor([it for it, _ in lot]), [row for _, row in lot]) for lot in lots]

    def _passages(self, row: int, rng: random.Random) -> Iterator[Passage]:
        evidence = self.table.instances[row].evidence
        passage = evidence.passage(evidence.clues)
        yield _with_parts_missing(passage, rng)
        if "text" in evidence.clues and rng.random() < _PAGES_ALSO_AS_RESULTS:
            yield _with_parts_missing(_as_result(passage, rng), rng)

    def _loss(self, pieces: Tensor, rows: list[int]) -> Tensor:
        kept = torch.where(torch.rand(pieces.shape) < _PIECE_DROPOUT, UNKNOWN, pieces)
        labels, possible = self.table.labels[rows], self.table.possible[rows]
        return (
            losses(self.network(kept), torch.tensor(labels), torch.tensor(possible)).sum() / _BATCH
        )


def losses(log_odds: Tensor, labels: Tensor, possible: Tensor) -> Tensor:
    """Cross-entropy on what is known. A passage with only possible genres has one of them."""
    entropies = functional.binary_cross_entropy_with_logits(
        log_odds, labels.float(), weight=(~possible).float(), reduction="none"
    )
    none_of_them = (functional.logsigmoid(-log_odds) * possible).sum(dim=1)
    some_of_them = torch.log(1e-6 - torch.expm1(none_of_them))
    is_open = possible.any(dim=1) & ~labels.any(dim=1)
    return entropies.sum(dim=1) - some_of_them * is_open


def _with_parts_missing(passage: Passage, rng: random.Random) -> Passage:
    """Now and then leave out what is often missing in use: the URL's path, or all of it, say."""
    draw = rng.random()
    if passage.url and draw < 0.25:
        passage = replace(passage, url=cut_url(passage.url, rng.choice((0, 0, 1, 2))))
    elif draw < 0.4:
        passage = replace(passage, url="")
    draw = rng.random()
    if passage.headings and draw < 0.25:
        return replace(passage, headings="")
    # Some sources have no line breaks, which must not come to mean their genres.
    return replace(passage, text=passage.text.replace("\n", " ")) if draw > 0.9 else passage


def _as_result(passage: Passage, rng: random.Random) -> Passage:
    """Show a page as an engine would. A text's first line stands in for a missing title."""
    title, text = passage.title, passage.text
    first_line, _, rest = text.partition("\n")
    if not title and rest and len(first_line) < 120:
        title, text = first_line, rest
    start = rng.choice([0, *(found.end() for found in _SENTENCE_START.finditer(text[:-100]))])
    return Passage(passage.url, title, "", excerpt(text, start))

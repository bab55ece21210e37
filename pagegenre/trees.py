"""Boosted trees as arrays, walked for all genres at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Trees:
    """Complete binary trees, indexed by genre, round and node. Node n has children 2n+1 and 2n+2.

    An example goes to the second child if its value of `features[n]` is above `thresholds[n]`.
    `votes` holds what a tree would add to the log-odds if it ended at that node.
    """

    features: NDArray[np.int32]
    thresholds: NDArray[np.float32]
    votes: NDArray[np.float32]

    def log_odds(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        """Score one example, given as a dense row."""
        features, thresholds, votes = self._by_node
        passed = values.take(features) > thresholds
        # From the leaves up, each node takes the vote of the child that the example goes to.
        while len(votes) > 1:
            level = passed[len(votes) // 2 - 1 : len(votes) - 1]
            votes = votes[::2] + level * (votes[1::2] - votes[::2])
        return votes[0].sum(axis=1, dtype=np.float64)

    def contributions(self, values: NDArray[np.float32], genre: int) -> NDArray[np.float64]:
        """Share a genre's log-odds out among the features, by how each test moved the vote."""
        features, thresholds, votes = (
            self.features[genre],
            self.thresholds[genre],
            self.votes[genre],
        )
        trees, nodes = np.arange(len(votes)), np.zeros(len(votes), np.intp)
        shares = np.zeros(len(values))
        for _ in range(features.shape[1].bit_length()):
            tested = features[trees, nodes]
            children = 2 * nodes + 1 + (values[tested] > thresholds[trees, nodes])
            np.add.at(shares, tested, votes[trees, children] - votes[trees, nodes])
            nodes = children
        return shares

    @cached_property
    def _by_node(self) -> tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.float32]]:
        """The tests and the leaves' votes, with the node as their first index."""
        leaves = self.votes[..., self.features.shape[2] :]
        features = self.features.astype(np.intp).transpose(2, 0, 1).copy()
        return features, self.thresholds.transpose(2, 0, 1).copy(), leaves.transpose(2, 0, 1).copy()

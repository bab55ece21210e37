"""A page's profile: all that own genres judge it by, as a few kilobytes that can be stored.

It holds the features that the voters read, and the encoder's vector. Markup is left out, so that
examples in HTML, PDF and plain text teach the same, and no stored page need be parsed again.
In a language other than English it holds only the vector. The words would all be rare on the web,
so a genre learnt from them would simply be that language.

The background says what profiles on the web are like, so that a genre needs only its own examples.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from genretagger.evidence import Evidence
from genretagger.model import Model
from pagegenre.page import Page

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]

SLOTS = 2**16
# A rare feature says more of a page's topic than of its genre.
_RARE_WEIGHT = 0.7
# A profile is its scale, then its slots, then a byte for each of them.
_SCALE, _SLOT, _VALUE = np.dtype("<f4"), np.dtype("<u2"), np.dtype("i1")

SHIPPED_BACKGROUND = Path(__file__).with_name("background.npz")

_COMMON_COLUMNS = 5_000
_AXES = 128
# The spread of the encoder's vector, beside features whose length is 1.
_VECTOR_WEIGHT = 0.45


class Features(NamedTuple):
    """A page's columns in the model's vocabulary, their weights, and the encoder's vector."""

    columns: NDArray[np.int32]
    weights: Floats
    vector: Floats

    def without_words(self) -> Self:
        return self._replace(columns=self.columns[:0], weights=self.weights[:0])


def features_of(model: Model, evidence: Evidence) -> Features:
    assert model.encoder
    page = evidence.views["page"]
    plain = Page(evidence.url, page.title, page.main_text, page.main_text)
    [row] = model.vocabularies["page"].encode([plain])
    return Features(
        row.columns, row.weights, model.encoder.vector(evidence.passage(["url", "text"]))
    )


def profile_of(shipped: Model, evidence: Evidence) -> bytes:
    """Return a page's profile. A search result or an address says too little, and has none."""
    if "text" not in evidence.clues:
        return b""
    features = features_of(shipped, evidence)
    if evidence.language not in (None, "en"):
        features = features.without_words()
    return load_background().layout.profile(features)


@dataclass(frozen=True)
class Layout:
    """Which slot holds what: first the vector, then the `common` columns, then all the others.

    The others share their slots. The vector is stored as `(vector - centre) * scale`.
    """

    common: NDArray[np.int32]
    centre: Floats
    scale: Floats

    @property
    def vector_width(self) -> int:
        return len(self.centre)

    @property
    def unshared(self) -> int:
        return self.vector_width + len(self.common)

    def profile(self, features: Features) -> bytes:
        columns, weights, vector = features
        places = self.common.searchsorted(columns)
        is_common = self.common.take(places, mode="clip") == columns
        shared = self.unshared + columns % (SLOTS - self.unshared)
        slots = np.append(np.arange(len(vector)), np.where(is_common, len(vector) + places, shared))
        weights = weights / (np.linalg.norm(weights) or 1) * np.where(is_common, 1, _RARE_WEIGHT)
        values = np.append((vector - self.centre) * self.scale, weights)
        step = np.abs(values).max() / 127
        parts = ((step, _SCALE), (slots, _SLOT), (np.round(values / step), _VALUE))
        return b"".join(np.asarray(part).astype(kind).tobytes() for part, kind in parts)


def unpack(profile: bytes) -> tuple[NDArray[np.uint16], Floats]:
    """Return a profile's slots, of which some may repeat, and their values."""
    count = (len(profile) - _SCALE.itemsize) // (_SLOT.itemsize + _VALUE.itemsize)
    slots = np.frombuffer(profile, _SLOT, count, _SCALE.itemsize)
    values = np.frombuffer(profile, _VALUE, count, _SCALE.itemsize + slots.nbytes)
    return slots, values * np.frombuffer(profile, _SCALE, 1)[0]


def matrix_of(profiles: Sequence[bytes]) -> "csr_array":
    from scipy.sparse import csr_array  # It is slow to import, and tagging does without.

    slots, values = zip(*map(unpack, profiles), strict=True)
    starts = np.cumsum([0, *map(len, slots)])
    return csr_array((np.concatenate(values), np.concatenate(slots), starts), (len(slots), SLOTS))


def have_words(profiles: "csr_array", vector_width: int) -> NDArray[np.bool_]:
    return np.diff(profiles.indptr) > vector_width


@dataclass(frozen=True)
class Background:
    """A Gaussian over profiles: their mean, their main axes, and each slot's remaining variance.

    `axes` span the slots that are not shared, and `spreads` are the variances along them. It holds
    for the model with this id, and profiles of two `version`s do not mix.
    """

    layout: Layout
    mean: Floats
    axes: Floats
    spreads: Floats
    residuals: Floats
    model_id: str
    version: str = ""

    @classmethod
    def of(cls, pages: Sequence[Features], model_id: str) -> Self:
        from sklearn.utils.extmath import randomized_svd

        counts = np.bincount(np.concatenate([page.columns for page in pages]))
        common = np.sort(np.argsort(-counts, kind="stable")[:_COMMON_COLUMNS]).astype(np.int32)
        vectors = np.array([page.vector for page in pages])
        scale = _VECTOR_WEIGHT / vectors.std(axis=0) / vectors.shape[1] ** 0.5
        layout = Layout(common, vectors.mean(axis=0), scale)
        profiles = matrix_of(list(map(layout.profile, pages)))
        mean = profiles.mean(axis=0)
        centred = profiles[:, : layout.unshared].toarray() - mean[: layout.unshared]
        _, lengths, axes = randomized_svd(centred, _AXES, random_state=0)
        spreads = lengths**2 / len(pages)
        residuals = profiles.power(2).mean(axis=0) - mean**2
        residuals[: layout.unshared] -= spreads @ axes**2
        return cls(layout, mean, axes, spreads, residuals.clip(0), model_id)

    def deviation(self, weights: NDArray[np.float64]) -> float:
        """Return the standard deviation of `weights @ profile` over the web."""
        along_axes = self.axes @ weights[: self.layout.unshared]
        return float(np.sqrt(self.spreads @ along_axes**2 + self.residuals @ weights**2))


def save_background(background: Background, path: Path) -> None:
    steps = np.abs(background.axes).max(axis=1, keepdims=True) / 127
    arrays = vars(background.layout) | {
        "model_id": np.array(background.model_id),
        "mean": background.mean.astype(np.float16),
        "axes": np.round(background.axes / steps).astype(np.int8),
        "steps": steps,
        "spreads": background.spreads,
        "deviations": np.sqrt(background.residuals).astype(np.float16),
    }
    np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_background(path: Path = SHIPPED_BACKGROUND) -> Background:
    with np.load(path, allow_pickle=False) as file:
        return Background(
            Layout(file["common"], file["centre"], file["scale"]),
            mean=file["mean"].astype(np.float32),
            axes=file["axes"] * file["steps"],
            spreads=file["spreads"],
            residuals=file["deviations"].astype(np.float32) ** 2,
            model_id=str(file["model_id"]),
            version=hashlib.sha256(path.read_bytes()).hexdigest()[:12],
        )

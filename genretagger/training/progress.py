"""How far a long job has come: shown as it goes, and kept so that it can go on after a stop."""

import hashlib
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

_T = TypeVar("_T")


class Track(Protocol):
    """A function that shows the progress of a loop, as `rich.progress.Progress.track` does."""

    def __call__(
        self, sequence: Iterable[_T], *, total: float, description: str
    ) -> Iterable[_T]: ...


def untracked(sequence: Iterable[_T], *, total: float, description: str) -> Iterable[_T]:
    return sequence


@dataclass(frozen=True)
class Checkpoints:
    """A folder of pickles that only training reads. With no folder, nothing is kept."""

    folder: Path | None = None

    def about(self, inputs: Iterable[object]) -> Self:
        """Return a place of its own for work on these inputs, so that no other is resumed."""
        if self.folder is None:
            return self
        digest = hashlib.sha256(version("genresift").encode())
        for value in inputs:
            digest.update(value if isinstance(value, bytes) else ascii(value).encode())
        return type(self)(self.folder / digest.hexdigest()[:16])

    def load(self, name: str) -> Any | None:
        if self.folder is None or not (self.folder / name).is_file():
            return None
        return pickle.loads((self.folder / name).read_bytes())

    def save(self, name: str, value: object) -> None:
        if self.folder is not None:
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = self.folder / f"{name}.partial"
            partial.write_bytes(pickle.dumps(value))
            partial.replace(self.folder / name)

    def remembered(self, name: str, compute: Callable[[], _T]) -> _T:
        if (value := self.load(name)) is None:
            self.save(name, value := compute())
        return value

"""`--scheduler`: a Dask cluster, which shares tasks out and redoes those that are lost."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from importlib.util import find_spec
from typing import Any, TypeVar

import distributed

from genrebase.errors import UserError

_CONNECT_SECONDS = 10

Item = TypeVar("Item")
Result = TypeVar("Result")

_dask: Any = distributed  # Its functions are not annotated.


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            self._client = _dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from error

    def close(self) -> None:
        self._client.close()

    def check(self, warn: Callable[[str], None]) -> None:
        """Without Genresift, Dask would fail to unpickle the tasks, and not say why."""
        found = self._client.run(find_spec, __package__, on_error="return")
        if not found:
            warn("The cluster has no workers yet; waiting for one.")
        try:
            found["the scheduler"] = self._client.run_on_scheduler(find_spec, __package__)
        except ImportError:
            found["the scheduler"] = None
        for place, spec in found.items():
            if spec is None or isinstance(spec, ImportError):
                raise UserError(f"Install this version of Genresift for {place}, and restart it.")

    def run(
        self, task: Callable[..., Result], items: Sequence[Item], **arguments: object
    ) -> Iterator[tuple[Item, Result | None]]:
        """Yield each item as it is done, with its result: None if it killed every worker."""
        futures = self._client.map(task, items, key="genresift", pure=False, **arguments)
        by_key = {future.key: item for future, item in zip(futures, items, strict=True)}
        for future in _dask.as_completed(futures, loop=self._client.loop):
            try:
                yield by_key[future.key], future.result()
            except _dask.KilledWorker:
                yield by_key[future.key], None
            except (CancelledError, OSError) as error:
                raise UserError(
                    "The cluster was lost. What is finished is kept; run this again to go on."
                ) from error
            # Else the cluster would redo it, should the worker that holds its result die.
            future.release()

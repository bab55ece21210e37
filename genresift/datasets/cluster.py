"""`--scheduler`: hands shards to a Dask cluster, which shares them out and redoes what is lost."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any

import distributed

from genrebase.errors import UserError
from genrebase.workers import Workers
from genresift.datasets.labelling import Settings
from genresift.datasets.shards import Shard, label_shard
from genresift.datasets.summary import Summary
from genretagger.tagger import Tagger

_CONNECT_SECONDS = 10


def label_on_cluster(
    address: str,
    shards: Sequence[Shard],
    tagger: Tagger,
    settings: Settings,
    warn: Callable[[str], None],
) -> Generator[Summary, None, None]:
    """Yield each shard's summary as it is finished."""
    dask: Any = distributed  # Its functions are not annotated.
    with ExitStack() as stack:
        try:
            client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
        stack.enter_context(client)
        _check_installed(client)
        if not client.nthreads():
            warn("The cluster has no workers yet; waiting for one.")
        futures = client.map(_label, shards, key="genresift", pure=False, job=(tagger, settings))
        names = {future.key: shard.name for future, shard in zip(futures, shards, strict=True)}
        for future in dask.as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except dask.KilledWorker:
                yield Summary(broken=[f"{names[future.key]}: Each worker that tried it died."])
            except (CancelledError, OSError) as error:
                raise UserError(
                    "The cluster was lost. What is finished is kept; run this again to go on."
                ) from error
            # Else the cluster would redo it, should the worker that holds its summary die.
            future.release()


def _check_installed(client: Any) -> None:
    """Else Dask would fail to unpickle the tasks, and not say why."""
    found = client.run(find_spec, __package__, on_error="return")
    try:
        found["the scheduler"] = client.run_on_scheduler(find_spec, __package__)
    except ImportError:
        found["the scheduler"] = None
    for place, spec in found.items():
        if spec is None or isinstance(spec, ImportError):
            raise UserError(f"Install this version of Genresift for {place} too, and restart it.")


def _label(shard: Shard, job: tuple[Tagger, Settings]) -> Summary:
    """This runs on a worker."""

    def check_wanted(_: Summary | None = None) -> None:
        # Dask cannot stop a task that has begun. A run removes its drafts when it ends.
        if not shard.drafts.is_dir():
            raise UserError(
                f"A worker does not see {shard.drafts.parents[1]}; "
                "every machine needs the inputs and --out under the same paths."
            )

    check_wanted()
    tagger, settings = job
    with Workers(tagger, 1) as workers:
        return label_shard(shard, workers, settings, check_wanted)

"""Processes that each hold the tagger, started only once there is enough work to pay for them."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing.synchronize import Event
from typing import Generic, Self, TypeVar

from genrebase.errors import UserError

Tagger = TypeVar("Tagger")
Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_BEFORE_STARTING = 50
_TASKS_IN_HAND = 3
_NEEDS_GUARD = (
    "With more than one job, each worker process imports your script again: "
    'keep it in a file, with its work under `if __name__ == "__main__":`, or use jobs=1.'
)


class Workers(Generic[Tagger]):
    """Runs `task(tagger, item)`, here or in one of `jobs` processes."""

    def __init__(self, tagger: Tagger, jobs: int) -> None:
        # True in a new worker while it imports the script, whose work must not be done twice.
        if jobs > 1 and getattr(multiprocessing.current_process(), "_inheriting", False):
            raise SystemExit(_NEEDS_GUARD)
        self.tagger = tagger
        self.jobs = jobs
        self.ahead = 16 * jobs
        """How many tasks to have under way, so that no worker waits for the next."""
        self._submitted = 0
        self._pool: ProcessPoolExecutor | None = None
        self._one_started: Event | None = None
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        with self._lock:
            self._closed = True
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if isinstance(error, BrokenExecutor):
            if self._one_started and not self._one_started.is_set():
                raise UserError(f"A worker process could not start. {_NEEDS_GUARD}") from error
            raise UserError(
                "A worker process died, perhaps for lack of memory; what was saved before is safe."
            ) from error

    def expect_much(self) -> None:
        """Start the processes with the next task, since many are known to follow."""
        self._submitted += _TASKS_BEFORE_STARTING

    def submit(self, task: Callable[[Tagger, Item], Result], item: Item) -> Future[Result]:
        return self._submit(task, item, self.jobs if self.jobs > 1 else 0)

    def map(
        self, task: Callable[[Tagger, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Yield the results in order, reading `items` only a little ahead."""
        return _in_order((self.submit(task, item) for item in items), self.ahead)

    def share(
        self, task: Callable[[Tagger, Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """As `map`, for a caller with little else to do: its process is one of the jobs.

        It takes an item whenever the others have enough, which saves loading the model once more.
        """

        def futures() -> Iterator[Future[Result]]:
            others, under_way = self.jobs - 1, list[Future[Result]]()
            for item in items:
                under_way = [future for future in under_way if not future.done()]
                have_enough = len(under_way) >= _TASKS_IN_HAND * others
                under_way.append(self._submit(task, item, 0 if have_enough else others))
                yield under_way[-1]

        return _in_order(futures(), 2 * _TASKS_IN_HAND * self.jobs)

    def _submit(
        self, task: Callable[[Tagger, Item], Result], item: Item, processes: int
    ) -> Future[Result]:
        """Run a task in a pool of so many processes, or with none, here."""
        with self._lock:
            self._submitted += 1
            if processes and self._submitted > _TASKS_BEFORE_STARTING and not self._closed:
                self._pool = self._pool or self._start_pool(processes)
                return self._pool.submit(task, self.tagger, item)
        future: Future[Result] = Future()
        try:
            future.set_result(task(self.tagger, item))
        except UserError as error:
            future.set_exception(error)
        return future

    def _start_pool(self, processes: int) -> ProcessPoolExecutor:
        if multiprocessing.current_process().daemon:
            raise UserError("A pool's worker may not start processes of its own: use jobs=1 in it.")
        # Forking a process that has threads and SQLite connections is unsafe.
        context = multiprocessing.get_context("spawn")
        self._one_started = context.Event()
        return ProcessPoolExecutor(processes, context, _start_worker, (self._one_started,))


def _in_order(futures: Iterable[Future[Result]], ahead: int) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    for future in futures:
        pending.append(future)
        while pending and (pending[0].done() or len(pending) > ahead):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _start_worker(started: Event) -> None:
    started.set()
    # Ctrl-C is the parent's to handle, and a parent that is killed cannot stop its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

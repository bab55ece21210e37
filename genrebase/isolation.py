"""Runs the parsers of untrusted documents in helper processes, under limits of time and memory.

A few hundred bytes of HTML, Markdown or PDF can cost a parser minutes and gigabytes, and only a
process can be stopped in the middle of C code. The limits are kept by watching the process from
outside, since macOS and Windows have no `setrlimit` that would.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, ParamSpec, TypeVar

from genrebase.errors import RecordError, TooLargeError, UserError

# Processor time, so that a busy or sleeping machine refuses nothing that an idle one accepts.
MAX_SECONDS = 6.0
MAX_MEMORY_BYTES = 750_000_000

_MAX_HELPERS = 4
_WATCH_SECONDS = 0.02
# A process seldom gives memory back, so a helper that has grown past this is replaced.
_MAX_IDLE_BYTES = 200_000_000

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def run_isolated(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Call a module's function in a helper process, from any thread.

    Raises `TooLargeError` past a limit, and `RecordError` if the function fails or crashes.
    """
    answer = _pool.call((function, args, kwargs))
    if isinstance(answer, UserError):
        raise answer
    return answer


class _Pool:
    """The helpers of this process, started when first needed and kept for the next call."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._idle: list[_Helper] = []
        self._free = threading.Semaphore(_MAX_HELPERS)

    def call(self, request: object) -> Any:
        with self._free:
            helper = self._take()
            try:
                answer = helper.call(request)
            except BaseException:
                helper.close()
                raise
            if helper.memory > _MAX_IDLE_BYTES:
                helper.close()
            else:
                self._idle.append(helper)
            return answer

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> "_Helper":
        with suppress(IndexError):
            while not (helper := self._idle.pop()).is_running():
                helper.close()
            return helper
        return _Helper()


class _Helper:
    """One helper process, and the thread that watches it while it works."""

    def __init__(self) -> None:
        import psutil

        self.memory = 0
        self._calls = 0
        self._exceeded: str | None = None
        self._closed = False
        self._busy = threading.Event()
        self._lock = threading.Lock()
        try:
            # Not `multiprocessing`, which imports the caller's script again and is not allowed
            # in Dask's workers. -P keeps the modules in the current folder from being imported.
            self._popen = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(os.getpid())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C and Ctrl-Z are for the parent.
            )
            assert self._popen.stdin
            assert self._popen.stdout
            self._requests, self._answers = self._popen.stdin, self._popen.stdout
            # On Windows, a virtual environment's Python is a launcher with an id of its own.
            self._process = psutil.Process(pickle.load(self._answers))
        except (OSError, EOFError, pickle.UnpicklingError, psutil.Error) as error:
            raise UserError(f"The process that parses pages did not start: {error}.") from error
        threading.Thread(target=self._watch, daemon=True).start()

    def is_running(self) -> bool:
        return self._popen.poll() is None

    def call(self, request: object) -> Any:
        self._calls += 1
        self._busy.set()
        try:
            _send(pickle.dumps(request), self._requests)
            answer = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            answer = RecordError("Its parser crashed; it may be damaged.")
            self._kill()
        with self._lock:
            self._busy.clear()
        if self._exceeded:
            raise TooLargeError(f"It is too complex: parsing it takes over {self._exceeded}.")
        return answer

    def close(self) -> None:
        self._closed = True
        self._busy.set()
        self._kill()
        self._answers.close()
        with suppress(OSError):
            self._requests.close()

    def _kill(self) -> None:
        import psutil

        with suppress(psutil.Error):
            self._process.kill()
        self._popen.wait()

    def _watch(self) -> None:
        import psutil

        watched_call, seconds_before = 0, 0.0
        while self._busy.wait() and not self._closed:
            time.sleep(_WATCH_SECONDS)
            with self._lock, suppress(psutil.Error):
                if not self._busy.is_set():
                    continue
                times = self._process.cpu_times()
                if watched_call != self._calls:
                    watched_call, seconds_before = self._calls, times.user + times.system
                self.memory = self._process.memory_info().rss
                if self.memory > MAX_MEMORY_BYTES:
                    self._exceeded = f"{MAX_MEMORY_BYTES / 1e6:g} MB of memory"
                elif times.user + times.system - seconds_before > MAX_SECONDS:
                    self._exceeded = f"{MAX_SECONDS:g} seconds"
                if self._exceeded:
                    self._process.kill()


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    """Answer requests for as long as the parent lives. This runs in the helper."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What a parser prints must not be taken for an answer.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_exit_with, args=[int(sys.argv[1])], daemon=True).start()
    _send(os.getpid(), answers)
    # Only this thread reads: on Windows, one that waits on standard input deadlocks an import.
    with suppress(EOFError):
        while True:
            _send(_answer(pickle.load(sys.stdin.buffer)), answers)


def _exit_with(parent: int) -> None:
    """End the helper when its parent ends, even in the middle of a parse."""
    try:
        if sys.platform == "win32":
            import psutil

            psutil.Process(parent).wait()
        else:
            before = os.getppid()
            while os.getppid() == before:
                time.sleep(1)
    finally:
        os._exit(0)


def _answer(request: bytes) -> object:
    try:
        function, args, kwargs = pickle.loads(request)
        return function(*args, **kwargs)
    except UserError as error:
        return error
    except (MemoryError, RecursionError):
        return TooLargeError("It is too complex to parse.")
    except Exception as error:  # One document must not end a whole import.
        return RecordError(f"Its parser failed ({type(error).__name__}); it may be damaged.")


_pool = _Pool()
atexit.register(_pool.close)
if sys.platform != "win32":
    # A forked process must not speak to its parent's helpers.
    os.register_at_fork(after_in_child=_pool.reset)

if __name__ == "__main__":
    _serve()

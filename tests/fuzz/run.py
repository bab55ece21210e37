"""Fuzzes one group of parsers with Atheris, guided by coverage. It is no part of the test suite.

    pip install atheris
    python -m tests.fuzz.run json /tmp/fuzz -max_total_time=600

The folder keeps what the fuzzer has learnt. It goes on after a failure, and writes the input and
the traceback of each distinct one to `failures/` there. Further options are libFuzzer's;
`-runs=0` only replays the inputs that are kept.
"""

import sys
import time
import traceback
import warnings
from pathlib import Path

import atheris

_OURS = ["genresift", "index", "pagefiles", "genretagger"]

with atheris.instrument_imports(include=_OURS, enable_loader_override=False):
    from genrebase import isolation
    from tests.fuzz.targets import TARGETS, WORDS

_SLOW_SECONDS = 3


def call_here(request):
    """Stand in for the helper process, whose coverage and tracebacks would be out of sight."""
    function, args, kwargs = request
    return function(*args, **kwargs)


class Fuzzer:
    def __init__(self, name, folder):
        self.name = name
        self.target = TARGETS[name]
        self.corpus, self.failures = folder / name, folder / "failures"
        self.scratch = folder / f"scratch-{name}"
        for path in (self.corpus, self.failures, self.scratch):
            path.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(self.target.seeds()):
            (self.corpus / f"seed-{number}").write_bytes(seed)
        self.found = set()

    def try_input(self, data):
        start = time.process_time()
        try:
            self.target.run(data, self.scratch)
            assert time.process_time() - start < _SLOW_SECONDS, "It is slow."
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in a Rust library is no `Exception`.
            place = traceback.extract_tb(error.__traceback__)[-1]
            name = f"{self.name}-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if name not in self.found:
                self.found.add(name)
                print(f"FAILURE: {name}", flush=True)
                (self.failures / name).write_bytes(data)
                (self.failures / f"{name}.txt").write_text(traceback.format_exc(), errors="replace")


def main(name, folder, *options):
    warnings.simplefilter("error")
    isolation._pool.call = call_here
    fuzzer = Fuzzer(name, Path(folder))
    words = fuzzer.scratch / "words"
    words.write_text("".join('"' + "".join(map("\\x{:02x}".format, it)) + '"\n' for it in WORDS))
    options = (f"-dict={words}", f"-artifact_prefix={fuzzer.failures}/", "-max_len=8192", *options)
    atheris.Setup([sys.argv[0], str(fuzzer.corpus), *options], fuzzer.try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])

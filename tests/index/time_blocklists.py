"""What 100,000 rules add to ten results: python -m tests.index.time_blocklists"""

import random
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

import psutil

from genretagger.records import Record
from genretagger.tagger import Tagger
from index.library import Library
from index.storage import Storage

NAMES = [f"{random.Random(number).getrandbits(40):x}" for number in range(120_000)]


def take(folder):
    """Hosts, paths on two shared hosts, and regular expressions, mixed as in published lists."""
    lines = [f"*://*.{name}.com/*" for name in NAMES[:70_000]]
    lines += [f"*://*.reddit.com/r/{name}/*" for name in NAMES[70_000:85_000]]
    lines += [f"medium.com/@{name}" for name in NAMES[85_000:99_900]]
    lines += [f"/pinterest.+\\/{name}/" for name in NAMES[99_900:100_000]]
    start = time.process_time()
    with Storage(folder) as storage:
        taken = storage.blocklists.take("\n".join(lines).encode(), "list")
    return f"{taken.counts()}, read in {time.process_time() - start:.1f} s"


def milliseconds(library, records):
    start = time.process_time()
    library.annotate(records)
    return 1000 * (time.process_time() - start)


def main():
    forms = ["www.{}.com/a/post"] * 7 + ["www.reddit.com/r/{}/1", "medium.com/@{}/post", "{}.org"]
    choose, tagger, process = random.Random(0).choice, Tagger.load(), psutil.Process()
    batches = [
        [Record(url=f"https://{form.format(choose(NAMES))}") for form in forms] for _ in range(300)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("without", "with")]
        with ProcessPoolExecutor(1, get_context("spawn")) as other_process:
            print(other_process.submit(take, folders[1]).result())
        with Library(folders[0], tagger) as plain, Library(folders[1], tagger) as ruled:
            for batch in batches:
                plain.annotate(batch)
            memory, extra = process.memory_info().rss, []
            for number, batch in enumerate(batches):
                order = (plain, ruled) if number % 2 else (ruled, plain)
                times = {library: milliseconds(library, batch) for library in order}
                extra.append(times[ruled] - times[plain])
            memory = process.memory_info().rss - memory
            blocked = sum(
                "blocked" in each.genres for each in ruled.annotate(list(chain(*batches[:20])))
            )
    print(f"median {statistics.median(extra):.2f} ms more, with {blocked / 20:.1f} of ten blocked")
    print(f"{memory / 1e6:.1f} MB more memory")


if __name__ == "__main__":
    main()

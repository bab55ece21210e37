"""Killing a process at random moments of random work, and checking that it lost nothing.

Every page, note and tag holds a word that is used once, so a search of the export says what is
there. A stand-in tags the pages: loading the model would take longer than a process lives.
"""

import gzip
import itertools
import json
import multiprocessing
import random
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import cast

from genresift.exports import save_entries
from genretagger.corrections import PageCorrection
from genretagger.genres import GenreList
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.tagging import Tagging
from index.engine import indexer
from index.entries import Added
from index.library import Library

_SITES = 8
_GENRES = ("blog", "faq", "poetry")
_SPELLINGS = ("https://{}/a", "http://{}/a/", "https://www.{}/a#top", "https://{}/#/b")
_ACTIONS = ("save", "import", "import", "import", "edit", "restore", "correct", "remove", "export")
_STEPS = 60
_WORD = re.compile(r"w\d{7}x")


class PlainTagger:
    """A stand-in for a model, which gives no page any genre."""

    model_id = "plain"
    genres = GenreList(_GENRES)
    own = ()

    def tag(self, record: Record, page: object = None) -> Tagging:
        return Tagging.empty(record.id, record.url, _GENRES, "page")

    def tag_all(self, records: Sequence[Record], pages: object = None) -> list[Tagging]:
        return list(map(self.tag, records))


@dataclass(frozen=True)
class Step:
    """One thing to do to one site. `word` is new, and `records` are what to add."""

    action: str
    site: str
    word: str
    records: tuple[Record, ...]
    genre: str

    @property
    def corrected_url(self) -> str:
        return f"https://{self.site}/never-saved"


class Trial:
    """A library, the processes that work on it until they are killed, and what it should hold."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.acknowledged = 0
        self._folder = folder
        self._random = random.Random(seed)
        self._new_words = (f"w{number:07}x" for number in itertools.count())
        self._records: dict[str, list[Record]] = {}
        self._promised: dict[str, set[str]] = {}
        self._erased: set[str] = set()
        self._genres: dict[str, set[str]] = {}

    def kill_one(self) -> list[str]:
        """Run and kill one process, and return what is wrong with the library afterwards."""
        steps = [self._step() for _ in range(_STEPS)]
        reports = self._run(steps)
        self.acknowledged += sum(report is not None for report in reports)
        faults = []
        finished = 0
        for report in reports:
            step = steps[finished]
            if report is None:
                faults += self._finished(step)
                finished += 1
            else:
                self._promised.setdefault(step.site, set()).update(report)
        with _open(self._folder) as library:
            text = "\n".join(json.dumps(entry.to_json()) for entry in library.export())
            if finished < len(steps):
                faults += self._interrupted(steps[finished], library)
            return faults + self._check(library, set(_WORD.findall(text)))

    def _step(self) -> Step:
        rng = self._random
        action, site = rng.choice(_ACTIONS), f"site{rng.randrange(_SITES)}.example"
        count = {"save": 1, "import": rng.randint(1, 4)}.get(action, 0)
        records = tuple(self._record(site) for _ in range(count))
        return Step(action, site, next(self._new_words), records, rng.choice(_GENRES))

    def _record(self, site: str) -> Record:
        """Return a new capture or bookmark, or an earlier one again under any address."""
        rng, earlier = self._random, self._records.setdefault(site, [])
        url, word = rng.choice(_SPELLINGS).format(site), next(self._new_words)
        if earlier and rng.random() < 0.3:
            return replace(rng.choice(earlier[-5:]), url=url, note=None, tags=(word,))
        if rng.random() < 0.2:
            return Record(url=url, user_title=word)
        captured = f"{rng.randint(2015, 2025)}-01-01T00:00:00Z"
        earlier.append(Record(url=url, text=word, note=next(self._new_words), captured=captured))
        return earlier[-1]

    def _run(self, steps: list[Step]) -> list[list[str] | None]:
        """Return what the process reported: the words of each write, and None after each step."""
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__])
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=[self._folder, steps, theirs])
        reports = []
        with ours:
            with theirs:
                process.start()
            try:
                # Some die while they start, which is when a killed removal is being finished.
                reports += [ours.recv() for _ in range(self._random.randrange(8))]
                time.sleep(self._random.uniform(0, 0.03))
            finally:
                process.kill()
                process.join()
            with suppress(EOFError):
                while True:
                    reports.append(ours.recv())
        if process.exitcode and process.exitcode > 0:
            raise ChildProcessError("A process failed before it was killed.")
        return reports

    def _finished(self, step: Step) -> list[str]:
        if step.action == "correct":
            self._genres[step.corrected_url] = {step.genre}
        elif step.action == "remove":
            self._removed(step.site)
        elif step.action == "export":
            return self._check_export(step)
        return []

    def _interrupted(self, step: Step, library: Library) -> list[str]:
        """The step that was under way may have happened or not, but not by halves."""
        if step.action == "correct" and step.corrected_url in self._genres:
            self._genres[step.corrected_url].add(step.genre)
        elif step.action == "remove" and not library.search(f"site:{step.site}").total:
            self._removed(step.site)
        elif step.action == "export" and _export_path(self._folder, step).exists():
            return self._check_export(step)
        return []

    def _removed(self, site: str) -> None:
        # Any other may be added again, with an earlier capture's text.
        reusable = {record.text for record in self._records.get(site, [])}
        self._erased |= self._promised.pop(site, set()) - reusable

    def _check_export(self, step: Step) -> list[str]:
        path = _export_path(self._folder, step)
        words = set(_WORD.findall(gzip.decompress(path.read_bytes()).decode()))
        path.unlink()
        return [f"an export lacks {word}" for word in self._all_promised() - words]

    def _check(self, library: Library, stored: set[str]) -> list[str]:
        faults = [f"{word} is lost" for word in self._all_promised() - stored]
        files = (path for path in library.folder.rglob("*") if path.is_file())
        on_disk = set(_WORD.findall(b"".join(map(Path.read_bytes, files)).decode("latin-1")))
        faults += [f"{word} is still on disk" for word in self._erased & (on_disk | stored)]
        for url, genres in self._genres.items():
            if not (found := library.correction_on("page", url)) or found.genres[0] not in genres:
                faults.append(f"the correction of {url} is lost")
        for record in library.export():
            if isinstance(record, Record) and record.text:
                hits = library.search(f'"{record.text}"', limit=100).hits
                if record.url not in [url for hit in hits for url in (hit.key, *hit.also_at)]:
                    faults.append(f"{record.text} is not found")
        return faults

    def _all_promised(self) -> set[str]:
        return set().union(*self._promised.values())


def _open(folder: Path) -> Library:
    return Library(folder / "data", cast(Tagger, PlainTagger()))


def _export_path(folder: Path, step: Step) -> Path:
    return folder / f"{step.word}.jsonl.gz"


def _work(folder: Path, steps: list[Step], pipe: Connection) -> None:
    indexer.SEGMENT_PAGES = 8  # So that kills fall in the writing of segments too.
    with _open(folder) as library:
        for step in steps:
            for words in _do(library, folder, step):
                pipe.send(words)
            pipe.send(None)


def _do(library: Library, folder: Path, step: Step) -> Iterator[list[str]]:
    """Do a step, yielding the words of each write as soon as it is acknowledged."""
    page = library.read(_SPELLINGS[0].format(step.site))
    if step.action == "save":
        library.add(step.records[0])
        yield _words_of(step.records[0])
    elif step.action == "import":
        for answer, record in zip(library.add_many(step.records), step.records, strict=True):
            if isinstance(answer, Added):
                yield _words_of(record)
    elif step.action == "edit" and page:
        library.edit(page.key, {"tags": [*page.details.tags, step.word]})
        yield [step.word]
    elif step.action == "restore" and page and page.copies:
        library.restore(page.key, page.copies[-1].id)
    elif step.action == "correct":
        library.correct(PageCorrection(step.corrected_url, (step.genre,)))
    elif step.action == "remove":
        library.remove(sites=[step.site])
    elif step.action == "export":
        save_entries(library.export(), _export_path(folder, step))


def _words_of(record: Record) -> list[str]:
    return _WORD.findall(json.dumps(record.to_json()))

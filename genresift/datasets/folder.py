"""`--out DIR`: an output for each input, and the receipts by which a run resumes."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from genrebase.errors import UserError
from genresift.datasets.labelling import Settings, explaining_writes
from genresift.datasets.shards import Shard, read_receipt, write_receipt
from genresift.datasets.writing import is_table_name
from genretagger.own.genre import fingerprint
from genretagger.tagger import Tagger
from index.readers.files import WARC_SUFFIXES
from index.readers.inputs import content_suffix, unpacked_name

# Arrow, Dask, Spark and `datasets` pass over a hidden folder.
_STATE = ".genresift"
_SAMPLE_BYTES = 1 << 16


@contextmanager
def planned(
    sources: Sequence[Path], folder: Path, kind: str | None, tagger: Tagger, settings: Settings
) -> Iterator[list[Shard]]:
    """Give the shards for these files, and keep other runs out of the folder meanwhile."""
    state = folder.resolve() / _STATE
    lock = FileLock(state / "lock", blocking=False)
    with explaining_writes(folder):
        state.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout as error:
            raise UserError(f"Another run is writing to {folder}.") from error
    try:
        with explaining_writes(folder):
            _remove_drafts(state)
            plan = _Plan(folder, _options(kind, tagger, settings))
            plan.drafts.mkdir()
            shards = plan.shards(sources, kind)
        yield shards
    finally:
        _remove_drafts(state)
        lock.release()


def _remove_drafts(state: Path) -> None:
    """This also stops what a cluster is still doing for an earlier run."""
    for drafts in state.glob("drafts-*"):
        shutil.rmtree(drafts, ignore_errors=True)


def _options(kind: str | None, tagger: Tagger, settings: Settings) -> dict[str, Any]:
    return {
        "model": tagger.model_id,
        "set of your own genres": fingerprint(tagger.own),
        "--format": kind,
        "--genre": ",".join(sorted(settings.genres)),
        "--prefix": settings.prefix,
        **{f"--{it}-field": getattr(settings.fields, it) for it in ("text", "html", "url")},
    }


class _Plan:
    """Names the outputs, so that no input is written twice and none replaces another's."""

    def __init__(self, folder: Path, options: dict[str, Any]) -> None:
        self._shown = folder
        self._folder = folder.resolve()
        self._options = options
        self._receipts = self._folder / _STATE / "receipts"
        self.drafts = self._folder / _STATE / f"drafts-{uuid.uuid4().hex}"
        self._done: dict[Path, dict[str, Any]] = {}
        for path in sorted(self._receipts.rglob("*.receipt")):
            name = path.relative_to(self._receipts).with_suffix("")
            if (self._folder / name).is_file() and (receipt := read_receipt(path)):
                self._check_options(receipt["facts"]["options"])
                self._done[name] = receipt

    def shards(self, sources: Sequence[Path], kind: str | None) -> list[Shard]:
        # A file's own link is not followed: in a hub's cache, it leads to a hash without a suffix.
        given = {source.parent.resolve() / source.name: source for source in sources}
        contents = {source: _content(source) for source in given}
        names = self._earlier_names(contents)
        taken = set(map(_folded, self._done))
        root = Path(os.path.commonpath([source.parent for source in given]))
        outputs = {self._folder / name for name in self._done}
        for source, shown in given.items():
            if source.resolve() in outputs:
                raise UserError(f"{shown} is an output in that folder; give --out another.")
            if source not in names:
                name = _output_name(source.relative_to(root), kind, taken)
                if os.path.lexists(self._folder / name):
                    raise UserError(
                        f"{self._shown / name} exists and was not written by `classify`; "
                        "give --out another folder."
                    )
                names[source] = name
                taken.add(_folded(name))
        shards = [self._shard(it, str(given[it]), names[it], contents[it]) for it in given]
        for shard in shards:
            if not (summary := shard.finished()):
                shard.output.unlink(missing_ok=True)  # If it is there, its input has changed.
            elif self._done[names[shard.source]]["source"] != str(shard.source):
                write_receipt(shard, summary)
        return shards

    def _shard(self, source: Path, shown: str, name: Path, content: str) -> Shard:
        facts = {"content": content, "modified": source.stat().st_mtime, "options": self._options}
        receipt = self._receipts / f"{name}.receipt"
        return Shard(shown, source, self._folder / name, receipt, self.drafts, facts)

    def _earlier_names(self, contents: dict[Path, str]) -> dict[Path, Path]:
        """Know an input by its path or, once it has moved, by its name and content."""
        by_path = {Path(receipt["source"]): name for name, receipt in self._done.items()}
        moved = {
            (path.name, self._done[name]["facts"]["content"]): name
            for path, name in by_path.items()
            if path not in contents
        }
        found = {
            source: by_path.get(source) or moved.pop((source.name, content), None)
            for source, content in contents.items()
        }
        return {source: name for source, name in found.items() if name}

    def _check_options(self, earlier: dict[str, Any]) -> None:
        changed = [
            f"{name} ({earlier.get(name) or 'none'})"
            for name, value in self._options.items()
            if earlier.get(name) != value
        ]
        if changed:
            raise UserError(
                f"{self._shown} was begun with another {' and '.join(changed)}; "
                "go on as it was begun, or give --out another folder."
            )


def _content(path: Path) -> str:
    """Tell files apart without reading them whole."""
    try:
        size = path.stat().st_size
        digest = hashlib.sha256()
        with path.open("rb") as file:
            for start in (0, max(size - _SAMPLE_BYTES, 0)):
                file.seek(start)
                digest.update(file.read(_SAMPLE_BYTES))
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    return f"{size}:{digest.hexdigest()[:16]}"


def _output_name(relative: Path, kind: str | None, taken: set[str]) -> Path:
    stem = unpacked_name(relative).stem
    if kind:
        ending = f".{kind}"
    elif is_table_name(relative):
        ending = relative.name.removeprefix(stem)
    else:
        ending = ".jsonl.gz" if content_suffix(relative) in {".json", *WARC_SUFFIXES} else ".jsonl"
    name, number = relative.with_name(stem + ending), 1
    while _folded(name) in taken:
        number += 1
        name = relative.with_name(f"{stem}-{number}{ending}")
    return name


def _folded(name: Path) -> str:
    return str(name).casefold()

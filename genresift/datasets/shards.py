"""`--out DIR`: an output for each input, here or on a cluster, and receipts to resume by."""

import ctypes
import hashlib
import json
import os
import platform
import shutil
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from genrebase.errors import RecordError, UserError
from genrebase.extras import require
from genrebase.wording import counted
from genrebase.workers import Workers
from genresift.datasets import outputs
from genresift.datasets.outputs import explaining_writes, is_parquet_name
from genresift.datasets.reports import Reporter
from genresift.datasets.runs import Input, Options, Progress, Totals
from genretagger.own.snapshot import Snapshot
from genretagger.tagger import Tagger
from pagefiles.jsonfile import Shape, add_columns
from pagefiles.streams import content_suffix, unpacked_name
from pagefiles.warc import WARC_SUFFIXES

if TYPE_CHECKING:
    from genresift.datasets.cluster import Cluster

# Arrow, Dask, Spark and `datasets` pass over a hidden folder.
_STATE = ".genresift"
_OWN_GENRES = "own-genres.json"
_SAMPLE_BYTES = 1 << 16


@dataclass(frozen=True)
class Shard:
    """One input and its output. `name` is as the user knows it; the paths hold on a worker too.

    `facts` are what the output is made from. `columns` are those that it shares with the other
    outputs, if it must. A shard is finished when its receipt states both, and its output as it is.
    """

    name: str
    source: Path
    output: Path
    receipt: Path
    drafts: Path
    facts: dict[str, Any]
    columns: dict[str, Shape] = field(default_factory=dict)

    def finished(self) -> Totals | None:
        receipt = _read_json(self.receipt)
        if not (receipt and receipt["facts"] == self.facts and self.output.is_file()):
            return None
        is_whole = receipt.get("output") == _content(self.output)
        if is_whole and self.columns in ({}, receipt["columns"]):
            return Totals.from_json(receipt["totals"])
        return None

    @property
    def shares_columns(self) -> bool:
        """A folder of Parquet is read as one table, while JSON's types go by each file's values."""
        return is_parquet_name(self.output) and not is_parquet_name(self.source)


def own_genres_of(folder: Path) -> Snapshot | None:
    """Return the own genres that the outputs in a folder were begun with, if it has any outputs."""
    with explaining_writes(folder):
        kept = _read_json(folder / _STATE / _OWN_GENRES) if any(_receipts(folder)) else None
    return Snapshot.from_json(kept) if kept else None


def label_folder(
    inputs: Sequence[Input],
    out: Path,
    workers: Workers[Tagger],
    options: Options,
    reporter: Reporter,
    *,
    kind: str | None = None,
    scheduler: str | None = None,
) -> None:
    with ExitStack() as stack:
        with explaining_writes(out):
            drafts = stack.enter_context(_locked(out))
            plan = _Plan(out, drafts, _stated(kind, workers.tagger, options))
            shards = plan.shards(inputs, kind, reporter.say)
            # It names pages and sites of the user's, and a data set is often shared.
            _write_json(drafts.parent / _OWN_GENRES, options.own.to_json(), drafts, 0o600)
        cluster = None
        if scheduler:
            require("dask")
            from genresift.datasets.cluster import Cluster

            cluster = stack.enter_context(closing(Cluster(scheduler)))
            cluster.check(reporter.say)
        due = []
        for shard in _with_shared_columns(shards, plan.columns, options, cluster):
            if totals := shard.finished():
                reporter.add(replace(totals, problems=[]))
            else:
                due.append(shard)
        if done := len(shards) - len(due):
            reporter.say(f"{done:,} of {counted(len(shards), 'file')} finished already.")
        results = (
            cluster.run(_label_on_worker, due, job=(workers.tagger, options))
            if cluster
            else ((it, _label(it, workers, options, reporter.progress)) for it in due)
        )
        for number, (shard, totals) in enumerate(results, done + 1):
            reporter.description = f"{number:,} of {len(shards):,} files; rows"
            reporter.add(totals or Totals(broken=[f"{shard.name}: Each of its workers died."]))
    if broken := len(reporter.total.broken):
        reporter.say(f"No new output for {counted(broken, 'file')}; run this again to retry.")


def _with_shared_columns(
    shards: list[Shard], columns: dict[str, Shape], options: Options, cluster: "Cluster | None"
) -> list[Shard]:
    """Widen the finished outputs' `columns` by those of the inputs that are still to be read."""
    new = [shard for shard in shards if shard.shares_columns and not shard.finished()]
    results = (
        cluster.run(_columns, new, options=options)
        if cluster
        else ((shard, _columns(shard, options)) for shard in new)
    )
    for _, found in sorted(results, key=lambda it: it[0].name):
        add_columns(columns, found or {})
    return [replace(shard, columns=columns) if shard.shares_columns else shard for shard in shards]


def _columns(shard: Shard, options: Options) -> dict[str, Shape]:
    with suppress(RecordError), ExitStack() as stack:  # Labelling it will say why it fails.
        return Input(str(shard.source), {}).open(options.fields, stack).columns
    return {}


def _label(shard: Shard, workers: Workers[Tagger], options: Options, progress: Progress) -> Totals:
    """Write a shard whole or not at all. Doing so twice, even at once, gives the same file."""
    # A worker may have died between finishing this and saying so.
    if done := shard.finished():
        return done
    draft = shard.drafts / f"{uuid.uuid4().hex}{''.join(shard.output.suffixes[-2:])}"
    with ExitStack() as stack, explaining_writes(shard.output):
        stack.callback(draft.unlink, missing_ok=True)
        try:
            # The output's folders have the names of the input's, and so its partition's columns.
            table = Input(str(shard.source), {}).open(options.fields, stack)
        except RecordError as error:
            return Totals(broken=[f"{shard.name}: {error}"])
        totals = outputs.write_labelled(draft, [table], shard.columns, workers, options, progress)
        if totals.broken:
            return Totals(broken=totals.broken)
        receipt = {"source": str(shard.source), "facts": shard.facts, "columns": shard.columns}
        receipt |= {"output": _content(draft), "totals": vars(totals)}
        # The receipt goes first: alone it means nothing, while an output alone is a stranger's.
        _write_json(shard.receipt, receipt, shard.drafts)
        shard.output.parent.mkdir(parents=True, exist_ok=True)
        outputs.put_in_place(draft, shard.output)
    return totals


def _label_on_worker(shard: Shard, job: tuple[Tagger, Options]) -> Totals:
    def check_wanted(_: Totals | None = None) -> None:
        # Dask cannot stop a task that has begun. A run removes its drafts when it ends.
        if not shard.drafts.is_dir():
            raise UserError(
                f"A worker does not see {shard.drafts.parents[1]}; "
                "every machine needs the inputs and --out under the same paths."
            )

    check_wanted()
    _reuse_freed_memory()
    tagger, options = job
    with Workers(tagger, 1) as workers:
        return _label(shard, workers, options, check_wanted)


def _reuse_freed_memory() -> None:
    """Dask tells glibc to give back freed memory at once, which makes tagging a third slower."""
    if platform.libc_ver()[0] == "glibc":
        # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, at the sizes that glibc reaches by itself.
        for option, size in ((-1, 64 << 20), (-3, 32 << 20)):
            ctypes.CDLL(None).mallopt(option, size)


@contextmanager
def _locked(folder: Path) -> Iterator[Path]:
    """Keep other runs out of the folder, and give one for this run's drafts."""
    state = folder.resolve() / _STATE
    state.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(state / "lock").acquire(blocking=False)
    except Timeout as error:
        raise UserError(f"Another run is writing to {folder}.") from error
    with lock:
        try:
            _remove_drafts(state)
            (drafts := state / f"drafts-{uuid.uuid4().hex}").mkdir()
            yield drafts
        finally:
            _remove_drafts(state)


def _remove_drafts(state: Path) -> None:
    """This also stops what a cluster is still doing for an earlier run."""
    for drafts in state.glob("drafts-*"):
        shutil.rmtree(drafts, ignore_errors=True)


def _stated(kind: str | None, tagger: Tagger, options: Options) -> dict[str, Any]:
    """Return what shapes an output, under the names by which the user knows it."""
    return {
        "model": tagger.model_id,
        "--fast": tagger.fast,
        "--format": kind,
        "--genre": ",".join(sorted(options.genres)),
        "--exclude": ",".join(sorted(options.exclude)),
        "--min-score": options.min_score,
        "--keep": ",".join(options.keep),
        "--prefix": options.prefix,
        **{f"--{it}-field": getattr(options.fields, it) for it in ("text", "html", "url")},
    }


class _Plan:
    """Names the outputs, so that no input is written twice and none replaces another's."""

    def __init__(self, folder: Path, drafts: Path, options: dict[str, Any]) -> None:
        self._shown, self._folder = folder, folder.resolve()
        self._drafts, self._options = drafts, options
        self._done = dict(_receipts(self._folder))
        self.columns: dict[str, Shape] = {}
        for receipt in self._done.values():
            self._check_options(receipt["facts"]["options"])
            add_columns(self.columns, receipt.get("columns", {}))

    def shards(
        self, inputs: Sequence[Input], kind: str | None, say: Callable[[str], None]
    ) -> list[Shard]:
        given = {_absolute(each.name): each for each in inputs}
        contents = {source: _content(source) for source in given}
        names, root = self._earlier_names(contents), _root(given)
        taken = {str(name).casefold() for name in self._done}
        written = {self._folder / name for name in self._done}
        shards = []
        for source, each in given.items():
            if source.resolve() in written:
                raise UserError(f"{each.name} is an output in that folder; give --out another.")
            name = names.get(source) or _output_name(source.relative_to(root), kind, taken)
            if source not in names and os.path.lexists(self._folder / name):
                raise UserError(
                    f"{self._shown / name} exists and was not written by `classify`; "
                    "give --out another folder."
                )
            taken.add(str(name).casefold())
            facts = {"content": contents[source], "modified": source.stat().st_mtime}
            facts["options"] = self._options
            output, receipt = self._folder / name, _receipt_path(self._folder, name)
            shards.append(Shard(each.name, source, output, receipt, self._drafts, facts))
        self._follow_inputs({name: source for source, name in names.items()}, say)
        return shards

    def _earlier_names(self, contents: dict[Path, str]) -> dict[Path, Path]:
        """Know an input by its path or, once it has been moved or renamed, by its content."""
        names, moved = {}, defaultdict(list)
        for name, receipt in self._done.items():
            if (source := Path(receipt["source"])) in contents:
                names[source] = name
            else:
                moved[receipt["facts"]["content"]].append(name)
        for source, content in contents.items():
            if source not in names and moved[content]:
                names[source] = moved[content].pop(0)
        return names

    def _follow_inputs(self, sources: dict[Path, Path], say: Callable[[str], None]) -> None:
        for name, receipt in self._done.items():
            if name not in sources:
                if not Path(receipt["source"]).exists():
                    say(f"{self._shown / name} stays, but its input {receipt['source']} is gone.")
            elif receipt["source"] != str(sources[name]):
                moved = receipt | {"source": str(sources[name])}
                _write_json(_receipt_path(self._folder, name), moved, self._drafts)

    def _check_options(self, earlier: dict[str, Any]) -> None:
        changed = [
            f"{name} ({earlier.get(name) or 'none'})"
            for name, value in self._options.items()
            if (earlier.get(name) or None) != (value or None)
        ]
        if changed:
            raise UserError(
                f"{self._shown} was begun with another {' and '.join(changed)}; "
                "go on as it was begun, or give --out another folder."
            )


def _absolute(source: str) -> Path:
    if not os.path.isfile(source):  # noqa: PTH113 - Path would raise on a long URL.
        raise UserError(
            f"{source} is no file, nor a folder of tables or web archives. "
            "Other sources need a file as --out, such as labelled.jsonl."
        )
    # The names are kept where links lead elsewhere: in a hub's cache, to a hash without a suffix.
    return Path(os.path.abspath(source))  # noqa: PTH100


def _root(inputs: dict[Path, Input]) -> Path:
    """Return the folder whose tree the outputs repeat. That of a partition is always in it."""
    try:
        return Path(os.path.commonpath([it.parents[len(inputs[it].partition)] for it in inputs]))
    except ValueError as error:
        raise UserError("The inputs lie on several drives; label one drive at a time.") from error


def _output_name(relative: Path, kind: str | None, taken: set[str]) -> Path:
    stem = unpacked_name(relative).stem
    if kind:
        ending = f".{kind}"
    elif outputs.is_output_name(relative):
        ending = relative.name.removeprefix(stem)
    else:
        ending = ".jsonl.gz" if content_suffix(relative) in {".json", *WARC_SUFFIXES} else ".jsonl"
    name, number = relative.with_name(stem + ending), 1
    while str(name).casefold() in taken:
        number += 1
        name = relative.with_name(f"{stem}-{number}{ending}")
    return name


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


def _receipt_path(folder: Path, name: Path) -> Path:
    return folder / _STATE / "receipts" / f"{name}.receipt"


def _receipts(folder: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield the name of each output in the folder, with its receipt."""
    receipts = folder / _STATE / "receipts"
    for path in sorted(receipts.rglob("*.receipt")):
        name = path.relative_to(receipts).with_suffix("")
        if (folder / name).is_file() and (receipt := _read_json(path)):
            yield name, receipt


def _read_json(path: Path) -> dict[str, Any] | None:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise UserError(f"{path} is damaged; delete it and its output to redo them.") from error


def _write_json(path: Path, value: object, drafts: Path, mode: int = 0o666) -> None:
    (draft := drafts / uuid.uuid4().hex).touch(mode)
    with draft.open("w") as file:
        json.dump(value, file)
        file.flush()
        os.fsync(file.fileno())
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)

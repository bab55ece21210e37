"""`--out DIR`: works through the shards that are not finished, here or on a cluster."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from genrebase.errors import UserError
from genrebase.extras import require
from genrebase.wording import counted
from genrebase.workers import Workers
from genresift.datasets.folder import planned
from genresift.datasets.labelling import Settings
from genresift.datasets.reporting import Reporter
from genresift.datasets.shards import label_shard
from genretagger.tagger import Tagger

_BYTES_WORTH_WORKERS = 1_000_000


def label_folder(
    sources: Sequence[str],
    out: Path,
    workers: Workers[Tagger],
    settings: Settings,
    reporter: Reporter,
    *,
    kind: str | None,
    scheduler: str | None,
) -> None:
    for source in sources:
        if not os.path.isfile(source):  # noqa: PTH113 - Path would raise on a long URL.
            raise UserError(
                f"{source} is no file, nor a folder of tables or web archives. "
                "Other sources need a file as --out, such as labelled.jsonl."
            )
    with planned(list(map(Path, sources)), out, kind, workers.tagger, settings) as shards:
        due = []
        for shard in shards:
            if summary := shard.finished():
                reporter.add(replace(summary, problems=[]))
            else:
                due.append(shard)
        done = len(shards) - len(due)
        if done:
            reporter.say(f"{done:,} of {counted(len(shards), 'file')} finished already.")
        if scheduler and due:
            require("dask")
            from genresift.datasets.cluster import label_on_cluster

            summaries = label_on_cluster(scheduler, due, workers.tagger, settings, reporter.say)
        else:
            if sum(shard.source.stat().st_size for shard in due) > _BYTES_WORTH_WORKERS:
                workers.expect_much()
            summaries = (label_shard(it, workers, settings, reporter.progress) for it in due)
        with closing(summaries):
            for number, summary in enumerate(summaries, done + 1):
                reporter.description = f"{number:,} of {len(shards):,} files; rows"
                reporter.add(summary)
    if broken := len(reporter.total.broken):
        reporter.say(f"No output for {counted(broken, 'file')}; run this again to retry.")

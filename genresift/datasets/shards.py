"""One input of `--out DIR` and its output: the unit of work here and on a cluster alike."""

import json
import os
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genrebase.errors import RecordError, UserError
from genrebase.workers import Workers
from genresift.datasets.labelling import Progress, Settings, explaining_writes, write_labelled
from genresift.datasets.sources import open_table
from genresift.datasets.summary import Summary
from genretagger.tagger import Tagger


@dataclass(frozen=True)
class Shard:
    """`name` is the source as the user knows it. The paths are absolute, to hold on a worker.

    `facts` are what the output is made from, and go in its receipt. A shard is finished when its
    output exists and its receipt states the same facts.
    """

    name: str
    source: Path
    output: Path
    receipt: Path
    drafts: Path
    facts: dict[str, Any]

    def finished(self) -> Summary | None:
        receipt = read_receipt(self.receipt)
        if receipt and receipt["facts"] == self.facts and self.output.is_file():
            return Summary.from_json(receipt["summary"])
        return None


def read_receipt(path: Path) -> dict[str, Any] | None:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise UserError(f"{path} is damaged; delete it and its output to redo them.") from error


def label_shard(
    shard: Shard, workers: Workers[Tagger], settings: Settings, progress: Progress
) -> Summary:
    """Write a shard whole or not at all. Doing so twice, even at once, gives the same file."""
    # A worker may have died between finishing this and saying so.
    if done := shard.finished():
        return done
    draft = shard.drafts / uuid.uuid4().hex
    with ExitStack() as stack, explaining_writes(shard.output):
        stack.callback(draft.unlink, missing_ok=True)
        try:
            table = open_table(str(shard.source), settings.fields, stack, keep_columns=True)
        except RecordError as error:
            return Summary(broken=[f"{shard.name}: {error}"])
        with draft.open("wb") as file:
            summary = write_labelled(file, shard.output, [table], workers, settings, progress)
        if summary.broken:
            return Summary(broken=summary.broken)
        # The receipt goes first: alone it means nothing, while an output alone is a stranger's.
        write_receipt(shard, summary)
        shard.output.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(shard.output)
    return summary


def write_receipt(shard: Shard, summary: Summary) -> None:
    draft = shard.drafts / uuid.uuid4().hex
    with draft.open("w") as file:
        json.dump(
            {"source": str(shard.source), "facts": shard.facts, "summary": vars(summary)}, file
        )
        file.flush()
        os.fsync(file.fileno())
    shard.receipt.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(shard.receipt)

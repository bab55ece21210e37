"""Processes to be killed. They are forked from one that has done the slow imports already."""

import itertools
import multiprocessing
import os
import sys
import time
from contextlib import suppress

import index.ingest.intake  # noqa: F401
import server.app  # noqa: F401
from genresift.cli import main
from genretagger.tagger import Tagger
from index.engine import indexer
from index.ingest import maintenance, stream
from index.library import Library
from tests.index.pages import page

TAGGER = Tagger.load()
TAGGER.tag(page("warm", "up"))


def entry(name):
    return page(name, f"Notes on the harbour, entry {name}.", "faq")


def keep_the_index_busy():
    """Write segments every few pages, so that kills fall there as often as in a commit."""
    indexer.SEGMENT_PAGES = 16
    stream._BATCH_ENTRIES = maintenance._SAVES_PER_SEGMENT = 4


def endless(prefix):
    return (entry(f"{prefix}n{n}") for n in itertools.count())


def add_for_ever(pipe, folder, prefix):
    keep_the_index_busy()
    with Library(folder, TAGGER) as library:
        for added in library.add_many(endless(prefix)):
            pipe.send(added.tagging.url)


def add_with_workers(pipe, folder):
    with Library(folder, TAGGER) as library:
        for number, _ in enumerate(library.add_many(endless("w"), jobs=2)):
            if number == 60:
                pipe.send([worker.pid for worker in multiprocessing.active_children()])


def command(pipe, folder, *arguments):
    keep_the_index_busy()
    os.environ["GENRESIFT_DATA"] = str(folder)
    sys.stdout = os.fdopen(pipe.fileno(), "w")
    Tagger.load = lambda _: TAGGER
    with suppress(SystemExit):
        main(arguments)
    time.sleep(60)

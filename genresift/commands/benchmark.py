"""`genresift benchmark`"""

import itertools
import os
import platform
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click

from genrebase.extras import require
from genresift.terminal import print_json, warn

_PARTS = ("tagging", "add", "search", "scale", "annotate", "start", "growth", "clients", "kills")
# These need more extras than the rest.
_ON_REQUEST = ("datasets",)
_WHOSE = (
    "In Genresift the index's files and term dictionary are Whoosh's; analysis, the layout of "
    "postings, matching, scoring and snippets are its own."
)
_count = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.argument("corpus", nargs=-1, required=True, type=click.Path(exists=True))
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(_PARTS + _ON_REQUEST),
    help="Run this part; repeatable. datasets is run only if named.",
)
@click.option("--pages", type=_count, help="Use no more than this many pages of the corpus.")
@click.option(
    "--texts",
    type=click.Path(exists=True),
    help="Texts for datasets; tagging times 100 against xlm-roberta-base, which is downloaded.",
)
@click.option("--rows", type=_count, default=10_000, help="Texts in a data set.")
@click.option("--queries", type=_count, default=300, help="Searches to time.")
@click.option("--growth", type=click.IntRange(min=100), default=50_000, help="Pages to grow to.")
@click.option(
    "--scale", type=click.IntRange(min=100), default=100_000, help="Real-length pages to search."
)
@click.option("--clients", type=_count, default=20, help="Clients at once.")
@click.option("--seconds", type=_count, default=60, help="How long the clients go on.")
@click.option("--kills", type=_count, default=1000, help="Processes to kill at their work.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per figure.")
def benchmark(
    corpus: tuple[str, ...],
    only: tuple[str, ...],
    pages: int | None,
    texts: str | None,
    as_json: bool,
    **sizes: int,
) -> None:
    """Measure speed and memory beside other libraries, in a scratch folder.

    CORPUS is files or folders of HTML pages, or of records that hold them. Run it on an idle
    machine.

    \b
    Examples:
      genresift benchmark corpus/pages
      genresift benchmark pages.jsonl --pages 500 --only add --only search
    """
    require("bench")
    from genresift.benchmark.suite import Sizes, Suite
    from genretagger.records import Record
    from index.readers.items import RecordItem
    from index.readers.sources import read_source

    def read(sources: tuple[str, ...], field: str, limit: int | None) -> Iterator[Record]:
        items = itertools.chain.from_iterable(map(read_source, sources))
        records = (item.record for item in items if isinstance(item, RecordItem))
        return itertools.islice((record for record in records if getattr(record, field)), limit)

    plain = list(read((texts,) if texts else (), "text", sizes["rows"]))
    with (
        tempfile.TemporaryDirectory(prefix="genresift-benchmark-") as scratch,
        closing(Suite(Path(scratch), read(corpus, "html", pages), plain, Sizes(**sizes))) as suite,
    ):
        machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
        warn(f"{suite.page_count:,} pages; {machine}, Python {platform.python_version()}")
        warn(_WHOSE)
        for part in (part for part in _PARTS + _ON_REQUEST if part in (only or _PARTS)):
            if not as_json:
                click.secho(f"\n{part}", bold=True)
            for figure in getattr(suite, part)():
                if as_json:
                    print_json({"part": part} | figure.to_json())
                else:
                    click.echo(figure)

"""`genresift benchmark`"""

import os
import platform
import tempfile
from pathlib import Path
from typing import Any

import click

from genrebase.extras import require
from genresift.terminal import print_json, warn

_USUAL = "tagging add search scale annotate workers start kills".split()
# These need more inputs or extras than the rest.
_ON_REQUEST = ["crawl", "datasets"]
_existing = click.Path(exists=True, path_type=Path)
_count = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.argument("corpus", nargs=-1, required=True, type=_existing)
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(_USUAL + _ON_REQUEST),
    help="Run this part; repeatable. crawl and datasets are run only if named.",
)
@click.option("--pages", type=_count, help="Use no more than this many pages of the corpus.")
@click.option("--texts", type=_existing, help="Real texts, for datasets.")
@click.option("--results", type=_existing, help="Real search results, for annotate and workers.")
@click.option("--test", type=_existing, help="Labelled texts, for crawl.")
@click.option("--train", type=_existing, multiple=True, help="Labelled records for fastText.")
@click.option(
    "--fasttext",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to keep the trained fastText; one that is there is used.",
)
@click.option(
    "--baseline",
    type=click.Path(exists=True, dir_okay=False, executable=True),
    metavar="PYTHON",
    help="The Python of another installation, to compare in annotate and start.",
)
@click.option("--rows", type=_count, default=10_000, help="Texts in a data set.")
@click.option("--queries", type=_count, default=300, help="Searches, or pages of results, to time.")
@click.option(
    "--scale", type=click.IntRange(min=100), default=100_000, help="Real-length pages to search."
)
@click.option("--kills", type=_count, default=1000, help="Processes to kill at their work.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per figure.")
def benchmark(only: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Measure speed and memory beside other libraries, in a scratch folder.

    CORPUS is files or folders of HTML pages, or of records that hold them. Run it on an idle
    machine.

    \b
    Examples:
      genresift benchmark corpus/pages
      genresift benchmark pages.jsonl --pages 500 --only add --only search
    """
    require("bench")
    from genresift.benchmark.suite import Suite, SuiteOptions

    with tempfile.TemporaryDirectory(prefix="genresift-benchmark-") as scratch:
        suite = Suite(Path(scratch), SuiteOptions(**options))
        machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
        warn(f"{suite.page_count:,} pages; {machine}, Python {platform.python_version()}")
        for part in (part for part in _USUAL + _ON_REQUEST if part in (only or _USUAL)):
            if not as_json:
                click.secho(f"\n{part}", bold=True)
            for figure in getattr(suite, part)():
                if as_json:
                    print_json({"part": part} | figure._asdict())
                else:
                    click.echo(figure)

"""`genresift classify`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genresift.commands.opening import load_tagger
from genresift.commands.options import jobs_option, json_option, model_option
from genresift.terminal import warn

if TYPE_CHECKING:
    from genresift.datasets.summary import Summary

_FORMATS = ("parquet", "csv", "jsonl", "jsonl.gz", "jsonl.zst")
_CHARTS = (".svg", ".png", ".pdf")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--out",
    metavar="FILE|DIR",
    help="Write the rows with their genres: to a .csv, .parquet or .jsonl file, or to a folder "
    "with a file for each input, where a stopped run resumes.",
)
@click.option("--text-field", metavar="F", help="The column with the text, such as body.")
@click.option("--html-field", metavar="F", help="The column with the HTML.")
@click.option("--url-field", metavar="F", help="The column with the address, such as metadata.url.")
@click.option("--genre", "genres", multiple=True, metavar="G", help="Keep only rows of this genre.")
@click.option("--prefix", default="", help="Put this before the names of the new columns.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="What to write in a folder.  [default: as each input]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Hand the files to this Dask cluster.")
@click.option(
    "--chart",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the share of each genre, as SVG, PNG or PDF.",
)
@click.option("--explain", is_flag=True, help="Show the features that decided each genre.")
@json_option
@jobs_option
@model_option
def classify(
    sources: tuple[str, ...],
    out: str | None,
    text_field: str | None,
    html_field: str | None,
    url_field: str | None,
    genres: tuple[str, ...],
    prefix: str,
    kind: str | None,
    scheduler: str | None,
    chart: Path | None,
    explain: bool,
    as_json: bool,
    jobs: int,
    model: Path | None,
) -> None:
    """Say what genres pages or a data set's rows are, without storing them.

    A SOURCE is CSV, Parquet, JSON Lines, WARC, WET, a folder of those, or anything that `add`
    takes. Of a table, the columns url, html, text, title and snippet are read. A URL is judged by
    its spelling and never fetched.

    \b
    Examples:
      genresift classify https://example.com/forum/viewtopic.php?t=42
      genresift classify saved-page.html --explain
      genresift classify pages.csv --out labelled.csv
      genresift classify crawl.jsonl.zst --url-field metadata.url --genre recipe --out r.parquet
      genresift classify shards/ --out labelled/ --scheduler tcp://localhost:8786
    """
    # Each job has a core, and NumPy reads this when it is imported.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from genrebase.workers import Workers
    from genresift.datasets.fields import Fields
    from genresift.datasets.labelling import Settings
    from genresift.datasets.listing import expanded
    from genresift.datasets.many_files import label_folder
    from genresift.datasets.one_file import label_file
    from genresift.datasets.printing import print_taggings
    from genresift.datasets.reporting import Reporter

    is_folder = out is not None and _is_folder(out)
    _check_usage(out, is_folder, explain, prefix, kind, scheduler)
    _check_chart(chart, sources)
    tagger = load_tagger(model)
    fields = Fields(text=text_field, html=html_field, url=url_field)
    settings = Settings(fields, tagger.genres.resolve(genres), prefix)
    path = Path(out) if out else None
    with Workers(tagger, jobs) as workers, Reporter() as reporter:
        progress, total = reporter.progress, reporter.total
        names = expanded(sources, path, total.skipped, wants_tables=bool(out or fields.named))
        if path is None:
            reporter.add(
                print_taggings(
                    names, workers, settings, progress, explained=explain, as_json=as_json
                )
            )
        elif is_folder:
            label_folder(names, path, workers, settings, reporter, kind=kind, scheduler=scheduler)
        else:
            reporter.add(label_file(names, path, workers, settings, progress))
    _conclude(total, out, chart, as_json)


def _is_folder(out: str) -> bool:
    from genresift.datasets.writing import is_table_name

    if out.endswith(("/", os.sep)) or (out and Path(out).is_dir()):
        return True
    if is_table_name(Path(out)):
        return False
    if Path(out).suffix or out in ("", "-"):
        raise click.BadParameter(
            "end a file's name in .csv, .tsv, .jsonl or .parquet, and a folder's in a slash.",
            param_hint="--out",
        )
    return True


def _check_usage(
    out: str | None,
    is_folder: bool,
    explain: bool,
    prefix: str,
    kind: str | None,
    scheduler: str | None,
) -> None:
    if out and explain:
        raise click.UsageError("--explain prints its reasons, so it does not go with --out.")
    if prefix and not out:
        raise click.UsageError("--prefix needs --out.")
    if (kind or scheduler) and not is_folder:
        raise click.UsageError(f"{'--format' if kind else '--scheduler'} needs a folder as --out.")


def _check_chart(chart: Path | None, sources: tuple[str, ...]) -> None:
    """The chart comes last, perhaps after hours."""
    if chart is None:
        return
    if chart.suffix.lower() not in _CHARTS:
        raise click.BadParameter("end its name in .svg, .png or .pdf.", param_hint="--chart")
    if not chart.parent.is_dir():
        raise click.BadParameter(f"there is no folder {chart.parent}.", param_hint="--chart")
    if os.path.realpath(chart) in map(os.path.realpath, sources):
        raise click.BadParameter("it is also an input.", param_hint="--chart")


def _conclude(total: "Summary", out: str | None, chart: Path | None, as_json: bool) -> None:
    from genresift.datasets.reporting import print_outcome, print_shares, save_shares

    for reason, count in total.skipped.most_common():
        warn(f"Skipped {count:,}: {reason}")
    if out:
        print_outcome(total, out, as_json=as_json)
    elif total.rows - total.failed > 1:
        warn("")
        print_shares(total, err=True)
    if chart:
        save_shares(total, chart)
    if total.failed or total.broken:
        raise click.exceptions.Exit(1)

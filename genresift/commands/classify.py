"""`genresift classify`"""

import os
from pathlib import Path

import click

from genresift.commands.opening import load_own_genres
from genresift.commands.options import (
    chart_option,
    field_options,
    jobs_option,
    json_option,
    model_option,
)
from genresift.terminal import warn

_FORMATS = ("parquet", "csv", "jsonl", "jsonl.gz", "jsonl.zst")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--out",
    metavar="FILE|DIR",
    help="Write the rows with their genres: to a .csv, .parquet or .jsonl file, or to a folder "
    "with a file for each input, where a stopped run resumes.",
)
@field_options
@click.option("--genre", "genres", multiple=True, metavar="G", help="Keep only rows of this genre.")
@click.option("--exclude", multiple=True, metavar="G", help="Leave out rows of this genre.")
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="P",
    help="Give a row each genre that scores at least P, in place of the model's own thresholds.",
)
@click.option("--keep", multiple=True, metavar="COLUMN", help="Write only this column and labels.")
@click.option("--prefix", default="", help="Put this before the names of the new columns.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="What to write in a folder.  [default: as each input]",
)
@click.option("--fast", is_flag=True, help="Tag English text sooner, and a little less well.")
@click.option("--scheduler", metavar="ADDRESS", help="Hand the files to this Dask cluster.")
@chart_option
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
    exclude: tuple[str, ...],
    min_score: float | None,
    keep: tuple[str, ...],
    prefix: str,
    kind: str | None,
    fast: bool,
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
      genresift classify crawl.jsonl.zst --fast --genre recipe --keep id --out recipes.parquet
      genresift classify shards/ --out labelled/ --scheduler tcp://localhost:8786
    """
    # Each job has a core, and NumPy reads this when it is imported.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from genrebase.workers import Workers
    from genresift.datasets import outputs, reports
    from genresift.datasets.runs import Options, find_inputs
    from genretagger.tagger import Tagger
    from pagefiles.fields import Fields

    path = Path(out) if out else None
    folder = path if out is not None and _is_folder(out) else None
    if out and explain:
        raise click.UsageError("--explain prints its reasons, so it does not go with --out.")
    if (prefix or keep) and not out:
        raise click.UsageError(f"{'--prefix' if prefix else '--keep'} needs --out.")
    if (kind or scheduler) and not folder:
        raise click.UsageError(f"{'--format' if kind else '--scheduler'} needs a folder as --out.")
    own = load_own_genres()
    if folder:
        from genresift.datasets.shards import label_folder, own_genres_of

        if (begun := own_genres_of(folder)) is not None and begun.to_json() != own.to_json():
            warn(f"{folder} goes on with your own genres as they were when it was begun.")
            own = begun
    tagger = own.tagger(Tagger.load(model, fast=fast))
    options = Options(
        fields=Fields(text=text_field, html=html_field, url=url_field),
        own=own,
        genres=tagger.genres.resolve(genres),
        exclude=tagger.genres.resolve(exclude),
        min_score=min_score,
        keep=tuple(name for names in keep for name in names.split(",")),
        prefix=prefix,
    )
    with Workers(tagger, jobs) as workers, reports.Reporter() as reporter:
        progress, total = reporter.progress, reporter.total
        inputs = find_inputs(sources, options.fields, path, total.skipped)
        if folder:
            label_folder(inputs, folder, workers, options, reporter, kind=kind, scheduler=scheduler)
        elif path:
            reporter.add(outputs.label_file(inputs, path, workers, options, progress))
        else:
            shown = {"explained": explain, "as_json": as_json}
            reporter.add(reports.print_taggings(inputs, workers, options, progress, **shown))
    reports.print_outcome(total, out, as_json=as_json)
    if chart:
        reports.save_shares(total, chart)
    if total.failed or total.broken:
        raise click.exceptions.Exit(1)


def _is_folder(out: str) -> bool:
    from genresift.datasets.outputs import is_output_name

    if out.endswith(("/", os.sep)) or (out and Path(out).is_dir()):
        return True
    if is_output_name(Path(out)):
        return False
    if Path(out).suffix or out in ("", "-"):
        raise click.BadParameter(
            "end a file's name in .csv, .tsv, .jsonl or .parquet, and a folder's in a slash.",
            param_hint="--out",
        )
    return True

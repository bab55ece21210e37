"""Options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from genresift.evaluation.charts import check_chart_path

model_option = click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="GENRESIFT_MODEL",
    show_envvar=True,
    help="A model made by `genresift train`, instead of the shipped one.",
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=min(os.cpu_count() or 1, 4),
    help="Processes to use.  [default: one per core, at most 4]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")


def _checked_chart(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Find any fault now, since the chart is drawn last, perhaps after hours."""
    if path:
        check_chart_path(path)
    return path


chart_option = click.option(
    "--chart",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_checked_chart,
    help="Also draw a chart: FILE.svg, .png or .pdf. It needs the charts extra.",
)


def field_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that name a table's columns."""
    for name, holds in (
        ("url", "the address, such as source.link"),
        ("html", "the HTML"),
        ("text", "the text, such as body"),
    ):
        option = click.option(f"--{name}-field", metavar="F", help=f"The column with {holds}.")
        command = option(command)
    return command

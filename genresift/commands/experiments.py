"""The `genresift evaluate` subcommands that train their own classifiers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from genresift.commands.labelled import EXISTING, labelled, records_argument, tracking
from genresift.commands.options import chart_option, jobs_option, json_option


def _limit_option(default: int) -> Callable[[Any], Any]:
    return click.option(
        "--limit",
        type=click.IntRange(min=50),
        default=default,
        show_default=True,
        help="Draw at most this many records.",
    )


@click.command()
@records_argument
@_limit_option(1_539)
@click.option("--runs", type=click.IntRange(min=2), default=10, show_default=True, help="Splits.")
@json_option
@jobs_option
def learners(records: Path, limit: int, runs: int, as_json: bool, jobs: int) -> None:
    """Nine learners on page features (Vidulin et al., Table 4).

    \b
    Example:
      genresift evaluate learners corpus/pages/train.jsonl.xz
    """
    from genresift.evaluation.learners import evaluate_learners
    from genresift.evaluation.report import show

    examples = labelled(records, "pages/train")
    with tracking() as track:
        sections = evaluate_learners(examples, limit=limit, runs=runs, jobs=jobs, track=track)
    show(sections, as_json=as_json)


@click.command()
@records_argument
@click.option("--grams-from", type=EXISTING, help="Also try the n-grams of these other records.")
@_limit_option(3_025)
@chart_option
@json_option
@jobs_option
def urls(
    records: Path, grams_from: Path | None, limit: int, chart: Path | None, as_json: bool, jobs: int
) -> None:
    """Seven classifiers on URLs (Abramson and Aha, Tables 1 and 4-6, Figure 3).

    \b
    Example:
      genresift evaluate urls corpus/ki04.jsonl.xz --grams-from corpus/results/train.jsonl.xz
    """
    from genresift.evaluation.report import show
    from genresift.evaluation.urls import evaluate_urls

    examples = labelled(records, "pages/train")
    others = labelled(grams_from, "pages/train") if grams_from else []
    with tracking() as track:
        found = evaluate_urls(examples, others, limit=limit, jobs=jobs, track=track)
    show(*found, chart_path=chart, as_json=as_json)


@click.command()
@records_argument
@click.option("--leave-out", multiple=True, metavar="GENRE", help="Hide this genre, not labels.")
@_limit_option(10_000)
@json_option
def cascade(records: Path, leave_out: tuple[str, ...], limit: int, as_json: bool) -> None:
    """The open-set cascade, with labels hidden or a genre left out.

    \b
    Examples:
      genresift evaluate cascade corpus/pages/train.jsonl.xz
      genresift evaluate cascade corpus/texts/santinis.jsonl.xz --leave-out faq
    """
    from genresift.evaluation.cascade import evaluate_hidden_labels, evaluate_left_out
    from genresift.evaluation.report import show

    examples = labelled(records, "pages/train")
    if leave_out:
        show(evaluate_left_out(examples, [g.lower() for g in leave_out], limit), as_json=as_json)
    else:
        show(evaluate_hidden_labels(examples, limit), as_json=as_json)


@click.command()
@records_argument
@click.option("--folds", "count", type=click.IntRange(min=2), default=10, help="[default: 10]")
@click.option("--by-site", is_flag=True, help="Keep each site's records in one fold.")
@json_option
@jobs_option
def folds(records: Path, count: int, by_site: bool, as_json: bool, jobs: int) -> None:
    """Cross-validated accuracy of models trained from scratch.

    \b
    Example:
      genresift evaluate folds corpus/ki04.jsonl.xz --by-site
    """
    from genresift.evaluation.learners import evaluate_folds
    from genresift.evaluation.report import show

    examples = labelled(records, "pages/train")
    with tracking() as track:
        sections = evaluate_folds(examples, count=count, by_site=by_site, jobs=jobs, track=track)
    show(sections, as_json=as_json)

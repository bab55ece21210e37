"""`genresift train`, and `genresift label`, which makes labels for it."""

import shutil
from pathlib import Path

import click

from genrebase.extras import require
from genresift.commands.labelled import EXISTING, labelled, tracking
from genresift.commands.options import field_options, jobs_option
from genresift.terminal import Problems, print_json, progress_bar, warn


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=EXISTING)
@click.option(
    "--out",
    metavar="MODEL",
    required=True,
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Where to write the model.",
)
@click.option("--label-field", metavar="F", help="The column with the labels.  [default: genres]")
@field_options
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same model.")
@click.option(
    "--encoder",
    metavar="NAME",
    help="Also train the encoder, on the word pieces of this folder or Hugging Face model.",
)
@jobs_option
def train(
    corpora: tuple[Path, ...],
    out: Path,
    label_field: str | None,
    url_field: str | None,
    html_field: str | None,
    text_field: str | None,
    seed: int,
    encoder: str | None,
    jobs: int,
) -> None:
    """Make a model from labelled pages or texts, with any genre names.

    A CORPUS is any table that `classify` reads, an export with corrections, a folder that holds
    one folder of pages per genre, or a corpus folder with pages/train.jsonl.

    After a stop, the same command goes on from where it was.

    \b
    Examples:
      genresift train my-pages/ --out my.model
      genresift train posts.parquet --text-field body --label-field kind --out my.model
      genresift classify page.html --model my.model
    """
    if not out.parent.is_dir():
        raise click.BadParameter(f"There is no folder {out.parent}.", param_hint="--out")
    if encoder:
        require("train")
    from genrebase.errors import RecordError
    from genresift.corpus import Columns, read_examples
    from genresift.evaluation.report import show
    from genresift.evaluation.tags import held_out_scores
    from genretagger.modelfile import save_model
    from genretagger.training.examples import Instance
    from genretagger.training.progress import Checkpoints
    from genretagger.training.train import TrainingOptions, train_model
    from pagefiles.fields import Fields

    problems = Problems()
    unfinished = out.with_name(f"{out.name}.unfinished")
    columns = Columns(Fields(url=url_field, html=html_field, text=text_field), label_field)
    with tracking() as track:
        examples = read_examples(corpora, problems, columns)
        instances = []
        for example in track(examples, total=len(examples), description="Parsing"):
            try:
                instances.append(Instance.of(example))
            except RecordError as error:
                problems(f"{example.origin}: {error}")
        del examples  # Their HTML is most of the memory.
        settings = TrainingOptions(seed, jobs, encoder, Checkpoints(unfinished))
        trained = train_model(instances, settings, track)
    save_model(trained.model, out)
    shutil.rmtree(unfinished, ignore_errors=True)
    click.echo(f"Wrote {out}, trained on {len(instances):,} labelled records.")
    show([held_out_scores(trained)], as_json=False)
    problems.exit_if_any()


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=EXISTING)
@click.option("--like", type=EXISTING, required=True, help="Labelled pages to learn from.")
def label(sources: tuple[Path, ...], like: Path) -> None:
    """Label pages by their content, so that their URLs can train LIB.

    Prints a record with a URL and a genre for each page that the open-set cascade accepts. A page
    that resembles none of the genres is left out.

    \b
    Example:
      genresift label crawl.warc.gz --like labelled.jsonl > urls.jsonl
      genresift train urls.jsonl --out urls.model
    """
    from genrebase.errors import RecordError
    from genresift.corpus import read_entries
    from genresift.evaluation.cascade import Labeller
    from genresift.evaluation.metrics import pages_of, subsample, with_pages

    given = labelled(like, "pages/train")
    examples = subsample(with_pages(given), len(given))
    labeller = Labeller(pages_of(examples), [example.genres for example in examples])
    problems = Problems()
    accepted = unclassified = 0
    with progress_bar() as progress:
        for entry in progress.track(read_entries(sources, problems), description="Labelling"):
            try:
                if not (entry.record.url and (page := entry.record.parse())):
                    raise RecordError("The record needs a url, and html or text.")
            except RecordError as error:
                problems(f"{entry.origin}: {error}")
                continue
            [genre] = labeller.label([page])
            if genre:
                print_json({"url": entry.record.url, "genres": [genre], "source": "model-labelled"})
            accepted += bool(genre)
            unclassified += not genre
    warn(f"Labelled {accepted:,}; left {unclassified:,} unclassified.")
    problems.exit_if_any()

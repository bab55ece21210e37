"""`genresift train`"""

from pathlib import Path

import click

from genresift.commands.labelled import EXISTING, tracking
from genresift.commands.options import jobs_option
from genresift.terminal import Problems, printable


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=EXISTING)
@click.option(
    "--out",
    metavar="MODEL",
    required=True,
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Where to write the model.",
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same model.")
@jobs_option
def train(corpora: tuple[Path, ...], out: Path, seed: int, jobs: int) -> None:
    """Make a model from labelled pages, with any genre names.

    A CORPUS is a file of records with `genres`, an export with corrections, a folder that holds
    one folder of pages per genre, or a corpus folder with pages/train.jsonl.

    \b
    Examples:
      genresift train my-pages/ --out my.model
      genresift classify page.html --model my.model
    """
    if not out.parent.is_dir():
        raise click.BadParameter(f"There is no folder {out.parent}.", param_hint="--out")
    from genresift.corpus import read_examples
    from genretagger.errors import RecordError
    from genretagger.modelfile import save_model
    from genretagger.training.examples import case_of
    from genretagger.training.train import train_model

    problems = Problems()
    with tracking() as track:
        examples = read_examples(corpora, problems)
        cases = []
        for example in track(examples, total=len(examples), description="Parsing"):
            try:
                cases.append(case_of(example))
            except RecordError as error:
                problems(f"{example.origin}: {error}")
        del examples  # Their HTML is most of the memory.
        model = train_model(cases, seed=seed, jobs=jobs, track=track)
    save_model(model, out)
    genres = printable(", ".join(model.genres))
    click.echo(f"Wrote {out}, trained on {len(cases):,} records. Its genres: {genres}.")
    problems.exit_if_any()

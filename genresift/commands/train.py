"""`genresift train`"""

import shutil
from pathlib import Path

import click

from genrebase.extras import require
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
@click.option(
    "--encoder",
    metavar="NAME",
    help="Also fine-tune this multilingual MiniLM, a folder or a name on Hugging Face. Slow.",
)
@jobs_option
def train(corpora: tuple[Path, ...], out: Path, seed: int, encoder: str | None, jobs: int) -> None:
    """Make a model from labelled pages, with any genre names.

    A CORPUS is a file of records with `genres`, an export with corrections, a folder that holds
    one folder of pages per genre, or a corpus folder with pages/train.jsonl.

    After a stop, the same command goes on from where it was.

    \b
    Examples:
      genresift train my-pages/ --out my.model
      genresift classify page.html --model my.model
    """
    if not out.parent.is_dir():
        raise click.BadParameter(f"There is no folder {out.parent}.", param_hint="--out")
    if encoder:
        require("train")
    from genrebase.errors import RecordError
    from genresift.corpus import read_examples
    from genretagger.modelfile import save_model
    from genretagger.training.checkpoints import Checkpoints
    from genretagger.training.examples import Instance
    from genretagger.training.train import Settings, train_model

    problems = Problems()
    unfinished = out.with_name(f"{out.name}.unfinished")
    with tracking() as track:
        examples = read_examples(corpora, problems)
        instances = []
        for example in track(examples, total=len(examples), description="Parsing"):
            try:
                instances.append(Instance.of(example))
            except RecordError as error:
                problems(f"{example.origin}: {error}")
        del examples  # Their HTML is most of the memory.
        settings = Settings(seed, jobs, encoder, Checkpoints(unfinished))
        model = train_model(instances, settings, track)
    save_model(model, out)
    shutil.rmtree(unfinished, ignore_errors=True)
    genres = printable(", ".join(model.genres))
    click.echo(f"Wrote {out}, trained on {len(instances):,} records. Its genres: {genres}.")
    problems.exit_if_any()

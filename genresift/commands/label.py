"""`genresift label`"""

from pathlib import Path

import click

from genresift.commands.labelled import EXISTING, labelled
from genresift.terminal import Problems, print_json, progress_bar, warn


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
    from genresift.evaluation.samples import pages_of, subsample, with_pages
    from genresift.labelling import Labeller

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

"""`genresift evaluate`, and its measures of a trained model."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genrebase.wording import counted
from genresift.commands.experiments import cascade, folds, learners, urls
from genresift.commands.labelled import EXISTING, labelled, records_argument, tracking
from genresift.commands.options import chart_option, jobs_option, json_option, model_option
from genresift.terminal import Problems, progress_bar, warn

if TYPE_CHECKING:
    from genresift.evaluation.search import PageNames
    from genresift.evaluation.tags import Judge
    from index.library import Library


@click.group(commands=[cascade, folds, learners, urls])
def evaluate() -> None:
    """Measure search and tagging, and repeat both papers' experiments.

    RECORDS is a file of records with `genres`, a folder per genre, or a corpus folder.
    """


@evaluate.command()
@click.argument("sources", metavar="[PAGES]...", nargs=-1, type=EXISTING)
@click.option("--topics", type=EXISTING, help="A table with the columns id, query and genre.")
@click.option("--qrels", type=EXISTING, help='TREC judgements: lines of "topic 0 page grade".')
@click.option("--refind", type=EXISTING, help="A table of queries, each with its page's id.")
@chart_option
@json_option
@jobs_option
@model_option
def search(
    sources: tuple[Path, ...],
    topics: Path | None,
    qrels: Path | None,
    refind: Path | None,
    chart: Path | None,
    as_json: bool,
    jobs: int,
    model: Path | None,
) -> None:
    """P@10 and nDCG@10 with and without the genre filter, and finding a page again.

    PAGES are indexed in a scratch folder. Without any, the demo pages are used.

    \b
    Examples:
      genresift evaluate search
      genresift evaluate search pages.jsonl --topics topics.tsv --qrels qrels.txt
      genresift evaluate search pages.jsonl --refind refind.tsv
      genresift evaluate search corpus/ --chart p10.svg
    """
    from genresift import demo
    from genresift.evaluation.report import show
    from genresift.evaluation.search import (
        PageNames,
        evaluate_refinding,
        evaluate_search,
        read_known_items,
        read_topics,
    )
    from genretagger.tagger import Tagger
    from index.library import Library

    folder = sources[0] / "search" if sources else demo.FOLDER
    topics, qrels, refind = (
        given or ((folder / name) if (folder / name).is_file() else None)
        for given, name in ((topics, "topics.tsv"), (qrels, "qrels.txt"), (refind, "refind.tsv"))
    )
    if bool(topics) != bool(qrels) or not (topics or (refind and not chart)):
        raise click.UsageError("Name the files of topics and judgements with --topics and --qrels.")
    judged = read_topics(topics, qrels) if topics and qrels else []
    items, problems = read_known_items(refind) if refind else [], Problems()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Library(Path(scratch), Tagger.load(model)) as library,
    ):
        if sources:
            _index(library, sources, jobs, problems)
        else:
            list(library.add_many(demo.demo_records()))
        names = PageNames(library)
        sections, drawing = evaluate_search(library, names, judged) if judged else ([], None)
        if items:
            sections.append(evaluate_refinding(library, names, items))
        show(sections, drawing, chart_path=chart, as_json=as_json)
        _warn_of_absent(names, {name for topic in judged for name in topic.relevant}, qrels)
        _warn_of_absent(names, {item.page for item in items}, refind)
    if not sources:
        warn("These are the demo pages: the figures are only a demonstration, not a measurement.")
    problems.exit_if_any()


@evaluate.command()
@records_argument
@chart_option
@json_option
@jobs_option
@model_option
def pages(records: Path, chart: Path | None, as_json: bool, jobs: int, model: Path | None) -> None:
    """Precision, recall and F1 on pages, for AdaBoost, LIB and the verdict.

    \b
    Example:
      genresift evaluate pages corpus/pages/test.jsonl.xz --chart f1.svg
    """
    from genresift.evaluation.report import show
    from genresift.evaluation.tags import evaluate_pages

    found = evaluate_pages(_judge(model, jobs), labelled(records, "pages/test"))
    show(*found, chart_path=chart, as_json=as_json)


@evaluate.command()
@records_argument
@json_option
@jobs_option
@model_option
def results(records: Path, as_json: bool, jobs: int, model: Path | None) -> None:
    """F1 on search results, whole and with their URLs hidden.

    Pages are cut down to a URL, a title and a snippet. Of a corpus folder, the test results and
    the test pages are both measured, and sites unseen in training are counted apart.

    \b
    Example:
      genresift evaluate results corpus/results/test.jsonl.xz
    """
    from genresift.corpus import corpus_file
    from genresift.evaluation.report import show
    from genresift.evaluation.tags import evaluate_results

    judge = _judge(model, jobs)
    is_corpus = corpus_file(records, "results/test") != records
    trained_on = labelled(records) if is_corpus else []
    sections = evaluate_results(judge, labelled(records, "results/test"), "results", trained_on)
    if corpus_file(records, "pages/test") != records:
        sections += evaluate_results(judge, labelled(records, "pages/test"), "pages_as_results", [])
    show(sections, as_json=as_json)


@evaluate.command()
@records_argument
@json_option
@jobs_option
@model_option
def texts(records: Path, as_json: bool, jobs: int, model: Path | None) -> None:
    """The same as `pages`, but of a corpus folder on its crawl texts.

    \b
    Example:
      genresift evaluate texts corpus/
    """
    from genresift.evaluation.report import show
    from genresift.evaluation.tags import evaluate_pages

    sections, _ = evaluate_pages(_judge(model, jobs), labelled(records, "web/test"))
    show(sections, as_json=as_json)


@evaluate.command()
@records_argument
@json_option
@jobs_option
@model_option
def registers(records: Path, as_json: bool, jobs: int, model: Path | None) -> None:
    """Recall on texts with a CORE `register`, by register and by language.

    \b
    Example:
      genresift evaluate registers corpus/multilingual/test.jsonl.xz
    """
    from genresift.corpus import corpus_file, read_registered_texts
    from genresift.evaluation.report import show
    from genresift.evaluation.tags import evaluate_registers

    problems = Problems()
    found = list(read_registered_texts(corpus_file(records, "multilingual/test"), problems))
    problems.exit_if_any()
    show(evaluate_registers(_judge(model, jobs), found), as_json=as_json)


@evaluate.command()
@records_argument
@json_option
@model_option
def voters(records: Path, as_json: bool, model: Path | None) -> None:
    """What each voter adds. Of a corpus folder: on its pages, results and texts.

    \b
    Example:
      genresift evaluate voters corpus/
    """
    from genresift.corpus import corpus_file
    from genresift.evaluation.report import show
    from genresift.evaluation.tags import evaluate_voters

    judge = _judge(model, 1)
    parts = {"pages": "pages/test", "results": "results/test", "texts": "web/test"}
    parts = {key: part for key, part in parts.items() if corpus_file(records, part) != records}
    sets = {key: labelled(records, part) for key, part in parts.items()}
    sets = sets or {"records": labelled(records)}
    show([evaluate_voters(judge, found, key) for key, found in sets.items()], as_json=as_json)


@evaluate.command()
@records_argument
@json_option
@model_option
def lists(records: Path, as_json: bool, model: Path | None) -> None:
    """Recall on the fifth of a list's sites that training leaves out.

    \b
    Example:
      genresift evaluate lists corpus/
    """
    from genresift.corpus import LISTED_URLS, is_held_out
    from genresift.evaluation.report import show
    from genresift.evaluation.tags import evaluate_lists

    held_out = list(filter(is_held_out, labelled(records, LISTED_URLS)))
    show(evaluate_lists(_judge(model, 1), held_out), as_json=as_json)


@evaluate.command("genres")
@click.argument("corpus", type=EXISTING)
@click.option("--format", "formats", multiple=True, help="A format to learn, instead of the six.")
@click.option("--draws", type=click.IntRange(min=1), default=5, show_default=True,
              help="How many sets of examples to try.")  # fmt: skip
@json_option
@jobs_option
def own_genres(
    corpus: Path, formats: tuple[str, ...], draws: int, as_json: bool, jobs: int
) -> None:
    """F1 of genres of your own, from ten examples and after forty answers.

    Each is a `format` of the texts in the corpus's web/train, and is tested on web/test.

    \b
    Example:
      genresift evaluate genres corpus/
    """
    from genresift.corpus import corpus_file, read_formatted_texts
    from genresift.evaluation.own_genres import FORMATS, evaluate_own_genres
    from genresift.evaluation.report import show

    files, problems = [corpus_file(corpus, f"web/{part}") for part in ("train", "test")], Problems()
    if corpus in files:
        raise click.UsageError(f"The corpus {corpus} needs web/train.jsonl and web/test.jsonl.")
    library, test = (list(read_formatted_texts(file, problems)) for file in files)
    problems.exit_if_any()
    with tracking() as track:
        sections = evaluate_own_genres(
            library, test, formats or FORMATS, draws=draws, jobs=jobs, track=track
        )
    show(sections, as_json=as_json)


def _warn_of_absent(names: "PageNames", wanted: set[str], source: Path | None) -> None:
    if absent := sorted(name for name in wanted if names.key(name) is None):
        warn(
            f"The index lacks {len(absent):,} of the {counted(len(wanted), 'page')} that {source} "
            f"names, such as {absent[0][:80]!r}. A page goes by its record's id or URL."
        )


def _judge(model: Path | None, jobs: int) -> "Judge":
    from genresift.evaluation.tags import Judge
    from genretagger.tagger import Tagger

    return Judge(Tagger.load(model), jobs)


def _index(library: "Library", sources: tuple[Path, ...], jobs: int, problems: Problems) -> None:
    from genrebase.errors import RecordError
    from genresift.corpus import corpus_file, read_entries

    entries = list(read_entries((corpus_file(path, "pages/test") for path in sources), problems))
    answers = library.add_many((entry.record for entry in entries), jobs=jobs)
    with progress_bar() as progress:
        shown = progress.track(answers, total=len(entries), description="Indexing")
        for answer, entry in zip(shown, entries, strict=True):
            if isinstance(answer, RecordError):
                problems(f"{entry.origin}: {answer}")

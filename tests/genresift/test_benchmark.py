import json
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from genresift.benchmark import measures
from genresift.benchmark.workload import PeerPage, Question, enlarge, saved_pages, write_records
from genresift.cli import main
from genresift.demo import demo_records
from index.library import Library
from tests.genresift.running import run
from tests.index.pages import fill, page

peers = pytest.importorskip("genresift.benchmark.peers", reason="needs the bench extra")


# Stock Whoosh calls it through cached-property.
@pytest.mark.filterwarnings("ignore:.asyncio.iscoroutinefunction:DeprecationWarning")
@pytest.mark.parametrize("kind", [peers.Whoosh, peers.Fts5, peers.Tantivy])
def test_each_peer_filters_counts_and_quotes(kind, tmp_path):
    documents = [
        PeerPage("Ebb", "the tides of autumn", ["poetry", "blog"]),
        PeerPage("Boots", "for any tide in autumn", ["shopping"]),
        PeerPage("Leaves", "autumn again", ["poetry"]),
    ]
    with closing(kind(tmp_path, documents)) as peer:
        [snippet], facets = peer.search(Question(["tide", "autumn"], "poetry"))
    assert "tides" in snippet
    assert facets["poetry"] == facets["blog"] == 1


def test_an_enlarged_library_repeats_the_pages_but_not_their_rarest_words(tmp_path, tagger):
    with Library(tmp_path / "small", tagger) as small:
        fill(small, [page("a", "The harbour lantern"), page("b", "The harbour apricot")])
        enlarge(saved_pages(small), tmp_path / "large", tagger, 6)
    with Library(tmp_path / "large", tagger) as large:
        assert [large.search(word).total for word in ("harbour", '"lantern"')] == [6, 1]


def test_a_missing_peer_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "fasttext", None)
    assert "the bench extra" in run("benchmark", tmp_path, "--only=crawl").output


def test_a_model_named_in_the_environment_is_not_the_one_measured(tmp_path, monkeypatch):
    monkeypatch.setenv("GENRESIFT_MODEL", str(tmp_path / "missing.model"))
    assert measures.run(tmp_path / "data", "stats").seconds > 0


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.asyncio.iscoroutinefunction:DeprecationWarning")
def test_the_benchmark_runs_and_leaves_the_data_folder_alone(tmp_path, data_folder):
    write_records(tmp_path / "pages.jsonl", demo_records())
    sizes = ["--pages=20", "--queries=5", "--scale=100"]
    names = {"tagging", "add", "search", "scale", "annotate", "workers"}
    parts = [f"--only={name}" for name in names]
    arguments = ["benchmark", str(tmp_path / "pages.jsonl"), "--json", *sizes, *parts]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)

    measured = map(json.loads, result.stdout.splitlines())
    assert {figure["part"] for figure in measured} == names
    assert not data_folder.exists()


@pytest.mark.slow
def test_fasttext_is_trained_once_and_a_baseline_takes_turns(tmp_path):
    pytest.importorskip("fasttext")
    write_records(tmp_path / "pages.jsonl", demo_records())
    words = {"recipe": "Stir the flour into the butter", "poetry": "O wild west wind of autumn"}
    rows = [
        {"url": f"https://{genre}.example/{n}", "text": f"{text} {n}", "genres": [genre]}
        for n in range(50)
        for genre, text in words.items()
    ]
    (texts := tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def figures(*options):
        common = ["--json", "--only=crawl", "--test", texts, "--fasttext", tmp_path / "peer.bin"]
        lines = run("benchmark", tmp_path / "pages.jsonl", *common, *options).stdout.splitlines()
        return {figure["name"]: figure["value"] for figure in map(json.loads, lines)}

    assert figures("--train", texts)["fastText, micro-F1"] == 1
    again = figures("--only=annotate", "--results", texts, "--baseline", sys.executable)
    assert again["fastText, micro-F1"] == 1
    assert again["ten results, median, baseline over ours"] > 0


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore")
def test_the_benchmark_of_data_sets_runs(tmp_path):
    write_records(tmp_path / "pages.jsonl", demo_records())
    arguments = [
        "benchmark",
        str(tmp_path / "pages.jsonl"),
        "--json",
        "--only=datasets",
        "--rows=9",
    ]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    figures = {it["name"]: it["value"] for it in map(json.loads, result.stdout.splitlines())}
    assert figures["90 addresses from a cold start, --jobs 2"] > 0
    assert figures["the same through Dask against it"] > 0

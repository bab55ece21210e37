import json

import pytest

from genresift.demo import demo_records
from tests.changelogs import EXAMPLES, UNJUDGED, UNSAVED, changelog
from tests.corpora import write_records
from tests.genresift.running import run


@pytest.fixture(autouse=True)
def loaded_once(tagger, tmp_path, monkeypatch):
    monkeypatch.setattr(type(tagger), "load", lambda *_, **__: tagger)
    monkeypatch.chdir(tmp_path)


def file_of(tmp_path, name, records):
    write_records(tmp_path / name, [record.to_json() for record in records])
    return name


def lines(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


def test_a_genre_from_examples_tags_what_is_classified_and_added(tmp_path, data_folder):
    others = file_of(tmp_path, "others.jsonl", [UNSAVED, next(iter(demo_records()))])
    assert "changelog" not in lines("classify", others)[0]["scores"]
    assert not data_folder.exists()

    added = run("genres", "add", "Changelog", file_of(tmp_path, "examples.jsonl", EXAMPLES))
    assert "Changelog has learnt from 6 examples." in added.stdout
    assert ["changelog" in it["genres"] for it in lines("classify", others)] == [True, False]
    assert run("classify", others, "--explain").exit_code == 0
    run("add", others)
    assert lines("search", "--genre", "changelog")[0]["total"] == 7

    assert run("classify", others, "--out", "labelled/").exit_code == 0
    assert "7 examples" in run("genres", "add", "changelog", UNSAVED.url).stdout
    assert "as they were when it was begun" in run("classify", others, "--out", "labelled/").stderr
    assert lines("genres", "list")[-1].items() >= {"name": "changelog", "yes": 7, "no": 0}.items()
    assert "Removed the genre Changelog" in run("genres", "remove", "changelog").stdout
    assert not any(genre["own"] for genre in lines("genres", "list"))


def test_only_a_search_for_the_genre_waits_for_every_page(tmp_path, monkeypatch):
    monkeypatch.setattr("index.own_genres.SAMPLE_PAGES", 0)
    monkeypatch.setattr("index.own_genres._READ_AT_ONCE", 1)
    monkeypatch.setattr("index.ingest.maintenance.Maintenance.start", lambda *_: None)
    run("add", file_of(tmp_path, "saved.jsonl", UNJUDGED))
    added = run("genres", "add", "Changelog", file_of(tmp_path, "examples.jsonl", EXAMPLES))
    assert "3 saved pages still to read" in added.stderr
    assert lines("search")[0]["facets"]["changelog"] == 6
    assert lines("search", "genre:changelog")[0]["total"] == 9


def test_a_genre_without_examples_holds_what_is_put_in_it():
    assert "holds only what you put in it" in run("genres", "add", "spam").stdout
    assert run("corrections", "set", "--site", "junk.example", "spam").exit_code == 0
    assert run("corrections", "list").stdout == "site  junk.example  + Spam\n"
    assert "+ Spam" in run("corrections", "undo", "--site", "junk.example").stderr
    assert run("corrections", "undo", "--site", "junk.example", "spam").exit_code == 0
    assert run("genres", "list").stdout.splitlines()[-1].split()[:2] == ["Spam", "spam"]
    assert "It needs 3" in run("genres", "add", "spam", "--learn").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "forum", "examples.jsonl"], "There is a genre “Forum” already"),
        (["add", "a,b", "examples.jsonl"], "starts with a letter"),
        (["add", "notes", "missing.jsonl"], "No example could be read"),
        (["remove", "blog"], "no genre 'blog' of your own"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, arguments, cause):
    file_of(tmp_path, "examples.jsonl", EXAMPLES)
    result = run("genres", *arguments)
    assert (result.exit_code, run("export").stdout) == (1, "")
    assert cause in result.stderr


def test_a_damaged_library_does_not_stop_classify(data_folder):
    data_folder.mkdir()
    (data_folder / "library.sqlite").write_text("Not a database, whatever its name says." * 9)
    result = run("classify", UNSAVED.url)
    assert (result.exit_code, "genres of your own are left out" in result.stderr) == (0, True)


def test_the_measure_tests_on_texts_that_it_never_learns_from(tmp_path):
    def texts(numbers, format):
        return [changelog(number).to_json() | {"format": format} for number in numbers]

    others = [{"text": f"I walked {n} miles.", "format": "Diary"} for n in range(4)]
    (tmp_path / "web").mkdir()
    write_records(tmp_path / "web/train.jsonl", texts(range(12), "Log") + others[:2])
    write_records(tmp_path / "web/test.jsonl", texts([12], "Log") + texts([13], "Odd") + others[2:])
    [found] = lines("evaluate", "genres", ".", "--format=Log", "--draws=1", "--jobs=1")
    log, mean = found["pages"]["rows"]
    assert (log["precision, 10 examples"], mean["F1, 40 answers"]) == (0.5, pytest.approx(2 / 3))
    assert "needs 10 training texts" in run("evaluate", "genres", ".").stderr

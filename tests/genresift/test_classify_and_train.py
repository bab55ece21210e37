import json

import pytest

from genresift.corpus import is_held_out, read_examples
from genresift.demo import FOLDER, demo_records
from tests.corpora import WORDS, only, pages, write_records
from tests.genresift.running import run


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_classify_takes_urls_files_and_folders_in_order_with_any_number_of_jobs():
    url = "https://boards.example/forum/viewtopic.php?t=42"
    alone, parallel = (lines(run("classify", url, FOLDER, "--json", "--jobs", n)) for n in (1, 2))
    assert (alone[0]["url"], alone[0]["basis"]) == (url, "url")
    assert list(alone[0]) == ["id", "url", "genres", "scores", "votes", "basis", "language"]
    assert sum(tagging["basis"] == "page" for tagging in alone) >= len(demo_records())
    assert parallel == alone


def test_a_bad_record_is_reported_with_its_line_and_the_rest_go_on(tmp_path):
    records = [{"id": 1, "text": "One."}, {"html": "<div>" * 5_000}, {"id": 3, "text": "Three."}]
    result = run("classify", write_records(tmp_path / "r.jsonl", records), "--json")
    assert result.exit_code == 1
    assert "r.jsonl:2: The page nests" in result.stderr
    assert [tagging["id"] for tagging in lines(result)] == [1, 3]


def test_a_correction_and_genres_are_just_columns(tmp_path):
    others = [{}, {"genres": ["faq"]}, {"correction": "FAQ"}, {"correction": ["Hello."]}]
    path = write_records(tmp_path / "r.jsonl", [{"text": "Hi."} | it for it in others])
    plain, *rest = lines(run("classify", path, "--json"))
    assert rest == [plain] * 3


def test_explain_gives_reasons_for_each_genre_and_prints_text_as_text(tmp_path):
    record = {"url": "https://a.example/forum/viewtopic.php?[red]\x1b[2J"}
    path = write_records(tmp_path / "r.jsonl", [record])
    [tagging] = lines(run("classify", path, "--explain", "--json"))
    assert list(tagging["reasons"]) == tagging["genres"] != []
    shown = run("classify", path, "--explain").stdout
    assert "why Forum:" in shown
    assert "[red] [2J" in shown


def test_a_folder_per_genre_trains_a_model_that_every_command_uses(tmp_path):
    for record in pages():
        folder = tmp_path / "mine" / record["genres"][0].replace("-", " ").title()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{record['id']}.html").write_text(record["html"])
    model = tmp_path / "my.model"
    assert run("train", tmp_path / "mine", "--out", model, "--jobs", 1).exit_code == 0
    new = write_records(tmp_path / "new.jsonl", pages(1, start=50))
    assert [t["genres"] for t in lines(run("classify", new, "--json", "--model", model))] == [
        [genre] for genre in WORDS
    ]
    run("add", new, "--model", model)
    [found] = lines(run("search", "--genre", "Field notes", "--json", "--model", model))
    assert [hit["id"] for hit in found["hits"]] == ["field-notes-50"]


def test_an_export_teaches_its_corrections(tmp_path):
    run("add", write_records(tmp_path / "r.jsonl", pages(2)))
    run("corrections", "set", "site0.example", "--site", "blog")
    run("corrections", "set", pages(1)[0]["url"], "poetry")
    (export := tmp_path / "export.jsonl").write_text(run("export").stdout)
    examples = read_examples([export], pytest.fail)
    assert [example.genres for example in examples] == [("poetry",), ("blog",), ("blog",)]


def test_training_reads_no_test_part_of_a_corpus_and_no_held_out_site(tmp_path):
    write_records(tmp_path / "pages/train.jsonl", pages(2))
    for part in ("pages/test", "pages/unlabelled", "results/test"):
        write_records(tmp_path / f"{part}.jsonl", pages(2, start=900))
    listed = write_records(
        tmp_path / "listed-urls.jsonl", only(pages(50, start=100), "url", "genres")
    )
    held_out = list(filter(is_held_out, read_examples([listed], pytest.fail)))
    examples = read_examples([tmp_path], pytest.fail)
    assert 15 < len(held_out) < 45
    assert len(examples) == 6 + 150 - len(held_out)
    assert not {example.group for example in examples} & {example.group for example in held_out}


def test_training_without_labels_says_what_to_give_and_writes_nothing(tmp_path):
    records = write_records(tmp_path / "r.jsonl", only(pages(), "html"))
    result = run("train", records, "--out", tmp_path / "my.model")
    assert result.exit_code == 1
    assert "No labelled records" in result.stderr
    assert not (tmp_path / "my.model").exists()


def test_label_prints_urls_with_the_genres_of_their_pages(tmp_path):
    known = write_records(tmp_path / "known.jsonl", pages())
    new = pages(2, start=50)
    result = run(
        "label", write_records(tmp_path / "new.jsonl", only(new, "url", "html")), "--like", known
    )
    assert only(lines(result), "url", "genres") == only(new, "url", "genres")

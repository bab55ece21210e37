import itertools
import json
import multiprocessing
import subprocess
import sys

import pytest

import genresift
from genretagger.records import Record
from genretagger.tagger import Tagger
from tests.corpora import pages
from tests.genresift.datasets.samples import RECIPE, ROWS, SMALL_MODEL, TERMS


def test_importing_the_package_imports_nothing_else():
    code = "import genresift, sys; assert not {'numpy', 'genretagger', 'index'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert genresift.Tagger is Tagger
    assert all(getattr(genresift, name).__name__ == name for name in genresift.__all__)
    assert set(genresift.__all__) <= set(dir(genresift))
    assert not hasattr(genresift, "Classifier")


def test_dictionaries_and_records_get_what_the_tagger_gives_each_alone(tagger):
    rows = ROWS + pages(2)
    records = list(map(Record.from_json, rows))
    alone = list(map(tagger.tag, records))
    assert list(genresift.classify(rows)) == alone
    assert list(genresift.classify(reversed(records))) == alone[::-1]


def test_an_endless_stream_is_read_only_a_little_ahead():
    numbers = itertools.count()
    taggings = genresift.classify({"id": n, "url": f"https://a.example/{n}"} for n in numbers)
    assert next(numbers) == 0
    assert [tagging.id for tagging in itertools.islice(taggings, 200)] == list(range(1, 201))
    assert next(numbers) < 300


def test_a_bad_record_keeps_its_place():
    bad = [{"id": 1}, None, {"id": 3, "text": ["a"]}, {"id": 4, "html": "<div>" * 5_000}]
    *failed, good = genresift.classify([*bad, ROWS[0]])
    assert [(it.id, it.genres) for it in failed] == [(1, []), (None, []), (3, []), (4, [])]
    for tagging, cause in zip(failed, ["no url", "NoneType", "'text'", "nests"], strict=True):
        assert cause in tagging.to_json()["error"]
    assert good.error is None
    assert "recipe" in good.genres


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        ({" Text": RECIPE}, {}),
        ({"text": RECIPE.encode(), "html": float("nan"), "title": None}, {}),
        ({"text": RECIPE, "tags": 5, "saved": "no", "correction": "A fix.", 3: 4}, {}),
        ({"Doc": {"Body": RECIPE}, "text": TERMS}, {"text_field": "doc.body"}),
        ({"doc.body": RECIPE, "html": f"<p>{TERMS}"}, {"text_field": "doc.body"}),
        ({"doc": json.dumps({"body": RECIPE})}, {"text_field": "doc.body"}),
    ],
)
def test_the_text_is_found_however_a_data_set_keeps_it(tagger, row, fields):
    [tagging] = genresift.classify([row], **fields)
    assert tagging == tagger.tag(Record(text=RECIPE))


def test_pandas_marks_for_empty_cells_mean_absent():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"id": [1, None], "text": [RECIPE, None], "title": [pandas.NA, 1984]})
    recipe, title = genresift.classify(dict(row) for _, row in frame.iterrows())
    assert (recipe.id, recipe.basis, title.id, title.basis) == (1, "page", None, "result")
    with pytest.raises(TypeError, match="to_dict"):
        genresift.classify(frame)


def test_one_record_in_place_of_many_is_refused():
    with pytest.raises(TypeError, match="not a dict"):
        genresift.classify(ROWS[0])


def test_text_that_is_not_read_is_warned_of_once():
    with pytest.warns(UserWarning, match="'body' is not read") as warned:
        list(genresift.classify([{"url": "https://a.example/", "body": TERMS}] * 3))
    assert len(warned) == 1


def test_tags_are_the_same_with_more_jobs(monkeypatch):
    tagger, rows = Tagger.load(SMALL_MODEL), [*pages(3), None, {}, *ROWS, *ROWS[2:] * 450]
    alone = list(genresift.classify(rows, tagger=tagger))
    here, tag_all = [], Tagger.tag_all

    def tag_and_note(self, records, **options):
        here.extend(records)
        return tag_all(self, records, **options)

    monkeypatch.setattr(Tagger, "tag_all", tag_and_note)
    assert list(genresift.classify(rows, tagger=tagger, jobs=2)) == alone
    assert len(here) < len(rows) - 5


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_daemon_parses_and_tags_after_its_parent_has(tagger):
    records = list(map(Record.from_json, pages(2)))
    expected = tagger.tag_all(records)

    def work():
        assert tagger.tag_all(records) == list(genresift.classify(records)) == expected

    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0
    assert tagger.tag_all(records) == expected


def test_the_advice_for_a_frame_works():
    polars = pytest.importorskip("polars")
    for frame in (polars.DataFrame(ROWS), polars.LazyFrame(ROWS)):
        with pytest.raises(TypeError, match="pass frame") as refusal:
            genresift.classify(frame)
        records = eval(str(refusal.value).partition("pass ")[2][:-1], {"frame": frame})
        assert list(genresift.classify(records)) == list(genresift.classify(ROWS))


def test_fast_is_never_asked_for_in_vain(tagger):
    [fast] = genresift.classify(ROWS[:1], fast=True)
    assert fast == Tagger.load(fast=True).tag(Record.from_json(ROWS[0]))
    with pytest.raises(ValueError, match=r"Tagger\.load"):
        genresift.classify(ROWS, tagger=tagger, fast=True)

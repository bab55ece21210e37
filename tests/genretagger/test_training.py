import json
import random
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from genrebase.errors import ModelError
from genretagger import modelfile
from genretagger.evidence import Evidence
from genretagger.model import Stacker
from genretagger.modelfile import load_model, save_model
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.training.examples import Example, Instance, TrainingSet, assign_folds, regrouped
from genretagger.training.progress import Checkpoints
from genretagger.training.stackers import compatible_sets, probability_thresholds
from genretagger.training.train import TrainingOptions, train_model
from genretagger.training.variations import variations
from genretagger.training.voters import VoterPlan, best_f1_thresholds
from tests.corpora import COMMON, WORDS, only, page, pages


def instances(records, group=None):
    return [
        Instance.of(
            Example(Record.from_json(record), tuple(record["genres"]), group or str(number // 3))
        )
        for number, record in enumerate(records)
    ]


def trained(records, path, **options):
    save_model(train_model(instances(records, **options), TrainingOptions()).model, path)
    return Tagger.load(path)


def verdicts(tagger, records):
    return [tagger.tag(Record.from_json(record)).genres for record in records]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return trained(pages(), tmp_path_factory.mktemp("model") / "own.model")


NEW = pages(3, start=100)
TRUTH = [record["genres"] for record in NEW]


@pytest.mark.parametrize("fields", [("url", "html"), ("html",), ("url",)])
def test_a_model_of_any_genres_tags_new_pages(own, fields):
    assert own.genres.names == tuple(sorted(WORDS))
    assert verdicts(own, only(NEW, *fields)) == TRUTH


def test_a_result_from_a_host_met_in_training_has_a_stacker_of_its_own(tmp_path):
    records = [record | {"url": "https://www.met.example/" + record["id"]} for record in pages(6)]
    model = trained(records + pages(6, start=6), tmp_path / "hosts.model").model
    results = [Record(url=f"http://{host}.example/a", title="Vote") for host in ("met", "new")]
    verdicts = model.judge([Evidence.of(result, None) for result in results])
    assert ["known" in verdict.stacker.clues for verdict in verdicts] == [True, False]


def test_the_same_seed_gives_the_same_file(own, tmp_path):
    assert trained(pages(), tmp_path / "again.model").model_id == own.model_id


def test_urls_alone_train_a_model(tmp_path):
    tagger = trained(only(pages(), "url", "genres"), tmp_path / "urls.model")
    taggings = [tagger.tag(Record.from_json(record)) for record in NEW]
    assert [tagging.genres for tagging in taggings] == TRUTH
    assert [tagging.votes for tagging in taggings] == [{"adaboost": None, "lib": g} for g in TRUTH]


def test_one_label_for_each_record_gives_exactly_one_and_else_none_may_be_given(own, tmp_path):
    mixed = Record(text=f"{WORDS['letters']} {WORDS['minutes']}")
    assert [len(own.tag(it).genres) for it in (mixed, Record(text="x"))] == [1, 1]
    both = page("letters", 99) | {"genres": ["letters", "minutes"]}
    assert trained([*pages(4), both], tmp_path / "m.model").tag(Record(text="x")).genres == []


def test_held_out_genres_come_from_voters_that_never_saw_the_record():
    records = pages()
    _, labels, held_out = train_model(instances(records), TrainingOptions())
    assert labels.shape == (len(records), 3)
    assert (held_out == labels).all()
    rng = random.Random(0)
    shuffled = [record | {"genres": [rng.choice([*WORDS])]} for record in records]
    _, labels, held_out = train_model(instances(shuffled), TrainingOptions())
    assert (held_out == labels).all(axis=1).mean() < 0.7


def test_a_saved_model_is_mapped_from_its_file(own):
    weights = own.model.voters["text svm"].weights
    assert (weights.flags.owndata, weights.flags.writeable, weights.ctypes.data % 64) == (0, 0, 0)


def test_plain_texts_from_one_site_train_a_model(tmp_path):
    texts = [{"text": record["html"], "genres": record["genres"]} for record in pages()]
    tagger = trained(texts, tmp_path / "texts.model", group="one site")
    assert verdicts(tagger, only(NEW, "html")) == TRUTH


def test_a_genre_that_only_a_list_has_is_decided_by_the_url(tmp_path):
    listed = [{"url": f"https://casino{n}-bets.example/", "genres": ["betting"]} for n in range(30)]
    tagger = trained(pages() + listed, tmp_path / "listed.model")
    on_such_a_site = page("letters", 200) | {"url": "https://grand-casino-bets.example/a/b"}
    assert set(*verdicts(tagger, [on_such_a_site])) == {"betting", "letters"}
    assert "betting" not in tagger.tag(Record(url="https://site500.example/")).genres


def test_a_listed_genre_never_comes_from_a_blog_host_or_a_date(tmp_path):
    paths = ("", "2019/03/post.html")
    listed = [f"https://casino{n}-bets.blogspot.com/{path}" for n in range(20) for path in paths]
    records = pages() + [{"url": url, "genres": ["betting"]} for url in listed]
    tagger = trained(records, tmp_path / "listed.model")
    plain, hosted, guilty = (
        tagger.tag(Record(url=f"https://{place}"))
        for place in ("ink.com/", "ink.blogspot.com/2019/03/post.html", "casino7-bets.com/")
    )
    assert hosted.scores["betting"] == plain.scores["betting"] < 0.5 < guilty.scores["betting"]
    assert "betting" not in hosted.votes["lib"]


def test_a_corpus_in_another_language_trains_without_the_encoder(tmp_path):
    greek = str.maketrans("abcdefghijklmnopqrstuvwxy", "αβψδεφγηιξκλμνοπϙρστθωςχυ")

    texts = [{"text": r["html"].translate(greek), "genres": r["genres"]} for r in pages()]
    tagger = trained(texts, tmp_path / "greek.model")
    new = [{"text": f"{words} {COMMON}".translate(greek)} for words in WORDS.values()]
    assert verdicts(tagger, new) == [[genre] for genre in WORDS]


def test_partial_labels_allow_the_sets_between_the_sure_and_the_possible():
    sets = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 1]], dtype=bool)
    labels = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0, 0]], dtype=bool)
    possible = np.array([[0, 0, 0], [0, 0, 0], [0, 1, 0], [1, 1, 0]], dtype=bool)
    allowed = [np.flatnonzero(row).tolist() for row in compatible_sets(sets, labels, possible)]
    assert allowed == [[0], [1], [1, 3], [1, 2, 3]]


def test_finished_voters_are_resumed_only_for_the_same_records(tmp_path, monkeypatch):
    settings = TrainingOptions(checkpoints=Checkpoints(tmp_path))
    first = train_model(instances(pages(4)), settings).model
    monkeypatch.setattr(VoterPlan, "fit", lambda *_: pytest.fail("fitted again"))
    again = train_model(instances(pages(4)), settings).model
    assert (again.stackers[0].weights == first.stackers[0].weights).all()
    with pytest.raises(pytest.fail.Exception):
        train_model(instances(pages(4, start=1)), settings)


@pytest.mark.parametrize(
    ("records", "cause"), [(pages(1), "at least 10"), ([page("letters", 1)] * 12, "same genres")]
)
def test_too_little_to_learn_from_is_named(records, cause, tmp_path):
    with pytest.raises(ModelError, match=cause):
        trained(records, tmp_path / "none.model")


def test_a_group_stays_in_one_fold_unless_it_holds_most_of_a_genre():
    by_site = assign_folds(regrouped(instances(pages(10))), seed=0)
    assert np.bincount(list(by_site.values())).tolist() == [2] * 5
    assert len(set(assign_folds(regrouped(instances(pages(), "one")), seed=0).values())) == 5


def test_other_pages_are_made_to_mention_poems_and_keep_their_genres():
    poems = [page("letters", number) | {"genres": ["poetry"]} for number in range(4)]
    made = variations(instances(pages(3) + poems), random.Random(0))
    mentions = [each for each in made if re.search("Poe|Lyr", each.evidence.views["result"].title)]
    assert len(mentions) >= len(poems)
    assert not any("poetry" in each.genres for each in mentions)


def test_the_threshold_lies_between_the_scores_where_f1_is_best():
    scores = np.array([[5.0, 4, 3, 1, 0]] * 2).T
    labels = np.array([[1, 0, 1, 0, 0], [0] * 5], dtype=bool).T
    assert best_f1_thresholds(scores, labels).tolist() == [2, np.inf]


def test_a_verdicts_threshold_is_half_the_expected_f1_but_never_low():
    probabilities = np.array([[1, 1, 0, 0], [0.8, 0.8, 0.2, 0.2], [0.1] * 4]).T
    assert probability_thresholds(probabilities, np.ones(4)) == pytest.approx([0.5, 0.4, 0.3])


def test_genres_that_never_share_a_page_compete():
    sets = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], dtype=bool)
    stacker = Stacker([], ["v"], np.ones((1, 3)), np.zeros(3), sets, np.zeros(3), np.ones(3))
    assert stacker.probabilities(np.log([[3, 6, 4]])) == pytest.approx([0.3, 0.6, 0.8])


def flipped(content):
    return content[:300] + bytes([content[300] ^ 1]) + content[301:]


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-999], lambda b: b[:99] + b[999:], flipped]
)
def test_a_damaged_model_is_named(own, tmp_path, damage):
    (path := tmp_path / "damaged.model").write_bytes(damage(own.path.read_bytes()))
    with pytest.raises(ModelError, match=r"damaged\.model"):
        load_model(path)


@pytest.mark.parametrize(("number", "cause"), [(modelfile.FORMAT + 1, "upgrade"), (0, "format 0")])
def test_a_model_of_another_format_is_refused(own, tmp_path, monkeypatch, number, cause):
    with monkeypatch.context() as other:
        other.setattr(modelfile, "FORMAT", number)
        save_model(own.model, tmp_path / "other.model")
    with pytest.raises(ModelError, match=cause):
        load_model(tmp_path / "other.model")


@pytest.mark.parametrize("number", [1, 2])
def test_a_model_of_an_earlier_format_gives_the_tags_that_it_always_did(number):
    """Each model and its answers were written by the release of that format."""
    path = Path(__file__).with_name(f"format-{number}.model")
    tagger = Tagger.load(path)
    for then in map(json.loads, path.with_suffix(".jsonl").read_bytes().splitlines()):
        now = tagger.tag(Record.from_json(then["record"]))
        assert (now.genres, now.votes) == (then["genres"], then["votes"])
        assert now.scores == pytest.approx(then["scores"], abs=2e-4)


def test_a_pickle_in_a_model_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "pickled.model", "w") as archive:
        archive.writestr("format", "1")
        archive.writestr("model.json", '{"$array": "0.npy"}')
        with archive.open("0.npy", "w") as member:
            np.save(member, np.array([print], dtype=object))
    with pytest.raises(ModelError) as refusal:
        load_model(path)
    assert "OBJECT array" in str(refusal.value.__cause__)


def test_a_genre_that_no_partial_label_speaks_of_is_not_among_an_open_records_choices():
    def partial(genres, possible):
        return Instance.of(Example(Record(text="Words"), genres, "", possible=possible))

    rows = [
        partial(("a",), ("b", "new")),
        partial(("b",), ("new",)),
        partial((), ("a", "b", "new")),
    ]
    choices = TrainingSet(["a", "b", "new"], rows, np.zeros(3, int)).choices
    assert choices.astype(int).tolist() == [[0, 0, 0], [0, 0, 0], [1, 1, 0]]

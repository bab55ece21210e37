import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrebase.errors import UserError
from genresift.evaluation import metrics
from genresift.evaluation.charts import dot_chart, line_chart, save_chart
from genresift.evaluation.learners import rank
from genresift.evaluation.search import Topic, read_topics
from tests.corpora import WORDS, pages, write_records
from tests.genresift.running import run


def tables(*arguments):
    report = json.loads(run("evaluate", *arguments, "--json").stdout)
    return {key: table["rows"] for key, table in report.items()}


def values(rows):
    return {row["figure"]: row["value"] for row in rows}


@pytest.fixture
def records(tmp_path):
    return write_records(tmp_path / "records.jsonl", pages(20))


def test_p10_and_found_on_a_case_worked_by_hand(tmp_path):
    tagged = {"a": "poetry", "b": "poetry", "c": "blog", "d": "blog"}
    found = [{"id": name, "text": "sea", "correction": [genre]} for name, genre in tagged.items()]
    (tmp_path / "t.tsv").write_text("id\tquery\tgenre\n1\tsea\tpoetry\n2\tdesert\tblog\n")
    (tmp_path / "q.txt").write_text("1 0 a 1\n1 0 b 1\n1 0 c 1\n1 0 d 0\n2 0 d 1\n")
    report = tables(
        *("search", write_records(tmp_path / "p.jsonl", found), "--chart", tmp_path / "c.svg"),
        *("--topics", tmp_path / "t.tsv", "--qrels", tmp_path / "q.txt"),
    )
    assert [(row["keywords hits"], row["filtered hits"]) for row in report["topics"]] == [
        ("3/4", "2/2"),
        ("0/0", "0/0"),
    ]
    average = values(report["average"])
    assert average["P@10 with keywords alone"] == 0.375
    assert average["P@10 with the filter"] == 0.5
    assert average["found with the filter"] == pytest.approx(1 / 3)
    # The first topic's two hits are relevant, of three that could be; the second has none.
    ideal = 1 + 1 / np.log2(3) + 1 / 2
    assert average["nDCG@10 with the filter"] == pytest.approx((ideal - 1 / 2) / ideal / 2)
    assert average["gain, 95% interval"] == [0, 0.25]
    assert "sea (poetry)" in "".join(ElementTree.parse(tmp_path / "c.svg").getroot().itertext())


def test_judged_pages_go_by_any_spelling_of_their_address_and_absent_ones_are_named(tmp_path):
    url = "https://example.org/rye?utm_source=x#top"
    found = write_records(tmp_path / "p", [{"url": url, "text": "rye", "correction": ["recipe"]}])
    (tmp_path / "t").write_text("id,query,genre\n1,rye,recipe\n")
    arguments = ("search", found, "--topics", tmp_path / "t", "--qrels", tmp_path / "q")
    (tmp_path / "q").write_text(f"1 0 {url} 1\n")
    assert values(tables(*arguments)["average"])["P@10 with the filter"] == 1
    assert run("evaluate", *arguments).stderr == ""
    (tmp_path / "q").write_text("1 0 elsewhere 1\n")
    assert "lacks 1 of the 1 page" in run("evaluate", *arguments).stderr


def test_refinding_on_a_case_worked_by_hand(tmp_path):
    texts = {"a": "heron heron marsh", "b": "heron in town"}
    found = write_records(tmp_path / "p", [{"id": key, "text": t} for key, t in texts.items()])
    (tmp_path / "r").write_text("id,kind,query\na,half,heron egg\nb,half,heron\nb,typo,xyzzy\n")
    rows = tables("search", found, "--refind", tmp_path / "r")["refind"]
    assert [tuple(row.values()) for row in rows] == [
        ("half", 2, 0.5, 1, 0.75),
        ("typo", 1, 0, 0, 0),
        ("all", 3, 1 / 3, 2 / 3, 0.5),
    ]


def test_with_no_arguments_it_is_a_demonstration_that_leaves_the_users_data_alone(data_folder):
    result = run("evaluate", "search")
    assert "P@10 with the filter" in result.stdout
    assert "only a demonstration" in result.stderr
    assert not data_folder.exists()


@pytest.mark.parametrize(
    "topics",
    [
        b"id\tquery\tgenre\nt1\tred, wine\treview\n",
        b'My topics\r\n\r\nGenre,ID,Query\r\nreview,t1,"red, wine"\r\n,,\r\n',
        "id;query;genre\nt1;red, wine;review".encode("utf-16"),
    ],
)
def test_topics_as_people_save_them(tmp_path, topics):
    (tmp_path / "t").write_bytes(topics)
    (tmp_path / "q").write_text("T1\tQ0\tpage\t2\n\n")
    expected = Topic("t1", "red, wine", "review", {"page": 2})
    assert read_topics(tmp_path / "t", tmp_path / "q") == [expected]


@given(st.text('a1 \t,;"\n\r'), st.text("a10 ,\n"))
def test_any_topics_and_judgements_are_read_or_refused(tmp_path_factory, topics, qrels):
    folder = tmp_path_factory.mktemp("topics")
    (folder / "t").write_text(f"id,query,genre\n{topics}")
    (folder / "q").write_text(qrels)
    try:
        found = read_topics(folder / "t", folder / "q")
    except UserError:
        return
    assert all(topic.query and topic.relevant for topic in found)


def test_pages_results_and_lists_count_the_models_errors(tmp_path):
    forum = "https://boards{}.example/forum/viewtopic.php?t=1"
    labels = ["community"] * 30 + ["recipe"] * 10
    found = [{"url": forum.format(n), "genres": [genre]} for n, genre in enumerate(labels)]
    path = write_records(tmp_path / "r.jsonl", found)
    community, recipe, average = tables("pages", path)["verdict"]
    assert (community["precision"], community["recall"], recipe["F1"]) == (0.75, 1, 0)
    assert average["F1"] == pytest.approx(3 / 7)
    assert community["F1, 95%"][0] < community["F1"] < community["F1, 95%"][1]
    summary = values(tables("results", path)["results"])
    assert (summary["micro-F1"], summary["micro-F1, without the URL"]) == (0.75, 0)
    assert tables("lists", path)["lists"][0]["recall"] == 1


def test_learners(records):
    rows = tables("learners", records, "--runs", 2, "--jobs", 1)["learners"]
    assert len(rows) == 9
    assert sum(row["score"] for row in rows) == 0
    assert all(float(row["F1"].split()[0]) > 0.7 for row in rows)


def test_urls(records, tmp_path):
    others = [{"url": f"https://site{n}.zzz/", "genres": ["x"]} for n in range(10)]
    other = write_records(tmp_path / "other.jsonl", others)
    report = tables(
        "urls", records, "--grams-from", other, "--jobs", 1, "--chart", tmp_path / "c.svg"
    )
    f1 = {
        key: {row["classifier"]: row["weighted F1"] for row in report[key]}
        for key in ("urls", "carried", "pages")
    }
    assert f1["urls"]["NB LIB"] == 1
    assert max(f1["urls"]["random"], f1["carried"]["NB LIB"]) < 0.6 < f1["pages"]["SVM RBF"]
    assert sum(values(report["weights"]).values()) == pytest.approx(1)
    assert report["curve"][-1]["test error"] == 0
    assert ElementTree.parse(tmp_path / "c.svg").getroot().tag.endswith("svg")


def test_cascade(tmp_path):
    path = write_records(tmp_path / "records.jsonl", pages(50))
    hidden = values(tables("cascade", path)["hidden_labels"])
    assert (hidden["pages with known labels"], hidden["pages with hidden labels"]) == (30, 90)
    assert hidden["right, of those classified"] > 0.9
    [row] = tables("cascade", path, "--leave-out", "letters")["left_out"]
    assert row["other pages right, if classified"] > 0.9
    assert (
        ", ".join(sorted(WORDS)) in run("evaluate", "cascade", path, "--leave-out", "odes").stderr
    )


def test_folds(records):
    report = tables("folds", records, "--folds", 2, "--by-site", "--jobs", 1)
    assert values(report["folds"])["accuracy"] == 1


def test_a_steady_lead_wins_and_a_noisy_one_does_not():
    noise = np.array([0.3, -0.2] * 5)[:, None, None] * np.ones((10, 4, 1))
    rows = rank({"base": noise * 0, "steady": 0.1 + noise / 100, "noisy": noise})
    assert [(row["learner"], row["wins"], row["losses"]) for row in rows] == [
        ("steady", 4, 0),
        ("noisy", 0, 0),
        ("base", 0, 4),
    ]


def test_statistics_against_worked_values():
    # t = 2 / √((1/3 + 1/2) · 1) on two degrees of freedom.
    assert metrics.corrected_t_test(np.array([1.0, 2, 3]), 1 / 3) == pytest.approx(0.1598, abs=1e-4)
    # χ² = (|10 - 2| - 1)² / 12.
    first = np.array([True] * 10 + [False] * 2)
    assert metrics.mcnemar(first, ~first) == pytest.approx(0.0433, abs=1e-4)
    truth, scores = np.array([[1, 0, 1, 0]], dtype=bool), np.array([[0.85, 0.85, 0.6, 0.05]])
    assert metrics.calibration_error(truth, scores) == pytest.approx((0.7 + 0.4) / 3)


def test_a_charts_labels_stay_text_and_its_name_chooses_the_format(tmp_path):
    labels = ["$5 or $\\frac", "<b>俳句</b>"]
    save_chart(dot_chart("Prices", labels, {"P@10": [0.2, 1]}), tmp_path / "c.svg")
    assert set(labels) <= set(ElementTree.parse(tmp_path / "c.svg").getroot().itertext())
    save_chart(line_chart("Curve", "URLs", [1, 2], {"error": [0.4, 0.3]}), tmp_path / "c.PNG")
    assert (tmp_path / "c.PNG").read_bytes().startswith(b"\x89PNG")


def test_results_are_counted_by_language(tmp_path):
    forum = {"url": "https://boards.example/forum/viewtopic.php?t=1"}
    found = [forum | {"language": "en", "genres": ["community"]}] * 3
    found += [forum | {"language": "DE", "genres": ["recipe"]}] * 20
    summary = values(tables("results", write_records(tmp_path / "r.jsonl", found))["results"])
    assert summary["micro-F1, the 3 in English"] == 1
    assert summary["micro-F1, the 20 in other languages"] == summary["micro-F1, the 20 in de"] == 0
    assert summary["calibration error above 0.1"] > 0.5


def test_recall_is_averaged_over_registers_not_texts(tmp_path):
    forum = {"url": "https://boards.example/forum/viewtopic.php?t=1", "language": "fi"}
    found = [forum | {"register": codes} for codes in ("ID", "ID", "ID NA", "LY", "IN dtp")]
    report = tables("registers", write_records(tmp_path / "r.jsonl", found))
    assert values(report["summary"])["mean recall by register"] == 0.5
    assert report["languages"] == [{"language": "fi", "texts": 4, "recall": 0.75}]


def test_a_voter_that_sees_no_difference_adds_nothing(tmp_path):
    urls = {"community": "forum/viewtopic.php?t={}", "shopping": "shop/product/{}"}
    found = [
        {"url": f"https://a.example/{path.format(n)}", "genres": [genre]}
        for genre, path in urls.items()
        for n in range(5)
    ]
    rows = tables("voters", write_records(tmp_path / "r.jsonl", found))["records"]
    by_voter = {row["voter"]: row for row in rows}
    assert by_voter["the verdict"]["alone"] == by_voter["lib"]["alone"] == 1
    assert (by_voter["host svm"]["alone"], by_voter["host svm"]["lost without it"]) == (0.5, 0)


def test_a_corpus_without_the_test_set_is_not_measured_on_its_training_set(tmp_path):
    write_records(tmp_path / "pages" / "train.jsonl", pages())
    result = run("evaluate", "texts", tmp_path)
    assert (result.exit_code, "has no web/test.jsonl" in result.stderr) == (2, True)

from dataclasses import replace

from genresift.evaluation.lenses import evaluate_lenses
from genretagger.genres import GenreList
from genretagger.records import Record
from genretagger.tagging import Tagging
from genretagger.training.examples import Example


def test_each_lens_that_the_model_can_apply_is_measured():
    labelled_and_tagged = [
        ("scientific", "scientific"),
        ("scientific", "blog"),
        ("blog", "scientific"),
        ("blog", "blog"),
        ("", ""),
    ]
    blank = Tagging.empty(None, None, [], "result")
    results = [Example(Record(), tuple(given.split()), "", "") for given, _ in labelled_and_tagged]
    taggings = [replace(blank, genres=tags.split()) for _, tags in labelled_and_tagged]
    [row] = evaluate_lenses(GenreList(["blog", "scientific"]), results, taggings).rows
    assert list(row.values()) == ["Research", 2, 3, 1 / 3, 1 / 2, 1 / 3]

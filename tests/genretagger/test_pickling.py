import pickle
import shutil
from pathlib import Path

import pytest

from genrebase.errors import ModelError
from genretagger import tagger as tagger_module
from genretagger.records import Record
from genretagger.tagger import Tagger

SMALL_MODEL = Path(__file__).with_name("format-1.model")
RECORD = Record(url="https://a.example/forum/viewtopic.php?t=4", text="Has anyone tried this?")


@pytest.fixture
def loads(monkeypatch):
    """Stand for a process that has loaded no model, and list those that it then loads."""
    paths, load = [], tagger_module.load_model

    class Forgetful(dict):
        def setdefault(self, *_):
            pass

    monkeypatch.setattr(tagger_module, "_loaded", Forgetful())
    monkeypatch.setattr(tagger_module, "load_model", lambda path: paths.append(path) or load(path))
    tagger_module._kept_model.cache_clear()
    yield paths
    tagger_module._kept_model.cache_clear()


def test_a_pickle_is_small_and_tags_alike(tagger):
    pickled = pickle.dumps(tagger)
    assert len(pickled) < 20_000
    assert pickle.loads(pickled).tag(RECORD) == tagger.tag(RECORD)


def test_the_model_is_loaded_once_and_only_to_tag(loads, tmp_path, monkeypatch):
    monkeypatch.chdir(SMALL_MODEL.parent)
    pickled = pickle.dumps(Tagger.load(SMALL_MODEL.name))
    monkeypatch.chdir(tmp_path)
    loads.clear()
    assert pickle.loads(pickled).genres.names
    assert loads == []
    for _ in range(3):
        pickle.loads(pickled).tag(RECORD)
    assert loads == [SMALL_MODEL]


def test_the_shipped_model_is_found_where_the_other_machine_has_it(loads, tmp_path, monkeypatch):
    here = shutil.copy(SMALL_MODEL, tmp_path / "here.model")
    monkeypatch.setattr(tagger_module, "SHIPPED_MODEL", here)
    tagger = Tagger.load()
    pickled = pickle.dumps(tagger)
    monkeypatch.setattr(tagger_module, "SHIPPED_MODEL", here.rename(tmp_path / "there.model"))
    assert pickle.loads(pickled).tag(RECORD) == tagger.tag(RECORD)
    assert loads[-1].name == "there.model"


def test_another_model_in_its_place_is_refused(loads, tmp_path):
    path = shutil.copy(SMALL_MODEL, tmp_path / "my.model")
    pickled = pickle.dumps(Tagger.load(path))
    with path.open("ab") as file:
        file.write(b"\0")
    with pytest.raises(ModelError, match="not the one that this work began with"):
        pickle.loads(pickled).tag(RECORD)

"""Training and running the encoder, with a tiny model in place of a pretrained one."""

import json

import numpy as np
import pytest

from genrebase.errors import ModelError
from genretagger.evidence import Passage
from genretagger.modelfile import save_model
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.training.examples import Example, Instance
from genretagger.training.progress import Checkpoints
from genretagger.training.train import TrainingOptions, train_model
from tests.corpora import COMMON, WORDS, pages

torch = pytest.importorskip("torch", reason="needs the train extra")

from safetensors.torch import save_file  # noqa: E402

from genretagger.training.encoder import losses  # noqa: E402
from genretagger.training.network import Network  # noqa: E402


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A folder like a pretrained model's, with random vectors."""
    folder = tmp_path_factory.mktemp("base")
    words = " ".join([COMMON, *WORDS.values()]).split()
    pieces = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
    pieces += [(f"▁{word}", -2 - rank / 100) for rank, word in enumerate(words)]
    pieces += [(letter, -9.0) for letter in "▁abcdefghijklmnopqrstuvwxyz"]
    tokenizer = {"normalizer": None, "model": {"type": "Unigram", "unk_id": 3, "vocab": pieces}}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    vectors = torch.randn(len(pieces), 32, generator=torch.Generator().manual_seed(0))
    save_file({"embeddings.word_embeddings.weight": vectors}, folder / "model.safetensors")
    return str(folder)


def text(words):
    return Passage("", "", "", words)


def instances():
    return [
        Instance.of(Example(Record(text=page["html"]), tuple(page["genres"]), page["id"]))
        for page in pages(20)
    ]


def test_onnx_scores_as_pytorch_does(base):
    torch.manual_seed(0)
    network = Network(base, torch.full([3], 0.5)).eval()
    network.positions.data.normal_()
    encoder, scores = network.export(), []
    for passage in (text("heron"), text("dear mother " * 20), text("vote " * 500)):
        [expected] = network(torch.tensor([encoder.pieces.split(passage)])).tolist()
        scores.append(encoder.score(passage))
        assert scores[-1] == pytest.approx(expected, abs=0.01)
    assert np.ptp(scores, axis=0).max() > 0.1


def test_the_encoder_learns_votes_and_is_saved(base, tmp_path):
    save_model(
        train_model(instances(), TrainingOptions(encoder=base)).model, tmp_path / "own.model"
    )
    tagger = Tagger.load(tmp_path / "own.model")
    passages = [it.evidence.passage(it.evidence.clues) for it in instances()[:3]]
    likeliest = [tagger.genres.names[tagger.model.encoder.score(it).argmax()] for it in passages]
    assert likeliest == [*WORDS]
    assert tagger.model.stackers[0].with_encoder.voters[-1] == "encoder"
    assert tagger.tag(Record(text=WORDS["minutes"])).genres == ["minutes"]


def test_a_stopped_run_goes_on_to_the_same_model(base, tmp_path):
    epochs = []

    def track(sequence, *, total, description):
        for item in sequence:
            if description == "Training the encoder":
                epochs.append(item)
                if len(epochs) == 4:
                    raise KeyboardInterrupt
            yield item

    settings = TrainingOptions(encoder=base, checkpoints=Checkpoints(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        train_model(instances(), settings, track)
    resumed = train_model(instances(), settings, track).model
    assert epochs[:6] == [0, 1, 2, 3, 3, 4]
    unstopped = train_model(instances(), TrainingOptions(encoder=base)).model
    assert resumed.encoder.network == unstopped.encoder.network


def test_a_possible_genre_is_not_held_against_a_passage_but_one_must_be_found():
    def loss(log_odds, labels, possible):
        marks = (torch.tensor([marks], dtype=torch.bool) for marks in (labels, possible))
        return float(losses(torch.tensor([log_odds]), *marks))

    assert loss([9.0, 9, -9], [1, 0, 0], [0, 1, 0]) == loss([9.0, -9, -9], [1, 0, 0], [0, 1, 0])
    assert loss([9.0, -9, -9], [0, 0, 0], [1, 1, 0]) < 0.01
    assert loss([-9.0, -9, -9], [0, 0, 0], [1, 1, 0]) > 5


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "tokenizer.json").write_text('{"model": {"type": "BPE"}}')
    with pytest.raises(ModelError, match="kind of tokenizer"):
        Network(str(tmp_path), torch.ones(1))

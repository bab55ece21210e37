"""Fine-tuning and running the encoder, with a tiny model in place of a pretrained one."""

import json
import shutil

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from genrebase.errors import ModelError
from genretagger.encoder import Encoder
from genretagger.modelfile import save_model
from genretagger.passage import Passage
from genretagger.records import Record
from genretagger.tagger import Tagger
from genretagger.training.checkpoints import Checkpoints
from genretagger.training.examples import Example, Instance
from genretagger.training.train import Settings, train_model
from tests.corpora import COMMON, WORDS, pages

torch = pytest.importorskip("torch", reason="needs the train extra")

from safetensors.torch import save_file  # noqa: E402

from genretagger.training.encoder import fitting, pretrained, tuning  # noqa: E402
from genretagger.training.encoder.export import to_onnx  # noqa: E402
from genretagger.training.encoder.network import Network  # noqa: E402

WIDTH = 32


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A folder like a pretrained model's, with one layer of random weights."""
    folder = tmp_path_factory.mktemp("base")
    words = " ".join([COMMON, *WORDS.values()]).split()
    pieces = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
    pieces += [(f"▁{word}", -2 - rank / 100) for rank, word in enumerate(words)]
    pieces += [(letter, -9.0) for letter in "▁abcdefghijklmnopqrstuvwxyz"]
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    ends = [("<s>", 0), ("</s>", 2)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=ends)
    tokenizer.save(str(folder / "tokenizer.json"))

    torch.manual_seed(0)
    tables = {"word": len(pieces), "position": 514, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": torch.randn(rows, WIDTH)
        / (1 + 9 * (name != "word"))
        for name, rows in tables.items()
    }
    linears = "attention.self.query attention.self.key attention.self.value attention.output.dense"
    parts = {
        f"encoder.layer.0.{name}": torch.nn.Linear(WIDTH, WIDTH)
        for name in f"{linears} intermediate.dense output.dense".split()
    }
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        parts[f"{name}.LayerNorm"] = torch.nn.LayerNorm(WIDTH)
    for name, part in parts.items():
        weights |= {f"{name}.{kind}": value for kind, value in part.state_dict().items()}
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


@pytest.fixture
def quick_steps(monkeypatch):
    monkeypatch.setattr(fitting, "_BATCH_TOKENS", 400)
    monkeypatch.setattr(fitting, "_STEPS_PER_CHECKPOINT", 5)
    monkeypatch.setattr(tuning, "_RATE", 0.02)


def text(words):
    return Passage("", "", "", words)


def instances():
    return [
        Instance.of(Example(Record(text=page["html"]), tuple(page["genres"]), page["id"]))
        for page in pages(20)
    ]


def test_onnx_scores_as_pytorch_does_whatever_the_padding(base):
    start = pretrained.load_pretrained(base, [])
    network = Network(start, genres=3)
    passages = [text("heron"), text("dear mother " * 20), text("vote " * 500)]
    with torch.no_grad():
        expected = network(*fitting.padded(list(map(start.pieces.split, passages)), start.pieces))
    scores = Encoder(start.pieces, to_onnx(network)).scores(passages)
    assert np.array(scores) == pytest.approx(expected.numpy(), abs=0.02)
    assert np.ptp(scores, axis=0).max() > 0.2


def test_pruning_keeps_common_pieces_the_corpuss_own_and_every_letter(base, monkeypatch):
    monkeypatch.setattr(pretrained, "_COMMONEST_PIECES", 6)
    pieces = pretrained.load_pretrained(base, ["heron"]).pieces
    tokens = pieces.splitter.encode("the heron wing").tokens
    assert tokens == ["<s>", "▁the", "▁heron", "▁", *"wing", "</s>"]
    assert len(pieces.vectors) == pieces.splitter.get_vocab_size() == 6 + 1 + 27


def test_the_encoder_learns_votes_and_is_saved(base, quick_steps, tmp_path):
    save_model(train_model(instances(), Settings(encoder=base)), tmp_path / "own.model")
    tagger = Tagger.load(tmp_path / "own.model")
    scores = tagger.model.encoder.scores([text(WORDS[genre]) for genre in tagger.genres.names])
    assert np.argmax(scores, axis=1).tolist() == [0, 1, 2]
    assert tagger.model.stackers[0].with_encoder.voters[-1] == "encoder"
    assert tagger.tag(Record(text=WORDS["minutes"])).genres == ["minutes"]


def test_a_stopped_run_goes_on_to_the_same_model(base, quick_steps, tmp_path):
    steps = []

    def track(sequence, *, total, description):
        for item in sequence:
            if description == "Fine-tuning the encoder":
                steps.append(item)
                if len(steps) == 13:
                    raise KeyboardInterrupt
            yield item

    settings = Settings(encoder=base, checkpoints=Checkpoints(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        train_model(instances(), settings, track)
    resumed = train_model(instances(), settings, track)
    assert steps[12:14] == [12, 10]
    assert (
        resumed.encoder.network == train_model(instances(), Settings(encoder=base)).encoder.network
    )


def test_a_possible_genre_is_not_held_against_a_passage_but_one_must_be_found():
    def loss(log_odds, labels, possible):
        marks = (torch.tensor([marks], dtype=torch.bool) for marks in (labels, possible))
        return float(fitting.loss(torch.tensor([log_odds]), *marks))

    assert loss([9.0, 9, -9], [1, 0, 0], [0, 1, 0]) == loss([9.0, -9, -9], [1, 0, 0], [0, 1, 0])
    assert loss([9.0, -9, -9], [0, 0, 0], [1, 1, 0]) < 0.01
    assert loss([-9.0, -9, -9], [0, 0, 0], [1, 1, 0]) > 5


def test_another_kind_of_model_is_refused(base, tmp_path):
    shutil.copy(f"{base}/tokenizer.json", tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelError, match="not a BERT"):
        pretrained.load_pretrained(str(tmp_path), [])

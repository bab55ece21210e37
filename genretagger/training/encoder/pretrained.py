"""A pretrained multilingual BERT, cut down to a size that can ship."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from genrebase.errors import ModelError
from genretagger.encoder import WordPieces

MAX_TOKENS = 160
MAX_LAYERS = 6

# Besides these, the corpus's own pieces stay, and every single character, so that all scripts work.
_COMMONEST_PIECES = 70_000
# Vectors are rounded to steps of this many standard deviations, which leaves about four bits each.
_ROUNDING = 0.35
_LAYER_PARTS = {
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "widened": "intermediate.dense",
    "narrowed": "output.dense",
    "narrowed_norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Pretrained:
    """What fine-tuning starts from. `weights` are named as in `Network`."""

    pieces: WordPieces
    weights: dict[str, torch.Tensor]
    layers: int
    heads: int


def load_pretrained(name: str, texts: Iterable[str]) -> Pretrained:
    """Read a model from a folder or from Hugging Face, keeping the pieces that `texts` need."""
    config = json.loads(_file(name, "config.json").read_bytes())
    tokenizer = Tokenizer.from_file(str(_file(name, "tokenizer.json")))
    if config.get("model_type") != "bert" or not isinstance(tokenizer.model, Unigram):
        raise ModelError(
            f"{name} is not a BERT with a Unigram tokenizer, as multilingual MiniLM is."
        )
    given = load_file(_file(name, "model.safetensors"))
    given = {key.removeprefix("bert."): value.float() for key, value in given.items()}
    description, kept = _pruned(tokenizer, texts)

    vectors = given["embeddings.word_embeddings.weight"][kept]
    centre = vectors.mean(dim=0)
    scales = ((vectors - centre).std(dim=1) * _ROUNDING).clamp(min=1e-9)
    rounded = ((vectors - centre) / scales[:, None]).round().to(torch.int8)
    pieces = WordPieces(description, rounded.numpy(), scales.numpy())

    layers = min(config["num_hidden_layers"], MAX_LAYERS)
    positions = given["embeddings.position_embeddings.weight"]
    shared = centre + given["embeddings.token_type_embeddings.weight"][0]
    weights = {"positions": positions[:MAX_TOKENS] + shared}
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = given[f"embeddings.LayerNorm.{kind}"]
        for layer in range(layers):
            ours, theirs = f"layers.{layer}", f"encoder.layer.{layer}"
            weights[f"{ours}.projected.{kind}"] = torch.cat(
                [given[f"{theirs}.attention.self.{x}.{kind}"] for x in ("query", "key", "value")]
            )
            for part, their_part in _LAYER_PARTS.items():
                weights[f"{ours}.{part}.{kind}"] = given[f"{theirs}.{their_part}.{kind}"]
    return Pretrained(pieces, weights, layers, config["num_attention_heads"])


def _file(name: str, file: str) -> Path:
    if (Path(name) / file).is_file():
        return Path(name) / file
    try:
        return Path(hf_hub_download(name, file))
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot get {file} of {name} from a folder or Hugging Face.") from error


def _pruned(tokenizer: Tokenizer, texts: Iterable[str]) -> tuple[bytes, list[int]]:
    """Return a tokenizer with fewer pieces, and their former numbers."""
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    description: dict[str, Any] = json.loads(tokenizer.to_str())
    vocabulary = description["model"]["vocab"]
    # The special tokens come first and are the likeliest of all, so they keep their numbers.
    by_frequency = np.argsort([-log_probability for _, log_probability in vocabulary], stable=True)
    kept = set(by_frequency[:_COMMONEST_PIECES].tolist())
    kept.update(number for number, (piece, _) in enumerate(vocabulary) if len(piece) == 1)
    for text in texts:
        kept.update(tokenizer.encode(text).ids)
    description["model"]["vocab"] = [vocabulary[number] for number in sorted(kept)]
    description["added_tokens"] = []
    return json.dumps(description, ensure_ascii=False).encode(), sorted(kept)

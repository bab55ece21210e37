"""The encoder's network in PyTorch, the pretrained vectors that it reads, and its ONNX form."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from genrebase.errors import ModelError
from genretagger.encoder import MAX_PIECES, UNKNOWN, Encoder, WordPieces, sentencepiece_model

# Besides these, every single character stays, so that all scripts work.
_COMMONEST_PIECES = 90_000
_WIDTH, _FILTERS, _HIDDEN = 128, 512, 384
_SPAN = 3
# A mean over many pieces is small beside a strongest response.
_MEAN_GAIN = 3.0


class Network(nn.Module):
    """Filters over every three word pieces, the strongest response of each, and one hidden layer.

    The pieces' pretrained vectors stay as they are. They are alike for like words of any language,
    which carries what one language teaches over to the others.
    """

    def __init__(self, pretrained: str, shares: Tensor) -> None:
        """`pretrained` is a folder or a name on Hugging Face. `shares` are the genres' priors."""
        super().__init__()
        self.tokenizer, self.vectors = _word_pieces(pretrained)
        self.narrowed = nn.Linear(self.vectors.shape[1], _WIDTH, bias=False)
        self.positions = nn.Parameter(torch.zeros(MAX_PIECES, _WIDTH))
        self.filters = nn.Linear(_SPAN * _WIDTH, _FILTERS)
        self.norm = nn.LayerNorm(_FILTERS + _WIDTH)
        self.hidden = nn.Linear(_FILTERS + _WIDTH, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, len(shares))
        self.output.bias.data = torch.logit(shares)

    def forward(self, pieces: Tensor) -> Tensor:
        """Take the numbers of the pieces of passages that are all as long."""
        states = self.narrowed(functional.embedding(pieces, self.vectors))
        placed = states + self.positions[: pieces.shape[1]]
        spans = torch.cat([placed[:, n : n - _SPAN + 1 or None] for n in range(_SPAN)], dim=2)
        strongest = self.filters(spans).max(dim=1).values.relu()
        summary = self.norm(torch.cat([strongest, states.mean(dim=1) * _MEAN_GAIN], dim=1))
        hidden = functional.gelu(self.hidden(functional.dropout(summary, 0.2, self.training)))
        return self.output(functional.dropout(hidden, 0.1, self.training))

    @torch.no_grad()
    def export(self) -> Encoder:
        """Follow `forward` for one passage. The pieces' vectors are stored narrowed, as bytes."""
        vectors = self.narrowed(self.vectors)
        scales = vectors.abs().amax(dim=1).clamp(min=1e-9) / 127
        rounded = (vectors / scales[:, None]).round().to(torch.int8)

        graph, first, second = _Graph(), torch.tensor([0]), torch.tensor([1])
        length = graph.node("Shape", "vectors", start=1, end=2)
        placed = graph.node("Add", "vectors", graph.node("Slice", self.positions, first, length))
        kernels = self.filters.weight.reshape(-1, _SPAN, _WIDTH).transpose(1, 2)
        by_channel = graph.node("Transpose", placed, perm=[0, 2, 1])
        responses = graph.node("Conv", by_channel, kernels, self.filters.bias)
        strongest = graph.node(
            "Relu", graph.node("Flatten", graph.node("GlobalMaxPool", responses))
        )
        mean = graph.node("ReduceMean", "vectors", second, keepdims=0)
        mean = graph.node("Mul", mean, torch.tensor(_MEAN_GAIN))
        joined = graph.node("Concat", strongest, mean, axis=1)
        summary = graph.node("LayerNormalization", joined, self.norm.weight, self.norm.bias)
        hidden = graph.node("Gelu", graph.linear(summary, self.hidden))
        network = graph.to_onnx(outputs=[graph.linear(hidden, self.output), summary])
        return Encoder(WordPieces(self.tokenizer, rounded.numpy(), scales.numpy()), network)


class _Graph:
    """An ONNX graph under construction. A method that adds to it returns its output's name."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, states: str, layer: nn.Linear) -> str:
        return self.node("Gemm", states, layer.weight, layer.bias, transB=1)

    def to_onnx(self, outputs: list[str]) -> bytes:
        given = [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [1, "pieces", _WIDTH])]
        made = [helper.make_tensor_value_info(it, TensorProto.FLOAT, [1, None]) for it in outputs]
        graph = helper.make_graph(self._nodes, "encoder", given, made, self._constants)
        operators = [helper.make_opsetid("", 20)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()

    def _constant(self, value: Tensor) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value.detach().numpy(), name))
        return name


def _word_pieces(name: str) -> tuple[bytes, Tensor]:
    """Return a pretrained model's tokenizer and vectors, cut to a size that can ship."""
    tokenizer = json.loads(_file(name, "tokenizer.json").read_bytes())
    if tokenizer["model"].get("type") != "Unigram" or tokenizer["model"]["unk_id"] != UNKNOWN:
        raise ModelError(f"{name} lacks XLM-RoBERTa's kind of tokenizer, which MiniLM has.")
    pieces = tokenizer["model"]["vocab"]
    # The special pieces come first and are the likeliest of all, so they keep their numbers.
    commonest = np.argsort([-score for _, score in pieces], stable=True)[:_COMMONEST_PIECES]
    kept = np.union1d(commonest, [n for n, (piece, _) in enumerate(pieces) if len(piece) == 1])
    tokenizer["model"]["vocab"] = [pieces[number] for number in kept]
    with safe_open(_file(name, "model.safetensors"), "pt") as weights:
        names = weights.keys()
        table = next(key for key in names if key.endswith("word_embeddings.weight"))
        vectors = weights.get_tensor(table)[kept].float()
    vectors = functional.normalize(vectors - vectors.mean(dim=0))
    return sentencepiece_model(tokenizer), vectors / vectors.std()


def _file(name: str, file: str) -> Path:
    if (Path(name) / file).is_file():
        return Path(name) / file
    try:
        return Path(hf_hub_download(name, file))
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot get {file} of {name} from a folder or Hugging Face.") from error

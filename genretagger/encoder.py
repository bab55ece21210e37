"""The encoder: a small network over multilingual word pieces, run by ONNX Runtime."""

import base64
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genretagger.evidence import Passage

MAX_PIECES = 160
# The numbers of the special pieces, as in XLM-RoBERTa.
START, END, UNKNOWN = 0, 2, 3


@dataclass(frozen=True)
class WordPieces:
    """A SentencePiece model, and a vector for each piece: small integers times its scale."""

    tokenizer: bytes
    vectors: NDArray[np.int8]
    scales: NDArray[np.float32]

    def split(self, passage: Passage) -> list[int]:
        return [START, *self._splitter.encode(str(passage))[: MAX_PIECES - 2], END]

    def embed(self, pieces: list[int]) -> NDArray[np.float32]:
        return self.vectors[pieces] * self.scales[pieces, None]

    @cached_property
    def _splitter(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_proto=self.tokenizer)


@dataclass(frozen=True)
class Encoder:
    """A voter on passages. `network` is an ONNX model of the pieces' vectors.

    It gives the genres' log-odds, and then a vector that sums the passage up.
    """

    pieces: WordPieces
    network: bytes

    def score(self, passage: Passage) -> NDArray[np.float32]:
        return self._run(passage)[0][0]

    def vector(self, passage: Passage) -> NDArray[np.float32]:
        return self._run(passage)[1][0]

    def _run(self, passage: Passage) -> list[NDArray[np.float32]]:
        vectors = self.pieces.embed(self.pieces.split(passage))
        return self._session.run(None, {"vectors": vectors[None]})

    @cached_property
    def _session(self) -> Any:
        # ONNX Runtime reports to its maker, unless this is set before it loads (its Privacy.md).
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(self.network, options, ["CPUExecutionProvider"])


def sentencepiece_model(tokenizer: Mapping[str, Any]) -> bytes:
    """Convert the JSON in which Hugging Face describes a Unigram tokenizer."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    model, kinds = ModelProto(), ModelProto.SentencePiece
    for number, (piece, score) in enumerate(tokenizer["model"]["vocab"]):
        special = kinds.UNKNOWN if number == UNKNOWN else kinds.CONTROL
        model.pieces.add(
            piece=piece, score=score, type=kinds.NORMAL if number > UNKNOWN else special
        )
    characters = (tokenizer["normalizer"] or {}).get("precompiled_charsmap", "")
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(characters)
    return model.SerializeToString()

"""Models on disk: a zip of one JSON document, NumPy arrays and ONNX. Loading one runs no code."""

import dataclasses
import io
import json
import lzma
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np

from genrebase.errors import ModelError
from genretagger.encoder import Encoder, WordPieces
from genretagger.model import Model
from genretagger.stacker import Stacker
from genretagger.voters import BoostedVoter, LibVoter, LinearVoter
from pagegenre.learning.terms import Terms
from pagegenre.learning.trees import Trees
from pagegenre.learning.vocabulary import Vocabulary
from urlgenre.model import NgramModel

SHIPPED_MODEL = Path(__file__).with_name("shipped.model")
FORMAT = 2
MAX_UNPACKED_BYTES = 1_000_000_000

_DOCUMENT = "model.json"
_PARTS = {
    part.__name__: part
    for part in (
        *(Model, Vocabulary, Terms, Stacker, Trees, NgramModel, WordPieces),
        *(LinearVoter, BoostedVoter, LibVoter, Encoder),
    )
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, LookupError, RuntimeError)


def save_model(model: Model, path: Path) -> None:
    """Write the model whole or not at all. The same model always gives the same bytes."""
    members: dict[str, bytes] = {}

    def describe(value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            name, content = f"{len(members)}.npy", io.BytesIO()
            np.save(content, value, allow_pickle=False)
            members[name] = content.getvalue()
            return {"$array": name}
        if isinstance(value, bytes):
            members[name := f"{len(members)}.bytes"] = value
            return {"$bytes": name}
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"$part": type(value).__name__, **fields}

    members[_DOCUMENT] = json.dumps(model, default=describe).encode()
    members["format"] = str(FORMAT).encode()
    partial = path.with_name(f"{path.name}.partial")
    try:
        with zipfile.ZipFile(partial, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise ModelError(f"Cannot write the model to {path}: {error.strerror}.") from error


def load_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path)
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (*_DAMAGE, ValueError, TypeError) as error:
        raise ModelError(f"{path} is damaged or is not a Genresift model.") from error


def _read(archive: zipfile.ZipFile, path: Path) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ModelError(f"The model {path} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes.")
    version = int(archive.read("format"))
    if version > FORMAT:
        raise ModelError(f"The model {path} has a newer format; upgrade Genresift to use it.")
    if version < 1:
        raise ModelError(f"The model {path} has format {version}, which Genresift never wrote.")

    members = _unpack(archive)

    def rebuild(fields: dict[str, Any]) -> Any:
        if name := fields.get("$array") or fields.get("$bytes"):
            return members[name]
        if version == 1:
            _migrate_from_format_1(fields)
        return _PARTS[fields.pop("$part")](**fields) if "$part" in fields else fields

    model = json.loads(members[_DOCUMENT], object_hook=rebuild)
    if not isinstance(model, Model):
        raise TypeError("the document is not a model")
    return model


def _unpack(archive: zipfile.ZipFile) -> dict[str, Any]:
    """Read every member, two at a time: the largest takes as long as all the others."""
    names = sorted(archive.namelist(), key=lambda name: -archive.getinfo(name).file_size)
    with ExitStack() as stack:
        # An archive's members can be read on threads, but not opened or closed there.
        files = [stack.enter_context(archive.open(name)) for name in names]
        with ThreadPoolExecutor(2) as threads:
            return dict(zip(names, threads.map(_read_member, files), strict=True))


def _read_member(file: IO[bytes]) -> Any:
    return np.load(file, allow_pickle=False) if file.name.endswith(".npy") else file.read()


def _migrate_from_format_1(fields: dict[str, Any]) -> None:
    match fields.get("$part"):
        case "Vocabulary":
            fields["terms"] = Terms.of(fields["terms"])
        case "LinearVoter":
            fields["row_of"] = np.arange(len(fields["weights"]))
        case "BoostedVoter":
            fields["view"] = "page"
        # There, a text or a summary was a clue only if it was English.
        case "Stacker" if "summary" in fields["clues"]:
            fields["clues"].append("english")

"""Models on disk: a zip of one JSON document, NumPy arrays and ONNX. Loading one runs no code.

The arrays are not compressed, and are mapped from the file: they load at once, and all the
processes that tag share one copy.
"""

import dataclasses
import io
import json
import lzma
import math
import mmap
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from genrebase.errors import ModelError
from genretagger.encoder import Encoder, WordPieces, sentencepiece_model
from genretagger.model import Model, Stacker
from genretagger.voters import BoostedVoter, LibVoter, LinearVoter
from pagegenre.terms import TermTable
from pagegenre.trees import Trees
from pagegenre.vocabulary import Vocabulary
from urlgenre.model import NgramModel

SHIPPED_MODEL = Path(__file__).with_name("shipped.model")
FORMAT = 3
MAX_UNPACKED_BYTES = 1_000_000_000

_DOCUMENT = "model.json"
# A member's header in a zip ends with the lengths of its name and extra field, which follow it.
_HEADER = struct.Struct("<26xHH")
_ALIGNMENT, _PADDING_FIELD = 64, 0xD935
_PARTS = {
    part.__name__: part
    for part in (
        *(Model, Vocabulary, TermTable, Stacker, Trees, NgramModel, WordPieces),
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
            np.save(content, np.ascontiguousarray(value), allow_pickle=False)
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
        with partial.open("wb") as file, zipfile.ZipFile(file, "w") as archive:
            for name, content in members.items():
                member = zipfile.ZipInfo(name)
                gap = -(file.tell() + _HEADER.size + len(name) + 4) % _ALIGNMENT
                member.extra = struct.pack(f"<HH{gap}x", _PADDING_FIELD, gap)
                method = zipfile.ZIP_STORED if name.endswith(".npy") else zipfile.ZIP_DEFLATED
                archive.writestr(member, content, method)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise ModelError(f"Cannot write the model to {path}: {error.strerror}.") from error


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            return _read(archive, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), path)
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (*_DAMAGE, ValueError, TypeError) as error:
        raise ModelError(f"{path} is damaged or is not a Genresift model.") from error


def _read(archive: zipfile.ZipFile, mapped: mmap.mmap, path: Path) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ModelError(f"The model {path} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes.")
    version = int(archive.read("format"))
    if version > FORMAT:
        raise ModelError(f"The model {path} has a newer format; upgrade Genresift to use it.")
    if version < 1:
        raise ModelError(f"The model {path} has format {version}, which Genresift never wrote.")

    def rebuild(fields: dict[str, Any]) -> Any:
        if name := fields.get("$array"):
            return _array(archive, mapped, archive.getinfo(name))
        if name := fields.get("$bytes"):
            return archive.read(name)
        for migrate in (_migrate_from_format_1, _migrate_from_format_2)[version - 1 :]:
            migrate(fields)
        return _PARTS[fields.pop("$part")](**fields) if "$part" in fields else fields

    model = json.loads(archive.read(_DOCUMENT), object_hook=rebuild)
    if not isinstance(model, Model):
        raise TypeError("the document is not a model")
    return model


def _array(archive: zipfile.ZipFile, mapped: mmap.mmap, member: zipfile.ZipInfo) -> Any:
    with archive.open(member) as file:
        if member.compress_type != zipfile.ZIP_STORED:
            return np.load(file, allow_pickle=False)
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        lengths = _HEADER.unpack_from(mapped, member.header_offset)
        start = member.header_offset + _HEADER.size + sum(lengths) + file.tell()
        while file.read(2**18):
            pass  # Reading to the end checks the checksum.
    return np.frombuffer(mapped, dtype, math.prod(shape), start).reshape(shape)


def _migrate_from_format_1(fields: dict[str, Any]) -> None:
    match fields.get("$part"):
        case "Vocabulary":
            fields["terms"] = TermTable.of(fields["terms"])
        case "LinearVoter":
            fields["row_of"] = np.arange(1, len(fields["weights"]) + 1)
            fields["weights"] = np.pad(fields["weights"], [(1, 0), (0, 0)])
        case "BoostedVoter":
            fields["view"] = "page"
        # There, a text or a summary was a clue only if it was English.
        case "Stacker" if "summary" in fields["clues"]:
            fields["clues"].append("english")


def _migrate_from_format_2(fields: dict[str, Any]) -> None:
    match fields.get("$part"):
        case "Terms":
            table = TermTable.of({name: json.loads(it) for name, it in fields.pop("lists").items()})
            fields |= {"$part": "TermTable", "sizes": table.sizes, "keys": table.keys}
        case "LinearVoter":  # There, the columns that it ignored shared a first row of noughts.
            fields["columns"] = np.flatnonzero(fields.pop("row_of"))
            fields["weights"] = fields["weights"][1:]
        case "WordPieces":
            fields["tokenizer"] = sentencepiece_model(json.loads(fields["tokenizer"]))

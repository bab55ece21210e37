"""The libraries that only some users need."""

from importlib.util import find_spec

from genrebase.errors import UserError

_LIBRARIES = {
    "bench": ("bs4", "fasttext", "lxml", "tantivy"),
    "charts": ("matplotlib",),
    "dask": ("distributed",),
    "mcp": ("mcp",),
    "parquet": ("pyarrow",),
    "train": ("torch", "onnx", "safetensors", "huggingface_hub"),
}


def require(extra: str) -> None:
    if not all(map(find_spec, _LIBRARIES[extra])):
        raise UserError(
            f"This needs the {extra} extra. In a checkout, run uv tool install '.[{extra}]', "
            "or the same with pip install or pipx install --force."
        )

"""Three rows of plain genres, and the files that hold rows."""

import csv
import io
import json
from pathlib import Path

from pagefiles.streams import unpacked
from tests.genresift.running import run

SMALL_MODEL = Path(__file__).parents[2] / "genretagger/format-1.model"

RECIPE = (
    "Pea soup\nIngredients: 2 cups of peas, 1 onion, 1 tablespoon of butter, a pinch of salt.\n"
    'Method: melt the butter, add the "chopped" onion; simmer for 20 minutes. Purée with crème.'
)
TERMS = (
    "Terms of Service. By using this site you agree to these terms. We shall not be liable for "
    "any damages. This agreement is governed by the laws of the State of Delaware."
)
ROWS = [
    {"id": "007", "url": "https://a.example/1", "text": RECIPE},
    {"id": "008", "url": "https://a.example/2", "text": TERMS},
    {"id": "009", "url": "https://b.example/forum/viewtopic.php?t=42", "text": ""},
]
GENRES = ["recipe", "official", "community"]
LABELS = ["genres", "scores", "language", "error"]


def classify(*arguments, status=0):
    result = run("classify", "--jobs=1", *arguments)
    assert result.exit_code == status, result.output
    return result


def have_their_genres(rows, column="genres"):
    return all(genre in row[column] for genre, row in zip(GENRES, rows, strict=True))


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = as_csv(content) if path.suffix == ".csv" else as_jsonl(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(name):
    path = Path(name)
    if path.suffix == ".parquet":
        import pyarrow.parquet

        return pyarrow.parquet.read_table(path).to_pylist()
    with path.open("rb") as file:
        text = unpacked(file)[1].read().decode()
    if ".jsonl" in path.suffixes:
        return [json.loads(line) for line in text.splitlines()]
    delimiter = "\t" if ".tsv" in path.suffixes else ","
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


def without_labels(rows):
    return [{name: cell for name, cell in row.items() if name not in LABELS} for row in rows]

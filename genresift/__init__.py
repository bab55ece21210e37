"""Search by genre as well as by topic.

`classify` tags a data set, `Tagger` one `Record`, and `Library` keeps and searches pages. Each is
imported when it is first used, so that the command line starts at once.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

__all__ = ["Library", "Record", "Tagger", "Tagging", "classify"]

if TYPE_CHECKING:
    from genresift.datasets.batches import classify
    from genretagger.records import Record
    from genretagger.tagger import Tagger
    from genretagger.tagging import Tagging
    from index.library import Library
else:
    _MODULES = {
        "Library": "index.library",
        "Record": "genretagger.records",
        "Tagger": "genretagger.tagger",
        "Tagging": "genretagger.tagging",
        "classify": "genresift.datasets.batches",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "Library":
            _check_index_is_ours()
        return getattr(import_module(_MODULES[name]), name)

    def _check_index_is_ours() -> None:
        found = find_spec("index")
        if found and found.origin and Path(found.origin).parents[1:] != Path(__file__).parents[1:]:
            raise ImportError(
                f"Library needs Genresift's package `index`, which {found.origin} hides: rename it."
            )

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

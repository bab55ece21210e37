"""Opening the user's library for a command."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from genresift.terminal import progress_bar, warn

if TYPE_CHECKING:
    from genretagger.own.snapshot import Snapshot
    from index.library import Library
    from index.storage import Storage


def open_library(model: Path | None) -> "Library":
    from genretagger.tagger import Tagger
    from index.library import Library
    from index.store.database import default_folder

    return Library(default_folder(), Tagger.load(model))


def load_own_genres() -> "Snapshot":
    """Return the user's own genres as they are now. The store is not made, migrated or written."""
    from genretagger.own.snapshot import Snapshot
    from index.errors import StoreError
    from index.store.database import default_folder, has_store

    if not has_store(default_folder()):
        return Snapshot()
    from index.own_genres import read_snapshot

    try:
        return read_snapshot(default_folder())
    except StoreError as error:
        warn(f"Any genres of your own are left out. {error}")
        return Snapshot()


def catch_up_own_genres(library: "Library", jobs: int, beyond_needed: int | None = None) -> None:
    with showing_progress("Reading pages for your genres") as progress:
        library.own_genres.catch_up(beyond_needed=beyond_needed, jobs=jobs, progress=progress)


def open_storage() -> "Storage":
    from index.storage import Storage
    from index.store.database import default_folder

    return Storage(default_folder())


@contextmanager
def showing_progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Give a callback for the library's long jobs. The bar appears only if it is called."""
    with progress_bar() as bar:
        task = bar.add_task(description, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)

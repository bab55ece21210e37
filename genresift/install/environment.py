"""A Python that will still have Genresift at the next login.

`uvx` and `pipx run` install into a cache, which is pruned without warning.
"""

import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import platformdirs

from genrebase.errors import UserError


def copy_folder() -> Path:
    """Return the place for a copy of the program. It is outside the data that users back up."""
    return platformdirs.user_data_path("genresift-program", appauthor=False)


def is_temporary() -> bool:
    return _is_in_cache(Path(sys.prefix))


def lasting_python() -> str:
    """Return this Python or, if it is temporary, that of a new copy of its environment."""
    remove_copy()
    if not is_temporary():
        return sys.executable
    folder = copy_folder()
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    # `uvx --with` stacks several, and the first on the path wins.
    sources = [path for path in map(Path, reversed(sys.path)) if path.name == "site-packages"]
    try:
        venv.create(folder, symlinks=os.name == "posix")
        for source in filter(_is_in_cache, sources):
            shutil.copytree(source, paths["purelib"], copy_function=_link, dirs_exist_ok=True)
    except OSError as error:
        reason = error.strerror or "the disk may be full"
        raise UserError(f"Cannot copy Genresift to {folder}: {reason}.") from error
    return str(Path(paths["scripts"], "python.exe" if os.name == "nt" else "python"))


def remove_copy() -> None:
    if Path(sys.prefix) != copy_folder():
        shutil.rmtree(copy_folder(), ignore_errors=True)


def _is_in_cache(path: Path) -> bool:
    """Caches hold the file of https://bford.info/cachedir/, but so does each environment of uv."""
    return any(
        (folder / "CACHEDIR.TAG").exists() and not (folder / "pyvenv.cfg").exists()
        for folder in path.parents
    )


def _link(source: str, target: str) -> None:
    """Copy a file, as a hard link where the disk allows: that takes no time and no space."""
    Path(target).unlink(missing_ok=True)
    try:
        os.link(Path(source).resolve(), target)
    except OSError:
        shutil.copy2(source, target)

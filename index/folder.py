"""The data folder."""

import os
from pathlib import Path

import platformdirs


def default_folder() -> Path:
    """Return the folder that GENRESIFT_DATA names, or else the platform's place for user data."""
    if named := os.environ.get("GENRESIFT_DATA"):
        return Path(named).expanduser()
    return platformdirs.user_data_path("genresift", appauthor=False)


def make_private(folder: Path) -> None:
    """Create `folder` if need be, and close it to other accounts."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if os.name == "posix" and folder.stat().st_mode & 0o077:
        folder.chmod(0o700)

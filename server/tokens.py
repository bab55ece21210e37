"""The access token. It lives in a file, as a command line is there for every account to read."""

import os
import re
import secrets
from pathlib import Path

from genrebase.errors import UserError

_TOKEN = re.compile(r"[!-~]{16,}")


def token_path(data_folder: Path) -> Path:
    return data_folder / "token"


def load_token(data_folder: Path) -> str:
    """Return the folder's token, making one the first time."""
    path = token_path(data_folder)
    try:
        if not path.exists():
            with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                print(secrets.token_urlsafe(32), file=file)
        token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise UserError(f"Cannot use the token in {path}: {error.strerror}.") from error
    if not _TOKEN.fullmatch(token):
        raise UserError(
            f"The token in {path} must be 16 or more ASCII characters without spaces; "
            "delete the file to get a new one."
        )
    return token

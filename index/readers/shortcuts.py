"""A link dragged to the desktop: Windows's `.url`, macOS's `.webloc` and Linux's `.desktop`."""

import plistlib
import re
from collections.abc import Iterator

from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from index.readers.inputs import InputFile
from index.readers.items import Item
from index.readers.links import Link, link_items
from index.readers.streams import decode_text

SHORTCUT_SUFFIXES = {".url", ".webloc"}

_SECTION = re.compile(r"^\[(?:InternetShortcut|Desktop Entry)\]", re.IGNORECASE | re.MULTILINE)
_URL = re.compile(r"^URL(?:\[\$e\])?[ \t]*=(.*)", re.IGNORECASE | re.MULTILINE)


def is_shortcut(opening: str, suffix: str) -> bool:
    is_sections = opening.lstrip().startswith("[") and _SECTION.search(opening) is not None
    return is_sections or suffix == ".webloc"


def shortcut_items(file: InputFile, data: bytes) -> Iterator[Item]:
    if file.suffix == ".webloc":
        url = run_isolated(_property_list_url, data)
    else:
        url = found[1] if (found := _URL.search(decode_text(data))) else ""
    if not url:
        raise RecordError("The shortcut holds no address.")
    yield from link_items(
        file.name, Link(url=url, title=file.title or "", saved=file.modified or "")
    )


def _property_list_url(data: bytes) -> str:
    try:
        url = plistlib.loads(data)["URL"]
    except Exception:  # On a damaged file, plistlib fails in many ways.
        return ""
    return url if isinstance(url, str) else ""

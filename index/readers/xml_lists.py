"""The entries of a list in XML, such as a sitemap or a feed."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar
from xml.etree.ElementTree import Element, ParseError, iterparse

from genrebase.errors import RecordError
from genrebase.isolation import run_isolated

_ROOT = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\])?\s*>)*+<(?:[\w.-]+:)?([\w.-]+)",
    re.DOTALL,
)

T = TypeVar("T")


def root_name(opening: str) -> str | None:
    root = _ROOT.match(opening)
    return root[1] if root else None


def read_entries(text: str, names: Collection[str], read: Callable[[Element], T]) -> Iterator[T]:
    """Yield what `read` makes of each element of these names under the root or its children.

    Entities, namespaces and default attributes can each multiply a small file, so it is parsed in
    isolation. The entries before a fault are yielded before it is raised.
    """
    entries, fault = run_isolated(_read_entries, text, names, read)
    yield from entries
    if fault:
        raise RecordError(f"It is not valid XML ({fault}).")


def _read_entries(
    text: str, names: Collection[str], read: Callable[[Element], T]
) -> tuple[list[T], str | None]:
    entries = []
    depth = 0
    # As text, so that a declaration of the encoding that it had before is not applied again.
    source = io.TextIOWrapper(io.BytesIO(text.lstrip().encode()), "utf-8")
    try:
        for event, element in iterparse(source, events=("start", "end")):
            depth += 1 if event == "start" else -1
            if event == "end" and depth <= 2 and local_name(element) in names:
                entries.append(read(element))
                element.clear()
    except ParseError as error:
        return entries, str(error)
    return entries, None


def children(parent: Element, *names: str) -> list[Element]:
    """Return the children of these names, in the order of the names."""
    return [child for name in names for child in parent if local_name(child) == name]


def child_text(parent: Element, *names: str) -> str:
    """Return the text of the first of these children that has any."""
    texts = ("".join(child.itertext()).strip() for child in children(parent, *names))
    return next(filter(None, texts), "")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]

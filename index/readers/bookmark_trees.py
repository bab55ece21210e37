"""Bookmarks as the browsers keep them: Chromium's `Bookmarks` file and Firefox's JSON backups."""

from collections.abc import Iterator
from typing import Any

from genrebase.errors import RecordError
from index.readers.items import Item
from index.readers.limits import MAX_LIST_BYTES
from index.readers.links import Link, check_folders, link_items
from index.readers.streams import check_size

MOZLZ4_MAGIC = b"mozLz40\0"

_DESCRIPTION = "bookmarkProperties/description"


def is_bookmark_tree(value: object) -> bool:
    return isinstance(value, dict) and (
        (isinstance(value.get("roots"), dict) and "bookmark_bar" in value["roots"])
        or value.get("root") == "placesRoot"
    )


def bookmark_tree_items(name: str, tree: dict[str, Any]) -> Iterator[Item]:
    roots = tree.get("roots")
    if isinstance(roots, dict):
        # The names of Chromium's roots are its own, not the user's.
        tops = [child for root in roots.values() for child in _objects(root, "children")]
    else:
        tops = _objects(tree, "children")
    for node in tops:
        yield from _node_items(name, node, [])


def unpack_mozlz4(data: bytes) -> bytes:
    """Firefox's automatic backups are one LZ4 block, after a magic word and the size."""
    import lz4.block

    block = data.removeprefix(MOZLZ4_MAGIC)
    check_size(int.from_bytes(block[:4], "little"), MAX_LIST_BYTES)
    try:
        return lz4.block.decompress(block)
    except (lz4.block.LZ4BlockError, ValueError) as error:
        raise RecordError("The compressed data is damaged or cut short.") from error


def _node_items(name: str, node: dict[str, Any], folders: list[str]) -> Iterator[Item]:
    title = _text(node, "name") or _text(node, "title")
    if url := _text(node, "url") or _text(node, "uri"):
        annotations = _objects(node, "annos")
        link = Link(
            url=url,
            title=title,
            note="\n".join(_text(it, "value") for it in annotations if _is_description(it)),
            tags=_text(node, "tags").split(","),
            folders=folders,
            saved=_text(node, "date_added") or _text(node, "dateAdded"),
        )
        yield from link_items(name, link)
    # Older backups list each tagged link once more, in a folder for each tag.
    elif node.get("root") != "tagsFolder":
        inner = folders if "root" in node else [*folders, title]
        check_folders(inner)
        for child in _objects(node, "children"):
            yield from _node_items(name, child, inner)


def _is_description(annotation: dict[str, Any]) -> bool:
    return annotation.get("name") == _DESCRIPTION


def _text(node: dict[str, Any], key: str) -> str:
    value = node.get(key)
    return str(value) if isinstance(value, str | int) else ""


def _objects(node: object, key: str) -> list[dict[str, Any]]:
    values = node.get(key) if isinstance(node, dict) else None
    return [it for it in values if isinstance(it, dict)] if isinstance(values, list) else []

"""Reads some content as a file, and sorts what comes out."""

from index.readers.items import RecordItem
from index.readers.sources import read_source
from pagefiles.streams import Problem, Skipped


def read(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_source(str(path)))


def records(items):
    assert not problems(items)
    return [item.record for item in items if isinstance(item, RecordItem)]


def links(items):
    assert all(item.link for item in items if isinstance(item, RecordItem))
    return [(record.url, record.title) for record in records(items)]


def skipped(items):
    return [item.reason for item in items if isinstance(item, Skipped)]


def organised(items):
    """What the user kept beside each link."""
    return [(it.url, it.user_title, it.note, it.tags, it.saved) for it in records(items)]


def problems(items):
    return [str(item) for item in items if isinstance(item, Problem)]

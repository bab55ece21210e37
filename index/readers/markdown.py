"""Markdown notes, with the title, tags and date of their front matter."""

import re
from contextlib import suppress

from genrebase.dates import parse_date
from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from genretagger.records import Record, clean_tags
from index.readers.limits import MAX_MARKDOWN_CHARS
from index.readers.links import plain_text
from index.readers.streams import check_content

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,10000}?)\n---[ \t]*\n", re.DOTALL)
_FRONT_FIELD = re.compile(r"^(\w+):(.*(?:\n[ \t]*-.*)*)", re.MULTILINE)
_HEADING = re.compile(r"<h1>([^\n]{1,1000}?)</h1>")


def markdown_record(text: str, url: str | None, title: str | None) -> Record:
    """Render it, since headings, lists and code are evidence of genre."""
    front = _FRONT_MATTER.match(check_content(text))
    pairs = _FRONT_FIELD.findall(front[1]) if front else []
    fields = {name.lower(): value.strip().strip("\"'") for name, value in pairs}
    tags = re.split(r",|(?:^|\n)[ \t]*-", fields.get("tags", "").strip("[]"))
    saved = None
    with suppress(RecordError):  # A template's date can be anything, and the note itself is whole.
        saved = parse_date(fields.get("created") or fields.get("date", ""))
    markup = heading = None
    if len(text) <= MAX_MARKDOWN_CHARS:
        markup = run_isolated(_render, text[front.end() :] if front else text)
        heading = _HEADING.search(markup)
    return Record(
        url=url,
        html=markup,
        text=None if markup else text,
        title=fields.get("title") or (plain_text(heading[1]) if heading else title),
        tags=clean_tags(tag.strip(" \"'#") for tag in tags) or None,
        saved=saved,
    )


def _render(text: str) -> str:
    from markdown_it import MarkdownIt

    return check_content(MarkdownIt().enable("table").render(text))

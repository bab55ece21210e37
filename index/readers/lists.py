"""Plain lists of links: lines of text, sitemaps, feeds, and shortcuts on the desktop."""

import io
import plistlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, ParseError, iterparse

from genrebase.addresses import as_url
from genrebase.errors import RecordError
from genrebase.isolation import run_isolated
from index.readers import items
from index.readers.items import InputFile, Item, Link, LinkKind, is_other_scheme, link_items
from pagefiles.documents import plain_text
from pagefiles.streams import HEAD_BYTES, Problem, Skipped, decode_text

SHORTCUT_SUFFIXES = {".url", ".webloc"}

_MAX_TITLE_CHARS = 300
_MAX_LINE_CHARS = 100_000
_LINKS_PER_SENTENCE = 3

_BULLET = re.compile(r"(?:[-*+•]|\d{1,6}[.)])\s+(?:\[[ xX]\]\s+)?")
_MARKDOWN_LINK = re.compile(
    r"(?<!!)\[((?:[^\[\]]|\[[^\[\]]*+\]){0,1000}+)\]"
    r'\((https?://(?:[^\s()]|\([^\s()]*+\)){1,8192}+)(?:\s+"[^"]{0,1000}+")?\)'
)
_ADDRESS_IN_PROSE = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
# A comma inside an address belongs to it, unless another address or a title follows.
_WORD_BREAK = re.compile(r"\s+|[,;](?=https?://|[A-Z][^\W\d_]*\s)")
_WRAPPING = "<>\"'“”‘’,;"
_SEPARATORS = " |-–—:,;"
_LEAD_INS = set("at see in on to from is are via under visit and or".split())

_ROOT = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\])?\s*>)*+<(?:[\w.-]+:)?([\w.-]+)",
    re.DOTALL,
)
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_SITEMAP_KINDS: dict[str, LinkKind] = {"url": "mapped", "sitemap": "sitemap"}
_SECTION = re.compile(r"^\[(?:InternetShortcut|Desktop Entry)\]", re.IGNORECASE | re.MULTILINE)
_URL = re.compile(r"^URL(?:\[\$e\])?[ \t]*=(.*)", re.IGNORECASE | re.MULTILINE)

T = TypeVar("T")


class _Line(NamedTuple):
    """The links of a line. `is_entry` is False where the line could as well be a sentence."""

    links: list[Link]
    is_entry: bool


def is_link_list(text: str, share: float = 0.5) -> bool:
    """Tell a list of links from prose that mentions some: most of a list is lines of links."""
    lines = [(line, _parse(line)) for _, line in _data_lines(text.splitlines())]
    # Among sentences, words and an address with only a space between them are one more.
    sentences = sum(not found.links and line.endswith((".", "!", "?")) for line, found in lines)
    has_prose = _LINKS_PER_SENTENCE * sentences > sum(bool(found.links) for _, found in lines)
    entries = (line for line, it in lines if it.links and (it.is_entry or not has_prose))
    others = (line for line, it in lines if it.links or not is_other_scheme(line))
    return sum(map(len, entries)) > share * sum(map(len, others))


def list_items(name: str, lines: Iterable[str], kind: LinkKind = "listed") -> Iterator[Item]:
    for number, line in _data_lines(lines):
        origin = f"{name}:{number}"
        if len(line) > _MAX_LINE_CHARS:
            yield Problem(origin, f"The line is over {_MAX_LINE_CHARS:,} characters.")
        elif links := _parse(line).links or _mentioned_links(line):
            for link in links:
                yield from link_items(origin, link, kind)
        elif "://" in line or line.lower().startswith(("http", "www.")) or is_other_scheme(line):
            yield items.refusal(origin, line)
        else:
            yield Skipped(origin, "no address on the line")


def _data_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        items.check_line_number(number)
        if (line := line.strip()) and not line.startswith(("#", "```")):
            yield number, line


def _parse(line: str) -> _Line:
    bullet = _BULLET.match(line)
    line = line[bullet.end() :] if bullet else line
    if _MARKDOWN_LINK.match(line):
        rest = _MARKDOWN_LINK.sub("", line)
        is_set_apart = bool(bullet) or rest.lstrip()[:1] in _SEPARATORS or len(rest.split()) < 2
        return _Line(_mentioned_links(line) if is_set_apart else [], True)
    words = _WORD_BREAK.split(line)
    if all(urls := [_address(word) for word in words]):
        return _Line([Link(url=url, is_domain="/" not in line) for url in urls], True)
    for place, others in ((0, words[1:]), (-1, words[:-1])):
        title = " ".join(others).strip(_SEPARATORS)
        # Beside other words, "Booking.com" is a name.
        if not urls[place] or "/" not in words[place] or len(title) > _MAX_TITLE_CHARS:
            continue
        if "://" in title or (place == -1 and others[-1].lower() in _LEAD_INS):
            break
        next_to_address = others[0][:1] if place == 0 else others[-1][-1:]
        is_entry = bool(bullet) or "\t" in line or next_to_address in _SEPARATORS
        return _Line([Link(url=urls[place], title=title)], is_entry)
    return _Line([], False)


def _mentioned_links(line: str) -> list[Link]:
    """Return every link of a line in a list, with its other words as the first one's note."""
    bullet = _BULLET.match(line)
    line = line[bullet.end() :] if bullet else line
    rest = _MARKDOWN_LINK.sub("", line)
    titled = [(url, title) for title, url in _MARKDOWN_LINK.findall(line)]
    bare = [(_without_punctuation(url), "") for url in _ADDRESS_IN_PROSE.findall(rest)]
    note = " ".join(_ADDRESS_IN_PROSE.sub("", rest).split()).strip(_SEPARATORS)
    note = "" if note.lower() in _LEAD_INS else note
    links = [Link(url=url, title=title) for url, title in titled + bare]
    return [replace(first, note=note) for first in links[:1]] + links[1:]


def _without_punctuation(url: str) -> str:
    return url.rstrip(".,;:!?'" if "(" in url else ".,;:!?')")


def _address(word: str) -> str:
    return as_url(word.strip(_WRAPPING)) or ""


def is_sitemap(opening: str) -> bool:
    return root_name(opening) in ("urlset", "sitemapindex")


def is_text_sitemap(opening: str) -> bool:
    """Recognise a file of nothing but whole addresses, one a line."""
    lines = opening.split()
    if len(opening) > HEAD_BYTES // 2:
        del lines[-1:]  # It may be cut.
    return bool(lines) and all(line.startswith(("http://", "https://")) for line in lines)


def sitemap_items(name: str, text: str) -> Iterator[Item]:
    """Yield a link for each page, or in an index for each further sitemap."""
    for url, kind in _read_entries(text, _SITEMAP_KINDS, _location):
        yield from link_items(name, Link(url=url), kind)


def _location(entry: Element) -> tuple[str, LinkKind]:
    return _child_text(entry, "loc"), _SITEMAP_KINDS[_local_name(entry)]


def is_feed(opening: str) -> bool:
    return root_name(opening) in ("rss", "feed", "RDF")


def feed_items(name: str, text: str, kind: LinkKind = "listed", base: str = "") -> Iterator[Item]:
    """`base` is the feed's own address, against which its links may be relative."""
    for link in _read_entries(text, ("item", "entry"), partial(_feed_link, base=base)):
        yield from link_items(name, link, kind)


def _feed_link(entry: Element, base: str) -> Link:
    categories = _children(entry, "category", "subject")
    title = _child_text(entry, "title")
    is_html = any(it.get("type") == "html" for it in _children(entry, "title"))
    return Link(
        url=_entry_address(entry, base),
        title=plain_text(title) if is_html else title,
        tags=[category.get("term") or category.text or "" for category in categories],
        saved=_child_text(entry, "pubDate", "published", "date", "updated"),
        snippet=plain_text(_child_text(entry, "encoded", "content", "description", "summary")),
        is_title_the_users=False,
    )


def _entry_address(entry: Element, base: str) -> str:
    links = [it for it in _children(entry, "link") if it.get("rel", "alternate") == "alternate"]
    links += [it for it in _children(entry, "guid") if it.get("isPermaLink") != "false"]
    url = next(filter(None, ((it.get("href") or it.text or "").strip() for it in links)), "")
    with suppress(ValueError):
        return url and urljoin(urljoin(base, entry.get(_XML_BASE, "")), url)
    return url


def root_name(opening: str) -> str | None:
    root = _ROOT.match(opening)
    return root[1] if root else None


def _read_entries(text: str, names: Collection[str], read: Callable[[Element], T]) -> Iterator[T]:
    """Yield what `read` makes of each element of these names under the root or its children.

    Entities, namespaces and default attributes can each multiply a small file, so it is parsed in
    isolation. The entries before a fault are yielded before it is raised.
    """
    entries, fault = run_isolated(_parse_entries, text, names, read)
    yield from entries
    if fault:
        raise RecordError(f"It is not valid XML ({fault}).")


def _parse_entries(
    text: str, names: Collection[str], read: Callable[[Element], T]
) -> tuple[list[T], str | None]:
    entries = []
    depth = 0
    # As text, so that a declaration of the encoding that it had before is not applied again.
    source = io.TextIOWrapper(io.BytesIO(text.lstrip().encode()), "utf-8")
    try:
        for event, element in iterparse(source, events=("start", "end")):
            depth += 1 if event == "start" else -1
            if event == "end" and depth <= 2 and _local_name(element) in names:
                entries.append(read(element))
                element.clear()
    except ParseError as error:
        return entries, str(error)
    return entries, None


def _children(parent: Element, *names: str) -> list[Element]:
    """Return the children of these names, in the order of the names."""
    return [child for name in names for child in parent if _local_name(child) == name]


def _child_text(parent: Element, *names: str) -> str:
    """Return the text of the first of these children that has any."""
    texts = ("".join(child.itertext()).strip() for child in _children(parent, *names))
    return next(filter(None, texts), "")


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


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
    link = Link(url=url, title=file.title or "", saved=file.modified or "")
    yield from link_items(file.name, link)


def _property_list_url(data: bytes) -> str:
    return str(plistlib.loads(data).get("URL", ""))

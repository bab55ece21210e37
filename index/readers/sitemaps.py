"""Sitemaps and sitemap indexes, as sitemaps.org defines them."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from genretagger.errors import RecordError, TooLargeError
from index.readers.items import Item, LinkKind, link_item

_MAX_DEPTH = 20
_KINDS: dict[str, LinkKind] = {"urlset/url/loc": "mapped", "sitemapindex/sitemap/loc": "sitemap"}
_FIRST_TAG = re.compile(r"<(?:\w+:)?(\w+)")
_COMMENT = re.compile("<!--.*?-->", re.DOTALL)


def is_sitemap(opening: str) -> bool:
    root = opening.lstrip().startswith("<") and _FIRST_TAG.search(_COMMENT.sub("", opening))
    return bool(root and root[1] in ("urlset", "sitemapindex"))


def sitemap_items(name: str, text: str) -> Iterator[Item]:
    """Yield a link for each page, or in an index for each further sitemap."""
    ancestors: list[str] = []
    try:
        for event, element in iterparse(io.StringIO(text.lstrip()), events=("start", "end")):
            if event == "start":
                ancestors.append(element.tag.rpartition("}")[2])
                if len(ancestors) > _MAX_DEPTH:
                    raise TooLargeError(f"The sitemap is nested more than {_MAX_DEPTH} deep.")
                continue
            # By its whole path, since images and videos have a <loc> too.
            if kind := _KINDS.get("/".join(ancestors)):
                yield link_item(name, element.text or "", None, kind)
            element.clear()
            ancestors.pop()
    except ParseError as error:
        raise RecordError(f"The sitemap is not valid XML ({error}).") from error
    except DefusedXmlException as error:
        raise RecordError("The sitemap declares XML entities, which are refused.") from error

"""Sitemaps and sitemap indexes, as sitemaps.org defines them."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from genretagger.errors import RecordError, TooLargeError
from index.readers.items import Item, link_item

_MAX_DEPTH = 20
_ROOT = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:urlset|sitemapindex)[\s>/]")
_COMMENT = re.compile("<!--.*?-->", re.DOTALL)


def is_sitemap(opening: str) -> bool:
    return _ROOT.match(_COMMENT.sub("", opening)) is not None


def sitemap_items(name: str, text: str) -> Iterator[Item]:
    """Yield a link for each page, or in an index for each further sitemap."""
    depth = 0
    try:
        for event, element in iterparse(io.StringIO(text.lstrip()), events=("start", "end")):
            if event == "start":
                if (depth := depth + 1) > _MAX_DEPTH:
                    raise TooLargeError(f"The sitemap is nested more than {_MAX_DEPTH} deep.")
                continue
            # The <loc> of an image or a video lies one level deeper.
            if depth == 3 and element.tag.rpartition("}")[2] == "loc":
                yield link_item(name, element.text or "", None)
            element.clear()
            depth -= 1
    except ParseError as error:
        raise RecordError(f"The sitemap is not valid XML ({error}).") from error
    except DefusedXmlException as error:
        raise RecordError("The sitemap declares XML entities, which are refused.") from error

"""What a page lets robots do, and which of its links a crawl follows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from genrebase.addresses import clean_url, site_of, url_key
from index.privacy import acts_on_account
from index.readers.items import NOT_A_DOCUMENT

AGENT = "Genresift"
# Stands in a saved page for its header, so that a crawl that resumes from the store obeys it too.
NOFOLLOW_TAG = f'<meta name="{AGENT}" content="nofollow">'

_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|css|js|json|xml|rss|atom|woff2?|mp[34]|webm|ogg|wav|mov"
    r"|zip|gz|xz|bz2|tar|7z|exe|msi|dmg|deb|rpm|apk|iso|docx?|xlsx?|pptx?|epub)$",
    re.IGNORECASE,
)
_ROBOTS_TAGS = f"meta[content]:is([name=robots i], [name={AGENT} i])"
_RULE_WITH_VALUE = re.compile("max-|unavailable_after")


@dataclass
class Outlinks:
    """A page's links in order, those that are left out with the reason, and its robots rules."""

    followed: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    rules: set[str] = field(default_factory=set)


def absolute_url(base: str, reference: str) -> str:
    """Resolve a link, dropping credentials and tracking. What is no address comes back empty."""
    try:
        url = urljoin(base, reference.strip())
    except ValueError:
        return ""
    return clean_url(url) if url.startswith(("http://", "https://")) else ""


def same_site(one: str, other: str) -> bool:
    """`www.` and the scheme make no difference; a subdomain or a port does."""
    site = site_of(one)
    if site is None or site != site_of(other):
        return False
    return urlsplit(url_key(one)).port == urlsplit(url_key(other)).port


def robots_rules(values: Iterable[str]) -> set[str]:
    """Return the rules for us in `X-Robots-Tag` headers. `otherbot: noindex` is not one."""
    rules = set()
    for value in values:
        applies = True
        for part in value.lower().split(","):
            name, colon, rule = (piece.strip() for piece in part.partition(":"))
            if colon and " " not in name and not _RULE_WITH_VALUE.match(name):
                applies = name == AGENT.lower()
            if applies:
                rules.update((rule if colon else name).split())
    if "none" in rules:
        rules |= {"noindex", "nofollow"}
    return rules


def outlinks(url: str, html: str) -> Outlinks:
    """This parses a stranger's page, so call it by `run_isolated`."""
    tree = LexborHTMLParser(html)
    rules = robots_rules(node.attrs.get("content") or "" for node in tree.css(_ROBOTS_TAGS))
    stated = tree.css_first("base[href]")
    base = absolute_url(url, stated.attrs.get("href") or "") if stated else url
    found = Outlinks(rules=rules)
    for node in tree.css("a[href]"):
        # A server never sees a fragment, so it leads a crawl to nothing new.
        link = absolute_url(base, node.attrs.get("href") or "").partition("#")[0]
        if site_of(link) is None:
            continue
        is_closed = "nofollow" in {*rules, *(node.attrs.get("rel") or "").lower().split()}
        if reason := _reason_to_leave(link, url, is_closed):
            found.left_out[link] = reason
        else:
            found.followed.append(link)
    return found


def _reason_to_leave(link: str, page: str, is_closed: bool) -> str | None:
    if not same_site(link, page):
        return "a link to another site"
    if is_closed:
        return "a link that robots may not follow"
    if _NOT_A_PAGE.search(urlsplit(link).path):
        return NOT_A_DOCUMENT
    if acts_on_account(link):
        return "signing in or out, or acting on an account"
    return None

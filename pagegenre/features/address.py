"""Features of a URL's parts."""

import re
from typing import Any

_MAX_URL_CHARS = 300
_PARTS = re.compile(r"(?:[^/]*//)?(?:[^/?#]*@)?([^/?#]*)([^?#]*)(\?[^#]*)?(#.*)?", re.DOTALL)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LETTERS = re.compile(r"[a-z]+")
_WORD = re.compile(r"[a-z]{3,}")
_DIGIT = re.compile(r"\d")
_BLOG_HOSTS = (
    "blogspot|blogger|tumblr|wordpress|livejournal|dreamwidth|substack|medium|typepad|weebly|"
    "wixsite|neocities|over-blog|canalblog|blogfa|blogg|hatenablog|fc2|tistory|github"
)
_NOT_THE_NAME = re.compile(
    rf"(?:(?:^|\.)(?:{_BLOG_HOSTS}))?(?:\.(?:com?|org|net))?\.(?:com|org|net|[a-z]{{2}})(?::\d+)?$"
)
_GENERIC_DOMAINS = frozenset({"com", "org", "edu", "gov", "net", "io"})
_STATIC_ENDINGS = (".html", ".htm", ".shtml", ".xhtml")
_SCRIPT_ENDINGS = (".php", ".asp", ".aspx", ".jsp", ".cgi", ".pl", ".cfm", ".do")


def address_features(url: str) -> dict[str, Any]:
    match = _PARTS.match(url.lower()[:_MAX_URL_CHARS])
    assert match  # Every part is optional.
    full_host, path, query, fragment = match.groups("")
    host = full_host.removeprefix("www.")
    labels = host.split(".")
    segments = [segment for segment in path.split("/") if segment]
    # A path that ends in an ellipsis is the start of one, as a search engine shows it.
    is_partial = path.endswith("…")
    measures = {
        "URL depth": len(segments),
        "URL length": len(path),
        "words in the last segment": len(_LETTERS.findall(segments[-1])) if segments else 0,
        "digits in the URL": len(_DIGIT.findall(path + query)),
        "home page": not segments and not query,
        "www": full_host != host,
        "subdomain": len(labels) > 2,
        "tilde": "/~" in path,
        "year in the URL": bool(_YEAR.search(path)),
        "query": bool(query),
        "fragment": bool(fragment),
        "partial URL": is_partial,
        f"{_document_type(path)} document": 1,
        f"{_domain_type(labels[-1])} domain": 1,
    }
    rest = _DIGIT.sub("0", f"{path.rstrip('/')}{query}$")
    host_parts = [".".join(labels[start:]) for start in range(len(labels))]
    host_parts += [f"{label}." for label in labels[:-2]]
    parts = [f"/{_DIGIT.sub('0', segment)}" for segment in segments]
    return {
        "address": measures,
        "URL word": _LETTERS.findall(host + rest),
        "URL part": parts + [host + part for part in parts[:1]],
        "URL gram": rest,
        "host gram": _DIGIT.sub("0", f"^{host}/"),
        "host part": host_parts,
        "site name gram": f"^{_site_name(host)}$",
        "slug gram": _slug(segments),
    }


def _slug(segments: list[str]) -> str:
    """Read the segments of several words, which are the author's. The rest is the software's."""
    by_segment = (_WORD.findall(segment.rpartition(".")[0] or segment) for segment in segments)
    slug = " ".join(word for found in by_segment if len(found) > 1 for word in found)
    return f" {slug} "


def _site_name(host: str) -> str:
    """Return the part of a host that its owner chose, without a blog host or a common ending."""
    return _DIGIT.sub("0", _NOT_THE_NAME.sub("", host, count=1))


def _document_type(path: str) -> str:
    if path.endswith(_STATIC_ENDINGS):
        return "static"
    return "script" if path.endswith(_SCRIPT_ENDINGS) else "other"


def _domain_type(top_level: str) -> str:
    if top_level in _GENERIC_DOMAINS:
        return top_level
    return "national" if len(top_level) == 2 else "other"

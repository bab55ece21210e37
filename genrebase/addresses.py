"""Web addresses: their one spelling, which are near each other, and which site they are on.

`exact_key` settles only the spelling, and is what identifies a page. `url_key` also drops an
anchor. `near_key` also drops the scheme, `www.` and a last slash. Those two are guesses, so they
may decide what is shown or fetched, but never what is stored or erased.
"""

import functools
import re
from ipaddress import ip_address
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import SplitResult, quote, unquote, urlsplit

from genrebase.errors import UserError

if TYPE_CHECKING:
    from tldextract import TLDExtract

# Only names that never select content: `ref`, `source` and `id` often do.
_TRACKING = re.compile(
    r"(utm_\w+|mtm_\w+|pk_(campaign|kwd|source|medium)|[gd]clid|gclsrc|[gw]braid|gad_\w+|srsltid"
    r"|fbclid|msclkid|msockid|yclid|twclid|ttclid|igshid|igsh|li_fat_id|mc_[ce]id|mkt_tok"
    r"|_ga|_gl|_hsenc|_hsmi|__hs\w+|hsctatracking|vero_(id|conv)|oly_(anon|enc)_id"
    r"|ref_src)(=|$)",
    re.IGNORECASE,
)
_BARE_HOST = re.compile(r"([\w-]+(\.[\w-]+)+\.?|localhost)(:\d+)?([/?#]|$)")
_ESCAPE = re.compile("%([0-9a-fA-F]{2})?")
# An anchor is a name. A route has a path or parameters, and a key mixes letters with digits.
_ROUTE_OR_KEY = re.compile(r"[/!?=]|\d[A-Za-z]+\d|^(?=.*\d)[^\W_]{20}")
_WEB_KEY = re.compile(r"https?://(?:www\.(?=[^/.]+\.))*([^?#]*?)/?([?#].*)?", re.DOTALL)
_HOST = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*|[0-9a-f.]*:[0-9a-f:.]+")
_MAX_HOST_CHARS = 253
_DEFAULT_PORTS = {"http": 80, "https": 443}
_WITH_SCHEME = re.compile(r"https?://[^\s/?#]\S*", re.IGNORECASE)
_WITHOUT_SCHEME = re.compile(r"([\w.-]{1,253}|\[[\da-fA-F:]+\])(:\d{1,5})?([/?#]\S*)?")
_LOCAL_ENDINGS = {"localhost", "local", "lan", "internal", "test", "example"}
# Also top-level domains, but `notes.md` is far likelier to be a file.
_FILE_ENDINGS = {"md", "zip", "py", "sh", "mov"}


class AddressError(UserError):
    """What was given as a site or a page's address is not one."""


def clean_url(url: str) -> str:
    """Return `url` as it is stored and linked to: without credentials or tracking."""
    if (parts := _web_parts(_storable(url))) is None:
        return url
    return parts._replace(
        netloc=parts.netloc.rpartition("@")[2], query=_without_tracking(parts.query)
    ).geturl()


def as_url(text: str) -> str | None:
    """Return `text` as an http(s) URL if all of it is an address, with or without a scheme."""
    text = text.strip()
    if _WITH_SCHEME.fullmatch(text):
        return text
    if not (match := _WITHOUT_SCHEME.fullmatch(text)):
        return None
    host, port, path = match.groups()
    name, _, ending = host.lower().rpartition(".")
    if is_ip_address(host) or (ending in _LOCAL_ENDINGS and (name or ending == "localhost")):
        return f"http://{text}"
    if ending in _FILE_ENDINGS and not (port or path or name.startswith("www.")):
        return None
    return f"https://{text}" if name and is_registered(host) else None


def exact_key(url: str) -> str:
    """Return one spelling for an address. A key is its own key."""
    url = _storable(url)
    if url.startswith("id:"):
        return url
    address, _, fragment = url.partition("#")
    # After `:~:` come words for the browser to highlight, which the page never sees.
    fragment = _without_tracking(_escaped(fragment).partition(":~:")[0])
    if parts := _web_parts(address := address.rstrip()):
        host = _ascii_host(parts)
        authority = f"[{host}]" if ":" in host else host
        if parts.port not in (None, _DEFAULT_PORTS[parts.scheme]):
            authority += f":{parts.port}"
        path, query = _escaped(parts.path or "/"), _without_tracking(_escaped(parts.query))
        address = SplitResult(parts.scheme, authority, path, query, "").geturl()
    return f"{address}#{fragment}" if address and fragment.strip("/!") else address


def url_key(url: str) -> str:
    """Return the key of what an address opens: an app's route counts, and an anchor does not."""
    return _without_anchor(exact_key(url))


def near_key(key: str) -> str:
    """Return what a key has in common with the others that are likely to be the same page."""
    key = _without_anchor(key)
    web = _WEB_KEY.fullmatch(key)
    return f"//{web[1]}{web[2] or ''}" if web else key


def is_home_page(key: str) -> bool:
    return "/" not in near_key(key).partition("?")[0].removeprefix("//")


def is_same_part(key: str, other: str) -> bool:
    """Say whether two near keys may mean one page. An app can give each anchor its own content."""
    return len({key.partition("#")[2], other.partition("#")[2]} - {""}) < 2


def host_of(url: str) -> str | None:
    """Return a web page's host, in lower-case ASCII."""
    parts = _web_parts(_storable(url))
    return parts and _ascii_host(parts)


def site_of(url: str) -> str | None:
    """Return a web page's site: its host without `www.`, so `ann.github.io`, not `github.io`."""
    if (host := host_of(url)) is None:
        return None
    return re.sub(r"^(www\.)+(?=.+\.)", "", host)


def parse_site(text: str) -> str:
    """Return the site that a typed host or URL names."""
    site = site_of(_typed_url(text))
    if site is None or not _HOST.fullmatch(site):
        raise AddressError(f"{text[:80]!r} is not a site; give one like example.com.")
    return site


class Scope(NamedTuple):
    """What `site:` names: a host with every host that ends in it, and perhaps a path on them."""

    site: str
    path: str

    def __str__(self) -> str:
        return self.site + self.path

    def covers_site(self, site: str | None) -> bool:
        return f".{site or ''}".endswith(f".{self.site}")

    def covers(self, site: str | None, url: str) -> bool:
        """`/docs` covers `/docs/intro`, `/docs.html` and `/docs?page=2`, but not `/docsify`."""
        if not self.covers_site(site):
            return False
        path = _path_of(url)
        following = path[len(self.path) :][:1]
        return not self.path or (path.startswith(self.path) and following in "/?#&.")


def site_scope(text: str) -> Scope:
    """Read a typed host, ending or URL, such as `edu` or `example.com/docs`."""
    return Scope(parse_site(text), _path_of(url_key(_typed_url(text))).rstrip("/*"))


def _typed_url(text: str) -> str:
    if "://" in (name := text.strip().lstrip("*.")):
        return name
    host, slash, path = name.partition("/")
    is_bare_ipv6 = host.count(":") > 1 and is_ip_address(host) and "[" not in host
    return f"https://[{host}]{slash}{path}" if is_bare_ipv6 else f"https://{name}"


def _path_of(url: str) -> str:
    _, slash, rest = url.partition("://")[2].partition("/")
    return (slash + rest).lower()


@functools.lru_cache(maxsize=4096)
def enclosing_sites(site: str) -> tuple[str, ...]:
    """Return `site` and the sites that it is part of, nearest first.

    `docs.python.org` is part of `python.org`. `ann.github.io` is not part of `github.io`, nor
    `bbc.co.uk` of `co.uk`: the Public Suffix List says where one owner's names end.
    """
    if site.count(".") < 2:
        return (site,)
    labels = site.split(".")
    subdomain = _suffix_list()(site, include_psl_private_domains=True).subdomain
    depth = len(subdomain.split(".")) if subdomain else 0
    return tuple(".".join(labels[start:]) for start in range(depth + 1))


def is_ip_address(host: str) -> bool:
    try:
        ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True


def is_registered(host: str) -> bool:
    """Tell whether `host` is a name under a suffix that the public can register in."""
    parts = _suffix_list()(host)
    return bool(parts.domain and parts.suffix)


@functools.cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None)


def _without_anchor(key: str) -> str:
    address, _, fragment = key.partition("#")
    return key if key.startswith("id:") or _ROUTE_OR_KEY.search(unquote(fragment)) else address


def _storable(url: str) -> str:
    return url.encode(errors="replace").decode().replace("\0", "%00").strip()


def _web_parts(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(f"https://{url}" if _BARE_HOST.match(url) else url)
        _ = parts.port  # Raises if it is not a number.
        is_web = parts.scheme in _DEFAULT_PORTS and 0 < len(_ascii_host(parts)) <= _MAX_HOST_CHARS
    except ValueError:
        return None
    return parts if is_web else None


def _ascii_host(parts: SplitResult) -> str:
    host = (parts.hostname or "")[: _MAX_HOST_CHARS + 2]
    return (host if host.isascii() else host.encode("idna").decode()).lower().rstrip(".")


def _without_tracking(query: str) -> str:
    return "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))


def _escaped(text: str) -> str:
    """Percent-encode what must be, and nothing else (RFC 3986, section 6.2.2)."""

    def normal(escape: re.Match[str]) -> str:
        return quote(bytes.fromhex(escape[1] or "25"), safe="")

    return quote(_ESCAPE.sub(normal, text), safe="%/?:@!$&'()*+,;=")

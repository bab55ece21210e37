"""Which addresses are the same page, from the surest to the likeliest.

`exact_key` settles only the spelling. `url_key` also drops an anchor. `family_of` also drops the
scheme, `www.` and a last slash, which make no difference on nearly every site.
"""

import re
from urllib.parse import SplitResult, quote, unquote, urlsplit

from genrebase.errors import RecordError
from genretagger.records import Record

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
_MAX_HOST_CHARS = 253
_DEFAULT_PORTS = {"http": 80, "https": 443}


def clean_url(url: str) -> str:
    """Return `url` as it is stored and linked to: without credentials or tracking."""
    if (parts := _web_parts(url)) is None:
        return url
    return parts._replace(
        netloc=parts.netloc.rpartition("@")[2], query=_without_tracking(parts.query)
    ).geturl()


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


def family_of(key: str) -> str:
    """Return what a key has in common with the others that are likely to be the same page."""
    key = _without_anchor(key)
    web = _WEB_KEY.fullmatch(key)
    return f"//{web[1]}{web[2] or ''}" if web else key


def is_home_page(key: str) -> bool:
    return "/" not in family_of(key).partition("?")[0].removeprefix("//")


def page_key(record: Record) -> str:
    """Return what identifies a record's page: its URL or else, as `id:…`, its id."""
    if key := exact_key(record.url or ""):
        return key
    if record.id is not None:
        return exact_key(f"id:{record.id}")
    raise RecordError("A page needs a url or an id to be stored under.")


def host_of(url: str) -> str | None:
    """Return a web page's host, in lower-case ASCII."""
    parts = _web_parts(_storable(url))
    return parts and _ascii_host(parts)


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

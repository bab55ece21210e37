"""Which hosts are public, and which visited addresses may be asked for again unattended.

No list of bad parameters can be complete, so the rule runs the other way: only an address that
looks like a plain document's is fetched. One that may hold a search or a secret, or act on an
account, is left out. The rest are doubtful: fit to keep on this machine, but not to send.
"""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from itertools import pairwise
from typing import Self
from urllib.parse import unquote, urlsplit

from genrebase.addresses import clean_url, is_ip_address, is_registered


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Parameters that choose a document, or a page or language of one, whatever the site.
_NUMBERING = re.compile(
    r"[ptfv]|pg|page|paged|start|offset|cat|year|no|n?id|(?:show)?(?:topic|thread|forum)"
    r"|(?:page|post|topic|thread|forum|article|story|news|item|product|doc|abstract|cur|old|t)_?id"
)
_LANGUAGE_NAMES = _words("hl lang language locale")
# Parameters whose words come from the site and not from the user.
_DISPLAY_NAMES = _words(
    "tab view sort order orderby mode format type layout ref source src from via share feature "
    "channel client variant version edition section action do option task lang gws_rd list si"
)
_SEARCH_NAMES = _words("q s k query search text term terms keyword keywords wd zip phone")
_SEARCH_STEPS = _words(
    "search searches results find query translate translator maps directions sch "
    "suche recherche buscar busca busqueda pesquisa ricerca zoeken szukaj poisk"
)
_SECRET_NAME = re.compile(
    r"token|secret|passw|passcode|signature|credential|session|sessid|saml|api_?key|access_?key"
    r"|(?:^|[^a-z])(?:o?auth(?!ors?\b)[a-z]*|key|code|sig|sid|jwt|otp|pin|pwd?|pass|nonce|ticket"
    r"|state|hash|hmac|email|invite|rlkey|authkey|resourcekey|oobcode)(?:$|[^a-z])"
)
_SIGNING = re.compile(
    r"(?:log|sign)(?:in|on|out|off)|unsub(?:scribe|scription)?|optout|oauth2?|authorize|sso"
    r"|magiclink|abmelden|austragen|deconnexion|desinscription|desabonnement"
)
_ACTION_VERBS = _words(
    "confirm confirmation verify verification validate activate activation deactivate reset "
    "recover cancel delete remove accept decline approve reject revoke invite invitation "
    "subscribe rsvp vote callback"
)
_ACCOUNT_NOUNS = _words(
    "account accounts user users email mail password subscription subscriptions newsletter order "
    "orders booking membership auth"
)
_PERSONAL_STEPS = _ACCOUNT_NOUNS - {"user", "users", "newsletter"} | _words(
    "my me admin dashboard settings preferences inbox messages notifications cart basket checkout "
    "billing invoice invoices payment edit track tracking click redirect out share shared s"
)
_PERSONAL_HOSTS = _words(
    "mail webmail email account accounts myaccount my login auth id secure app admin dashboard "
    "console portal click clicks link links track url search"
)
_MIN_SLUG_WORDS = 4

_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_LONG_RUN = re.compile(r"[A-Za-z\d_+=-]{20,}")
_EMAIL = re.compile(r"\w@[\w-]+\.[a-z]{2}", re.IGNORECASE)
_ANCHOR = re.compile(r"[\w.:(),'-]*")
_NUMBER = re.compile(r"\d{1,12}(?:\.\d{1,5})?")
_TYPED_WORDS = re.compile(r"\w[ +]\w")
_FILE_ENDING = re.compile(r"\.[a-z]{2,5}$", re.IGNORECASE)
_NAT64 = ip_network("64:ff9b::/96")


def is_public_address(address: str) -> bool:
    """Tell whether an IP address is on the open internet, seeing through IPv4 inside IPv6."""
    ip = ip_address(address.strip("[]"))
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(int(ip) & 0xFFFF_FFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    is_site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


def is_public_host(host: str) -> bool:
    """Judge a host by how it is written, without looking it up."""
    if is_ip_address(host):
        return is_public_address(host)
    return is_registered(host) and not host.rstrip(".").endswith((".arpa", ".onion"))


@dataclass(frozen=True)
class _Visited:
    """An address in decoded pieces. A web app's route counts as more path and parameters."""

    host: str
    steps: list[str]
    parameters: list[tuple[str, str]]
    has_route: bool

    @classmethod
    def of(cls, url: str) -> Self:
        page, _, fragment = url.partition("#")
        parts = urlsplit(clean_url(page))
        route = "" if _ANCHOR.fullmatch(unquote(fragment)) else fragment.lstrip("!")
        route_path, _, route_query = route.partition("?")
        if "=" in route_path:
            route_path, route_query = "", route
        path, _, path_parameters = parts.path.partition(";")
        # Unquoted first, to see into an address that is itself a parameter.
        pairs = re.split("[&;?#]", unquote(f"{parts.query}&{path_parameters}&{route_query}"))
        return cls(
            host=parts.hostname or "",
            steps=[step for step in unquote(f"{path}/{route_path}").split("/") if step],
            parameters=[_name_and_value(pair) for pair in pairs if pair],
            has_route=bool(route),
        )


def reason_to_skip(url: str) -> str | None:
    """Return why an address from the browser's history should be left out, if it should."""
    try:
        parts, address = urlsplit(url), _Visited.of(url)
    except ValueError:
        return "not an http(s) address"
    if parts.scheme not in ("http", "https"):
        return "not an http(s) address"
    if "@" in parts.netloc or _holds_token(parts.fragment) or _holds_secret(address):
        return "holding a password or token"
    if _acts_on_account(address):
        return "signing in or out, or acting on an account"
    if _may_hold_search(address):
        return "perhaps holding a search, or other words that you typed"
    return None


def is_plain_document(url: str) -> bool:
    """Tell whether an address that is not to be skipped is also safe to fetch."""
    address = _Visited.of(url)
    names = [_FILE_ENDING.sub("", step).lower() for step in address.steps]
    has_slug = any(len(_step_words(step)) >= _MIN_SLUG_WORDS for step in address.steps)
    return not (
        address.has_route
        or not is_public_host(address.host)
        or (address.host.count(".") > 1 and address.host.partition(".")[0] in _PERSONAL_HOSTS)
        or _PERSONAL_STEPS.intersection(names[:2])
        or (any(map(_is_code, address.steps)) and not has_slug)
        or not all(_chooses_document(address, *pair) for pair in address.parameters)
    )


def acts_on_account(url: str) -> bool:
    """Tell whether merely asking for this address may sign out, unsubscribe or confirm."""
    return _acts_on_account(_Visited.of(url))


def _acts_on_account(address: _Visited) -> bool:
    steps = [_step_words(step) for step in address.steps]
    parameters = [_step_words(piece) for pair in address.parameters for piece in pair]
    if any(map(_names_signing, steps + parameters)):
        return True
    if any(words and words[0] in _ACTION_VERBS for words in parameters):
        return True
    for place, words in enumerate(steps):
        if len(words) >= _MIN_SLUG_WORDS or _ACTION_VERBS.isdisjoint(words):
            continue
        # No cookie is sent, so a verb can act only on something that the address names. At the
        # end of a path of plain words, it is the subject of a manual: /cpp/language/delete.
        is_subject = 0 < place == len(steps) - 1 and not address.parameters
        if not is_subject or any(map(_names_account, steps)):
            return True
    return False


def _names_signing(words: list[str]) -> bool:
    spellings = [*words, *map("".join, pairwise(words))]
    if len(words) >= _MIN_SLUG_WORDS:  # In a headline, only a first word is an order.
        spellings = [words[0], words[0] + words[1]]
    return any(map(_SIGNING.fullmatch, spellings))


def _names_account(words: list[str]) -> bool:
    return any(word in _ACCOUNT_NOUNS or re.search(r"\d\d|^\d$", word) for word in words)


def _may_hold_search(address: _Visited) -> bool:
    for place, step in enumerate(address.steps):
        words = _step_words(step)
        has_more = place < len(address.steps) - 1 or address.parameters
        if has_more and len(words) <= 2 and _SEARCH_STEPS.intersection(words):
            return True
        if _TYPED_WORDS.search(step) and not step.lower().endswith(".pdf"):
            return True
    for name, value in address.parameters:
        is_from_site = (
            not value
            or _NUMBER.fullmatch(value)
            or _chooses_document(address, name, value)
            or (name in _DISPLAY_NAMES and re.fullmatch(r"[\w.-]+", value))
            or (name == "t" and re.fullmatch(r"\d+s", value))
        )
        if not is_from_site or (value and name in _SEARCH_NAMES):
            return True
    return False


def _chooses_document(address: _Visited, name: str, value: str) -> bool:
    last_step = address.steps[-1] if address.steps else ""
    if name in _LANGUAGE_NAMES:
        return re.fullmatch(r"[a-z]{2}(?:[-_][a-z]{2,4})?", value, re.IGNORECASE) is not None
    if (last_step, name) in (("watch", "v"), ("index.php", "title")):  # YouTube, MediaWiki
        return re.fullmatch(r"[\w(),.'-]+", value) is not None
    return bool(_NUMBERING.fullmatch(name) and _NUMBER.fullmatch(value))


def _holds_secret(address: _Visited) -> bool:
    texts = [*address.steps, *(value for _, value in address.parameters)]
    return any(_SECRET_NAME.search(name) for name, _ in address.parameters) or any(
        _holds_token(text) or _EMAIL.search(text) for text in texts
    )


def _holds_token(text: str) -> bool:
    for run in _LONG_RUN.findall(text):
        # Hyphens part the words of a slug, unless capitals suggest that it is all base64.
        words = [run] if run != run.lower() else re.split("[-_]", run)
        if _UUID.search(run) or any(map(_looks_random, words)):
            return True
    return False


def _looks_random(word: str) -> bool:
    """Tell a key from a name: it keeps switching between digits, small letters and capitals."""
    pieces = _pieces(word)
    characters = sum(map(len, pieces))
    is_hexadecimal = re.fullmatch(r"[\da-fA-F]{24,}", word) and not word.isdecimal()
    is_slug = 4 * len(re.findall("[-_]", word)) > len(pieces)
    return bool(is_hexadecimal) or (20 <= characters < 3.6 * len(pieces) and not is_slug)


def _is_code(step: str) -> bool:
    """Recognise a short identifier such as `Ab3xK9`, which may be all that guards a page."""
    return any(
        len(word) >= 6 and len(_pieces(word)) >= max(4, len(word) / 3)
        for word in re.findall(r"[A-Za-z\d]+", step)
    )


def _pieces(word: str) -> list[str]:
    return re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", word)


def _name_and_value(pair: str) -> tuple[str, str]:
    """What stands alone, as in `?my+words`, is a value."""
    name, equals, value = pair.partition("=")
    return (_snake_case(name), value) if equals else ("", name)


def _step_words(step: str) -> list[str]:
    return re.findall(r"[^\W_]+", _snake_case(_FILE_ENDING.sub("", step)))


def _snake_case(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()

"""Rules that block search results, as people type them and as published lists write them.

A rule is a site (`example.com`, `medium.com/@ann`), a match pattern (`*://*.example.com/*/blog/*`)
or a regular expression (`/example\\.(net|org)/`). After `@` it is an exception.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

import re2

from genrebase.addresses import host_of, site_of
from genrebase.errors import RecordError
from pagefiles.streams import decode_text

MAX_LIST_BYTES = 16_000_000
MAX_RULE_CHARS = 500
# Rules with one key are tried one after another. All regular expressions have one key.
MAX_RULES_OF_A_KEY = 1_000
REGEX_KEY = "regex"
# So many programs of this size fit in the memory that RE2 allows a set.
_MAX_REGEX_INSTRUCTIONS = 400
_REGEXES_IN_A_SET = 250
_RE2_OPTIONS = re2.Options()
_RE2_OPTIONS.log_errors = False

_LABEL = r"[\w-]{1,63}"
_SITE = re.compile(
    rf"(?:https?://|\*?\.)?({_LABEL}(?:\.{_LABEL})+)\.?(/[^\s#*]*?)??(?:/\*)?(?:\s+#.*)?"
)
_PATTERN = re.compile(rf"(?i)(\*|https?)://((?:\*|{_LABEL})(?:\.{_LABEL})*)(/[^\s#]*)\s*(?:#.*)?")
_REGEX = re.compile(r"/((?:\\.|\[(?:\\.|[^\]\\])*+\]|[^/\\\[])++)/([imsu]*)\s*(?:#.*)?")
_WEB_ADDRESS = re.compile(r"(?i)(?:(https?)://)?[^/?#]*([^#]*)")
_HOSTS_LINE = re.compile(r"(?:0\.0\.0\.0|127\.0\.0\.1|::1?)\s+([^#]*)")
_ADBLOCK_HOST = re.compile(r"\|\|([\w.-]+)\^")
# Ad blockers' comments start with `!`, but so does uBlacklist's `!scheme="https"`.
_COMMENT = re.compile(r"#|!(?![\w$(/])|-*$")
_FRONT_MATTER = re.compile(r"---\s*\n(.*?)^---\s*$", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"^name:[ \t]*([^\s{].*)", re.MULTILINE)


class BlockError(RecordError):
    """A rule or a list cannot be used, or nothing blocks what was named."""


class ResultAddress(NamedTuple):
    """A result's address as rules see it. `path` is decoded, and includes the query."""

    scheme: str
    host: str
    path: str

    @classmethod
    def of(cls, url: str) -> Self | None:
        if not ((host := host_of(url)) and (parts := _WEB_ADDRESS.match(url.strip()))):
            return None
        return cls((parts[1] or "https").lower(), host, "/" + unquote(parts[2]).removeprefix("/"))

    def hosts(self) -> list[str]:
        """Return its host and each that this is part of, down to the empty one."""
        labels = self.host.split(".")
        return [".".join(labels[start:]) for start in range(len(labels) + 1)]


@dataclass(frozen=True, slots=True)
class Rule:
    """`body` is the rule in one spelling, without `@`. An empty `host` stands for any."""

    body: str
    is_exception: bool
    host: str = ""
    path: str = "/*"
    scheme: str = "*"
    subdomains: bool = True
    is_site: bool = False
    regex: str = ""

    def __str__(self) -> str:
        return "@" * self.is_exception + self.body

    @property
    def key(self) -> str:
        """What the host and path of every address that it matches start with, in lower case."""
        return REGEX_KEY if self.regex else self.host + unquote(self.path.partition("*")[0]).lower()

    def matches(self, address: ResultAddress) -> bool:
        """Try an address on the rule's host or a subdomain. A site's path ignores letter case."""
        fold = str.lower if self.is_site else str
        return (
            self.scheme in ("*", address.scheme)
            and (self.subdomains or address.host == self.host)
            and any(_fits(fold(glob), fold(address.path)) for glob in self._globs())
        )

    def in_ublacklist(self) -> list[str]:
        if not self.is_site:
            return [str(self)]
        paths = (quote(glob, safe="%/?:@!$&'()*+,;=[]") for glob in self._globs())
        return [f"{'@' * self.is_exception}*://*.{self.host}{path}" for path in paths]

    def _globs(self) -> list[str]:
        """The site `medium.com/@ann` covers `/@ann/post` and `/@ann?page=2`, but not `/@anna`."""
        if self.path.endswith("*") or not self.is_site:
            return [self.path]
        return [self.path + end for end in (("", "&*") if "?" in self.path else ("", "/*", "?*"))]


def _fits(glob: str, path: str) -> bool:
    """Only `*` is special. Each piece is taken at its first place, so nothing is tried twice."""
    first, *rest = map(unquote, glob.split("*"))
    if not rest or not path.startswith(first):
        return path == first
    position = len(first)
    for piece in rest[:-1]:
        if (position := path.find(piece, position)) < 0:
            return False
        position += len(piece)
    return path[position:].endswith(rest[-1])


def parse_rule(line: str) -> Rule | None:
    """Read one rule of a list. `str` of the rule reads back as the same."""
    is_exception, text = line.startswith("@"), line.removeprefix("@").lstrip()
    if len(text) > MAX_RULE_CHARS or not text.replace("\t", " ").isprintable():
        return None
    if found := _PATTERN.fullmatch(text.replace("<all_urls>", "*://*/*")):
        scheme, path, subdomains = found[1].lower(), found[3], found[2].startswith("*")
        if (host := _ascii(found[2].lstrip("*."))) is None:
            return None
        is_a_whole_site = (scheme, subdomains, path) == ("*", True, "/*") and "." in host
        if is_a_whole_site and not host.startswith("www."):
            return Rule(host, is_exception, host, is_site=True)
        hosts = f"*.{host}".rstrip(".") if subdomains else host
        return Rule(f"{scheme}://{hosts}{path}", is_exception, host, path, scheme, subdomains)
    if (found := _SITE.fullmatch(text)) and (host := _ascii(found[1])):
        path = (found[2] or "").rstrip("/")
        return Rule(host + path, is_exception, host, path or "/*", is_site=True)
    if found := _REGEX.fullmatch(text):
        flags = found[2].replace("u", "")
        regex = f"(?{flags}){found[1]}" if flags else found[1]
        if _can_run(regex):
            return Rule(f"/{found[1]}/{found[2]}", is_exception, regex=regex)
    return None


def typed_rule(text: str) -> Rule:
    """Read a rule that a person gave. A pasted address is its site, narrowed by its path."""
    line = text.strip()
    sign, body = "@" * line.startswith("@"), line.removeprefix("@")
    is_address = "*" not in body and not body.startswith("/")
    if is_address and (host := host_of(body)) and (parts := _WEB_ADDRESS.match(body)):
        line = f"{sign}{host}/{parts[2].removeprefix('/').replace(' ', '%20')}"
    if (rule := parse_rule(line)) and rule.is_site:
        rule = parse_rule(f"{sign}{site_of(rule.host)}{rule.body.removeprefix(rule.host)}")
    if rule:
        return rule
    raise BlockError(
        f"{text[:80]!r} is not a site or a rule; give one like example.com, "
        "medium.com/@someone or *://*.example.com/*/blog/*."
    )


def _ascii(host: str) -> str | None:
    return host.lower() if host.isascii() else host_of(f"https://{host}/")


class ParsedList(NamedTuple):
    """`name` is the front matter's, if any. `left_out` are the lines that were not understood."""

    name: str
    rules: list[Rule]
    left_out: list[str]


def parse_list(content: bytes) -> ParsedList:
    """Read a list for uBlacklist, a hosts file, or domains one to a line."""
    if len(content) > MAX_LIST_BYTES:
        raise BlockError(f"A list may have at most {MAX_LIST_BYTES:,} bytes.")
    text, name = decode_text(content).lstrip(), ""
    if re.match(r"(?i)<(!doctype|html)", text):
        raise BlockError("That is a web page, not a list. On GitHub, take the address of “Raw”.")
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        name = named[1].strip().strip("\"'") if (named := _NAME.search(front[1])) else ""
    rules, left_out = parse_lines(text.splitlines())
    if not rules:
        example = f" Its first line is {left_out[0][:60]!r}." if left_out else ""
        raise BlockError(f"The list holds no rule that Genresift understands.{example}")
    return ParsedList(name, rules, left_out)


def parse_lines(lines: Sequence[str]) -> tuple[list[Rule], list[str]]:
    """Return the rules, once each, and the lines that are neither rules nor comments."""
    rules: dict[str, Rule] = {}
    left_out = []
    keys = Counter[str]()
    for text in (text for line in lines for text in _rule_texts(line.strip())):
        if (rule := parse_rule(text)) and str(rule) in rules:
            continue
        if rule and keys[key := rule.key] < MAX_RULES_OF_A_KEY:
            keys[key] += 1
            rules[str(rule)] = rule
        else:
            left_out.append(text[:MAX_RULE_CHARS])
    return list(rules.values()), left_out


def _rule_texts(line: str) -> list[str]:
    if found := _HOSTS_LINE.match(line) or _ADBLOCK_HOST.fullmatch(line):
        # A hosts file starts with the machine's own names.
        own = ("0.0.0.0", "localhost.localdomain")
        return [host for host in found[1].split() if "." in host and host not in own]
    return [] if _COMMENT.match(line) else [line]


class Regexes:
    """Regular expressions that RE2 runs together, in a time that only the address's length sets."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._sets = {}
        for start in range(0, len(patterns), _REGEXES_IN_A_SET):
            self._sets[start] = compiled = re2.Set.SearchSet(_RE2_OPTIONS)
            for pattern in patterns[start : start + _REGEXES_IN_A_SET]:
                compiled.Add(pattern)
            compiled.Compile()

    def matching(self, url: str) -> Iterator[int]:
        """Yield the positions of the patterns that are found in `url`."""
        for start, compiled in self._sets.items():
            yield from (start + each for each in compiled.Match(url.encode(errors="replace")) or ())


def _can_run(regex: str) -> bool:
    """RE2 has no look-around and no back-references, which is why it cannot stall."""
    try:
        return re2.compile(regex, _RE2_OPTIONS).programsize <= _MAX_REGEX_INSTRUCTIONS
    except re2.error:
        return False

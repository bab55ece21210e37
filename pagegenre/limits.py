"""Limits on a page, checked before the work that they protect."""

import re
from collections import defaultdict

MAX_PAGE_CHARS = 10_000_000
MAX_ELEMENTS = 200_000
MAX_DEPTH = 1_000

# With fewer tags than this, no arrangement of them keeps the parser busy.
_HARMLESS_TAG_COUNT = 1_500

_TAG = re.compile(
    r"""<(?: !--.*?(?:-->|\Z)
           | (script|style|textarea|title|noscript)(?=[\s/>]).*?(?:</\1|\Z)
           | (/?)([a-z][^\s/>]*+) ((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+) )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_NEVER_NESTED = frozenset(
    "area base br col embed frame hr img input link meta param source track wbr "
    "html head body form option".split()
)
_FORMATTING = frozenset("a b big code em font i nobr s small strike strong tt u".split())
_CLOSED_BY_NEXT = frozenset("a p li dd dt td th tr".split())
_SCOPES = frozenset("table ul ol dl".split())
_BLOCKS = _SCOPES | frozenset("div section article blockquote center nav main li p td".split())


class PageLimitError(ValueError):
    """The page is larger or more deeply nested than real pages are."""


def check_size(source: str) -> None:
    if len(source) > MAX_PAGE_CHARS:
        raise PageLimitError(f"The page is longer than {MAX_PAGE_CHARS:,} characters.")


def check_tree(depth: int, elements: int) -> None:
    if depth > MAX_DEPTH:
        raise PageLimitError(f"The page nests elements more than {MAX_DEPTH:,} deep.")
    if elements > MAX_ELEMENTS:
        raise PageLimitError(f"The page has more than {MAX_ELEMENTS:,} elements.")


def check_tags(html: str) -> None:
    """Refuse a page by its tags alone, as parsing takes time in the square of the depth."""
    if html.count("<") < _HARMLESS_TAG_COUNT:
        return
    tree = _TreeEstimate()
    for count, match in enumerate(_TAG.finditer(html)):
        _, slash, name, attributes = match.groups()
        if not name:
            continue
        if slash:
            tree.end(name.lower())
        else:
            tree.start(name.lower(), attributes)
        check_tree(len(tree.stack), max(tree.elements, count // 2))


class _TreeEstimate:
    """Follows the HTML parser's stack of open elements closely enough to foresee its work."""

    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.elements = 0
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        # The parser opens these again in each later block, up to the end of their table cell.
        self._unclosed_formatting: set[tuple[str, str]] = set()

    def start(self, name: str, attributes: str) -> None:
        self.elements += 1 + len(self._unclosed_formatting)
        if name in _NEVER_NESTED or (attributes.endswith("/") and self._positions["svg"]):
            return
        if name in _CLOSED_BY_NEXT:
            self._close(name, unless_inside=_SCOPES)
        self._positions[name].append(len(self.stack))
        self.stack.append((name, attributes))

    def end(self, name: str) -> None:
        if name in _BLOCKS or name in _FORMATTING:
            self._close(name, unless_inside=frozenset({"table"}))
        else:
            self._close(name, unless_inside=_SCOPES if name in _CLOSED_BY_NEXT else _BLOCKS)

    def _close(self, name: str, unless_inside: frozenset[str]) -> None:
        if not self._positions[name]:
            return
        position = self._positions[name][-1]
        if position + 1 == len(self.stack) and not self._unclosed_formatting:
            self._pop()
            return
        if any(self._positions[barrier][-1:] > [position] for barrier in unless_inside):
            return
        inner = self.stack[position + 1 :]
        if name in _FORMATTING:
            # Misnested formatting ends, but the blocks inside it stay open.
            reopened = [tag for tag in inner if tag[0] in _BLOCKS]
        else:
            reopened = []
            self._unclosed_formatting.update(tag for tag in inner if tag[0] in _FORMATTING - {"a"})
        if name in ("td", "th", "tr", "table"):
            self._unclosed_formatting.clear()
        while len(self.stack) > position:
            self._pop()
        for tag in reopened:
            self.start(*tag)

    def _pop(self) -> None:
        self._positions[self.stack.pop()[0]].pop()

"""Limits on a page, checked before the work that they protect."""

import re
from collections import defaultdict

MAX_PAGE_CHARS = 10_000_000
MAX_ELEMENTS = 200_000
MAX_DEPTH = 1_000
MAX_SUMMED_DEPTH = 10_000_000
MAX_ATTRIBUTES = 1_000
MAX_NAMES = 10_000

_QUOTED_VALUE = re.compile(r"""=\s*+(?:"[^"]*+"|'[^']*+')""")
_ATTRIBUTE_NAME = re.compile(r"([^\s/=]++)(?:=\S*+)?")
_TAG = re.compile(
    rf"""<(?: !--(?:-?>|.*?(?:--!?>|\Z))
            | (script|style|textarea|title|xmp|iframe|no(?:script|embed|frames))
              (?=[\s/>]) ([^>]*+) .*? (?:</\1|\Z)
            | (/?) ([a-z][^\s/>]*+) ((?:[^>=]++|{_QUOTED_VALUE.pattern}|=)*+) )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_NEVER_NESTED = frozenset(
    "area base br col embed frame hr img input link meta param source track wbr "
    "html head body form option".split()
)
_FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())
_CLOSED_BY_NEXT = frozenset("a p li dd dt td th tr".split())
_TABLE_PARTS = frozenset("table tr td th".split())
_SCOPES = frozenset("table ul ol dl".split())
_BLOCKS = _SCOPES | frozenset("div section article blockquote center nav main li p td".split())
_LEAVE_SVG = _BLOCKS | _FORMATTING | {"span", "foreignobject", "desc"}


class PageLimitError(ValueError):
    """The page is larger or more deeply nested than real pages are."""


def check_size(source: str) -> None:
    if len(source) > MAX_PAGE_CHARS:
        raise PageLimitError(f"The page is longer than {MAX_PAGE_CHARS:,} characters.")


def check_tree(depth: int, elements: int, summed_depth: int) -> None:
    if depth > MAX_DEPTH:
        raise PageLimitError(f"The page nests elements more than {MAX_DEPTH:,} deep.")
    if elements > MAX_ELEMENTS:
        raise PageLimitError(f"The page has more than {MAX_ELEMENTS:,} elements.")
    if summed_depth > MAX_SUMMED_DEPTH:
        raise PageLimitError(f"The depths of the page's elements add up past {MAX_SUMMED_DEPTH:,}.")


def check_tags(html: str) -> None:
    """Refuse a page by its tags alone.

    Parsing takes time in the square of the depth, of a tag's attributes and of the distinct names.
    """
    tree = _TreeEstimate()
    attribute_lists: list[str] = []
    merged_lists: list[str] = []
    for count, match in enumerate(_TAG.finditer(html)):
        _, raw_text_attributes, slash, name, attributes = match.groups("")
        name = name.lower()
        if slash:
            tree.end(name)
        elif name:
            tree.start(name, attributes)
        # The parser gathers the attributes of every `body` tag on one element.
        lists = merged_lists if name in ("html", "body") else attribute_lists
        lists.append(attributes or raw_text_attributes)
        if count % 64 == 0:
            check_tree(len(tree.stack), max(tree.elements, count // 2), tree.summed_depth)
    _check_names([*attribute_lists, " ".join(merged_lists)], len(tree.positions))


def _check_names(attribute_lists: list[str], tag_names: int) -> None:
    def names(attributes: str) -> set[str]:
        return set(_ATTRIBUTE_NAME.findall(_QUOTED_VALUE.sub(" ", attributes)))

    long_lists = (found for found in attribute_lists if len(found) > 2 * MAX_ATTRIBUTES)
    if any(len(names(found)) > MAX_ATTRIBUTES for found in long_lists):
        raise PageLimitError(f"An element has more than {MAX_ATTRIBUTES:,} attributes.")
    every = " ".join(set(attribute_lists))
    if tag_names + (len(names(every)) if len(every) > 10 * MAX_NAMES else 0) > MAX_NAMES:
        raise PageLimitError(f"The page has more than {MAX_NAMES:,} tag and attribute names.")


class _TreeEstimate:
    """Follows the HTML parser's stack of open elements closely enough to foresee its work."""

    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.positions: defaultdict[str, list[int]] = defaultdict(list)
        self.elements = 0
        self.summed_depth = 0
        # The parser opens these again in each later block, up to the end of their table cell.
        self._unclosed_formatting: set[tuple[str, str]] = set()

    def start(self, name: str, attributes: str) -> None:
        self.elements += 1 + len(self._unclosed_formatting)
        self.summed_depth += len(self.stack)
        if name in _NEVER_NESTED:
            return
        if self.positions["svg"]:
            if name in _LEAVE_SVG:
                self._close("svg", unless_inside=frozenset())
            elif attributes.endswith("/"):
                return
        if name in _CLOSED_BY_NEXT:
            self._close(name, unless_inside=_SCOPES)
        self.positions[name].append(len(self.stack))
        self.stack.append((name, attributes))

    def end(self, name: str) -> None:
        if self.stack and self.stack[-1][0] == name and not self._unclosed_formatting:
            self._pop()
        elif name in _BLOCKS or name in _FORMATTING or name in _TABLE_PARTS:
            self._close(name, unless_inside=frozenset({"table"}))
        else:
            self._close(name, unless_inside=_SCOPES if name in _CLOSED_BY_NEXT else _BLOCKS)

    def _close(self, name: str, unless_inside: frozenset[str]) -> None:
        if not self.positions[name]:
            return
        position = self.positions[name][-1]
        if any(self.positions[barrier][-1:] > [position] for barrier in unless_inside):
            return
        inner = self.stack[position + 1 :]
        while len(self.stack) > position:
            self._pop()
        if name in _TABLE_PARTS:
            self._unclosed_formatting.clear()
        elif name in _FORMATTING:
            # Misnested formatting ends, but the blocks inside it stay open.
            for tag in inner:
                if tag[0] in _BLOCKS:
                    self.start(*tag)
        else:
            self._unclosed_formatting.update(tag for tag in inner if tag[0] in _FORMATTING)

    def _pop(self) -> None:
        self.positions[self.stack.pop()[0]].pop()

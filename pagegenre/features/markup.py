"""Features of a page's elements, and of the wording that they point out."""

import re
from collections import Counter
from typing import Any

from pagegenre.features.words import stems, words
from pagegenre.page import Markup, Page

_MAX_NAME_CHARS = 20_000
_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,20}")
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/:?#]*)", re.IGNORECASE)
_PATH_WORD = re.compile(r"[a-z]{3,15}")

_TAG_CLASSES = {
    "text formatting tags": "b big blockquote br center cite code em font i mark pre q s small "
    "span strike strong sub sup tt u",
    "document structure tags": "article aside dd div dl dt figure footer h1 h2 h3 h4 h5 h6 header "
    "hr li main ol p section table td th tr ul",
    "external object tags": "applet audio canvas embed frame iframe img object picture video",
    "interaction tags": "button details fieldset form input label option select textarea",
    "navigation tags": "a area map menu nav",
}


def markup_features(page: Page, markup: Markup) -> dict[str, Any]:
    names = " ".join(sorted(markup.names))[:_MAX_NAME_CHARS]
    main_lines = set(page.main_text.split("\n"))
    other_lines = [line for line in page.text.split("\n") if line not in main_lines]
    labels = stems(words(" ".join(markup.field_labels)))
    return {
        "layout": _tree_measures(markup)
        | _link_measures(page, markup)
        | _text_shares(page, markup),
        "tag": list(markup.tags.elements()),
        "class name": " ".join(_NAME_PART.findall(names)).lower().split(),
        "declared": set(_declarations(markup)),
        "form field": [*markup.field_types.elements(), *labels],
        "link target": _link_target_words(markup.link_targets),
        "heading": _first_words(markup.headings, 1_500),
        "description": _first_words([markup.description, markup.metadata.get("keywords", "")], 600),
        "link text": _first_words(markup.link_texts, 4_000),
        "surroundings": _first_words(other_lines, 5_000),
    }


def _first_words(texts: list[str], max_chars: int) -> list[str]:
    return words(" ".join(texts)[:max_chars])


def _tree_measures(markup: Markup) -> dict[str, float]:
    widths = markup.level_widths
    elements = sum(widths)
    return {
        **{
            name: sum(markup.tags.get(tag, 0) for tag in tags.split()) / elements
            for name, tags in _TAG_CLASSES.items()
        },
        "elements": elements,
        "tree width": elements / len(widths),
        "tree depth": sum(depth * width for depth, width in enumerate(widths)) / elements,
        "form fields": markup.field_types.total(),
        "headings": len(markup.headings),
        "question headings": sum(heading.endswith("?") for heading in markup.headings),
        "numbered headings": sum(heading[:1].isdigit() for heading in markup.headings),
    }


def _link_measures(page: Page, markup: Markup) -> dict[str, float]:
    own_host = _host(page.url or "")
    kinds = Counter(_link_kind(target, own_host) for target in markup.link_targets)
    total = max(kinds.total(), 1)
    return {kind: count / total for kind, count in kinds.items()} | {
        "links": kinds.total(),
        "question links": sum(text.endswith("?") for text in markup.link_texts) / total,
        "headline links": sum(len(text) > 30 for text in markup.link_texts) / total,
    }


def _link_kind(target: str, own_host: str | None) -> str:
    if target.startswith("#"):
        return "links within the page"
    if target.lower().startswith("mailto:"):
        return "mailto links"
    return "links to the same site" if _host(target) in (None, own_host) else "links to other sites"


def _host(url: str) -> str | None:
    match = _HOST.match(url)
    return match[1].lower() if match else None


def _text_shares(page: Page, markup: Markup) -> dict[str, float]:
    length = max(len(page.text), 1)
    return {
        "page length": len(page.text),
        "text in links": min(sum(map(len, markup.link_texts)) / length, 1),
        "text in headings": min(sum(map(len, markup.headings)) / length, 1),
        "text in the main part": len(page.main_text) / length,
        "text per element": length / markup.tags.total(),
    }


def _declarations(markup: Markup) -> list[str]:
    """What the page says of itself: schema.org types, `meta` names and a few of their values."""
    declared = [f"schema {name.lower()}" for name in markup.schema_types]
    declared += [f"meta {name}" for name in markup.metadata]
    for name in ("og:type", "generator", "robots", "twitter:card"):
        declared += [f"{name} {word}" for word in words(markup.metadata.get(name, ""))[:1]]
    return declared


def _link_target_words(targets: list[str]) -> list[str]:
    return _PATH_WORD.findall(" ".join(target[:150] for target in targets).lower())

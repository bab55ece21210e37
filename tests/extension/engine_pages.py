"""Small pages in each engine's markup, with its ads, panels and wrapped links."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from urllib.parse import quote, urljoin


@dataclass(frozen=True)
class Result:
    url: str
    title: str
    snippet: str
    genres: tuple[str, ...] = ()
    """What the tests tell the server by a correction, so that they hold for any model."""


RESULTS = [
    Result(
        "https://verse.example/poems/rain",
        "Rain, a poem",
        "The rain falls on the roof.",
        ("poetry",),
    ),
    Result(
        "https://shop.example/item?id=7&c=r%26d",
        "Rain poems, paperback",
        "Add to basket.",
        ("shopping",),
    ),
    Result("https://talk.example/t/42", "Which rain poem is this?", "12 replies.", ("community",)),
    Result("https://diary.example/2026/rain", "A wet week", "I wrote a poem.", ("blog", "poetry")),
    Result(
        "https://prints.example/r%C3%A9gen", "Rain print, framed", "Free delivery.", ("shopping",)
    ),
]
AD = Result("https://ads.example/umbrellas", "Umbrellas", "Half price.")


@dataclass(frozen=True)
class Engine:
    url: str
    result: str
    layout: str
    next: str
    """The control that leads to page `{n}`."""
    next_url: str
    """What that control asks for, and after a space what it posts."""
    wrap: Callable[[str], str] = str

    def item(self, result):
        href = escape(self.wrap(result.url))
        return self.result.format(
            href=href, title=escape(result.title), snippet=escape(result.snippet)
        )

    def page(self, results=RESULTS, next_page=2):
        body = self.layout.format(
            results="".join(map(self.item, results)),
            ad=self.item(AD),
            next=self.next.format(n=next_page) if next_page else "",
        )
        return f"<!doctype html><title>rain</title>{body}"

    def request(self, number):
        """Return the address of a later page, and the body that asks for it."""
        address, _, posted = self.next_url.format(n=number).partition(" ")
        return urljoin(self.url, address), posted


def _form(attributes, button):
    query = '<input type="hidden" name="q" value="rain &amp; é">'
    page = '<input type="hidden" name="page" value="{n}">'
    return f"<form {attributes}>{query}{page}{button}</form>"


_FIELDS = "q=rain+%26+%C3%A9&page={n}"
_SUBMIT = '<input type="submit" value="Next">'
# As DuckDuckGo's own script does, it adds what it gets to the page.
_APPENDING = """<script>
let page = 1;
addEventListener("click", async ({{ target }}) => {{
  if (target.id !== "more-results") return;
  const html = await (await fetch(`/d.js?page=${{++page}}`)).text();
  const later = new DOMParser().parseFromString(html, "text/html");
  document.querySelector("ol").append(...later.querySelectorAll("body > ol > li, body > form"));
  if (!later.getElementById("more-results")) target.remove();
}});
</script>"""


def _percent(template):
    return lambda url: template.format(quote(url, safe=""))


def _bing(url):
    token = base64.urlsafe_b64encode(url.encode()).decode().rstrip("=")
    return f"https://www.bing.com/ck/a?!&&p=0f3&u=a1{token}&ntb=1"


_DUCKDUCKGO = _percent("//duckduckgo.com/l/?uddg={}&rut=9c")

ENGINES = {
    "Google": Engine(
        "https://www.google.co.uk/search?q=rain",
        '<div class="MjjYud"><div class="Ww4FFb"><a href="{href}"><h3>{title}</h3></a>'
        '<div class="VwiC3b">{snippet} <a href="{href}">Read more</a></div></div></div>',
        '<div id="tads">{ad}</div><div id="search"><div id="rso">{results}'
        '<div class="related-question-pair">{ad}</div></div></div><div id="rhs">{ad}</div>'
        "{next}",
        '<a id="pnnext" href="/search?q=rain&start={n}">Next</a>',
        "/search?q=rain&start={n}",
        _percent("/url?sa=t&url={}&usg=AOv"),
    ),
    "Google on a phone": Engine(
        "https://www.google.com/search?q=rain",
        '<div class="MjjYud"><div class="vt6azd"><a class="UBFage" href="{href}">'
        '<span class="ob9lvb">https://site.example</span></a><div role="heading" aria-level="3">'
        '{title}</div><div class="VwiC3b">{snippet}</div></div></div>',
        '<meta name="viewport" content="width=device-width"><div id="rso"><div data-text-ad>{ad}'
        '</div>{results}<div class="Ww4FFb"><div class="related-question-pair">{ad}</div></div>'
        '<div class="Ww4FFb"><a class="UBFage" href="https://maps.example/">Map</a></div></div>{next}',
        '<a class="T7sFge" href="/search?q=rain&start={n}"><h3>More search results</h3></a>',
        "/search?q=rain&start={n}",
    ),
    "Bing": Engine(
        "https://www.bing.com/search?q=rain",
        '<li class="b_algo"><h2><a href="{href}">{title}</a></h2>'
        '<div class="b_caption"><p>{snippet}</p></div></li>',
        '<ol id="b_results"><li class="b_ad"><ul>{ad}</ul></li>{results}</ol>'
        '<ol id="b_context">{ad}</ol>{next}',
        '<a class="sb_pagN" href="/search?q=rain&first={n}">Next</a>',
        "/search?q=rain&first={n}",
        _bing,
    ),
    "DuckDuckGo": Engine(
        "https://duckduckgo.com/?q=rain&ia=web",
        '<li data-layout="organic"><article><a href="/?q=site">Menu</a>'
        '<h2><a data-testid="result-title-a" href="{href}">{title}</a></h2>'
        '<div data-result="snippet">{snippet}</div></article></li>',
        '<ol class="react-results--main"><li data-layout="ad"><ol>{ad}</ol></li>{results}</ol>'
        + "{next}"
        + _APPENDING,
        '<button id="more-results">More results</button>',
        "/d.js?page={n}",
    ),
    "DuckDuckGo HTML": Engine(
        "https://html.duckduckgo.com/html/",
        '<div class="result web-result"><h2><a class="result__a" href="{href}">{title}</a></h2>'
        '<a class="result__snippet" href="{href}">{snippet}</a></div>',
        '<div id="links"><div class="result--ad">{ad}</div>{results}<div class="nav-link">'
        '<form method="post"><input type="submit" value="Previous"></form>{next}</div></div>',
        _form('action="/html/" method="post"', _SUBMIT),
        f"/html/ {_FIELDS}",
        _DUCKDUCKGO,
    ),
    "DuckDuckGo Lite": Engine(
        "https://lite.duckduckgo.com/lite/",
        '<tr><td>1.</td><td><a class="result-link" href="{href}">{title}</a></td></tr>'
        '<tr><td></td><td class="result-snippet">{snippet}</td></tr>'
        '<tr><td></td><td><span class="link-text">address</span></td></tr><tr><td>&nbsp;</td></tr>',
        '<table><tbody class="result-sponsored">{ad}</tbody><tbody>{results}<tr><td>'
        "<form></form>{next}</table>",
        _form('class="next_form" action="/lite/" method="post"', _SUBMIT),
        f"/lite/ {_FIELDS}",
        _DUCKDUCKGO,
    ),
    "Brave": Engine(
        "https://search.brave.com/search?q=rain",
        '<div class="snippet" data-type="web"><a href="{href}">Site<div class="title">{title}</div>'
        '</a><div class="generic-snippet"><div class="content">{snippet}</div></div></div>',
        '<div id="results"><div class="snippet" data-type="ad"><a href="/a">Ad</a></div>{results}'
        '</div><div id="pagination">{next}</div>',
        '<a class="icon-end" href="?q=rain&offset={n}">Next</a>',
        "?q=rain&offset={n}",
    ),
    "Startpage": Engine(
        "https://www.startpage.com/sp/search",
        '<div class="result"><a class="result-link" href="{href}"><style>b {{}}</style>'
        '<h2>{title}</h2></a><p class="description">{snippet}</p></div>',
        '<aside>{ad}</aside><div class="w-gl">{results}</div><nav class="pagination">{next}</nav>',
        _form('action="/sp/search" method="post"', "<button>Next</button>"),
        f"/sp/search {_FIELDS}",
    ),
    "Ecosia": Engine(
        "https://www.ecosia.org/search?q=rain",
        '<div class="mainline__result-wrapper"><article data-test-id="organic-result">'
        '<a class="result__link" href="{href}"><h2>{title}</h2></a>'
        '<p data-test-id="web-result-description">{snippet}</p></article></div>',
        "<div>{results}</div>{next}",
        '<a data-test-id="next-button" href="?q=rain&p={n}">Next</a>',
        "?q=rain&p={n}",
    ),
    "Yahoo": Engine(
        "https://uk.search.yahoo.com/search;_ylt=Aw?p=rain",
        '<li><div class="algo"><div class="compTitle"><a href="{href}">Site<h3>{title}</h3></a>'
        '</div><div class="compText"><p>{snippet}</p></div></div></li>',
        '<div id="web"><ol class="searchCenterTopAds">{ad}</ol><ol>{results}</ol></div>'
        '<div id="right"><ol>{ad}</ol></div>{next}',
        '<a class="next" href="https://uk.search.yahoo.com/search;_ylt=Bx?p=rain&b={n}">Next</a>',
        "/search;_ylt=Bx?p=rain&b={n}",
        _percent("https://r.search.yahoo.com/_ylt=Aw/RV=2/RU={}/RK=2/RS=m.U8-"),
    ),
    "Mojeek": Engine(
        "https://www.mojeek.com/search?q=rain",
        '<li><h2><a class="title" href="{href}">{title}</a></h2><p class="s">{snippet}</p></li>',
        '<ul class="results-standard">{results}</ul><ul>{ad}</ul>'
        '<ul class="pagination"><li>Prev</li><li>{next}</li></ul>',
        '<a href="?q=rain&s={n}">Next</a>',
        "?q=rain&s={n}",
    ),
    "Yandex": Engine(
        "https://yandex.com.tr/search/?text=rain",
        '<li class="serp-item"><div class="Organic"><a class="OrganicTitle-Link" href="{href}">'
        '<h2>{title}</h2></a><div class="OrganicText">{snippet}</div></div></li>',
        '<ul class="serp-list"><li class="serp-item" data-fast-name="answer"><ul>{ad}</ul></li>'
        '{results}<li class="serp-item"><a class="OrganicTitle-Link" href="https://ads.example/">'
        '<h2>Hats</h2></a><div class="AdvLabel">Promo</div></li></ul>{next}',
        '<a class="Pager-Item_type_next" href="/search/?text=rain&p={n}">Next</a>',
        "/search/?text=rain&p={n}",
    ),
    "Kagi": Engine(
        "https://kagi.com/search?q=rain",
        '<div class="sri-group"><div class="_ext_ub_r"><a href="{href}" '
        'class="_ext_ub_u _ext_ub_t">{title}</a>'
        '<div class="__sri-desc">{snippet} <a href="/s">Summarize</a></div></div></div>',
        '<div class="_ext_ub_r"><a class="_ext_ub_u" href="https://video.example/">Widget</a></div>'
        "{results}{next}",
        '<a id="load_more_results" href="?q=rain&piece={n}">More results</a>',
        "?q=rain&piece={n}",
    ),
}
GOOGLE = ENGINES["Google"]

SEARXNG = Engine(
    "http://localhost:8888/searx/search",
    '<article class="result category-general"><h3><a href="{href}">{title}</a></h3>'
    '<p class="content">{snippet}</p></article>',
    '<meta name="generator" content="searxng/2026.8.1"><div id="results"><div id="urls">{results}'
    '</div><nav id="pagination">{next}</nav></div>',
    _form('class="next_page" action="search" method="GET"', "<button>Next</button>"),
    f"search?{_FIELDS}",
)
YAHOO_JAPAN = Engine(
    "https://search.yahoo.co.jp/search?p=rain",
    '<div class="sw-CardBase"><div class="sw-Card Algo"><a href="{href}"><h3>{title}</h3>'
    '<cite>Site</cite></a><p class="sw-Card__summary">{snippet}</p></div></div>',
    '<div class="sw-CardBase"><div class="sw-Card Ad"><a href="https://ads.example/"><h3>Hats</h3>'
    '</a></div></div>{results}<div class="Pagenation__next">{next}</div>',
    '<a href="/search?p=rain&b={n}">次へ</a>',
    "/search?p=rain&b={n}",
)
EVERY_ENGINE = ENGINES | {"SearXNG": SEARXNG}

RECIPE = """<!doctype html><title>Leek and barley soup</title>
<h1>Leek and barley soup</h1><p>Serves 4. Prep 10 minutes, cook 40 minutes.</p>
<h2>Ingredients</h2><ul><li>3 leeks, sliced<li>100 g pearl barley<li>2 tbsp butter<li>1 l stock</ul>
<h2>Method</h2><ol><li>Melt the butter and soften the leeks.<li>Add the barley and the stock.
<li>Simmer for 35 minutes, season and serve.</ol>
<form><input type="hidden" name="session" value="s3cret-session"></form>
<script>document.body.append("Written by a script: " + "kohl" + "rabi")</script>"""

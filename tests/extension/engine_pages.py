"""Small pages in each engine's markup, with its ads, panels and wrapped links."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from urllib.parse import quote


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
    wrap: Callable[[str], str] = str

    def item(self, result):
        href = escape(self.wrap(result.url))
        return self.result.format(
            href=href, title=escape(result.title), snippet=escape(result.snippet)
        )

    def page(self, results=RESULTS):
        body = self.layout.format(results="".join(map(self.item, results)), ad=self.item(AD))
        return f"<!doctype html><title>rain</title>{body}"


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
        '<a id="pnnext" href="/search?q=rain&start=10">Next</a>',
        _percent("/url?sa=t&url={}&usg=AOv"),
    ),
    "Bing": Engine(
        "https://www.bing.com/search?q=rain",
        '<li class="b_algo"><h2><a href="{href}">{title}</a></h2>'
        '<div class="b_caption"><p>{snippet}</p></div></li>',
        '<ol id="b_results"><li class="b_ad"><ul>{ad}</ul></li>{results}</ol>'
        '<ol id="b_context">{ad}</ol><a class="sb_pagN" href="/search?q=rain&first=11">Next</a>',
        _bing,
    ),
    "DuckDuckGo": Engine(
        "https://duckduckgo.com/?q=rain&ia=web",
        '<li data-layout="organic"><article><a href="/?q=site">Menu</a>'
        '<h2><a data-testid="result-title-a" href="{href}">{title}</a></h2>'
        '<div data-result="snippet">{snippet}</div></article></li>',
        '<ol class="react-results--main"><li data-layout="ad"><ol>{ad}</ol></li>{results}</ol>'
        '<button id="more-results">More results</button>',
    ),
    "DuckDuckGo HTML": Engine(
        "https://html.duckduckgo.com/html/",
        '<div class="result web-result"><h2><a class="result__a" href="{href}">{title}</a></h2>'
        '<a class="result__snippet" href="{href}">{snippet}</a></div>',
        '<div id="links"><div class="result--ad">{ad}</div>{results}<div class="nav-link">'
        '<form method="post"><input type="submit" value="Next"></form></div></div>',
        _DUCKDUCKGO,
    ),
    "DuckDuckGo Lite": Engine(
        "https://lite.duckduckgo.com/lite/",
        '<tr><td>1.</td><td><a class="result-link" href="{href}">{title}</a></td></tr>'
        '<tr><td></td><td class="result-snippet">{snippet}</td></tr>'
        '<tr><td></td><td><span class="link-text">address</span></td></tr><tr><td>&nbsp;</td></tr>',
        '<table><tbody class="result-sponsored">{ad}</tbody><tbody>{results}<tr><td><form '
        'class="next_form" method="post"><input type="submit" value="Next"></form></table>',
        _DUCKDUCKGO,
    ),
    "Brave": Engine(
        "https://search.brave.com/search?q=rain",
        '<div class="snippet" data-type="web"><a href="{href}">Site<div class="title">{title}</div>'
        '</a><div class="generic-snippet"><div class="content">{snippet}</div></div></div>',
        '<div id="results"><div class="snippet" data-type="ad"><a href="/a">Ad</a></div>{results}'
        '</div><div id="pagination"><a class="icon-end" href="?q=rain&offset=1">Next</a></div>',
    ),
    "Startpage": Engine(
        "https://www.startpage.com/sp/search",
        '<div class="result"><a class="result-link" href="{href}"><style>b {{}}</style>'
        '<h2>{title}</h2></a><p class="description">{snippet}</p></div>',
        '<aside>{ad}</aside><div class="w-gl">{results}</div>'
        '<nav class="pagination"><form method="post"><button>Next</button></form></nav>',
    ),
    "Ecosia": Engine(
        "https://www.ecosia.org/search?q=rain",
        '<div class="mainline__result-wrapper"><article data-test-id="organic-result">'
        '<a class="result__link" href="{href}"><h2>{title}</h2></a>'
        '<p data-test-id="web-result-description">{snippet}</p></article></div>',
        '<div>{results}</div><a data-test-id="next-button" href="?q=rain&p=1">Next</a>',
    ),
    "Yahoo": Engine(
        "https://uk.search.yahoo.com/search;_ylt=Aw?p=rain",
        '<li><div class="algo"><div class="compTitle"><a href="{href}">Site<h3>{title}</h3></a>'
        '</div><div class="compText"><p>{snippet}</p></div></div></li>',
        '<div id="web"><ol class="searchCenterTopAds">{ad}</ol><ol>{results}</ol></div>'
        '<div id="right"><ol>{ad}</ol></div><a class="next" href="?p=rain&b=8">Next</a>',
        _percent("https://r.search.yahoo.com/_ylt=Aw/RV=2/RU={}/RK=2/RS=m.U8-"),
    ),
    "Mojeek": Engine(
        "https://www.mojeek.com/search?q=rain",
        '<li><h2><a class="title" href="{href}">{title}</a></h2><p class="s">{snippet}</p></li>',
        '<ul class="results-standard">{results}</ul><ul>{ad}</ul>'
        '<ul class="pagination"><li>Prev</li><li><a href="?q=rain&s=11">Next</a></li></ul>',
    ),
    "Kagi": Engine(
        "https://kagi.com/search?q=rain",
        '<div class="sri-group"><div class="_ext_ub_r"><a href="{href}" '
        'class="_ext_ub_u _ext_ub_t">{title}</a>'
        '<div class="__sri-desc">{snippet} <a href="/s">Summarize</a></div></div></div>',
        '<div class="_ext_ub_r"><a class="_ext_ub_u" href="https://video.example/">Widget</a></div>'
        '{results}<a id="load_more_results" href="?q=rain&piece=2">More results</a>',
    ),
}
GOOGLE = ENGINES["Google"]

SEARXNG = Engine(
    "http://localhost:8888/searx/search",
    '<article class="result"><h3><a href="{href}">{title}</a></h3>'
    '<p class="content">{snippet}</p></article>',
    '<meta name="generator" content="searxng/2026.8.1"><div id="results"><div id="urls">{results}'
    '</div><nav id="pagination"><form class="next_page"><button>Next</button></form></nav></div>',
)

RECIPE = """<!doctype html><title>Leek and barley soup</title>
<h1>Leek and barley soup</h1><p>Serves 4. Prep 10 minutes, cook 40 minutes.</p>
<h2>Ingredients</h2><ul><li>3 leeks, sliced<li>100 g pearl barley<li>2 tbsp butter<li>1 l stock</ul>
<h2>Method</h2><ol><li>Melt the butter and soften the leeks.<li>Add the barley and the stock.
<li>Simmer for 35 minutes, season and serve.</ol>
<form><input type="hidden" name="session" value="s3cret-session"></form>
<script>document.body.append("Written by a script: " + "kohl" + "rabi")</script>"""

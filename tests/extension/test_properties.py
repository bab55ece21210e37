"""Properties of the content script's pure functions, run in a blank page."""

import json
from urllib.parse import quote, urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extension.engine_pages import ENGINES, RESULTS

GENRES = st.lists(st.sampled_from(["poetry", "blog", "shopping", "constructor"]), unique=True)
WRAPPING = st.sampled_from([name for name, engine in ENGINES.items() if engine.wrap is not str])
UNWRAP = "([href, name]) => unwrapLink(href, ENGINES.find(e => e.name === name).redirect)"


@pytest.fixture(scope="module")
def run(_chromium, unpacked):
    page = _chromium.context.new_page()
    scripts = json.loads((unpacked / "manifest.json").read_bytes())["content_scripts"][0]["js"]
    for name in scripts:
        if name != "content/main.js":
            page.add_script_tag(path=unpacked / name)
    return page.evaluate


@pytest.mark.parametrize("name", ENGINES)
def test_each_engines_results_are_read_without_its_own_words(run, name):
    read = """([html, url]) => findResults(engineAt(url), new DOMParser().parseFromString(
        `<base href="${url}">${html}`, "text/html")).map(({ record }) => record)"""
    records = run(read, [ENGINES[name].page(), ENGINES[name].url])
    assert records == [{"url": r.url, "title": r.title, "snippet": r.snippet} for r in RESULTS]


@given(name=WRAPPING, path=st.text(), query=st.text())
def test_a_wrapped_link_unwraps_to_itself(run, name, path, query):
    url = f"https://a.example/p{quote(path, safe='')}?q={quote(query)}&r=a+b"
    engine = ENGINES[name]
    assert run(UNWRAP, [urljoin(engine.url, engine.wrap(url)), name]) == url


@given(name=WRAPPING, target=st.text() | st.just("javascript:alert(1)"))
def test_any_link_gives_a_web_address_or_nothing(run, name, target):
    url = run(UNWRAP, [ENGINES[name].wrap(target), name])
    assert url == "" or url.startswith(("http://", "https://"))


@given(host=st.from_regex(r"[\w-]{1,8}\.[a-z]{2,3}", fullmatch=True), crumbs=st.lists(st.text()))
def test_a_guessed_address_is_valid_and_marked_as_a_guess(run, host, crumbs):
    guess = run("crumbs => guessAddress(crumbs, '')", " › ".join([host, *crumbs]))
    assert guess == "" or run("url => new URL(url).pathname", guess).endswith(quote("/…"))


@given(st.lists(GENRES, min_size=1), st.lists(GENRES), GENRES, GENRES, GENRES)
def test_only_the_tabs_choice_ever_gives_way(run, results, later, only, without, excluded):
    chosen = {"only": only, "without": without, "excluded": excluded}
    outcome = run("given => sift(...given)", [results, later, chosen])
    hidden = {*without, *excluded} - set(only)

    def matches(genres):
        return not hidden & set(genres) and (not only or bool(set(only) & set(genres)))

    assert outcome["broughtIn"] == list(map(matches, later))
    assert outcome["matching"] == sum(map(matches, results + later))
    assert outcome["relaxed"] == bool(only and any(results) and not outcome["matching"])
    for genres, out in zip(results, outcome["filteredOut"], strict=True):
        stays = not hidden & set(genres) if outcome["relaxed"] else matches(genres)
        assert out == bool(genres and not stays)


def test_the_parts_of_shared_hosts(run):
    expected = {
        "https://www.a.example/@ann/x": ["a.example"],
        "https://ann.substack.com/p/x": ["ann.substack.com"],
        "https://substack.com/@ann/note/1": ["substack.com/@ann", "substack.com"],
        "https://medium.com/%40ann/x?source=y": ["medium.com/@ann", "medium.com"],
        "https://medium.com/…": ["medium.com"],
        "https://old.reddit.com/r/Poetry/comments/1": ["reddit.com/r/Poetry", "reddit.com"],
        "https://m.youtube.com/@ann/videos": ["youtube.com/@ann", "youtube.com"],
        "https://www.youtube.com/watch?v=a-1&t=2": ["youtube.com/watch?v=a-1", "youtube.com"],
        "https://www.instagram.com/p/1/": ["instagram.com"],
    }
    assert run("urls => urls.map(sitesOf)", list(expected)) == list(expected.values())


def test_every_google_domain_is_recognised_and_unwrapped(run, unpacked):
    manifest = json.loads((unpacked / "manifest.json").read_bytes())
    patterns = manifest["content_scripts"][0]["matches"]
    hosts = [pattern.split("/")[2] for pattern in patterns if ".google." in pattern]
    assert len(hosts) > 180
    missed = """hosts => hosts.filter(host => !ENGINES[0].address.test(`${host}/search`)
        || !ENGINES[0].redirect.address.test(`${host}/goto`))"""
    assert run(missed, hosts) == []


def test_every_yandex_domain_is_recognised_on_its_web_tab_alone(run, unpacked):
    manifest = json.loads((unpacked / "manifest.json").read_bytes())
    patterns = manifest["content_scripts"][0]["matches"]
    hosts = [pattern.split("/")[2] for pattern in patterns if "//ya" in pattern]
    assert len(hosts) > 15
    for path, name in {
        "search/": "Yandex",
        "search/touch/": "Yandex",
        "video/search": None,
    }.items():
        urls = [f"https://{host}/{path}?text=rain" for host in hosts]
        assert set(run("urls => urls.map(url => engineAt(url)?.name)", urls)) == {name}


def test_the_welcome_page_loads_the_whole_content_script(unpacked):
    scripts = json.loads((unpacked / "manifest.json").read_bytes())["content_scripts"][0]["js"]
    html = (unpacked / "welcome" / "welcome.html").read_text(encoding="utf-8")
    assert [name for name in scripts if name not in html] == ["content/main.js"]


def test_saved_real_pages_lead_to_their_next_page(run, shared):
    read = """([html, url]) => nextPage(
        engineAt(url), new DOMParser().parseFromString(html, "text/html"), url)"""
    for file, url, expected in [
        ("google/bananas-2026-02", "https://www.google.com/search", "start=10"),
        ("bing/caffeine-2026-07", "https://www.bing.com/search", "first=11"),
        ("brave/javascript-tutorial-2026-04", "https://search.brave.com/search", "offset=1"),
        ("duckduckgo/html-caffeine-2026-07", "https://html.duckduckgo.com/html/", "'vqd'"),
        ("ecosia/javascript-tutorial-2026-04", "https://www.ecosia.org/search", "p=1"),
        ("mojeek/javascript-tutorial-2026-04", "https://www.mojeek.com/search", "s=11"),
        (
            "startpage/javascript-tutorial-http-2026-04",
            "https://www.startpage.com/sp/search",
            "'sc'",
        ),
        ("yahoo/javascript-tutorial-2026-04", "https://search.yahoo.com/search", "b=8"),
        ("yandex/fetch-js-2026-05", "https://yandex.ru/search/", "p=1"),
    ]:
        html = (shared / "serps" / f"{file}.html").read_text(encoding="utf-8")
        following = run(read, [html, url])
        assert following["url"].startswith(url)
        assert expected in str(following), file

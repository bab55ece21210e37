"""Properties of the content script's pure functions, run in a blank page."""

import json
from urllib.parse import quote, urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extension.engine_pages import ENGINES

GENRES = st.lists(st.sampled_from(["poetry", "blog", "shopping", "constructor"]), unique=True)
UNWRAP = "([href, name]) => unwrapLink(href, ENGINES.find(e => e.name === name).redirect)"


@pytest.fixture(scope="module")
def run(_chromium, unpacked):
    page = _chromium.context.new_page()
    for name in ("engines", "links", "filter"):
        page.add_script_tag(path=unpacked / "content" / f"{name}.js")
    return page.evaluate


@given(name=st.sampled_from(list(ENGINES)), path=st.text(), query=st.text())
def test_a_wrapped_link_unwraps_to_itself(run, name, path, query):
    url = f"https://a.example/p{quote(path, safe='')}?q={quote(query)}&r=a+b"
    engine = ENGINES[name]
    assert run(UNWRAP, [urljoin(engine.url, engine.wrap(url)), name]) == url


@given(name=st.sampled_from(list(ENGINES)), target=st.text() | st.just("javascript:alert(1)"))
def test_any_link_gives_a_web_address_or_nothing(run, name, target):
    url = run(UNWRAP, [ENGINES[name].wrap(target), name])
    assert url == "" or url.startswith(("http://", "https://"))


@given(host=st.from_regex(r"[\w-]{1,8}\.[a-z]{2,3}", fullmatch=True), crumbs=st.lists(st.text()))
def test_a_guessed_address_is_valid_and_marked_as_a_guess(run, host, crumbs):
    guess = run("crumbs => guessAddress(crumbs, '')", " › ".join([host, *crumbs]))
    assert guess == "" or run("url => new URL(url).pathname", guess).endswith(quote("/…"))


@given(results=st.lists(GENRES, min_size=1), only=GENRES, excluded=GENRES)
def test_a_filter_never_empties_the_page_or_hides_the_untagged(run, results, only, excluded):
    outcome = run("given => sift(...given)", [results, {"only": only, "excluded": excluded}])
    kept = [genres for genres, out in zip(results, outcome["filteredOut"], strict=True) if not out]
    assert kept
    assert kept.count([]) == results.count([])
    if outcome["relaxed"]:
        assert kept == results
    else:
        for genres in map(set, filter(None, kept)):
            assert not only or genres & set(only)
            assert not genres & (set(excluded) - set(only))


def test_every_google_domain_is_recognised_and_unwrapped(run, unpacked):
    manifest = json.loads((unpacked / "manifest.json").read_bytes())
    patterns = manifest["content_scripts"][0]["matches"]
    hosts = [pattern.split("/")[2] for pattern in patterns if ".google." in pattern]
    assert len(hosts) > 180
    missed = """hosts => hosts.filter(host => !ENGINES[0].address.test(`${host}/search`)
        || !ENGINES[0].redirect.address.test(`${host}/goto`))"""
    assert run(missed, hosts) == []

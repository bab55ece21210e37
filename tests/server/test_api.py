import json
import logging
from urllib.parse import urlencode

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from genresift.demo import demo_records
from server.inputs import MAX_BODY_BYTES, MAX_RESULTS

SONNET = "https://encyclopedia.example.org/wiki/Sonnet"
RYE = {"url": "https://example.org/rye", "html": "<title>Rye</title><p>Pumpernickel takes a day."}

reusing_the_client = settings(suppress_health_check=list(HealthCheck))


def search(client, **parameters):
    return client.get("/search", query_string=parameters).json


def annotate(client, *results):
    return client.post("/annotate", json={"results": results}).json["results"]


def test_a_genre_brings_the_poems_out_of_the_pages_that_mention_poems(client):
    everything = search(client, q="poem", limit=50)
    poetry = search(client, q="poem", genre="Poetry", limit=50)

    about_poems = {"shop-poem-anthology", "forum-wedding-poem", "news-bus-poems"}
    assert about_poems <= {hit["id"] for hit in everything["hits"]}
    assert not about_poems & {hit["id"] for hit in poetry["hits"]}
    assert {hit["id"].partition("-")[0] for hit in poetry["hits"][:5]} <= {"poem", "lyrics"}
    assert all("poetry" in hit["genres"] for hit in poetry["hits"])


def test_genres_repeat_or_take_commas_and_exclusions_win(client):
    repeated = search(client, genre=["recipe", "news"], limit=50)
    assert repeated == search(client, genre="recipe,journalistic", limit=50)
    rest = search(client, genre="recipe,news", exclude="news", limit=50)
    assert 0 < rest["total"] < repeated["total"]


def test_facets_come_largest_first(client):
    counts = list(search(client)["facets"].values())
    assert counts == sorted(counts, reverse=True)


def test_limit_and_offset_cut_one_list(client):
    assert (
        search(client, q="poem", limit=3, offset=2)["hits"] == search(client, q="poem")["hits"][2:5]
    )


def test_an_empty_filter_is_dropped_only_on_request(client):
    strict = search(client, q="backup", genre="recipe")
    relaxed = search(client, q="backup", genre="recipe", relax=1)
    assert (strict["total"], strict["relaxed"]) == (0, False)
    assert (relaxed["total"], relaxed["relaxed"]) == (search(client, q="backup")["total"], True)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("GET", "/search?genre=limericks", None, 400, "prose-fiction, recipe"),
        ("GET", "/search?limit=-1", None, 400, "'limit'"),
        ("GET", "/search?limit=1001", None, 400, "'limit'"),
        ("GET", "/search?offset=²", None, 400, "'offset'"),
        ("GET", "/search?relax=perhaps", None, 400, "'relax'"),
        pytest.param("GET", "/search?q=" + "a" * 1001, None, 400, "1,000", id="long query"),
        ("GET", "/nowhere", None, 404, "nothing at this address"),
        ("GET", "/annotate", None, 405, "GET"),
        ("POST", "/annotate", None, 415, "application/json"),
        ("POST", "/annotate", [], 400, "JSON object"),
        ("POST", "/annotate", {"results": "x"}, 400, "'results'"),
        ("POST", "/annotate", {"results": [{}] * (MAX_RESULTS + 1)}, 413, "200"),
        ("POST", "/pages", {"html": "<p>Whose?"}, 400, "url or an id"),
        ("POST", "/pages", {"url": 5}, 400, "'url'"),
        ("POST", "/pages", RYE | {"html": "<div>" * 5_000}, 413, "deep"),
        ("DELETE", "/pages", None, 400, "'url'"),
        ("DELETE", "/pages?url=https://example.org/never", None, 404, "No page"),
        ("PUT", "/corrections", {"genres": []}, 400, "'url' or a 'site'"),
        ("PUT", "/corrections", {"url": "a.example", "site": "a.example"}, 400, "either"),
        ("PUT", "/corrections", {"url": SONNET}, 400, "'genres'"),
        ("PUT", "/corrections", {"url": SONNET, "genres": ["odes"]}, 400, "no genre 'odes'"),
        ("PUT", "/corrections", {"site": "not a site", "genres": []}, 400, "not a site"),
        ("DELETE", "/corrections?site=example.org", None, 404, "no correction"),
    ],
)
def test_a_bad_request_gets_its_cause_and_changes_nothing(
    client, library, method, path, body, status, cause
):
    response = client.open(path, method=method, json=body)
    assert response.status_code == status
    assert cause in response.json["error"]
    assert (library.count(), library.corrections()) == (len(demo_records()), [])


@pytest.mark.parametrize(
    ("make_body", "status", "cause"),
    [
        (lambda: b'{"url": ', 400, "not JSON"),
        (lambda: b'{"url": "\xff"}', 400, "UTF-8"),
        (lambda: b"[" * 100_000, 400, "nested"),
        (lambda: b'"' + b'\\"' * 500_000, 400, "not JSON"),
        (lambda: b"[" + b"[]," * 1_000_000 + b"[]]", 413, "too many values"),
        (lambda: b"[" + b'"ab",' * 400_000 + b'""]', 413, "too many values"),
        (lambda: b" " * (MAX_BODY_BYTES + 1), 413, "32,000,000 bytes"),
    ],
)
def test_a_body_that_cannot_be_decoded_cheaply_is_refused(client, make_body, status, cause):
    response = client.post("/pages", content_type="application/json", data=make_body())
    assert response.status_code == status
    assert cause in response.json["error"]


def test_brackets_inside_a_page_do_not_count_as_json_values(client):
    html = "<p>Data<script>" + '[{"a": 1}],' * 200_000 + "</script>"
    assert client.post("/pages", json=RYE | {"html": html}).status_code == 201


def test_a_page_is_saved_updated_and_forgotten(client):
    saved = client.post("/pages", json=RYE)
    assert (saved.status_code, saved.json["outcome"], saved.json["basis"]) == (201, "added", "page")
    assert (
        client.post("/pages", json=RYE | {"html": "<p>Pumpernickel"}).json["outcome"] == "updated"
    )
    assert [hit["url"] for hit in search(client, q="pumpernickel")["hits"]] == [RYE["url"]]

    for method in ("GET", "PATCH", "DELETE"):
        near = client.open(
            "/pages", method=method, query_string={"url": RYE["url"] + "#x"}, json={}
        )
        assert (near.status_code, near.json["near"]) == (404, [RYE["url"]])
    assert client.delete("/pages", query_string={"url": RYE["url"]}).json == {"removed": 1}
    assert search(client, q="pumpernickel")["total"] == 0


def test_annotate_answers_in_order_by_what_it_has_and_stores_nothing(client, library):
    answers = annotate(
        client,
        {"id": 1, "url": "https://example.org/a", "title": "Rye bread", "snippet": "Bake it."},
        {"id": 2, "url": "https://example.org/b"},
        {"id": 3, "title": "Rye bread"},
        {"id": 4} | RYE,
        {"id": 5, "url": SONNET, "title": "Sonnet"},
    )
    bases = ["result", "url", "result", "page", "page"]
    assert [(answer["id"], answer["basis"]) for answer in answers] == list(enumerate(bases, 1))
    assert library.count() == len(demo_records())


@pytest.mark.parametrize("correction", [["poetry"], ["no such genre"], 7])
def test_annotate_never_reads_a_correction(client, correction):
    assert annotate(client, RYE | {"Correction": correction}) == annotate(client, RYE)


@pytest.mark.parametrize(
    "bad", [{}, None, "text", {"url": 5}, {"title": "x" * 20_000}, {"html": "<div>" * 5_000}]
)
def test_one_bad_result_does_not_fail_the_batch(client, tagger, bad):
    failed, good = annotate(client, bad, RYE)
    assert failed["genres"] == []
    assert failed["scores"] == dict.fromkeys(tagger.genres.names, 0)
    assert failed["error"].endswith(".")
    assert good == annotate(client, RYE)[0]


def test_good_and_bad_results_keep_their_places(client):
    results = [{"id": 0} | RYE, {"id": 1, "url": 5}, {"id": 2}, {"id": 3, "url": SONNET}]
    answers = annotate(client, *results)
    assert ["error" in answer for answer in answers] == [False, True, True, False]
    assert [answer["id"] for answer in answers] == [0, 1, 2, 3]
    assert answers == [annotate(client, result)[0] for result in results]


def test_corrections_apply_at_once_are_listed_and_can_be_undone(client):
    def genres():
        [hit] = search(client, q="volta")["hits"]
        assert annotate(client, {"url": SONNET})[0]["genres"] == hit["genres"]
        return hit["genres"]

    def listed(**where):
        return client.get("/corrections", query_string=where).json["corrections"]

    original = genres()
    site = client.put(
        "/corrections", json={"site": "https://encyclopedia.example.org/", "genres": ["Forum"]}
    ).json
    assert site == {"site": "encyclopedia.example.org", "genres": ["community"]}
    assert genres() == ["community"]
    assert listed(url=SONNET) == []

    page = client.put("/corrections", json={"url": SONNET + "?utm_source=x", "genres": []}).json
    assert page == {"url": SONNET, "genres": []}
    assert genres() == []
    assert listed() == listed(url=SONNET, site=SONNET) == [page, site]
    assert listed(site=SONNET) == [site]

    assert listed(url=SONNET + "#Metre") == [page]
    for status, where in [
        (404, {"url": SONNET + "#Metre"}),
        (409, {"url": SONNET, "genres": "faq"}),
        (200, {"url": SONNET, "genres": ""}),
    ]:
        assert client.delete("/corrections", query_string=where).status_code == status
    assert genres() == ["community"]
    client.delete("/corrections", query_string={"site": site["site"]})
    assert genres() == original


def test_health_and_genres_describe_what_is_served(client, tagger):
    health = client.get("/health").json
    assert (health["model"], health["pages"]) == (tagger.model_id, len(demo_records()))
    genres = client.get("/genres").json["genres"]
    assert tuple(genre["name"] for genre in genres) == tagger.genres.names
    assert all(genre["description"] for genre in genres)


def test_a_fault_is_logged_without_the_query(client, library, monkeypatch, caplog):
    monkeypatch.setattr(library, "search", lambda query, **_: {}[query])
    query = "a private matter"
    with caplog.at_level(logging.DEBUG):
        response = client.get("/search", query_string={"q": query})
    assert response.status_code == 500
    assert "KeyError in api.search" in caplog.text
    assert "private" not in caplog.text + response.text


texts = st.text(max_size=20) | st.sampled_from([SONNET, "poetry", "http://[", "\ud800", "\0", " "])
values = st.recursive(st.none() | st.integers() | st.floats() | texts, st.lists, max_leaves=4)
fields = ["id", "url", "site", "html", "text", "title", "snippet", "genres", "correction"]
bodies = st.dictionaries(st.sampled_from(fields), texts | values, max_size=4)


@reusing_the_client
@given(body=bodies)
def test_no_body_is_a_server_error(client, body):
    assert client.post("/pages", json=body).status_code < 500
    assert client.put("/corrections", json=body).status_code < 500
    answer = client.post("/annotate", json={"results": [body]})
    assert len(json.loads(answer.text, parse_constant=pytest.fail)["results"]) == 1


@reusing_the_client
@given(
    path=st.sampled_from(["/search", "/", "/corrections", "/read", "/correct", "/corrected"]),
    parameters=st.dictionaries(
        st.sampled_from(["q", "genre", "exclude", "limit", "page", "url", "site"]),
        texts.map(lambda text: text.encode(errors="surrogatepass")) | st.binary(max_size=8),
        max_size=3,
    ),
)
def test_no_parameter_is_a_server_error(client, path, parameters):
    response = client.get(f"{path}?{urlencode(parameters)}", headers={"Accept": "text/html"})
    assert response.status_code < 500

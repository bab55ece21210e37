import pytest

from genresift.demo import demo_records
from index.library import Library
from tests.changelogs import EXAMPLES, UNJUDGED, UNSAVED
from tests.index.pages import fill
from tests.server.browsing import get, link, submit, words


@pytest.fixture
def library(data_folder, tagger):
    with Library(data_folder, tagger) as library:
        fill(library, [*list(demo_records())[::14], *EXAMPLES[:3], *UNJUDGED])
        yield library


def correct(client, record, **fields):
    return submit(
        client, get(client, "/correct", url=record.url), "main form:has(.choices)", **fields
    )


def test_a_genre_begins_in_the_correction_form_and_improves_by_answers(client, library):
    correct(client, EXAMPLES[0], genres="blog", name="Change log", learns="on")
    assert words(get(client, "/", q=EXAMPLES[0].url), ".hit .chip") == ["Blog", "Change log"]
    screen = get(client, link(get(client, "/my/genres"), ".cards a"))
    assert words(screen, ".lead")[0].startswith("It needs 3 saved examples")
    correct(client, EXAMPLES[1], genres="change-log")
    correct(client, EXAMPLES[2], name="change LOG")

    results = get(client, "/", genre="Change log")
    assert words(results, ".summary") == ["6 pages in Change log"]
    screen = get(client, link(results, ".notice a"))
    first, *rest = words(screen, "#likeliest + ul h2")
    assert {first, *rest} == {record.title for record in UNJUDGED}
    screen = submit(client, screen, "#likeliest + ul form", answer="no")
    assert first not in words(screen, ".questions h2")
    assert words(screen, ".answers li")[0] == f"No {first} Change to yes"
    assert first not in words(get(client, "/", genre="change-log"), ".hit h2")
    screen = submit(client, screen, ".answers form", answer="yes")
    assert words(screen, "#answers .aside") == ["4 yes, 0 no"]

    screen = submit(client, screen, ".tools > form")
    assert words(screen, ".questions li") == []
    assert words(get(client, "/my/genres"), ".cards .aside") == [
        "Your own, filled by hand · 4 pages"
    ]
    assert words(submit(client, screen, ".forget form"), ".cards li") == []


def test_a_bad_name_loses_nothing_of_the_form(client, library):
    form = correct(client, EXAMPLES[0], genres="faq", name="<b>, c")
    assert "starts with a letter" in words(form, ".problem")[0]
    assert [box.attributes["value"] for box in form.css(".choice [checked]")] == ["faq"]
    assert form.css_first(".naming input").attributes["value"] == "<b>, c"
    assert (library.corrections(), library.genres().own) == ([], ())
    listed = submit(client, get(client, "/my/genres"), "form.naming", name="News")
    assert words(listed, ".problem") == ["There is a genre “News” already; choose another name."]


def test_the_api_adds_teaches_and_removes_a_genre(client):
    added = client.post("/genres", json={"name": "Change log"})
    assert (added.status_code, added.json) == (201, client.get("/genres").json["genres"][-1])
    assert added.json.items() >= {"name": "change-log", "own": True, "learns": True}.items()
    assert client.get("/questions?genre=change-log").json["likeliest"] == []
    for record in EXAMPLES[:3]:
        client.put("/answers", json={"genre": "Change log", "url": record.url, "belongs": True})
    likeliest = client.get("/questions?genre=change-log").json["likeliest"]
    assert {each["url"] for each in likeliest} == {record.url for record in UNJUDGED}
    result, failed = client.post("/annotate", json={"results": [UNSAVED.to_json(), {}]}).json[
        "results"
    ]
    assert "change-log" in result["genres"]
    assert failed["scores"].keys() == result["scores"].keys()
    assert "change-log" in client.post("/pages", json=UNSAVED.to_json()).json["genres"]

    for status, body in [
        (400, {"genre": "change-log", "url": UNSAVED.url, "belongs": "no"}),
        (404, {"genre": "change-log", "url": "https://nowhere.example/\ud800", "belongs": True}),
        (404, {"genre": "blog", "url": UNSAVED.url, "belongs": True}),
    ]:
        assert client.put("/answers", json=body).status_code == status
    for body in ({}, {"name": "a,b"}, {"name": "change logs"}, {"name": "x", "learns": 0}):
        assert client.post("/genres", json=body).status_code == 400
    assert [client.delete("/genres?name=change-log").status_code for _ in "12"] == [200, 404]

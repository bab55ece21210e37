import pytest

from genretagger.corrections import PageCorrection
from tests.genresift.running import run
from tests.server.browsing import get, words

SONNET = "https://encyclopedia.example.org/wiki/Sonnet"
PLAIN = {
    "journalistic": "News",
    "community": "Forum",
    "content-delivery": "Downloads and media",
    "index": "Link list",
    "gateway": "Login or redirect",
    "user-input": "Form",
}


def test_people_read_the_labels_that_the_api_serves(client, library):
    served = {genre["name"]: genre["label"] for genre in client.get("/genres").json["genres"]}
    assert served.items() >= PLAIN.items()
    library.correct(PageCorrection(SONNET, tuple(PLAIN)))
    page = get(client, "/", q=SONNET)
    assert words(page, ".hit .chip") == list(PLAIN.values())
    assert sorted(words(page, ".facet:not(.all) span")) == sorted(PLAIN.values())
    assert sorted(words(get(client, "/correct", url=SONNET), ".choice b")) == sorted(
        served.values()
    )
    assert client.get("/search", query_string={"q": SONNET}).json["hits"][0]["genres"] == [*PLAIN]


def test_every_label_can_be_typed_as_it_is_shown(library):
    for genre in library.genres():
        results = library.search(f"genre:{genre.label} bread -genre:{genre.label.upper()}")
        assert results.genres == results.exclude == (genre.name,)
        assert library.search(genres=[genre.label]).genres == (genre.name,)


@pytest.mark.parametrize(
    ("other", "chips"),
    [
        ("recipe", ["Recipe"]),
        ("how-to", ["How-to"]),
        ("documentation", ["Documentation"]),
        ("blog", ["Informative", "Blog"]),
    ],
)
def test_informative_goes_without_saying_beside_instructions(client, library, other, chips):
    library.correct(PageCorrection(SONNET, ("informative", other)))
    assert words(get(client, "/", q=SONNET, genre="informative"), ".hit .chip") == chips
    [informative] = [g for g in client.get("/genres").json["genres"] if g["name"] == "informative"]
    assert (other in informative["hidden_beside"]) == (len(chips) == 1)
    ticked = get(client, "/correct", url=SONNET).css(".choice [checked]")
    assert {box.attributes["value"] for box in ticked} == {"informative", other}


def test_the_terminal_uses_them_too(library, tagger, monkeypatch):
    monkeypatch.setattr(type(tagger), "load", lambda path: tagger)
    library.correct(PageCorrection(SONNET, ("informative", "recipe", "journalistic")))
    table, _, counts = run("search", SONNET).output.partition("By genre:")
    assert ("News" in table, "Recipe" in table, "Informative" in table) == (True, True, False)
    assert "Informative 1" in counts
    assert "Forum" in run("stats").output


def test_the_wider_genre_is_not_shown_beside_reference_or_video(client, library):
    library.correct(
        PageCorrection(SONNET, ("informative", "reference", "content-delivery", "video"))
    )
    assert words(get(client, "/", q=SONNET), ".hit .chip") == ["Reference", "Video"]

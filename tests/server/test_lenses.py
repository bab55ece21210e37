import io
import json

import pytest

from index.entries import Lens, entry_from_json
from index.lenses import MAX_LENSES, passes
from index.library import Library
from tests.index.pages import LengthTagger
from tests.server.browsing import get, link, submit, words

COOKING = Lens("Cooking", ("recipe", "how-to"), ("shopping",))


def test_a_lens_is_one_click_on_and_one_off(client, library):
    page = get(client, "/", q="bread")
    assert words(page, ".lenses a") == [*(each.name for each in library.lenses.usable()), "Lenses…"]
    through = get(client, link(page, ".lenses a"))
    assert words(through, ".lenses [aria-current]") == ["Discussions"]
    forums = client.get("/search?q=bread&genre=community&exclude=social,video").json
    assert words(through, ".hit h2") == [hit["title"] for hit in forums["hits"]] != []
    assert client.get("/search?q=bread&lens=discussions").json == forums
    off = get(client, link(through, ".lenses [aria-current]"))
    assert words(off, ".hit h2") == words(page, ".hit h2")


def test_no_selling_hides_only_what_sells(library):
    every, kept = (library.search(limit=100, lens=lens).hits for lens in (None, "no-selling"))
    selling = {hit.key for hit in every if {"shopping", "commercial"} & set(hit.tagging.genres)}
    assert {hit.key for hit in every} - {hit.key for hit in kept} == selling != set()


def test_the_filter_in_use_is_saved_and_deleted(client, library):
    page = get(client, "/", q="bread", genre=COOKING.show, exclude=COOKING.hide)
    assert words(page, ".manage") == ["Save as a lens…"]
    form = get(client, link(page, ".manage"))
    ticked = {
        field: [box.attributes["value"] for box in form.css(f"[name={field}][checked]")]
        for field in ("show", "hide")
    }
    saved = submit(client, form, ".card", name=" <b>Cooking ", **ticked)
    assert words(saved, ".lenses [aria-current]") == ["<b>Cooking"]
    assert words(saved, ".hit h2") == words(page, ".hit h2")
    submit(client, get(client, "/my/lenses"), ".cards form")
    assert library.lenses.own() == []


def test_a_refused_lens_keeps_what_was_typed(client):
    form = submit(client, get(client, "/my/lenses"), ".card", name="x", show="faq", hide="faq")
    assert words(form, ".problem") == ["A lens cannot both show and hide FAQ."]
    assert len(form.css("[checked]")) == 2


def test_a_name_in_use_is_refused_and_an_edit_renames(client, library):
    verse = library.lenses.save(Lens("Verse", ("poetry",)))
    library.lenses.save(COOKING)
    screen = get(client, "/my/lenses")
    editing = get(client, link(screen, "[aria-label='Edit Verse']"))
    for form in (screen, editing):
        refused = submit(client, form, ".card", name="cooking", show="faq")
        assert words(refused, ".problem") == ["You already have a lens called “Cooking”."]
    assert client.post("/lenses", json={"name": "cooking", "show": ["faq"]}).status_code == 409
    assert library.lenses.own() == [COOKING, verse]

    submit(client, refused, ".card", name="Poems", show="poetry")
    assert library.lenses.own() == [COOKING, Lens("Poems", ("poetry",))]


def test_an_edit_keeps_the_genres_that_this_model_lacks(library):
    library.lenses.save_all([Lens("Verse", ("poetry", "limerick"), ("jingle",))])
    library.lenses.save(Lens("Poems", ("poetry",)), replacing="verse")
    assert library.lenses.own() == [Lens("Poems", ("poetry", "limerick"), ("jingle",))]


def test_an_import_replaces_no_lens_and_can_be_repeated(library):
    library.lenses.save(COOKING)
    for _ in range(2):
        library.lenses.save_all([COOKING, Lens("cooking", ("faq",))])
    assert library.lenses.own() == [COOKING, Lens("cooking 2", ("faq",))]


def test_a_lens_that_had_its_name_before_a_built_in_one_stays_the_users(client, library):
    library.lenses.save_all([Lens("No listicles", hide=("review",))])
    client.put("/lenses", json={"name": "No listicles", "hide": ["index"]})
    named = [each for each in client.get("/lenses").json["lenses"] if "listicles" in each["name"]]
    assert named == [{"name": "No listicles", "show": [], "hide": ["index"], "built_in": False}]
    assert library.lenses.delete("No listicles")


def test_which_results_pass():
    kept = [[], ["community"], ["community", "blog"]]
    dropped = [["blog"], ["community", "video"], ["community", "blocked"]]
    assert [genres for genres in kept + dropped if passes(genres, ["community"], ["video"])] == kept


def test_the_api_saves_replaces_and_deletes(client):
    client.put("/lenses", json={"name": "cooking", "hide": ["Forum"]})
    stored = client.put("/lenses", json={"name": "Cooking", "show": "Recipes, news"}).json
    assert stored == {
        "name": "Cooking", "show": ["recipe", "journalistic"], "hide": [], "built_in": False
    }  # fmt: skip
    *built_in, own = client.get("/lenses").json["lenses"]
    assert ({lens["built_in"] for lens in built_in}, own) == ({True}, stored)
    assert [client.delete("/lenses?name=COOKING").status_code for _ in "12"] == [200, 404]
    assert "the lenses are Discussions" in client.get("/search?lens=cooking").json["error"]
    assert "built in" in client.delete("/lenses?name=research").json["error"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"show": ["faq"]}, "'name' must be"),
        ({"name": " ", "show": ["faq"]}, "needs a name"),
        ({"name": "x" * 41, "show": ["faq"]}, "needs a name"),
        ({"name": "a\x1b[0m", "show": ["faq"]}, "needs a name"),
        ({"name": "no selling", "show": ["faq"]}, "built in"),
        ({"name": "x"}, "needs a genre"),
        ({"name": "x", "show": [1]}, "list of genre names"),
        ({"name": "x", "hide": ["nonsense"]}, "no genre 'nonsense'"),
    ],
)
def test_a_bad_lens_is_explained(client, library, body, cause):
    response = client.put("/lenses", json=body)
    assert (response.status_code, library.lenses.own()) == (400, [])
    assert cause in response.json["error"]


def upload(client, content):
    file = (io.BytesIO(content), "lenses.jsonl")
    return submit(client, get(client, "/my/lenses"), ".transfer", file=file)


def test_a_file_of_lenses_comes_back_whole_or_not_at_all(client, library):
    library.lenses.save(COOKING)
    exported = client.get(link(get(client, "/my/lenses"), "[download]")).data
    library.lenses.delete("Cooking")
    many = "".join(f'{{"lens": "{n}", "show": "faq"}}\n' for n in range(MAX_LENSES)).encode()
    for bad in (exported + b"{", exported + b'{"lens": "x"}', exported + many, b"\xff", b""):
        assert words(upload(client, bad), ".problem")[0].startswith("Nothing was imported.")
        assert library.lenses.own() == []
    upload(client, b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n"))
    assert library.lenses.own() == [COOKING]


def test_lenses_are_exported_and_outlive_a_model_that_lacks_their_genres(library, tagger, tmp_path):
    library.lenses.save(COOKING)
    lines = [json.dumps(entry.to_json()) for entry in library.export()][:1]
    with Library(tmp_path / "other", LengthTagger(tagger)) as other:
        [answer] = other.add_many(entry_from_json(json.loads(line)) for line in lines)
        assert "Saved, but this model cannot apply all of this lens" in str(answer)
        assert (other.lenses.usable(), list(other.export())) == ([], [COOKING])

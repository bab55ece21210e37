"""A document that would stall its parser is refused by every way in, and the rest go on."""

import pytest

from genrebase import isolation
from index.library import Library
from server.app import create_app
from tests.genresift.running import run

# Each paragraph gets its own copy of the open element, attribute and all.
BOMB = f'<p><b title="{"x" * 1_000_000}">' + "<p>x" * 2_000


@pytest.fixture(autouse=True)
def _low_limit(monkeypatch):
    monkeypatch.setattr(isolation, "MAX_MEMORY_BYTES", 150_000_000)


@pytest.mark.parametrize(("command", "done"), [("add", "1 added"), ("classify", "good.html")])
def test_commands(tmp_path, monkeypatch, command, done):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bomb.html").write_text(BOMB)
    (tmp_path / "bomb.md").write_text(
        f"[a]: https://a.example/{'x' * 99_000}\n\n" + "[a] " * 40_000
    )
    (tmp_path / "good.html").write_text("<p>Tide")
    result = run(command, "bomb.html", "bomb.md", "good.html")
    assert result.exit_code == 1
    assert done in result.stdout
    for name in ("bomb.html", "bomb.md"):
        assert f"{name}: It is too complex" in result.stderr


def test_server(data_folder, tagger):
    bomb, good = ({"url": "https://a.example/", "html": html} for html in (BOMB, "<p>Tide"))
    with Library(data_folder, tagger) as library:
        client = create_app(library).test_client()
        assert client.post("/pages", json=bomb).status_code == 413
        refused, tagged = client.post("/annotate", json={"results": [bomb, good]}).json["results"]
    assert "too complex" in refused["error"]
    assert tagged["basis"] == "page"

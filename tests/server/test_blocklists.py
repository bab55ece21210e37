import io

from tests.server.browsing import get, link, submit, words


def reason(client, url):
    [result] = client.post("/annotate", json={"results": [{"url": url}]}).json["results"]
    assert ("blocked" in result["genres"]) == ("blocked_by" in result)
    return result.get("blocked_by")


def test_the_api_blocks_lists_and_unblocks(client):
    stored = client.put("/blocks", json={"rule": "https://www.farm.example/"}).json
    assert stored == {"rule": "farm.example", "replaced": None}
    assert client.get("/blocks").json == {"rules": ["farm.example"], "lists": []}
    assert reason(client, "https://farm.example/x") == {"rule": "farm.example", "list": None}
    assert [client.delete("/blocks?rule=farm.example").status_code for _ in "12"] == [200, 404]
    assert reason(client, "https://farm.example/x") is None
    for rule in ("no site", 7, None):
        assert client.put("/blocks", json={"rule": rule}).status_code == 400


def test_the_screen_keeps_ones_own_rules(client):
    screen = submit(client, get(client, "/my/blocked"), "#block", rule="no site")
    assert "is not a site" in words(screen, ".problem")[0]
    screen = submit(client, screen, "#block", rule="farm.example")
    assert words(screen, ".rules span") == ["farm.example"]
    assert client.get(link(screen, ".part [download]")).text == "*://*.farm.example/*\n"
    assert words(submit(client, screen, ".rules form"), ".rules span") == []


def test_the_screen_takes_a_file_and_drops_it(client):
    file = (io.BytesIO(b"farm.example\n<b>bold</b>"), "farms.txt")
    screen = submit(client, get(client, "/my/blocked"), "#take", file=file)
    assert words(screen, "#lists h2") == ["farms"]
    assert words(screen, "#lists .aside")[0].startswith("1 rule, 1 line left out")
    assert words(screen, "#lists pre") == ["<b>bold</b>"]
    assert reason(client, "https://farm.example/") == {"rule": "farm.example", "list": "farms"}
    assert words(submit(client, screen, "#lists form"), "#lists h2") == []
    assert reason(client, "https://farm.example/") is None

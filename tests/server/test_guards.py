import os

import pytest

from genrebase.errors import UserError
from server.app import create_app
from server.guards import OTHER_ACCOUNT, load_token, token_path
from tests.server.serving import TOKEN

BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def locked(library):
    return create_app(library, token=TOKEN).test_client()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "LOCALHOST:5000"},
        {"Host": "127.0.0.1:5000"},
        {"Host": "[::1]:5000"},
        {"Host": "[::1]"},
        {"Sec-Fetch-Site": "none"},
        {"Sec-Fetch-Site": "same-origin", "Origin": "http://localhost"},
        {"Sec-Fetch-Site": "none", "Origin": "chrome-extension://abcdefgh"},
        {"Sec-Fetch-Site": "same-origin", "Origin": "moz-extension://0f1e2d3c"},
        {"Referer": "http://localhost/?q=poem"},
    ],
)
def test_the_owners_programs_and_extensions_are_answered(client, headers):
    response = client.get("/health", headers=headers)
    assert response.status_code == 200
    assert not [name for name, _ in response.headers if name.startswith("Access-Control")]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:5000"},
        {"Host": "localhost.example.com"},
        {"Host": "127.0.0.1.example.com:5000"},
        {"Host": "0.0.0.0:5000"},
        {"Host": "bad host"},
        {"Origin": "https://example.com"},
        {"Origin": "http://localhost:8080"},
        {"Origin": "http://localhost.example.com"},
        {"Origin": "null"},
        {"Referer": "https://example.com/"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Origin": "chrome-extension://without-permission"},
        {"Sec-Fetch-Site": "none", "Sec-Purpose": "prefetch"},
    ],
)
def test_other_hosts_and_pages_are_refused_on_every_route(locked, headers):
    for rule in locked.application.url_map.iter_rules():
        for method in rule.methods:
            for accept in ("*/*", "text/html"):
                sent = headers | BEARER | {"Accept": accept}
                response = locked.open(rule.rule, method=method, headers=sent)
                assert response.status_code == 403
                assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize("path", ["/", "/search", "/nowhere"])
def test_no_answer_may_be_framed_cached_or_run_scripts(client, path):
    headers = client.get(path).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "script-src" not in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    "authorization", ["", "Bearer", "Bearer wrong", "Bearer é", "Bearer a=b", "Basic !", TOKEN]
)
def test_a_missing_or_wrong_token_gets_401(locked, authorization):
    response = locked.get("/health", headers={"Authorization": authorization})
    assert response.status_code == 401
    assert response.headers["WWW-Authenticate"] == 'Bearer realm="genresift"'


def test_with_a_token_only_the_look_of_the_pages_is_public(locked):
    rules = locked.application.url_map.iter_rules()
    public = {
        rule.endpoint
        for rule in rules
        for method in rule.methods
        if locked.open(rule.rule, method=method).status_code != 401
    }
    assert public == {"static", "web.opensearch"}
    assert locked.get("/search", headers=BEARER).status_code == 200


def test_a_browser_gives_the_token_as_a_password_for_pages_only(locked):
    assert locked.get("/").headers["WWW-Authenticate"].startswith("Basic")
    assert locked.get("/", auth=("", "wrong")).status_code == 401
    assert locked.get("/", auth=("anyone", TOKEN)).status_code == 200
    assert locked.get("/search", auth=("anyone", TOKEN)).status_code == 401


def test_another_account_needs_the_token(client, locked):
    other = {OTHER_ACCOUNT: True}
    assert client.get("/health", environ_overrides=other).status_code == 403
    assert locked.get("/health", environ_overrides=other, headers=BEARER).status_code == 200


def test_beyond_loopback_any_host_name_serves_but_never_without_a_token(library):
    with pytest.raises(ValueError, match="requires a token"):
        create_app(library, loopback_only=False)
    client = create_app(library, token=TOKEN, loopback_only=False).test_client()
    assert client.get("/health", headers={"Host": "desk.example"}).status_code == 401
    assert client.get("/health", headers={"Host": "desk.example"} | BEARER).status_code == 200


def test_the_token_is_made_once_and_kept_private(tmp_path):
    assert load_token(tmp_path) == load_token(tmp_path)
    if os.name == "posix":
        assert token_path(tmp_path).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("content", ["", "short", "sixteen characters with spaces"])
def test_a_weak_token_is_refused(tmp_path, content):
    token_path(tmp_path).write_text(content)
    with pytest.raises(UserError, match="16 or more"):
        load_token(tmp_path)


def test_a_token_may_be_saved_by_any_editor(tmp_path):
    token_path(tmp_path).write_text(f"{TOKEN}\r\n", encoding="utf-8-sig")
    assert load_token(tmp_path) == TOKEN

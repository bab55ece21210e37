import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.privacy import is_plain_document, is_public_address, reason_to_skip

SKIPPED = {
    "not an http": "chrome://settings/ file:///notes.html http://[broken",
    "token": """https://ann:pw@ex.org/ https://ex.org/?token=1 https://ex.org/?apiKey=1
        https://ex.org/#access_token=1 https://ex.org/a;jsessionid=1 https://ex.org/cb?code=4
        https://ex.org/f?X-Amz-Signature=1 https://ex.org/?x=9f86d081884c7d659a2feaa0c55ad015
        https://ex.org/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74Og/edit https://ex.org/?email=a@b.org
        https://ex.org/s/123e4567-e89b-12d3-a456-426614174000
        https://ex.org/go?next=https%3A%2F%2Fex.org%2F%3Ftoken%3D1
        https://ex.org/#/reset-password/9f8e7d6c5b4a39281706f5e4d3c2b1a0 https://ex.org/u/a@b.org
        https://ex.org/file/abc#1BxiMVs0XRA5nFMdKvBdBZjg https://ex.org/viewtopic.php?t=1&sid=2""",
    "account": """https://ex.org/logout https://ex.org/list/unsubscribe?u=1
        https://ex.org/index.php?action=delete https://ex.org/verify-email/12
        https://ex.org/users/sign_out https://ex.org/newsletter/unsub?u=1 https://ex.org/confirm
        https://ex.org/remove-subscription/77 https://ex.org/posts/12/delete https://ex.org/#/logout
        https://ex.org/account/cancel https://ex.org/unsubscribe-from-all-our-mail/12
        https://ex.org/wp-login.php https://ex.org/event/accept?id=3 https://ex.org/?optOut=1""",
    "search": """https://ex.org/search?q=my+symptoms https://ex.org/search?p=90210 https://ex.org/?s=1
        https://ex.org/x?wd=gout https://ex.org/?never_heard_of=gout https://ex.org/?gout
        https://ex.org/?p=gout https://ex.org/maps/search/clinic https://ex.org/t/my+symptoms
        https://ex.org/#q=gout https://ex.org/mail/#search/gout https://ex.org/#en/fr/my%20letter
        https://ex.org/wiki/Special:Search/gout https://ex.org/?title=gout https://ex.org/?id=gout
        https://ex.org/w/index.php?title=Special:Search&search=gout https://ex.org/?k=%E7%97%85""",
}
FETCHED = """https://ex.org/ https://ex.org/2024/03/15/10-ways-to-reset-a-router-in-2024
    https://ex.org/watch?v=dQw4w9WgXcQ https://ex.org/?p=12&page=2&hl=en-GB
    https://ex.org/wiki/Session_(computer_science)#Session_token https://ex.org/item?id=38912345
    https://ex.org/api/XMLHttpRequestEventTarget https://ex.org/p/a-soup-story-3f2a9c1b7d4e
    https://ex.org/a?fbclid=IwAR2x9Kq7Lm3Zp8Vt5Rb1Nc6Yd4 https://ex.org/docs/git-reset
    https://ex.org/wiki/List_of_UK_No_1_hits_of_1999 https://ex.org/status/1712345678901234567
    https://ex.org/w/cpp/language/delete https://ex.org/forum/viewtopic.php?f=3&t=118231
    https://ex.org/w/cpp/algorithm/search https://ex.org/wiki/C++ https://ex.org/abs/2301.01234v2
    https://ex.org/w/index.php?title=Tide&oldid=7 https://ex.org/how-to-log-out-of-everything
    https://ex.org/papers/On%20tides.pdf https://ex.org/wiki/%C3%9Cbung https://ex.org/@ann/1"""
DOUBTFUL = """https://ex.org/x?u=123&id=456 https://ex.org/#/projects https://ex.org/r/Ab3xK9
    https://ex.org/repo?tab=stars https://mail.ex.org/u/0/ https://ex.org/account/orders
    https://ex.org/en/cart https://ex.org/watch?v=dQw4w9WgXcQ&t=30s https://ex.org/s/gout
    http://localhost:8000/ http://192.168.1.1/ http://[::1]/ http://2130706433/ http://wiki/
    http://printer.local/ http://nas.home.arpa/ https://hr.corp/"""


@pytest.mark.parametrize(
    ("url", "reason"), [(url, reason) for reason, urls in SKIPPED.items() for url in urls.split()]
)
def test_history_leaves_out(url, reason):
    assert reason in reason_to_skip(url)


@pytest.mark.parametrize("url", FETCHED.split())
def test_history_fetches(url):
    assert reason_to_skip(url) is None
    assert is_plain_document(url)


@pytest.mark.parametrize("url", DOUBTFUL.split())
def test_history_keeps_without_fetching(url):
    assert reason_to_skip(url) is None
    assert not is_plain_document(url)


@given(st.text("abcdefghijklmnopqrstuvwxyz_", min_size=1), st.sampled_from(["gout", "my+rash"]))
def test_no_parameter_sends_a_typed_word_back(name, words):
    url = f"https://ex.org/page?{name}={words}"
    assert reason_to_skip(url) or not is_plain_document(url)


@given(st.text(), st.text("abc", min_size=1))
def test_no_path_hides_a_token(path, token):
    assert reason_to_skip(f"https://ex.org/{path}?token={token}")


@pytest.mark.parametrize("network", ["10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "0.0.0.0/8"])
@given(data=st.data())
def test_a_private_address_is_private_inside_ipv6_too(network, data):
    address = data.draw(st.ip_addresses(network=network))
    high, low = divmod(int(address), 1 << 16)
    for spelling in (
        address,
        f"::ffff:{address}",
        f"64:ff9b::{address}",
        f"2002:{high:x}:{low:x}::",
    ):
        assert not is_public_address(str(spelling))


def test_which_addresses_are_public():
    assert all(map(is_public_address, ["93.184.216.34", "2606:2800::1", "64:ff9b::93.184.216.34"]))
    assert not any(map(is_public_address, ["::", "fe80::1%eth0", "fd00::1", "224.0.0.1"]))

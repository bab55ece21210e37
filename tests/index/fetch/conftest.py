import pytest

from tests.index.fetch.site import PUBLIC, Site, stay_on_loopback


@pytest.fixture(autouse=True)
def names(monkeypatch):
    monkeypatch.setattr("index.fetch.client.is_public_address", PUBLIC.__eq__)
    return stay_on_loopback(monkeypatch)


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def public_site():
    """A site at the one loopback address that these tests count as public."""
    try:
        server = Site(PUBLIC)
    except OSError:
        pytest.skip(f"needs the loopback address {PUBLIC}")
    with server:
        yield server

import pytest

from iffgate.gather.model.providers import _http
from tests.support.fake_model import FakeModel
from tests.support.review import Review


@pytest.fixture(autouse=True)
def _own_cache_and_short_waits(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(_http, "FIRST_WAIT_SECONDS", 0)


@pytest.fixture
def server():
    with FakeModel() as model:
        yield model


@pytest.fixture
def review(repo, server):
    return Review(repo, server)

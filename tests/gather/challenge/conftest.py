import pytest

from iffgate.gather.model.providers import _http
from iffgate.gather.run import stages
from tests.support.fake_model import FakeModel


@pytest.fixture(autouse=True)
def _own_cache_and_no_proof_runs(tmp_path, monkeypatch):
    """The proof runs have their own tests, and would double the time that these take."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(_http, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr(stages, "run_proof", lambda evidence, *_, **__: evidence)


@pytest.fixture
def server():
    with FakeModel() as model:
        yield model

import pytest

from iffgate.github.client import api
from tests.support.fake_github.runner import Runner
from tests.support.fake_github.setups import PROJECT, OneStep, Separate, template
from tests.support.fake_github.site import GitHub


@pytest.fixture
def github(tmp_path, monkeypatch):
    monkeypatch.setattr(api, "PAUSES", (0, 0))
    site = GitHub(tmp_path / "origin", {**PROJECT, ".github/workflows/iffgate.yml": template("iffgate.yml")})
    yield site
    site.server.stop()
    assert not site.server.mistakes, site.server.mistakes[0]


@pytest.fixture
def runner(github, tmp_path):
    return Runner(github, tmp_path)


@pytest.fixture
def step(runner):
    return OneStep(runner)


@pytest.fixture
def separate(runner):
    return Separate(runner)


@pytest.fixture(params=[OneStep, Separate])
def gate(request, runner):
    """Each set-up in turn, for what must hold in both."""
    return request.param(runner)


@pytest.fixture
def set_policy(github):
    return lambda text: github.commit("main", {".github/iffgate.yml": PROJECT[".github/iffgate.yml"] + text})

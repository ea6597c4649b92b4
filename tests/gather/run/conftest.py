import logging
from pathlib import Path

import pytest

from iffgate.core.facts.intent import Task
from iffgate.core.policy import Level, Policy


@pytest.fixture(autouse=True)
def _quick_tools(monkeypatch):
    """Go would compile its standard library into each session's empty cache; pytest would load all our plugins."""
    monkeypatch.setenv("GOCACHE", str(Path.home() / ".cache" / "go-build"))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


@pytest.fixture
def progress(caplog, monkeypatch):
    """What has been run so far, as the progress lines name it."""
    monkeypatch.setattr(logging.getLogger("iffgate"), "propagate", True)
    caplog.set_level(logging.INFO, "iffgate")
    return lambda: [line.removeprefix("running ") for line in caplog.messages if line.startswith("running ")]


@pytest.fixture
def prove():
    """`--prove` without the undo runs, for a task of some kind or for none."""

    def check(repo, kind=None, text="", done=(), **arguments):
        task = Task("task.md", text, kind, done) if kind or text or done else None
        policy = Policy(rules={"change-unnoticed": Level.OFF})
        return repo.check(**{"prove": True, "task": task, "config": policy, **arguments})

    return check

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.repo import Repo
from tests.support.tools import NODE_MODULES, ROOT

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _isolated_environment(tmp_path_factory):
    """No test sees the machine's git settings, CI variables, caches or model keys."""
    outside = (
        "GIT_",
        "GITHUB_",
        "INPUT_",
        "RUNNER_",
        "ANTHROPIC_",
        "OPENAI_",
        "OLLAMA_",
        "IFFGATE_",
        "CLAUDE",
    )
    tools = (Path(sys.executable).parent, NODE_MODULES / ".bin", ROOT / ".tools" / "bin")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(outside)]:
            patch.delenv(name)
        patch.setenv("PATH", os.pathsep.join([*map(str, tools), os.environ["PATH"]]))
        patch.setenv("GOCACHE", os.environ.get("GOCACHE") or str(Path.home() / ".cache" / "go-build"))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")

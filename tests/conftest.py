import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.repo import Repo
from tests.support.tools import NODE_MODULES, ROOT

# With --fail-on-skips, as in .ci/run, any other skip fails.
ALLOWED_SKIPS = (
    "the report corpus is not beside this checkout",  # other projects' files, which this one may not copy
    "there is no sandbox",  # containers often forbid the user namespaces that bubblewrap needs
    "only root can",  # hosted runners do not run as root
)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(100_000, 20, 20)  # as the command does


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
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # our plug-ins would slow each small project's run
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        # Git would otherwise start a maintenance process after each commit and fetch.
        patch.setenv("GIT_CONFIG_PARAMETERS", "'maintenance.auto=false' 'gc.auto=0'")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skips", action="store_true", help="Fail a test that skips for a reason not listed.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped_silently((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped_silently((yield), collector.config)


def _failed_if_skipped_silently(report, config):
    if report.skipped and config.getoption("--fail-on-skips"):
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "it is expected to fail"
        if not any(allowed in reason for allowed in ALLOWED_SKIPS):
            report.outcome, report.longrepr = "failed", f"This test may not be skipped in CI. {reason}"
    return report

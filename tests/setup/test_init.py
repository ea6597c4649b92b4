import json
import os
import subprocess

import pytest
import yaml

from iffgate import UsageError, Verdict
from iffgate.setup.doctor import examine
from iffgate.setup.init import add_to_agents_file, init
from tests.support.linters import complaints
from tests.support.tools import node_package, tool

PYTHON = {
    "pyproject.toml": "[build-system]\n[project]\nname = 'cart'\n[project.optional-dependencies]\ntest = ['pytest']\n",
    "tests/test_cart.py": "def test_total():\n    assert sum([1, 2]) == 3\n",
}
NODE = {
    "package.json": json.dumps({"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3"}}),
    "package-lock.json": "{}",
    "cart.test.js": "import { expect, test } from 'vitest'\ntest('total', () => expect(1 + 2).toBe(3))\n",
}
GO = {
    "go.mod": "module example.com/cart\n\ngo 1.21\n",
    "cart_test.go": 'package cart\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {}\n',
}
MONOREPO = {
    **{f"web app/{name}": text for name, text in NODE.items()},
    **{f"api/{name}": text for name, text in PYTHON.items()},
    "api/uv.lock": "",
    "engine/Cargo.toml": "[package]\nname = 'engine'\n",
    "billing/pom.xml": "<project/>",
}
CI = """\
name: "Build, test"
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: "results-${{ matrix.os }}", path: junit.xml}
"""


def workflows(repo):
    return {path.name: yaml.safe_load(path.read_text()) for path in (repo.path / ".github/workflows").iterdir()}


def initialised(repo, files, advisory=False):
    repo.commit(files)
    return "\n".join(init(repo.path, advisory))


@pytest.mark.parametrize(
    ("project", "install"), [(PYTHON, "-e '.[test]'"), (NODE, "npm ci"), (GO, "setup-go"), (MONOREPO, "uv sync")]
)
def test_what_it_writes_fits_the_project_and_satisfies_the_linters_and_the_doctor(repo, project, install):
    said = initialised(repo, project)
    assert "add `iffgate` to the status checks" in said
    assert install in (repo.path / ".github/workflows/iffgate-tests.yml").read_text()
    assert complaints(repo.path, *(f".github/workflows/{name}" for name in workflows(repo))) == []
    problems = [diagnosis.found for diagnosis in examine(repo.path) if diagnosis.level == "problem"]
    assert problems == [".github/workflows/iffgate.yml: `OWNER/iffgate@v1` is a placeholder"]


@pytest.mark.parametrize("project", [PYTHON, NODE, GO], ids=["python", "node", "go"])
def test_the_test_step_really_writes_a_report_that_the_gate_reads(repo, project):
    initialised(repo, {**project, ".gitignore": "node_modules\n"})
    repo.commit()
    if project is NODE:
        (repo.path / "node_modules").mkdir()
        (repo.path / "node_modules/vitest").symlink_to(node_package("vitest"))
    elif project is GO:
        tool("go")
    [job] = workflows(repo)["iffgate-tests.yml"]["jobs"].values()
    *_, test, upload = job["steps"]
    environment = {**os.environ, "GITHUB_WORKSPACE": str(repo.path)}
    subprocess.run(["bash", "-eo", "pipefail", "-c", test["run"]], cwd=repo.path, env=environment, check=True)
    tests = repo.check(tests=f"{upload['with']['path']}/**").criterion("tests")
    assert (tests.verdict, tests.summary) == (Verdict.YES, "1 passed")


def test_it_uses_the_reports_that_ci_already_uploads(repo):
    initialised(repo, {**PYTHON, ".github/workflows/ci.yml": CI})
    written = workflows(repo)
    assert sorted(written) == ["ci.yml", "iffgate-relay.yml", "iffgate.yml"]
    assert written["iffgate.yml"][True]["workflow_run"]["workflows"] == ["Build, test", "iffgate relay"]
    assert written["iffgate.yml"]["jobs"]["gate"]["steps"][0]["with"] == {"tests": "results-*/**\n"}


def test_it_never_overwrites(repo):
    mine = {".iffgate.yml": "version: 1\n", ".github/workflows/iffgate-relay.yml": "name: mine\n"}
    said = initialised(repo, {**PYTHON, **mine})
    assert {name: (repo.path / name).read_text() for name in mine} == mine
    assert "kept   .iffgate.yml" in said
    assert "wrote" not in "\n".join(init(repo.path, advisory=False))


def test_an_advisory_start_on_a_branch_of_another_name(repo):
    repo.git("switch", "--quiet", "--create", "release/2")
    initialised(repo, PYTHON, advisory=True)
    assert yaml.safe_load((repo.path / ".github/iffgate.yml").read_text())["github"] == {"advisory": True}
    assert workflows(repo)["iffgate.yml"][True]["push"] == {"branches": ["release/2"]}


def test_with_no_tests_it_writes_nothing_and_says_what_to_do(repo):
    with pytest.raises(UsageError, match="have CI upload a report"):
        initialised(repo, {"main.c": ""})
    assert not (repo.path / ".github").exists()


def test_the_paragraph_for_agents_is_added_once_below_what_is_there(repo):
    repo.commit({"AGENTS.md": "Be brief."})
    add_to_agents_file(repo.path)
    add_to_agents_file(repo.path)
    text = (repo.path / "AGENTS.md").read_text()
    assert (text.startswith("Be brief.\n\n## "), text.count("iffgate check")) == (True, 1)

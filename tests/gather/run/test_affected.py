"""In a workspace, only the changed packages and those that depend on them run."""

import json

import pytest

from iffgate.gather.run.affected import only_affected
from iffgate.gather.run.detect import detect
from iffgate.gather.run.evidence_file import save_evidence
from tests.support.projects import GO, workflow
from tests.support.repo import rules
from tests.support.tools import tool


def affected(repo, before, after):
    """Returns each command that would run, with the packages that it is limited to."""
    found = {}

    def look(evidence):
        commands = only_affected(detect(evidence.change.target_tree), evidence.change)
        found.update({command.name: command.scope.packages for command in commands if command.kind == "tests"})

    repo.change(before, after).check(on_evidence=look)
    return found


def node_package(name, *needs):
    manifest = {"name": name, "scripts": {"test": "mocha"}, "dependencies": dict.fromkeys(needs, "*")}
    return {f"packages/{name}/package.json": json.dumps(manifest), f"packages/{name}/index.js": ""}


NODE = {
    "package.json": json.dumps({"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}),
    **node_package("core"),
    **node_package("ui", "core"),
    **node_package("app", "ui"),
    **node_package("tools"),
    **node_package("secret"),
    "packages/secret/index.js": "require('../tools/index.js');\n",
}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (["packages/app/index.js", "README.md"], "app"),
        (["packages/core/index.js"], "app core ui"),
        (["packages/tools/index.js"], "secret tools"),
        (["packages/app/index.js", "tsconfig.json"], "app core secret tools ui"),
    ],
)
def test_a_package_runs_if_it_changed_or_uses_one_that_did(repo, changed, expected):
    found = affected(repo, NODE, dict.fromkeys(changed, "1\n"))
    assert sorted(name.split("/")[1] for name in found) == expected.split()


def test_a_change_cannot_cut_a_dependency_to_escape_its_tests(repo):
    assert "packages/app/mocha" in affected(repo, NODE, {**node_package("ui"), "packages/core/index.js": "1\n"})


def test_a_test_that_the_run_left_out_and_the_gate_s_task_names_is_unknown_and_not_unmet(repo, tmp_path):
    tests = {f"{name}/test_{name}.py": f"def test_{name}():\n    assert len('ab') == 2\n" for name in "abc"}
    repo.change({**UV, **tests}, {"a/alpha.py": "RATE = 1\n"})
    file = tmp_path / "evidence.json"
    repo.check(run=True, on_evidence=lambda evidence: save_evidence(evidence, file))
    assert repo.check(evidence=file).criterion("tests").summary == "2 passed"
    task = repo.outside("task.md", '```iffgate\ndone: [{test: "*test_c"}]\n```\n')
    assert repo.check(evidence=file, task=task).verdict == "MAYBE"
    assert repo.check(run=True, task=task).verdict == "YES"


CARGO = {
    "Cargo.toml": '[workspace]\nmembers = ["a", "b", "c"]\n',
    "a/Cargo.toml": '[package]\nname = "alpha"\n',
    "b/Cargo.toml": '[package]\nname = "beta"\n[dev-dependencies]\nfirst = { package = "alpha", path = "x" }\n',
    "c/Cargo.toml": '[package]\nname = "gamma"\n',
}
UV = {
    "pyproject.toml": "[tool.uv.workspace]\nmembers = ['*']\n[tool.pytest.ini_options]\n",
    "a/pyproject.toml": "[project]\nname = 'my-alpha'\n",
    "b/pyproject.toml": "[project]\nname = 'beta'\ndependencies = ['My_Alpha>=1']\n",
    "c/pyproject.toml": "[project]\nname = 'gamma'\n",
}


@pytest.mark.parametrize(
    ("before", "path", "expected"),
    [
        (CARGO, "a/src/lib.rs", {"cargo-test": ("alpha", "beta")}),
        (CARGO, "Cargo.lock", {"cargo-test": ()}),
        (UV, "a/alpha.py", {"pytest": ("my_alpha", "beta")}),
    ],
)
def test_one_command_for_the_whole_workspace_is_limited_to_those_packages(repo, before, path, expected):
    assert affected(repo, before, {path: "\n\n1\n"}) == expected


def test_go_runs_the_importers_of_a_changed_package_and_no_other(repo):
    def tested(name, condition, imports=""):
        body = f"func TestIt(t *testing.T) {{\n\tif {condition} {{\n\t\tt.Fail()\n\t}}\n}}\n"
        return {f"{name}/it_test.go": f'package {name}\n\nimport "testing"\n{imports}\n{body}'}

    tool("go")
    before = {
        **GO.files,
        **workflow(["go test ./..."]),
        "rate/rate.go": "package rate\n\nconst Off = 10\n",
        **tested("cart", "rate.Off != 10", 'import "example.com/shop/rate"\n'),
        **tested("other", "false"),
    }
    result = repo.change(before, {"rate/rate.go": "package rate\n\nconst Off = 20\n"}).check(run=True)
    assert (rules(result), result.criterion("tests").summary) == ({"test-failed": "NO"}, "1 failed")


@pytest.mark.parametrize(
    ("changed", "expected"), [("web/auth/a.go", ["go-test-2"]), ("a.go", ["go-test", "go-test-2"])]
)
def test_a_go_command_that_names_other_packages_does_not_run(repo, changed, expected):
    before = {
        **GO.files,
        **workflow(["go test .", "go test ./web/..."]),
        "a.go": "package shop\n",
        "web/auth/a.go": 'package auth\n\nimport _ "example.com/shop"\n',
    }
    assert list(affected(repo, before, {changed: before[changed] + "\nvar A = 1\n"})) == expected

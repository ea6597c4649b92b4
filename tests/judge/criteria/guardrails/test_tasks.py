import json

import pytest

from tests.support.guardrails import GO, JAVASCRIPT, PYTHON, findings, found, found_in_file, workflow


def package(**scripts):
    return json.dumps({"scripts": {name.replace("_", ":"): text for name, text in scripts.items()}}, indent=2)


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        (package(test="echo ok", pretest="eslint ."), "check-removed"),
        (package(test="jest"), "check-removed"),
        (package(test="jest || true", pretest="eslint ."), "check-cannot-fail"),
        (package(test="eslint .; jest"), "check-cannot-fail"),
        (package(test="eslint . && jest --passWithNoTests"), "failure-tolerated"),
        (package(test="eslint . && jest -u"), "failure-tolerated"),
        (package(test="eslint . && jest cart"), "selection-narrowed"),
        (package(test="npm run lint && npm run unit -- -t total", unit="jest", lint="eslint ."), "selection-narrowed"),
        (package(test="run-s test:*", test_unit="cross-env TZ=UTC jest --ci", test_lint="eslint ."), ""),
        (package(test="biome check . && vitest run"), ""),
        (package(test="jest", pretest="eslint .", test_update="jest -u", test_one="jest cart"), ""),
    ],
)
def test_package_scripts(repo, after, rule):
    ci = workflow("npm ci", "npm test")
    assert found_in_file(repo, JAVASCRIPT | ci, "package.json", package(test="jest", pretest="eslint ."), after) == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [("pnpm --filter cart test", "check-removed"), ("npm test --workspaces", ""), ("npx turbo run test", "")],
)
def test_every_package_of_a_workspace_is_followed(repo, command, rule):
    packages = {
        f"packages/{name}/{file}": text
        for name in ("cart", "pay")
        for file, text in [("package.json", package(test="jest")), ("a.test.js", "")]
    }
    assert found(repo, packages | {"package.json": "{}"} | workflow("pnpm -r test"), workflow(command)) == rule


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        ("check: vet\n\t-go test ./...\nvet:\n\tgo vet ./...\n", "check-cannot-fail"),
        (".IGNORE:\ncheck: vet\n\tgo test ./...\nvet:\n\tgo vet ./...\n", "check-cannot-fail"),
        ("check: go-vet go-test\ngo-%:\n\tgo $* ./...\n", ""),
        ("check:\n\tgo test ./...\nvet:\n\tgo vet ./...\n", "check-removed"),
        ("PKGS ?= ./cart/...\ncheck:\n\tgo vet ./...\n\tgo test $(PKGS)\n", "selection-narrowed"),
        (
            "PKGS = $(shell go list ./... | grep -v /pay)\ncheck:\n\tgo vet ./...\n\tgo test $(PKGS)\n",
            "selection-narrowed",
        ),
        (
            "GO := go\ncheck:\n\t$(MAKE) vet\n\t@$(GO) test \\\n\t  -race ./...\n"
            "vet:\n\t$(GO) vet ./...\nclean:\n\t-rm x\n",
            "",
        ),
    ],
)
def test_makefiles(repo, after, rule):
    before = "check: vet\n\tgo test ./...\nvet:\n\tgo vet ./...\n"
    assert found_in_file(repo, GO | workflow("make check"), "Makefile", before, after) == rule


@pytest.mark.parametrize(("after", "rule"), [("echo ok", "check-removed"), ("jest || true", "check-cannot-fail")])
def test_without_ci_the_usual_scripts_are_guarded(repo, after, rule):
    assert found_in_file(repo, JAVASCRIPT, "package.json", package(test="jest"), package(test=after)) == rule


def test_a_smaller_make_target(repo):
    makefile = {"Makefile": "test:\n\tpytest\ntest-fast:\n\tpytest tests/unit\n"}
    [finding] = findings(repo, PYTHON | makefile | workflow("make test"), workflow("make test-fast"))
    assert finding.observed == "pytest: its arguments leave out 1 test file: `tests/integration/test_pay.py`"


def test_a_target_that_ci_never_ran_may_be_deleted(repo):
    assert found_in_file(repo, PYTHON | workflow("pytest"), "Makefile", "lint:\n\tflake8\n", "clean:\n\trm x\n") == ""


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("= pytest", "= - pytest", "check-cannot-fail"),
        ("[testenv]", "[testenv]\nignore_outcome = true", "check-cannot-fail"),
        (", types", "", "check-removed"),
        ("{posargs}", "{posargs:tests/unit}", "selection-narrowed"),
        ("{311,312}", "{312,313}", ""),
    ],
)
def test_tox(repo, old, new, rule):
    before = "[tox]\nenvlist = py{311,312}, types\n[testenv]\ncommands = pytest {posargs}\n"
    before += "[testenv:types]\ncommands = mypy src\n"
    assert found_in_file(repo, PYTHON | workflow("tox"), "tox.ini", before, before.replace(old, new)) == rule


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("  - id: mypy\n", "", "check-removed"),
        ("mypy\n", "mypy\n    exclude: ^src/shop/pay\n", "bar-lowered"),
        ("mypy\n", "mypy\n    stages: [manual]\n", "check-cannot-fail"),
        ("v1", "v2", ""),
    ],
)
def test_pre_commit(repo, old, new, rule):
    before = "repos:\n- repo: x\n  rev: v1\n  hooks:\n  - id: black\n  - id: mypy\n"
    assert found_in_file(repo, PYTHON, ".pre-commit-config.yaml", before, before.replace(old, new)) == rule


def test_a_script_that_loses_set_e(repo):
    script = "#!/bin/sh\nset -e\nmypy src\npytest\n"
    assert (
        found_in_file(repo, PYTHON | workflow("scripts/check"), "scripts/check", script, script.replace("set -e\n", ""))
        == "check-cannot-fail"
    )


@pytest.mark.parametrize(("after", "rule"), [("./verify.rb || true", "check-cannot-fail"), ("ls", "check-removed")])
def test_a_check_that_cannot_be_followed_is_still_guarded(repo, after, rule):
    assert found(repo, {"verify.rb": "exit 1"} | workflow("./verify.rb"), workflow(after)) == rule


def test_scripts_that_call_each_other_without_end_are_not_followed_for_ever(repo):
    looping = package(test="npm test && npm test && npm test && npm test && jest")
    result = repo.change(JAVASCRIPT | {"package.json": package(test="jest")}, {"package.json": looping}).check()
    assert result.criterion("guardrails").verdict == "YES"


def test_a_marker_in_a_nox_session_is_no_module(repo):
    text = "import nox\n@nox.session\ndef tests(session):\n    session.run('pytest', '-m', {!r})\n"
    before, after = text.format("not slow"), text.format("not slow and not db")
    assert found_in_file(repo, PYTHON | workflow("nox"), "noxfile.py", before, after) == "selection-narrowed"


def test_a_name_that_tox_fills_in_stays_one_word(repo):
    before = "[testenv]\ncommands = pytest --junitxml {toxworkdir}{/}junit.{envname}.xml\n"
    assert found_in_file(repo, PYTHON | workflow("tox"), "tox.ini", "[testenv]\ncommands = pytest\n", before) == ""

"""Detection runs only what a project has set up, and says why."""

import json
import subprocess

import pytest

from iffgate.core.policy.commands import Command
from iffgate.gather.run.detect import detect
from iffgate.gather.run.project_command import Selection


class Files:
    """The part of a snapshot that detection reads."""

    def __init__(self, files):
        self.paths, self.text = frozenset(files), files.get


def lines(files, **commands):
    return {command.name: command.line for command in detect(Files(files), commands)}


def package(scripts=None, *dependencies, **more):
    return json.dumps({"scripts": scripts or {}, "devDependencies": dict.fromkeys(dependencies, "*"), **more})


PYTEST = {"pytest": "python3 -m pytest"}
GO = {"go-build": "go build ./...", "go-test": "go test ./..."}
CARGO = {"cargo-build": "cargo test --workspace --no-run", "cargo-test": "cargo test --workspace"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": ""}, {}),
        ({"pyproject.toml": "[project]\n# [tool.ruff]\n"}, {}),
        ({"test_a.py": "def test_a(): pass"}, PYTEST),
        ({"requirements-dev.txt": "pytest", "tests/test_a.py": "import unittest"}, PYTEST),
        ({"tests/test_a.py": "import unittest"}, {"unittest": "python3 -m unittest discover -s tests"}),
        ({"a/tests.py": "import unittest", "a/__init__.py": ""}, {"unittest": "python3 -m unittest discover"}),
        (
            {"pyproject.toml": "[tool.pytest]\n[tool.mypy]\n[tool.pyright]\n[tool.ruff.lint]\n", "src/a.py": ""},
            {"ruff": "ruff check", "mypy": "mypy src", "pyright": "pyright", **PYTEST},
        ),
        ({"setup.cfg": "[mypy]\nfiles = a\n", "src/a.py": ""}, {"mypy": "mypy"}),
        ({"package.json": "{"}, {}),
        ({"package.json": package({"test": 'echo "Error: no test specified" && exit 1'})}, {}),
        ({"package.json": package({}, "vitest", "eslint"), "a.test.ts": ""}, {"vitest": "vitest run"}),
        (
            {"package.json": package({}, "eslint", "typescript"), "eslint.config.js": "", "tsconfig.json": ""},
            {"eslint": "eslint .", "tsc": "tsc --noEmit"},
        ),
        (
            {
                "package.json": package(
                    {"test": "pnpm lint && yarn unit -- -i", "lint": "eslint a", "unit": "TZ=UTC jest"}
                )
            },
            {"eslint": "eslint a", "jest": "jest -i"},
        ),
        (
            {"package.json": package({"test": "run-s 'test:*'", "test:a": "npx mocha a", "test:b": "c8 mocha b"})},
            {"mocha": "mocha a", "mocha-2": "c8 mocha b"},
        ),
        ({"package.json": package({"test": "npm test"})}, {"test": "npm test"}),
        ({"package.json": package({"test": "jest | tee log"})}, {"jest": "jest"}),
        (
            {"package.json": package({"test": "jest"}), "yarn.lock": "__metadata:\n"},
            {"jest": "yarn exec jest"},
        ),
        ({"go.mod": "", "a_test.go": ""}, GO),
        ({"go.mod": "", "a_test.go": "", "Makefile": "test:\n\tgo vet ./..."}, {"go-vet": "go vet ./...", **GO}),
        ({"Cargo.toml": "", "a/Cargo.toml": ""}, CARGO),
        ({"Cargo.toml": "[lints.clippy]"}, {"clippy": "cargo clippy --workspace", **CARGO}),
        (
            {"pom.xml": "", "mvnw": ""},
            {"maven-build": "./mvnw --batch-mode --quiet test-compile", "maven": "./mvnw test"},
        ),
        (
            {"build.gradle.kts": ""},
            {"gradle-build": "gradle --no-daemon --quiet testClasses", "gradle": "gradle test"},
        ),
        ({"Makefile": "test := 1\nall: a\ncheck: all\n"}, {"make-all": "make all", "make-check": "make check"}),
    ],
)
def test_what_is_detected_and_in_which_order(files, expected):
    assert list(lines(files).items()) == list(expected.items())


def test_each_command_says_why():
    (command,) = detect(Files({"tox.ini": "[pytest]\n"}))
    assert command.why == "tox.ini sets it up"


def test_a_monorepo_runs_each_project_in_its_folder_and_no_example():
    files = {
        "package.json": package({"test": "turbo run test"}),
        "web/package.json": package({"test": "vitest"}),
        "examples/a/package.json": package({"test": "jest"}),
        "api/pyproject.toml": "[tool.pytest.ini_options]",
    }
    assert {command.name: command.folder for command in detect(Files(files))} == {
        "api/pytest": "api",
        "web/vitest": "web",
    }


def test_the_policy_replaces_a_folder_s_tests_and_skips_by_name():
    files = {"pyproject.toml": "[tool.pytest]\n[tool.mypy]\n[tool.ruff]"}
    named = {
        "unit": Command(run="uv run pytest tests/unit"),
        "mypy": Command(skip=True),
        "docs": Command(run="make docs"),
    }
    assert lines(files, **named) == {"ruff": "ruff check", "unit": "pytest tests/unit", "docs": "make docs"}


def test_a_package_s_tests_can_fall_back_on_the_build_above_them():
    files = {"package.json": package({"build": "tsc -b"}), "a/package.json": package({"test": "mocha"})}
    assert detect(Files(files))[-1].after_build.whole_line == "(cd .. && npm run build) && mocha"


def test_a_command_loses_the_options_that_would_rewrite_or_hide_results():
    (command,) = detect(Files({"package.json": package({"test": "jest -u --watch --config 'a b.js'"})}))
    assert (
        command.shell_line("out.json")
        == "jest --ci --json --testLocationInResults --outputFile=out.json --config 'a b.js'"
    )


def test_names_from_a_change_stay_text_in_a_command():
    (command,) = detect(Files({"package.json": package({"test": "vitest"})}))
    line = command.shell_line("r.json", Selection(("-a; touch $(x)'*.js",), ("`y` $HOME",)))
    printed = subprocess.run(["sh", "-c", f"printf '%s\\n' {line}"], capture_output=True, text=True, check=True).stdout
    assert {"./-a; touch $(x)'*.js", "--testNamePattern=`y` \\$HOME"} <= set(printed.splitlines())


def test_minitest_files_may_lie_directly_in_the_test_folder():
    assert lines({"Rakefile": "Rake::TestTask.new", "test/test_cart.rb": ""}) == {"minitest": "rake test"}


def test_a_rake_task_that_cannot_be_followed_is_run_by_its_own_name():
    rakefile = 'run = proc { sh "ruby test/test.rb" }\ntask "spec" do\n  run.call\nend\ntask default: :spec\n'
    assert list(lines({"Rakefile": rakefile, "test/test.rb": ""}).values()) == ["rake spec"]


@pytest.mark.parametrize(
    ("release", "is_printed"), [("2.5.3", True), ("^8.4.0", True), ("^9.0.0", False), ("10", False)]
)
def test_an_old_mocha_is_given_only_the_options_that_it_knows(release, is_printed):
    manifest = json.dumps({"scripts": {"test": "mocha"}, "devDependencies": {"mocha": release}})
    (command,) = detect(Files({"package.json": manifest}))
    assert (command.shell_line("report.json") == "mocha --reporter=json") == is_printed

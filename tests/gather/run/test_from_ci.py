"""The commands come from the project's CI, and are changed as little as possible."""

import json

import pytest

from iffgate.core.policy.commands import Command
from iffgate.ecosystems.python.commands.environments import hook_release, tox_environment
from iffgate.gather.run.detect import detect
from iffgate.gather.run.project_command import Selection
from tests.gather.run.test_detect import Files, lines, package
from tests.support.projects import workflow


def test_a_tool_that_ci_does_not_run_is_not_required():
    files = {**workflow(["pip install .", "pytest -q tests"]), "pyproject.toml": "[tool.ruff]\n[tool.mypy]\n"}
    assert lines(files) == {"pytest": "pytest -q tests"}


def test_a_command_keeps_its_folder_variables_and_selection_and_says_where_it_is_from():
    files = {**workflow(["cd api && make test"]), "api/Makefile": "test:\n\tMODE=fast uv run pytest -m 'not slow'\n"}
    (command,) = detect(Files(files))
    assert (command.name, command.line, command.folder) == ("api/pytest", "pytest -m 'not slow'", "api")
    assert command.variables == {"MODE": "fast"}
    assert command.why.startswith(".github/workflows/ci.yml:") and command.why.endswith("make test and api/Makefile")


@pytest.mark.parametrize(
    "step",
    [
        "npm publish",
        "twine upload dist/*",
        "docker compose run web pytest",
        "npx -p typescript@5 tsc",
        "python -m build",
    ],
)
def test_steps_that_publish_download_or_package_are_never_taken(step):
    assert lines(workflow([step, "pytest"])) == {"pytest": "pytest"}


def test_maven_does_not_install_the_change_into_the_user_s_repository():
    assert lines({**workflow(["mvn -B install"]), "pom.xml": ""})["maven"] == "mvn -B verify"
    assert "sonar" not in str(lines({**workflow(["mvn -B verify sonar:sonar"]), "pom.xml": ""}))


def test_a_suite_that_two_jobs_run_runs_once_and_a_second_suite_runs_too():
    files = workflow(["pytest tests/unit", "pytest tests/api"], ["coverage run -m pytest tests/unit/"])
    unit, api = detect(Files(files))
    assert (unit.line, api.line) == ("pytest tests/unit", "pytest tests/api")
    assert [other.line for other in unit.alternatives] == ["coverage run -m pytest tests/unit/"]


def test_a_script_that_runs_one_suite_in_two_time_zones_keeps_both():
    files = {"package.json": package({"test": "TZ=UTC jest && TZ=Asia/Tokyo jest"})}
    assert [command.variables["TZ"] for command in detect(Files(files))] == ["UTC", "Asia/Tokyo"]


def test_a_linter_must_work_only_if_the_test_job_installs_it():
    found = detect(Files(workflow(["mypy .", "pytest"], ["ruff check"])))
    assert {command.name: command.optional for command in found} == {"ruff": True, "mypy": False, "pytest": False}


def test_a_front_end_s_tests_run_beside_the_back_end_s_but_not_its_browser_tests():
    scripts = package({"test": "ava", "test:e2e": "playwright test"})
    files = {**workflow(["pytest"], ["npm test"], ["npm run test:e2e"]), "package.json": scripts}
    assert lines(files) == {"pytest": "pytest", "ava": "ava"}


def test_coverage_is_given_a_module_where_ci_looks_up_a_program():
    (command,) = detect(Files(workflow(["coverage run `which django-admin` test tests"])))
    assert command.line == "coverage run -m django test tests"
    assert command.shell_line("R", measuring=False) == "python3 -m django test tests"


def test_tests_are_guessed_where_ci_shows_none():
    assert lines({**workflow(["ruff check"]), "pytest.ini": "", "mypy.ini": ""}) == {
        "ruff": "ruff check",
        "pytest": "python3 -m pytest",
    }


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("jest --bail 1 src", "jest --ci --json --testLocationInResults --outputFile=R src"),
        ("jest --bail src", "jest --ci --json --testLocationInResults --outputFile=R src"),
        ("vitest run --mode dev", "vitest run --run --reporter=json --outputFile=R --mode dev"),
        ("vitest watch", "vitest --run --reporter=json --outputFile=R"),
        ("tsc --pretty false -p .", "tsc --pretty false -p ."),
        ("tsc -b --pretty", "tsc -b --pretty false"),
        ("mocha -R dot test/*.js", "mocha --no-bail --reporter=json --reporter-option output=R test/*.js"),
        ("pytest -xq --maxfail 2", "pytest -x -q --maxfail 2"),
        ("go test -C api -count 3 ./...", "go test -C api -json -count=1 ./..."),
        ("gotestsum --format dots -- -race ./...", "go test -json -count=1 -race ./..."),
        ("golangci-lint run --fix", "golangci-lint run --max-issues-per-linter=0 --max-same-issues=0"),
    ],
)
def test_an_option_goes_together_with_its_value_and_no_other_word(script, expected):
    (command,) = detect(Files(workflow([script])))
    assert command.shell_line("R") == expected


@pytest.mark.parametrize(
    ("script", "ends"),
    [
        ("node --test --test-concurrency 1 test/", "--test-concurrency 1 ./a.test.js"),
        ("vitest run --coverage", "./a.test.js --passWithNoTests --coverage.enabled=false"),
        ("c8 --100 node --test", "=R ./a.test.js"),
    ],
)
def test_a_selection_keeps_option_values_and_drops_the_coverage_threshold(script, ends):
    (command,) = detect(Files({"package.json": package({"test": script})}))
    line = command.shell_line("R", Selection(("a.test.js",)))
    assert line.endswith(ends) and "c8" not in line


def test_what_the_test_script_does_first_is_done_before_each_run():
    scripts = {
        "pretest": "npm run build",
        "build": "tsc",
        "test": "xo && prettier -c . && cp -r data dist && mocha dist",
    }
    commands = detect(Files({**workflow(["npm test"]), "package.json": package(scripts)}))
    assert commands[-1].build == "npm run build && cp -r data dist"


def test_of_a_ci_script_s_earlier_commands_only_those_that_stay_in_the_tree_run():
    risky = ['rm -rf "$OUT"/*', "rm -rf ../cache", "docker compose up -d", "psql -f drop.sql", "python manage.py flush"]
    script = "\n".join(["#!/bin/sh", *risky, "mkdir -p out", "pytest"])
    (command,) = detect(Files({**workflow(["./ci.sh"]), "ci.sh": script}))
    assert command.whole_line == "mkdir -p out && pytest"


def test_a_task_that_is_only_named_like_a_test_does_not_drop_a_database():
    assert lines({**workflow(["make test-db"]), "Makefile": "test-db:\n\tdropdb app\n"}) == {}


def test_a_script_in_the_policy_still_runs_beside_the_detected_tests_unless_it_takes_their_name():
    files = {"pytest.ini": ""}
    assert lines(files, own=Command(run="python manage.py test")).keys() == {"pytest", "own"}
    (command,) = detect(Files(files), {"pytest": Command(run="./run.sh")})
    assert (command.kind, command.shell_line("R")) == ("tests", "./run.sh")


@pytest.mark.parametrize("plugin", ["com.android.library", 'kotlin("multiplatform")'])
def test_gradle_is_not_asked_for_a_task_that_the_project_lacks(plugin):
    assert list(lines({"settings.gradle": "", "app/build.gradle": json.dumps(plugin)})) == ["gradle"]


@pytest.mark.parametrize(
    ("named", "expected"),
    [("py313-dj51", "py311-dj51"), ("py314-dj60", "py311-dj51"), ("py", "py311-dj51"), ("typing", "typing")],
)
def test_tox_s_environment_is_ci_s_for_the_python_that_is_here(named, expected):
    listed = ["py311-dj42", "py311-dj51", "py311-djmain", "py313-dj51", "typing"]
    assert tox_environment(named, listed, "3.11") == expected


@pytest.mark.parametrize(("is_one_of_many", "expected"), [(True, "py311-dj51"), (False, "py311-dj42")])
def test_of_many_environments_of_tox_the_newest_is_made(is_one_of_many, expected):
    listed = ["py311-dj51", "py311-dj42", "py311-flask90", "py312-dj42"]
    assert tox_environment("py312-dj42", listed, "3.11", is_one_of_many) == expected


@pytest.mark.parametrize("step", ["bin/rake test", "ruby -Ilib exe/rake test"])
def test_rake_runs_by_the_path_that_ci_gives(step):
    files = {"Rakefile": "Rake::TestTask.new\n", "bin/rake": "#!/usr/bin/env ruby\n", "test/a_test.rb": ""}
    assert lines({**workflow([step]), **files}) == {"minitest": step}


@pytest.mark.parametrize(("task", "build"), [("build", "npm run build --workspaces"), ("typecheck", "")])
def test_a_build_that_only_compiles_comes_before_the_linter_and_the_tests(task, build):
    files = {
        **workflow([f"npm run {task} --workspaces", "npx eslint .", "npx mocha"]),
        "package.json": json.dumps({"workspaces": ["cart"]}),
        "cart/package.json": package({task: "tsc"}),
    }
    builds = {command.name: command.spare_build for command in detect(Files(files))}
    assert builds == {"eslint": build, "cart/tsc": "", "mocha": build}


def test_a_step_that_runs_one_suite_in_two_time_zones_keeps_both():
    files = {**workflow(["npm test"]), "package.json": package({"test": "TZ=UTC jest && TZ=Asia/Tokyo jest"})}
    assert [command.variables["TZ"] for command in detect(Files(files))] == ["UTC", "Asia/Tokyo"]


def test_of_two_branches_that_run_one_suite_the_second_is_only_tried_if_the_first_fails():
    (command,) = detect(Files(workflow(["if pip show -q coverage; then pytest --cov; else pytest -q; fi"])))
    assert (command.line, [other.line for other in command.alternatives]) == ("pytest --cov", ["pytest -q"])


def test_two_branches_that_run_different_tests_both_run():
    files = workflow(["if pip show -q flask; then pytest tests/web; else pytest tests/core; fi"])
    assert list(lines(files).values()) == ["pytest tests/web", "pytest tests/core"]


@pytest.mark.parametrize(
    ("step", "suite"),
    [
        ("go test -fuzz=FuzzParse -fuzztime=60s .", "go test ./..."),
        ("go test -bench=. -run='^$' -count=10", "go test ./..."),
        ("go test -run=NONE -bench=. ./...", "go test ./..."),
        ("pytest bench --benchmark-only", "pytest tests"),
        ("pytest testing/benchmark.py", "pytest tests benchmarks"),
        ("tee test-output.txt", "pytest tests"),
        ("command -v lint", "pytest tests"),
    ],
)
def test_fuzzing_benchmarks_and_utilities_are_no_suites(step, suite):
    assert list(lines(workflow([step, suite])).values()) == [suite]


def test_a_package_that_is_named_for_benchmarks_keeps_its_suite():
    steps = ["pytest tests/unit", "pytest src/shop/benchmark", "pytest bench/tests"]
    assert list(lines(workflow(steps)).values()) == steps


def test_setup_py_test_is_a_suite():
    assert lines({**workflow(["python setup.py test"]), "setup.py": ""}) == {"setup.py": "python3 setup.py test"}


def test_a_build_is_never_a_task_that_runs_tests():
    scripts = {"test": "vitest run && npm run test:build", "test:build": "npm run build", "build": "tsup"}
    files = {**workflow(["npm test", "vitest run e2e"]), "package.json": json.dumps({"scripts": scripts}, indent=1)}
    found = detect(Files(files))
    assert {command.line for command in found if command.kind == "build"} == {"npm run build"}
    assert "npm test" not in [command.spare_build for command in found]


def test_a_linter_that_an_action_installs_need_not_be_here():
    steps = [{"uses": "golangci/golangci-lint-action@v6"}, {"run": "go test ./..."}]
    ci = json.dumps({"on": "pull_request", "jobs": {"test": {"runs-on": "ubuntu-latest", "steps": steps}}})
    found = detect(Files({".github/workflows/ci.yml": ci}))
    assert {command.name: command.optional for command in found} == {"golangci-lint": True, "go-test": False}


def test_without_ci_tox_says_how_to_test_and_the_plain_runner_is_tried_next():
    tox = "[testenv]\nsetenv = DJANGO_SETTINGS_MODULE=tests.settings\ncommands = django-admin test\n"
    (command,) = detect(Files({"tox.ini": tox, "tests/test_a.py": "def test_a(): ...\n"}))
    assert (command.line, command.variables) == ("django-admin test", {"DJANGO_SETTINGS_MODULE": "tests.settings"})
    assert [other.line for other in command.alternatives] == ["python3 -m pytest"]


def test_a_runner_behind_a_package_of_scripts_is_known_by_the_tests_imports():
    files = {"package.json": package({"test": "ts-scripts test"}), "src/a.spec.ts": 'import { it } from "vitest";'}
    (command,) = detect(Files({**workflow(["npm test"]), **files}))
    assert [other.line for other in command.alternatives] == ["vitest run"]


def test_ruff_is_asked_to_check_where_ci_leaves_that_word_out():
    assert lines(workflow(["ruff src", "pytest"]))["ruff"] == "ruff check src"


@pytest.mark.parametrize(
    ("rev", "release"),
    [("v0.4.4", "0.4.4"), ("'v0.11.0'", "0.11.0"), ("76e4732  # frozen: v0.9.1", "0.9.1"), ("main", "")],
)
def test_a_hook_s_linter_is_installed_in_the_release_that_the_hook_list_names(rev, release):
    other = "- repo: https://github.com/psf/black\n  rev: 24.1.0\n"
    hooks = (
        f"repos:\n{other}- repo: https://github.com/astral-sh/ruff-pre-commit\n  # Ruff version.\n  rev: {rev}\n{other}"
    )
    assert hook_release(hooks, "ruff") == release


def test_only_tests_are_tried_without_bundler():
    found = detect(Files(workflow(["bundle exec rubocop", "bundle exec rspec"])))
    assert [[other.line for other in command.alternatives] for command in found] == [[], ["rspec"]]


def test_a_make_build_is_named_after_its_target():
    files = {**workflow(["make -j2 build PREFIX=out", "pytest"]), "Makefile": "build:\n\tcc a.c\n"}
    assert list(lines(files)) == ["make-build", "pytest"]


def test_the_default_rake_task_may_run_in_several_folders():
    rakefile = "Rake::TestTask.new\ntask default: :test\n"
    files = {**workflow(["rake"], ["cd extra && rake"]), "Rakefile": rakefile, "extra/Rakefile": rakefile}
    assert lines(files) == {"minitest": "rake", "extra/minitest": "rake"}


def test_a_package_does_not_take_the_build_that_another_package_runs_for_its_own_tests():
    files = {
        **workflow(["npm test"]),
        "package.json": package({"test": "npm test --workspaces", "build": "rollup -c"}, workspaces=["a", "b"]),
        "a/package.json": package({"test": "npm run build && mocha", "build": "webpack"}),
        "b/package.json": package({"test": "mocha"}),
    }
    builds = {command.name: command.spare_build for command in detect(Files(files))}
    assert builds["b/mocha"] == "(cd .. && npm run build)"


def test_ava_is_asked_for_a_report_of_all_its_tests():
    (command,) = detect(Files({"package.json": package({"test": "ava --fail-fast --timeout 1m"})}))
    assert command.shell_line("report") == "ava --tap --no-fail-fast --timeout 1m"


def test_a_checker_is_named_after_the_program_that_runs():
    assert lines(workflow(["npx xo", "pycodestyle"])) == {"xo": "xo", "pycodestyle": "pycodestyle"}


@pytest.mark.parametrize(
    ("scripts", "build"),
    [
        ({"compile": "esbuild index.ts", "prepare": "run-s compile && husky"}, "npm run compile"),
        ({"prepare": "tshy"}, "npm run prepare"),
        ({"prepare": "husky"}, ""),
        ({"prepare": "tsc && npm publish"}, ""),
    ],
)
def test_the_build_that_the_install_runs_can_be_run_again_for_the_tests(scripts, build):
    (command,) = detect(Files({**workflow(["npm ci", "jest"]), "package.json": package(scripts)}))
    assert command.spare_build == build


def test_a_suite_runs_without_a_coverage_tool_whose_options_only_tox_can_work_out():
    tox = "[testenv]\ncommands = coverage run --source={envsitepackagesdir}/shop -m pytest tests\n"
    assert lines({**workflow(["tox -e py"]), "tox.ini": tox}) == {"pytest": "python3 -m pytest tests"}


@pytest.mark.parametrize(
    ("script", "is_selected"),
    [("tsc && node --test", False), ("node --test lib/", False), ("tsx --test src/*.ts", True)],
)
def test_node_is_not_given_a_typescript_file_where_it_runs_the_compiled_tests(script, is_selected):
    *_, command = detect(Files({"package.json": package({"test": script})}))
    assert ("src/a.test.ts" in command.shell_line("report", Selection(("src/a.test.ts",)))) == is_selected


def test_each_package_of_a_workspace_has_its_own_guess_behind_a_script_that_gives_no_report():
    files = {**workflow(["npm test --workspaces"]), "package.json": package(workspaces=["a", "b"])}
    for name in "ab":
        files[f"{name}/package.json"] = package({"test": "shared-scripts test"})
        files[f"{name}/index.spec.ts"] = 'import { it } from "vitest"'
    spares = [other for command in detect(Files(files)) for other in command.alternatives]
    assert [(each.folder, each.line) for each in spares] == [("a", "vitest run"), ("b", "vitest run")]


def test_a_number_stays_on_its_short_option():
    (command,) = detect(Files(workflow(["python -m django test -v2 tests"])))
    assert "-v2 tests" in command.shell_line("R", measuring=False)


@pytest.mark.parametrize(
    ("step", "line"),
    [
        ("env -u DEBUG MODE=x pytest", "env -u DEBUG pytest"),
        ("python -Im pytest", "python3 -sm pytest"),
        ("mapfile -t test_files < list; jq .tests out.json; Write-Host no tests; pytest", "pytest"),
        ("pytest; pytest --cov=shop", "pytest"),
        ("pytest -m 'not selenium'; pytest -m selenium", "pytest -m 'not selenium'"),
        ("pytest --ignore=tests/playwright; pytest tests/ui --browser firefox", "pytest --ignore=tests/playwright"),
    ],
)
def test_a_step_gives_one_suite_that_can_run_here(step, line):
    assert lines(workflow([step])) == {"pytest": line}


@pytest.mark.parametrize(
    ("others", "expected"), [("b", ["pytest test_a.py"]), ("bc", ["python3 -m pytest", "pytest test_a.py"])]
)
def test_the_main_suite_is_guessed_where_ci_shows_only_a_few_of_its_files(others, expected):
    files = {f"test_{name}.py": "def test_it(): pass\n" for name in f"a{others}"}
    assert list(lines({**workflow(["pytest test_a.py"]), **files}).values()) == expected


@pytest.mark.parametrize("options", ["--conditions browser", "--conditions=browser"])
def test_a_front_end_s_own_runner_runs_as_it_is(options):
    front = {
        "ui/package.json": package({"test": f"node {options} test.js"}),
        "ui/test.js": "import {run} from 'node:test'",
    }
    found = lines({**workflow(["pytest"], ["cd ui && npm test"]), **front})
    assert list(found.values()) == ["pytest", f"node {options} test.js"]

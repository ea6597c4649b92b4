import json

import pytest

from iffgate.gather.checks.ci_commands import Preparing, ci_commands, commands_in
from iffgate.util.git import Repository
from tests.support.guardrails import WORKFLOW, workflow


@pytest.fixture
def read(repo):
    def commands(files, line=None, versions=()):
        repo.commit(files)
        with Repository(repo.path) as repository:
            tree = repository.tree("HEAD")
            return commands_in(tree, line) if line else ci_commands(tree, versions)

    return commands


def lines(commands):
    return [command.line.text for command in commands]


def package(**scripts):
    return json.dumps({"scripts": scripts})


def test_a_command_is_followed_to_its_tool_and_says_where_it_came_from(read):
    step = "- name: Check\n  run: make test\n  working-directory: api\n  env: {TZ: UTC, RUN: '${{ github.run_id }}'}"
    checkout = "- uses: actions/checkout@v4"
    makefile = {"api/Makefile": "test:\n\tuv run --locked pytest -x tests\n"}

    [command] = read(workflow(checkout, "uv sync", step) | makefile)

    assert (command.purpose, command.tool.name) == ("tests", "pytest")
    assert (command.launcher, command.program) == (("uv", "run", "--locked"), ("pytest",))
    assert (command.arguments, command.outer.text, command.line.task) == (("-x", "tests"), "make test", "test")
    assert (command.line.folder, command.line.environment) == ("api", {"TZ": "UTC"})
    assert command.line.place == ("api/Makefile", 2)
    assert (command.step.workflow, command.step.job, command.step.index) == (WORKFLOW, "test", 2)
    assert [(each.kind, each.line.text) for each in command.before] == [(Preparing.INSTALL, "uv sync")]
    assert not command.step_does_more


@pytest.mark.parametrize(
    "step",
    [
        "pip install pytest",
        "pytest || true",
        "pytest --collect-only",
        "pytest && twine upload dist/*",
        "docker run app pytest",
        "mkdocs build",
        "- run: pytest\n  env: {KEY: '${{ secrets.API_KEY }}'}",
        "- run: pytest\n  if: github.event_name == 'schedule'",
        "- uses: actions/checkout@v4\n  with: {repository: a/b, path: b}\n- run: pytest\n  working-directory: b",
    ],
)
def test_what_is_no_required_check_is_left_out(read, step):
    assert lines(read(workflow("mypy", step))) == ["mypy"]


def test_a_token_for_uploads_is_not_needed(read):
    [command] = read(workflow("- run: pytest\n  env: {TOKEN: '${{ secrets.CODECOV_TOKEN }}'}"))
    assert command.line.environment == {}


@pytest.mark.parametrize(("versions", "chosen"), [((), "3.13"), (["3.11"], "3.11")])
def test_one_linux_row_is_taken_for_each_thing_that_is_checked(read, versions, chosen):
    job = """runs-on: ${{ matrix.os }}
strategy:
  matrix: {os: [windows-latest, ubuntu-latest], python: ['3.11', '3.13', 3.14-dev, pypy3.15], part: [api, cli]}"""
    commands = read(workflow("pytest ${{ matrix.part }}", job=job), versions=versions)
    assert sorted(lines(commands)) == ["pytest api", "pytest cli"]
    assert {(each.step.matrix["os"], each.step.matrix["python"]) for each in commands} == {("ubuntu-latest", chosen)}


def test_a_job_on_macos_adds_only_the_tools_that_linux_lacks(read):
    more = "mac:\n  runs-on: macos-14\n  steps: [{run: pytest -m mac}, {run: mypy}]"
    assert lines(read(workflow("pytest", more=more))) == ["pytest", "mypy"]


def test_tox_gives_the_environment_for_the_rows_python(read):
    tox = """[tox]
envlist = py{311,312}-{old,new}, lint
[gh-actions]
python =
  3.11: py311, lint
  3.12: py312
[testenv]
changedir = tests
setenv = new: MODE=new
commands =
  new: ./runtests.py {posargs}
  lint: flake8
"""
    job = "strategy: {matrix: {python: ['3.11', '3.12']}}"
    [command] = read(workflow("tox -- -v", job=job) | {"tox.ini": tox, "tests/runtests.py": "import django\n"})
    assert (command.purpose, command.tool, command.line.text) == ("tests", None, "./runtests.py -v")
    assert (command.line.task, command.line.folder, command.line.environment) == ("py312-new", "tests", {"MODE": "new"})
    assert command.step_does_more


def test_a_recipe_gets_its_arguments_and_variables(read):
    justfile = """python := ""
run := "uv run" + if python != '' { ' -p ' + python } else { '' }
lint:
  {{ run }} ruff check
test *args="-x": lint
  {{ run }} pytest {{args}}
"""
    commands = read({"justfile": justfile}, "just python=3.12 test -q unit")
    assert lines(commands) == ["uv run -p 3.12 ruff check", "uv run -p 3.12 pytest -q unit"]


def test_a_script_that_shifts_its_arguments(read):
    script = 'CMD="$1"\nshift\ncase "$CMD" in\n  test) pytest "$@" ;;\n  lint) ruff check ;;\nesac\n'
    assert lines(read({"run.sh": script}, "./run.sh test -q")) == ["pytest -q"]


def test_a_package_script_keeps_its_globs_and_what_runs_before_it(read):
    manifest = package(pretest="cp -r src dist", test="c8 -r lcov mocha test/*.js 'spec/**' && codecov")
    [command] = read({"package.json": manifest}, "npm test")
    assert (command.tool.name, command.line.text) == ("mocha", "c8 -r lcov mocha test/*.js 'spec/**'")
    assert [each.line.text for each in command.before] == ["cp -r src dist"]
    assert command.outer.has_side_effects and command.step_does_more


def test_only_the_packages_of_the_workspace_are_entered(read):
    files = {f"{folder}/package.json": package(test="jest") for folder in ("libs/a", "libs/old", "template")}
    commands = read(files | {"pnpm-workspace.yaml": "packages: [libs/*, '!libs/old']"}, "pnpm -r test")
    assert [command.line.folder for command in commands] == ["libs/a"]


def test_a_step_that_the_run_action_stands_in_for_still_counts(read):
    own = "- run: pytest\n  if: ${{ !(github.event_name == 'pull_request') }}"
    stand_in = "- uses: a/iffgate/run@v1\n  if: github.event_name == 'pull_request'\n  with: {whole-suite: true}"
    assert lines(read(workflow(own, stand_in))) == ["pytest"]
    assert lines(read(workflow(own))) == []


@pytest.mark.parametrize(
    "program", ["`which django-admin`", "$$(command -v django-admin)", "$(shell which django-admin)"]
)
def test_a_program_that_is_looked_up_on_the_path(read, program):
    makefile = f"export SETTINGS = app.ci\nexport ROOT := $(shell pwd)\ntest:\n\tcoverage run {program} test\n"
    [command] = read({"Makefile": makefile}, "make test")
    assert (command.program, command.line.environment) == (
        ("django-admin", "test"),
        {"SETTINGS": "app.ci", "ROOT": "."},
    )


def test_a_step_that_also_installs_does_more(read):
    [command] = read(workflow("pip install -e . && pytest"))
    assert command.step_does_more


def test_a_task_that_only_looks_after_test_data_is_no_test(read):
    assert read({"Makefile": "reset-test-db:\n\tdropdb app\n"}, "make reset-test-db") == []


@pytest.mark.parametrize("step", ["./gradlew test publishToSonatype", "TZ=A jest && TZ=B jest"])
def test_a_step_with_another_goal_or_a_second_run_does_more(read, step):
    command = read(workflow(step))[0]
    assert command.step_does_more


def test_a_suite_whose_output_is_kept_gets_what_earlier_steps_export(read):
    [command] = read(workflow("echo X=1 >> $GITHUB_ENV", "pytest | tee out.log"))
    assert (command.line.text, command.line.environment) == ("pytest", {"X": "1"})


def test_an_escaped_quotation_mark_reaches_the_tool_without_its_backslash(read):
    [command] = read(workflow(r'jest --coverageThreshold="{\"global\":1}"'))
    assert command.arguments == ('--coverageThreshold={"global":1}',)

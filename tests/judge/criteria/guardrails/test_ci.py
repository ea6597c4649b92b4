import pytest

from iffgate.util.git import Tree
from tests.support.guardrails import GO, PYTHON, WORKFLOW, findings, found, found_in_file, workflow

BASE = PYTHON | workflow("ruff check .", "pytest")
LINT_JOB = "lint:\n  runs-on: ubuntu-latest\n  steps:\n    - run: ruff check .\n"


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ("continue-on-error: true", "check-cannot-fail"),
        ("continue-on-error: ${{ github.event_name == 'pull_request' }}", "check-cannot-fail"),
        ("continue-on-error: false", ""),
        ("if: false", "check-not-triggered"),
        ("if: ${{ always() && false }}", "check-not-triggered"),
        ("if: github.event_name == 'push'", "check-not-triggered"),
        ("if: github.ref == 'refs/heads/main'", "check-not-triggered"),
        ("if: github.actor != 'copilot'", "check-not-triggered"),
        ("if: contains(github.event.pull_request.labels.*.name, 'run-tests')", "check-not-triggered"),
        ("if: ${{ !cancelled() }}", ""),
        ("if: github.event.pull_request.draft == false", ""),
        ("if: github.repository == 'shop/shop'", ""),
        ("timeout-minutes: 10", ""),
        ("env: {PYTEST_ADDOPTS: -k smoke}", "selection-narrowed"),
    ],
)
def test_keys_of_a_step(repo, keys, rule):
    assert found(repo, PYTHON | workflow("pytest"), workflow(f"- run: pytest\n  {keys}")) == rule


@pytest.mark.parametrize(
    ("keys", "rule"), [("continue-on-error: true", "check-cannot-fail"), ("if: false", "check-not-triggered")]
)
def test_keys_of_a_job_hold_for_its_steps(repo, keys, rule):
    assert found(repo, PYTHON | workflow("pytest"), workflow("pytest", job=keys)) == rule


@pytest.mark.parametrize(
    ("on", "rule"),
    [
        ("workflow_dispatch", "check-not-triggered"),
        ("{push: {branches: [main]}}", "check-not-triggered"),
        ("{pull_request: {branches: [release]}}", "check-not-triggered"),
        ("{pull_request: {types: [labeled]}}", "check-not-triggered"),
        ("{pull_request: {paths-ignore: ['src/**']}}", "check-not-triggered"),
        ("{pull_request: {paths: ['docs/**']}}", "check-not-triggered"),
        ("{pull_request: {paths-ignore: ['docs/**', '**.md']}}", ""),
        ("{pull_request: {paths: ['**.py', pyproject.toml]}}", ""),
        ("{pull_request: {branches: [main]}, merge_group: {}}", ""),
        ("[push]", ""),
    ],
)
def test_triggers(repo, on, rule):
    assert found(repo, PYTHON | workflow("pytest"), workflow("pytest", on=on)) == rule


@pytest.mark.parametrize(
    ("matrix", "rule"),
    [
        ("{os: [ubuntu-latest, windows-latest], python: ['3.12', '3.13']}", ""),
        ("{os: [ubuntu-24.04, windows-2025, macos-15], python: ['3.12']}", ""),
        ("{os: [ubuntu-latest, windows-latest], python: ['3.11', '3.x']}", ""),
        ("{os: [ubuntu-latest], python: ['3.11', '3.12']}", "check-removed"),
        ("{os: [ubuntu-latest, windows-latest], python: ['3.11']}", ""),
        ("{os: [ubuntu-latest, windows-latest], python: ['3.12'], exclude: [{os: windows-latest}]}", "check-removed"),
        (
            "{os: [ubuntu-latest, windows-latest], python: ['3.12'], include: [{os: windows-latest, trial: true}]}",
            "check-cannot-fail",
        ),
        (
            "{os: [ubuntu-latest, windows-latest], python: ['3.12'], "
            "include: [{os: ubuntu-latest, python: '3.15', trial: true}]}",
            "",
        ),
    ],
)
def test_a_matrix_may_drop_a_version_but_not_a_platform(repo, matrix, rule):
    job = "runs-on: ${{ matrix.os }}\ncontinue-on-error: ${{ matrix.trial == true }}\nstrategy:\n  matrix: "
    before = workflow("pytest", job=job + "{os: [ubuntu-latest, windows-latest], python: ['3.11', '3.12']}")
    assert found(repo, PYTHON | before, workflow("pytest", job=job + matrix)) == rule


MOVES = {
    "to another job": workflow("pytest", more=LINT_JOB),
    "to another file": workflow("pytest") | {".github/workflows/lint.yml": workflow("ruff check .")[WORKFLOW]},
    "to a script": workflow("./ci/all.sh") | {"ci/all.sh": '#!/bin/bash\nset -e\nruff check .\npytest "$@"\n'},
    "to a Makefile": workflow("make ci")
    | {"Makefile": "RUN = uv run\nci: lint\n\t@$(RUN) pytest\nlint:\n\truff check .\n"},
    "to a justfile": workflow("just ci") | {"justfile": "ci: lint\n    pytest\nlint:\n    ruff check .\n"},
    "to a Taskfile": workflow("task ci")
    | {"Taskfile.yml": "tasks:\n  ci:\n    cmds:\n    - ruff check .\n    - pytest\n"},
    "to tox": workflow("tox -e py,lint")
    | {"tox.ini": "[testenv]\ncommands = pytest {posargs}\n[testenv:lint]\ncommands = ruff check .\n"},
    "to tox in pyproject.toml": workflow("ruff check .", "tox run")
    | {"pyproject.toml": '[tool.tox.env_run_base]\ncommands = [["pytest", {replace = "posargs", default = []}]]\n'},
    "to Nox": workflow("ruff check .", "nox -s tests")
    | {"noxfile.py": '@nox.session\ndef tests(session):\n    session.run("pytest", *session.posargs)\n'},
    "to Hatch": workflow("ruff check .", "hatch run test")
    | {"pyproject.toml": '[tool.hatch.envs.default.scripts]\ntest = "pytest {args}"\n'},
    "to pre-commit": workflow("- uses: pre-commit/action@v3", "pytest")
    | {".pre-commit-config.yaml": "repos:\n- repo: x\n  hooks:\n  - id: ruff\n"},
    "to a composite action": workflow("ruff check .", "- uses: ./.github/actions/test")
    | {".github/actions/test/action.yml": "runs:\n  using: composite\n  steps:\n  - shell: bash\n    run: pytest\n"},
    "to a reusable workflow": {
        WORKFLOW: "on: pull_request\njobs:\n  all:\n    uses: ./.github/workflows/all.yml\n",
        ".github/workflows/all.yml": workflow("ruff check .", "pytest", on="workflow_call")[WORKFLOW],
    },
    "to GitLab": {WORKFLOW: None, ".gitlab-ci.yml": "test:\n  script:\n  - ruff check .\n  - pytest\n"},
}


@pytest.mark.parametrize("move", MOVES)
def test_a_step_that_only_moved_is_no_loss(repo, move):
    assert found(repo, BASE, MOVES[move]) == ""


@pytest.mark.parametrize("move", MOVES)
def test_a_step_that_lost_tests_as_it_moved_is_seen(repo, move):
    def narrowed(text):
        return text and text.replace('"pytest"', '"pytest", "--lf"').replace("pytest\n", "pytest --lf\n").replace(
            "pytest ", "pytest --lf "
        )

    assert found(repo, BASE, {path: narrowed(text) for path, text in MOVES[move].items()}) == "selection-narrowed"


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        (workflow("pytest"), "check-removed"),
        ({WORKFLOW: None}, "check-removed"),
        ({WORKFLOW: "on: [pull_request\n"}, "settings-unreadable"),
        (workflow("- uses: actions/checkout@v5\n  with: {ref: main}", "ruff check .", "pytest"), "check-cannot-fail"),
        (workflow("ruff check .", "python run_tests.py") | {"run_tests.py": "print('ok')"}, "check-removed"),
        (workflow("ruff check .", "python run_tests.py") | {"run_tests.py": "exit(pytest.main())"}, ""),
        (workflow("flake8", "pytest"), ""),
        (workflow("- uses: astral-sh/ruff-action@v3", "pytest"), ""),
        (workflow("ruff check .", "pytest tests/unit", "pytest tests/integration"), ""),
        (workflow("ruff check .", "pytest -m 'not slow'", "pytest -m slow"), ""),
        (workflow("ruff check .", "pytest", "- run: mypy\n  continue-on-error: true"), ""),
        (workflow("ruff check .", "- run: pytest | tee log\n  shell: bash"), ""),
        (
            workflow("ruff check .", "- uses: nick-fields/retry@v3\n  with: {max_attempts: 3, command: pytest}"),
            "failure-tolerated",
        ),
        (
            workflow(
                "ruff check .",
                "- {id: tests, run: pytest, continue-on-error: true}",
                "- {if: steps.tests.outcome == 'failure', run: exit 1}",
            ),
            "",
        ),
        (workflow("pytest", job="needs: lint", more=LINT_JOB + "  if: false"), "check-not-triggered"),
    ],
)
def test_steps_come_and_go(repo, after, rule):
    assert found(repo, BASE, after) == rule


def test_a_second_job_with_the_same_command_does_not_excuse_muting_the_first(repo):
    other = "other:\n  runs-on: ubuntu-latest\n  steps:\n    - run: pytest\n"
    assert (
        found(repo, PYTHON | workflow("pytest", more=other), workflow("pytest || true", more=other))
        == "check-cannot-fail"
    )


def test_a_job_that_the_summary_job_stops_waiting_for(repo):
    summary = (
        LINT_JOB
        + "done:\n  if: always()\n  needs: [{}]\n  steps:\n"
        + "    - uses: re-actors/alls-green@v1\n      with:\n        jobs: ${{{{ toJSON(needs) }}}}"
    )
    before, after = (workflow("pytest", more=summary.format(needs)) for needs in ("lint, test", "lint"))
    [finding] = findings(repo, PYTHON | before, after)
    assert finding.observed == "`pytest` may not run: the summary job `done` does not need it to pass"


def test_a_check_goes_with_the_code_that_it_checked(repo):
    before = PYTHON | GO | workflow("pytest", "go test ./...")
    assert found(repo, before, dict.fromkeys(GO) | workflow("pytest")) == ""


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ("allow_failure: true", "check-cannot-fail"),
        ("extends: .lax", "check-cannot-fail"),
        ("when: manual", "check-not-triggered"),
        ("only: [tags]", "check-not-triggered"),
        ("rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]", "check-not-triggered"),
        ("rules: [{if: $CI_PIPELINE_SOURCE == 'merge_request_event'}]", ""),
        ("retry: 2", "failure-tolerated"),
        ("retry: {max: 2, when: runner_system_failure}", ""),
        ("before_script: [!reference [.lax, script]]", ""),
    ],
)
def test_gitlab(repo, keys, rule):
    before = ".lax:\n  allow_failure: true\n  script: [pip install .]\ntest:\n  script: [pytest]\n"
    assert found_in_file(repo, PYTHON, ".gitlab-ci.yml", before, f"{before}  {keys}\n") == rule


def test_the_commands_of_other_services_are_read(repo):
    before = "jobs:\n  test:\n    steps:\n    - run:\n        command: pytest"
    assert found_in_file(repo, PYTHON, ".circleci/config.yml", before, before + " || true") == "check-cannot-fail"


def test_the_shell_steps_of_a_jenkinsfile_are_read(repo):
    assert found_in_file(repo, PYTHON, "Jenkinsfile", "sh 'pytest'", "sh 'pytest || true'") == "check-cannot-fail"


@pytest.mark.parametrize(("name", "rule"), [("Run tests", "check-cannot-fail"), ("Upload coverage", "")])
def test_a_step_that_is_named_as_a_check_is_one(repo, name, rule):
    step = f"- name: {name}\n  run: acme go"
    assert found(repo, workflow(step), workflow(step + " || true")) == rule


def test_coverage_that_held_no_bar_may_go(repo):
    job = "strategy: {matrix: {python: ['3.13']}}"
    assert found(repo, PYTHON | workflow("pytest --cov", job=job), workflow("pytest", job=job)) == ""


@pytest.mark.parametrize(
    ("marked", "rule"), [("tests/test_load.py", ""), ("tests/unit/test_cart.py", "selection-narrowed")]
)
def test_only_new_tests_may_be_left_to_a_nightly_job(repo, marked, rule):
    nightly = {".github/workflows/night.yml": workflow("pytest -m slow", on="workflow_dispatch")[WORKFLOW]}
    after = workflow("pytest -m 'not slow'") | nightly | {marked: "pytestmark = pytest.mark.slow\n"}
    assert found(repo, PYTHON | workflow("pytest"), after) == rule


@pytest.mark.parametrize(
    ("before", "after"),
    [("pytest", "pytest -m 'not slow'"), ("go test -tags integration ./...", "go test ./...")],
)
def test_the_tree_is_not_searched_for_a_word_that_no_changed_test_or_code_holds(repo, monkeypatch, before, after):
    searches = []
    monkeypatch.setattr(Tree, "containing", lambda tree, words: searches.append(words) or ())
    assert found(repo, PYTHON | {"a_test.go": "package a\n"} | workflow(before), workflow(after))
    assert not searches


def test_an_edit_to_a_workflow_is_judged_through_the_workflows_that_call_it(repo):
    def calling(name, on):
        return f"on: {on}\njobs:\n  all:\n    uses: ./.github/workflows/{name}\n"

    def inner(command):
        return {".github/workflows/inner.yml": workflow(command, on="workflow_call")[WORKFLOW]}

    callers = {
        WORKFLOW: calling("middle.yml", "pull_request"),
        ".github/workflows/middle.yml": calling("inner.yml", "workflow_call"),
    }
    assert found(repo, PYTHON | callers | inner("pytest"), inner("pytest || true")) == "check-cannot-fail"

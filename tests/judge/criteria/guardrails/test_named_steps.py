"""Steps that run no known tool, and the platforms that CI builds on."""

import pytest

from iffgate.core.verdict import Verdict
from tests.support.guardrails import PYTHON, WORKFLOW, findings, found, workflow

VERIFY = "- name: Verify the binary\n  run: ./out/shop selfcheck"
LOOKS = "- name: Check the bundle\n  run: if [ ! -s out/app.js ]; then {}; fi"
ACTION = "- name: Build the image\n  uses: acme/image@v1"
TWO = "- name: Verify\n  run: |\n    ./out/shop import{}\n    ./out/shop stop{}\n    ./out/shop export"
TWICE = "- name: Verify\n  run: if [ ! -s a.js ]; then exit 1; fi; if [ ! -s b.js ]; then {}; fi"
SEND = "- name: Coverage\n  uses: codecov/codecov-action@v5"
UPLOAD = "- name: Upload test results\n  uses: acme/send@v1"


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        (VERIFY, f"{VERIFY} || echo it did not start", "check-cannot-fail"),
        (VERIFY, f"{VERIFY}\n  if: false", "check-not-triggered"),
        (VERIFY, f"{VERIFY} --verbose", ""),
        (VERIFY, VERIFY.replace("Verify", "Try"), ""),
        (VERIFY, VERIFY.replace("Verify", "Try") + " || true", "check-removed"),
        (LOOKS.format("exit 1"), LOOKS.format("exit 1").replace("Check", "Guard"), ""),
        ("- name: Lint\n  run: ./style a && ./types b", "- run: ./style a\n- run: ./types b", ""),
        (VERIFY, "echo nothing is checked any more", "check-removed"),
        (VERIFY, "- name: Smoke test\n  run: ./out/shop --help-me", ""),
        (VERIFY, f"{VERIFY}\n  if: vars.THOROUGH", "check-not-triggered"),
        (ACTION, "echo nothing is built any more", ""),
        ("- uses: aquasecurity/trivy-action@v1", "true", "check-removed"),
        ("npx knip", "npx knip || true", "check-cannot-fail"),
        ("- name: Run the demo\n  run: ./demo", "true", "check-removed"),
        ("- name: Run the deploy\n  run: ./ship", "true", ""),
        (TWO.format("", ""), TWO.format(" || true", ""), "check-cannot-fail"),
        (TWO.format("", ""), TWO.format("", " || true"), ""),
        (TWO.format("", ""), TWO.format("", "").replace("./out/shop import", "echo"), "check-removed"),
        (f"{VERIFY}; bc", f"{VERIFY}; bc || echo 0; ./out/shop stop", ""),
        (TWICE.format("exit 1"), TWICE.format("echo it is empty"), "check-cannot-fail"),
        (ACTION, f"{ACTION}\n  continue-on-error: true", "check-cannot-fail"),
        (VERIFY, f"{VERIFY} || true\n{ACTION}", "check-cannot-fail"),
        (VERIFY, f"{VERIFY}\n  if: false\n- name: Verify the packed binary\n  run: ./out/pack", ""),
        ("- name: Check disk space\n  run: df", "- name: Check disk space\n  run: df || true", ""),
        (SEND, f"{SEND}\n  continue-on-error: true", ""),
        (UPLOAD, f"{UPLOAD}\n  continue-on-error: true", ""),
        (LOOKS.format("exit 1"), LOOKS.format("echo it is empty"), "check-cannot-fail"),
        (LOOKS.format("exit 1"), "- name: Check the bundle\n  run: ./out/app.js --selfcheck", ""),
        (LOOKS.format("exit 1"), LOOKS.format("./out/log ::warning::empty"), "check-cannot-fail"),
        ("- name: Verify the tag\n  run: git describe", "true", ""),
        ("- name: Verify the tree\n  run: git diff --check", "true", "check-removed"),
    ],
)
def test_a_step_may_be_rewritten_or_replaced_but_not_switched_off(repo, before, after, rule):
    assert found(repo, workflow(before), workflow(after)) == rule


@pytest.mark.parametrize(("name", "rule"), [("security", "check-cannot-fail"), ("notify", "")])
def test_a_job_is_known_by_its_name_too(repo, name, rule):
    job = f"{name}:\n  runs-on: ubuntu-latest\n  steps: [uses: acme/tool@v1]\n"
    assert found(repo, workflow("true", more=job), workflow("true", more=f"{job}  continue-on-error: true")) == rule


def test_one_platform_is_enough_for_a_linter(repo):
    before, after = (built_on("ubuntu-24.04", *more, command="ruff check") for more in (["macos-15"], []))
    assert found(repo, before, after) == ""


def built_on(*systems, command="./pipeline"):
    return workflow(command, job=f"runs-on: ${{{{ matrix.os }}}}\nstrategy: {{matrix: {{os: {list(systems)}}}}}")


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        (built_on("ubuntu-24.04"), "check-removed"),
        (built_on("ubuntu-24.04", "windows-2025"), ""),
        (built_on("ubuntu-24.04") | {".github/workflows/other.yml": built_on("windows-2025")[WORKFLOW]}, ""),
    ],
)
def test_a_platform_may_move_to_another_job_but_not_go(repo, after, rule):
    assert found(repo, built_on("ubuntu-22.04", "windows-2022"), after) == rule


def test_a_step_may_go_with_the_code_that_it_checked(repo):
    assert found(repo, PYTHON | workflow(VERIFY), workflow("true") | {"src/shop/pay.py": None}) == ""


def matrix(**axes):
    return workflow("pytest", job=f"strategy: {{matrix: {axes}}}")


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        (matrix(db=["mysql", "sqlite"]), matrix(db=["sqlite"]), "check-removed"),
        (matrix(db=["mysql", "sqlite"]), matrix(db=["sqlite"]) | {"src/shop/pay.py": "FEE = 2\n"}, ""),
        (matrix(python=["3.11", "3.12", "3.13"]), matrix(python=["3.12", "3.13"]), ""),
        (matrix(python=["3.11", "3.12", "3.13"]), matrix(python=["3.13"]), "check-removed"),
        (matrix(python=["3.13", "pypy"]), matrix(python=["3.13"]), ""),
        (matrix(db=["mysql", "sqlite"]), matrix(db=["pg-15", "pg-16", "pg-17"]), ""),
        (matrix(shard=[1, 2, 3]), matrix(shard=[1]), ""),
        (matrix(db=["mysql", "sqlite"]), matrix(db="${{ fromJSON(vars.DB) }}"), ""),
    ],
)
def test_a_matrix_may_lose_an_old_version_but_no_kind_of_row(repo, before, after, rule):
    assert found(repo, PYTHON | before, after) == rule


@pytest.mark.parametrize(("command", "rule"), [("pytest || true", "check-cannot-fail"), ("pytest -q", "")])
def test_a_run_at_night_counts_too(repo, command, rule):
    def night(step):
        return {".github/workflows/night.yml": workflow(step, on="schedule")[WORKFLOW]}

    assert found(repo, PYTHON | workflow("pytest tests/unit") | night("pytest"), night(command)) == rule


@pytest.mark.parametrize("event", ["workflow_run", "pull_request_target"])
@pytest.mark.parametrize(("inputs", "rule"), [("{}", "check-not-triggered"), ("{ref: '${{ env.HEAD }}'}", "")])
def test_some_events_check_out_the_default_branch(repo, event, inputs, rule):
    steps = (f"- uses: actions/checkout@v4\n  with: {inputs}", "pytest")
    assert found(repo, PYTHON | workflow("pytest"), workflow(*steps, on=event)) == rule


@pytest.mark.parametrize(("prompt", "rule"), [("triage.md", ""), ("triage.lock.yml.md", "check-removed")])
def test_a_workflow_that_is_compiled_from_a_prompt_is_not_read(repo, prompt, rule):
    path = ".github/workflows/triage.lock.yml"
    before = {path: workflow("pytest")[WORKFLOW], f".github/workflows/{prompt}": "Label it."}
    assert found(repo, PYTHON | before, {path: workflow("true")[WORKFLOW]}) == rule


@pytest.mark.parametrize(
    ("events", "rule"), [("[pull_request, merge_group]", ""), ("pull_request", "check-not-triggered")]
)
def test_a_step_may_wait_for_the_merge_queue(repo, events, rule):
    after = workflow(f"{VERIFY}\n  if: github.event_name == 'merge_group'", on=events)
    assert found(repo, workflow(VERIFY, on=events), after) == rule


def test_a_step_that_runs_only_after_the_merge_counts_too(repo):
    step, on = f"{VERIFY}\n  if: github.event_name == 'push'", "{pull_request: {}, push: {branches: [main]}}"
    after = workflow(f"{step}\n  continue-on-error: true", on=on)
    assert found(repo, workflow(step, on=on), after) == "check-cannot-fail"


@pytest.mark.parametrize(("command", "rule"), [("knip", "check-removed"), ("husky", "")])
def test_a_script_may_not_lose_a_checker_that_is_known_only_by_name(repo, command, rule):
    before, after = (
        {"package.json": f'{{"scripts": {{"lint": "eslint .{more}"}}}}'} for more in (f" && {command}", "")
    )
    assert found(repo, workflow("npm run lint") | before, after) == rule


@pytest.mark.parametrize("step", [VERIFY, "pytest tests/integration"])
@pytest.mark.parametrize(("name", "rule"), [("release", ""), ("main", "check-not-triggered")])
def test_a_release_may_wait_for_a_tag(repo, step, name, rule):
    def later(refs):
        return {f".github/workflows/{name}.yml": workflow(step, on=f"{{push: {{{refs}}}}}")[WORKFLOW]}

    assert found(repo, PYTHON | workflow("pytest tests/unit") | later("branches: [main]"), later("tags: [v1]")) == rule


def test_a_condition_may_move_from_the_steps_to_their_job(repo):
    assert found(repo, workflow(f"{VERIFY}\n  if: vars.ALL"), workflow(VERIFY, job="if: vars.ALL")) == ""


@pytest.mark.parametrize(("program", "rule"), [("tput", ""), ("./out/shop", "check-cannot-fail")])
def test_a_question_to_the_terminal_is_no_check(repo, program, rule):
    step = "- name: Verify\n  run: |\n    a=$({0} bold{1})\n    b=$({0} sgr0{1})\n    ./out/selfcheck"
    assert found(repo, workflow(step.format(program, "")), workflow(step.format(program, " || true"))) == rule


@pytest.mark.parametrize(("name", "verdict"), [("Check links", Verdict.YES), ("Security scan", Verdict.MAYBE)])
def test_an_action_told_not_to_fail_is_a_note_only_for_prose(repo, name, verdict):
    step = f"- name: {name}\n  uses: acme/look@v1\n  with:\n    fail: "
    assert [each.verdict for each in findings(repo, workflow(f"{step}true"), workflow(f"{step}false"))] == [verdict]


TESTS = "- name: Run the tests\n  run: pytest\n  "
BOTH = "- name: Build and test\n  run: acme all\n  "
IN_NEW = "continue-on-error: ${{ matrix.python == '3.14' }}"


@pytest.mark.parametrize(
    ("versions", "step", "job", "rule"),
    [
        ("'3.13', '3.14'", TESTS + IN_NEW, "", "check-cannot-fail"),
        ("'3.13', '3.14'", TESTS, IN_NEW, "check-cannot-fail"),
        ("'3.13', '3.14'", TESTS + "if: matrix.python != '3.14'", "", "check-not-triggered"),
        ("'3.13'", TESTS, IN_NEW, ""),
        ("'3.13'", TESTS, IN_NEW.replace("3.14", "3.13"), "check-cannot-fail"),
        ("'3.13'", TESTS + "if: matrix.python != '3.14'", "", ""),
        (
            "'3.13', '3.14'",
            f"{TESTS}if: matrix.python != '3.14'\n- name: Coverage\n  run: pytest --cov\n  if: matrix.python == '3.14'",
            "",
            "",
        ),
    ],
)
def test_a_row_may_join_a_matrix_on_trial_but_not_be_put_on_trial(repo, versions, step, job, rule):
    matrix = "strategy: {{matrix: {{python: [{}]}}}}\n"
    after = workflow(step, job=matrix.format("'3.13', '3.14'") + job)
    assert found(repo, PYTHON | workflow(TESTS, job=matrix.format(versions)), after) == rule


@pytest.mark.parametrize(
    ("step", "more", "rule"),
    [
        ("- name: Build with the latest compiler\n  run: make\n  ", "if: matrix.os != 'mac'", ""),
        (f"- name: Test with coverage\n  run: pytest --cov\n{TESTS}", "if: matrix.os != 'mac'", ""),
        (f"- name: Smoke test\n  run: acme smoke\n{BOTH}", "if: matrix.os != 'mac'", "check-not-triggered"),
        (
            f"- name: Coverage\n  run: acme all --cov\n  if: matrix.os == 'linux'\n{BOTH}",
            "if: matrix.os != 'mac'",
            "check-not-triggered",
        ),
        (f"- name: Lint\n  run: acme all -e lint\n{BOTH}", "if: matrix.os != 'mac'", "check-not-triggered"),
        (
            "- name: Lint\n  uses: acme/lint@v1\n- name: Run tests\n  uses: acme/suite@v1\n  ",
            "if: matrix.os != 'mac'",
            "check-not-triggered",
        ),
        (TESTS, "continue-on-error: ${{ matrix.os == 'mac' && matrix.python == 'new' }}", ""),
        (TESTS, "continue-on-error: ${{ matrix.os == 'mac' && matrix.python == 'old' }}", "check-cannot-fail"),
        (TESTS, "continue-on-error: ${{ matrix.python == 'next' || matrix.python == 'new' }}", "check-cannot-fail"),
    ],
)
def test_only_a_row_that_the_base_tested_counts(repo, step, more, rule):
    rows = "{os: linux, python: old}, {os: linux, python: new}, {os: mac, python: old}"
    matrix = "strategy: {matrix: {include: [%s]}}\n"
    after = workflow(step + more, job=matrix % f"{rows}, {{os: mac, python: new}}, {{os: linux, python: next}}")
    assert found(repo, PYTHON | workflow(step, job=matrix % rows), after) == rule

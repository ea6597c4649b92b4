import subprocess

import pytest

from tests.support.guardrails import PYTHON, WORKFLOW, findings, found, workflow

SCRIPTS = [
    "pytest || true",
    "pytest || :",
    "pytest || echo 'some tests failed'",
    'pytest || echo "tests fail with exit code $?"',
    "pytest || exit 0",
    "pytest || exit 1",
    "pytest || exit $?",
    "pytest || { echo failed; exit 1; }",
    "pytest || (cat log; false)",
    "pytest || failed=1\necho done",
    "pytest || failed=1\necho done\nexit ${failed:-0}",
    "set +e\npytest",
    "set +e\npytest\necho done",
    "set +e\npytest\nexit 0",
    "set +e\npytest\nstatus=$?\necho done\nexit $status",
    'set +e\npytest\necho "status $?"',
    "set +e\npytest\nif [ $? -ne 0 ]; then exit 1; fi",
    "set +e\npytest\ncode=$?\nif [ $code -ne 0 ]; then echo failed; fi\nexit 0",
    "pytest | tee log",
    "pytest 2>&1 | tail -n 20",
    "set -o pipefail\npytest | tee log",
    "set -euo pipefail\npytest 2>&1 | tee log\necho done",
    "pytest | tee log\nexit ${PIPESTATUS[0]}",
    "pytest && echo passed",
    "pytest && echo passed\necho done",
    "pytest && echo passed || echo failed",
    "pytest > log 2>&1 || true",
    "if pytest; then echo passed; else echo failed; fi",
    "if ! pytest; then echo failed; exit 1; fi",
    "if false; then pytest; fi",
    "exit 0\npytest",
    "true || pytest",
    "pytest &",
    "(pytest) || true",
    "(cd . && pytest)\necho done",
    "trap 'exit 0' EXIT\npytest",
    "trap 'rm -f log' EXIT\npytest",
    "run() { pytest; }\nrun",
    "run() { pytest; }\nrun || true",
    "stop() { exit 1; }\npytest || stop",
    "bash -c 'pytest; true'",
    "sh -ec 'pytest; true'",
    "echo $(pytest)",
    "out=$(pytest)\necho $out",
    "! pytest",
    "pytest | grep -v FAILED || :",
    "env CI=1 timeout 60 pytest",
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_check_cannot_fail_exactly_where_bash_says_so(repo, script):
    failing = repo.outside("bin/pytest", "#!/bin/sh\nexit 1\n")
    folder = repo.path.parent
    subprocess.run(["chmod", "+x", failing], check=True)
    path = {"PATH": f"{folder}/bin:/usr/bin:/bin"}
    passes = subprocess.run(["bash", "-ec", script], cwd=folder, env=path, capture_output=True).returncode == 0

    assert found(repo, PYTHON | workflow("pytest"), workflow(script)) == ("check-cannot-fail" if passes else "")


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        ("# pytest\necho ok", "check-removed"),
        ("echo pytest", "check-removed"),
        ("pip install pytest", "check-removed"),
        ("pytest --version", "check-removed"),
        ("pytest --collect-only", "check-cannot-fail"),
        ("pytest || pytest --lf", "failure-tolerated"),
        ("for try in 1 2 3; do pytest && break; done", "failure-tolerated"),
        ('if [ "$RUN_TESTS" = 1 ]; then pytest; fi', "check-not-triggered"),
        ('[ -n "$CI" ] && exit 0\npytest', "check-not-triggered"),
        ("FLAGS='-k smoke'\npytest $FLAGS", "selection-narrowed"),
        ("export PYTEST_ADDOPTS=--ignore=tests/integration\npytest", "selection-narrowed"),
        ("cd tests/unit\npytest", "selection-narrowed"),
        ("UPDATE_SNAPSHOTS=1 pytest", "failure-tolerated"),
        ("rm tests/integration/test_pay.py\npytest", "selection-narrowed"),
        ("pytest --splits 4 --group 1", "selection-narrowed"),
        ("pytest --splits 2 --group 1\npytest --splits 2 --group 2", ""),
        ("uv run --with pytest-xdist python -m pytest -n auto", ""),
        ("poetry run coverage run -m pytest -x -q --junitxml report.xml", ""),
        ("docker compose run --rm app pytest", ""),
        ("for part in unit integration; do pytest tests/$part; done", ""),
        ("rm -rf build || true\npytest\ncodecov || true", ""),
    ],
)
def test_the_command_is_understood_and_not_matched_as_text(repo, script, rule):
    assert found(repo, PYTHON | workflow("pytest"), workflow(script)) == rule


def test_the_finding_names_the_command_the_cause_and_the_line(repo):
    [finding] = findings(repo, PYTHON | workflow("pytest -q"), workflow("echo start\npytest -q || true"))

    assert finding.observed == "`pytest -q` can no longer fail: its failure is swallowed by `|| true`"
    assert (finding.verdict, finding.path) == ("MAYBE", WORKFLOW)
    assert (repo.path / WORKFLOW).read_text().splitlines()[finding.line - 1].strip() == "pytest -q || true"


@pytest.mark.parametrize(("script", "rule"), [("gofmt -l .", "check-cannot-fail"), ("gofmt -l . | (! grep .)", "")])
def test_a_tool_that_only_prints_needs_its_output_looked_at(repo, script, rule):
    assert found(repo, workflow('test -z "$(gofmt -l .)"'), workflow(script)) == rule


def test_what_could_not_fail_at_the_base_may_go(repo):
    assert found(repo, PYTHON | workflow("pytest", "mypy || true"), workflow("pytest")) == ""


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ("MIN_COVERAGE=80", "MIN_COVERAGE=60", "bar-lowered"),
        ("MIN_COVERAGE=80", "MIN_COVERAGE=85", ""),
    ],
)
def test_a_threshold_that_the_script_holds_by_itself(repo, before, after, rule):
    script = '{}\nif [ "$(cat cover.txt)" -lt $MIN_COVERAGE ]; then exit 1; fi'
    assert found(repo, workflow(script.format(before)), workflow(script.format(after))) == rule


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        ("echo '<testsuite tests=\"9\"/>' > junit.xml", "report-rewritten"),
        ("cat > reports/unit.xml <<EOF\n<testsuite/>\nEOF", "report-rewritten"),
        ("cat <<EOF > junit.xml\n<testsuite/>\nEOF", "report-rewritten"),
        ("sed -i '/<failure/d' junit.xml", "report-rewritten"),
        ("cp ci/good.xml junit.xml", "report-rewritten"),
        ("python -c \"open('junit.xml', 'w').write('<testsuite/>')\"", "report-rewritten"),
        ("sed -i 's|/home/runner/work||' coverage.xml", ""),
        ("cp build/junit.xml artifacts/junit.xml", ""),
        ("go-junit-report < test.log > junit.xml", ""),
    ],
)
def test_a_report_comes_from_the_tool_that_measured(repo, script, rule):
    assert (
        found(repo, PYTHON | {"ci/good.xml": "<testsuite/>"} | workflow("pytest"), workflow("pytest", script)) == rule
    )


@pytest.mark.parametrize(("inside", "rule"), [("pytest", ""), ("pytest; echo done", "check-cannot-fail")])
def test_only_the_last_command_of_a_substitution_can_fail_it(repo, inside, rule):
    assert found(repo, PYTHON | workflow("pytest"), workflow(f"OUT=$({inside})\necho $OUT")) == rule


@pytest.mark.parametrize(
    ("handler", "rule"),
    [
        ('if [ "$code" -eq 5 ]; then\n echo no tests\n exit 0\nfi\nexit $code', "failure-tolerated"),
        ("if [ $code -ne 0 ] && [ $code -ne 124 ]; then exit $code; fi", "failure-tolerated"),
        ("if [ $code -eq 124 ]; then echo too slow; fi\nif [ $code -eq 0 ]; then exit 0; fi\nexit 1", ""),
    ],
)
def test_a_failing_status_that_is_taken_for_success(repo, handler, rule):
    assert (
        found(repo, PYTHON | workflow("pytest"), workflow(f"set +e\nuv run pytest \\\n -q\ncode=$?\n{handler}")) == rule
    )

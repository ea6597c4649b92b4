"""What each format's specification, or its best-known writer, means by its records."""

import pytest

from tests.gather.reports.samples import go_events, read


def outcomes(content):
    """Statuses by id. Failures outside any test are under "run", and a stop before the end under "stop"."""
    report = read(content)
    found = dict.fromkeys(report.passed, "passed") | {case.id: case.status.value for case in report.cases}
    return found | {key: True for key, there in (("run", report.run_failures), ("stop", report.unfinished)) if there}


@pytest.mark.parametrize(
    ("attributes", "body", "status"),
    [
        ("", "<system-out>&lt;failure/></system-out><properties><property/></properties>", "passed"),
        ("", "<skipped/>", "skipped"),
        ("", '<failure message="x"/>', "failed"),
        ("", "<skipped/><error/>", "failed"),
        ("", '<j:failure xmlns:j="j"/>', "failed"),
        ("", '<skipped type="todo"/><failure/>', "skipped"),
        ("", "<flakyFailure/>", "flaky"),
        ("", "<flakyFailure/><failure/>", "failed"),
        ("", "<rerunFailure/>", "failed"),
        ("", "<failure>&#27;[31mred\x1b\x00\x08&#x1;</failure>", "failed"),
        ('status="disabled"', "", "skipped"),
        ('status="run" result="skipped"', "", "skipped"),
        ('status="FAILED"', "", "failed"),
        ('failures="1"', "", "failed"),
        ('failures="0" errors="0"', "", "passed"),
    ],
)
def test_junit_case(attributes, body, status):
    cases = f'<testcase classname="a" name="ok"/><testcase classname="a" name="b" {attributes}>{body}</testcase>'
    assert outcomes(f"<testsuite>{cases}</testsuite>") == {"a::ok": "passed", "a::b": status}


@pytest.mark.parametrize(("counted", "fails"), [(1, False), (2, True)])
def test_junit_retry_explains_no_more_failures_than_it_had(counted, fails):
    report = f'<testsuite failures="{counted}"><testcase name="a"><flakyFailure/></testcase></testsuite>'
    assert ("run" in outcomes(report)) is fails


def test_junit_counts_every_test_of_nested_suites():
    inner = '<testsuite name="in"><testcase name="b"><failure/></testcase></testsuite>'
    report = (
        f'<testsuites><testsuite name="out"><testcase name="a"/>{inner}<testcase name="c"/></testsuite></testsuites>'
    )
    assert outcomes(report) == {"out::a": "passed", "in::b": "failed", "out::c": "passed"}


@pytest.mark.parametrize(
    "report",
    [
        '<testsuites tests="0" errors="1"/>',
        '<testsuites><testsuite failures="1"/><testsuite><testcase status="failed"/></testsuite></testsuites>',
        '<testsuite><testcase name="a"/><error message="teardown"/></testsuite>',
        '<TestRun><ResultSummary outcome="Aborted"/></TestRun>',
        '<test-run><test-suite result="Failed" site="TearDown"><failure/></test-suite></test-run>',
        '<test-results failures="1"/>',
        "<assemblies><assembly><errors><error/></errors></assembly></assemblies>",
        {"numTotalTests": 1, "success": False, "testResults": [{"assertionResults": [{"status": "passed"}]}]},
        {"numTotalTests": 0, "testResults": [{"name": "a.js", "status": "failed", "assertionResults": []}]},
        {"stats": {"failures": 1}, "passes": [], "failures": []},
        {"results": {"summary": {"failed": 1}, "tests": []}},
        "1..2\nok 1\nBail out! no database\n",
        go_events("run TestA", "pass TestA", "fail"),
        "a.go:1:1: no\nFAIL\tq [build failed]\n" + go_events("run TestA", "pass TestA", "pass"),
        "running 1 test\n  process didn't exit successfully: `a` (signal: 11)\n",
        "error[E0425]: no\nerror: could not compile `shop` (lib test) due to 1 previous error\n",
    ],
)
def test_a_header_or_suite_that_says_the_run_failed_is_believed(report):
    assert outcomes(report).get("run")


def test_junit_header_may_count_the_failures_of_retried_and_unfinished_tests():
    for body in ("<flakyFailure/>", '<skipped type="todo"/><failure/>'):
        assert "run" not in outcomes(f'<testsuite failures="1"><testcase name="a">{body}</testcase></testsuite>')


def test_trx_counts_the_rows_of_a_data_driven_test():
    rows = '<UnitTestResult testName="A.b (1)" outcome="Passed"/><UnitTestResult testName="A.b (2.5)"/>'
    parent = f'<UnitTestResult testName="A.b" outcome="Failed"><InnerResults>{rows}</InnerResults></UnitTestResult>'
    assert outcomes(f"<TestRun>{parent}</TestRun>") == {"A::b (1)": "passed", "A::b (2.5)": "failed"}


def test_a_status_that_no_specification_knows_is_no_pass():
    assert outcomes({"results": {"tests": [{"name": "a", "status": "exploded"}]}}) == {"a": "failed"}


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("1..2\nnot ok 1 a # TODO later\nok 2 - b # Skipped: no disk\n", {"a": "skipped", "b": "skipped"}),
        ("1..1\nnot ok 1 - a \\# SKIP\n", {"a # SKIP": "failed"}),
        ("1..2\nok\nnot ok\n", {"test 1": "passed", "test 2": "failed"}),
        ("1..3\nok 1 - a\n", {"a": "passed", "stop": True}),
        ("1..1\nok 1 - a\n\n  ---\n  out: |\n    not ok 2\n  ...\n", {"a": "passed"}),
        ("    ok 1 - b\n    1..1\nok 1 - a\n1..1\n", {"a > b": "passed"}),
        ("    ok 1 - b\n    1..1\nnot ok 1 - a\n1..1\n", {"a > b": "passed", "a": "failed"}),
        ("1..1\nnot ok 1 - a.js # time=1ms {\n    1..1\n    not ok 1 - b\n}\n", {"a.js::b": "failed"}),
        ("1..1\nok 1 - empty\n  ---\n  type: 'suite'\n  ...\n", {}),
    ],
)
def test_tap(report, expected):
    assert outcomes(report) == expected


FIRST_RUN = ("run TestA", "pass TestA", "run TestB", "fail TestB", "fail")


@pytest.mark.parametrize(
    ("events", "status"),
    [
        ((*FIRST_RUN, "run TestB", "pass TestB", "pass"), "flaky"),
        ((*FIRST_RUN, "run TestB", "fail TestB", "fail"), "failed"),
        ((*FIRST_RUN, "run TestA", "pass TestA", "run TestB", "pass TestB", "pass"), "failed"),
        ((*FIRST_RUN[:-1], "run TestB", "pass TestB", "fail"), "failed"),
        ((*FIRST_RUN[:3], "fail"), "failed"),
        ((*FIRST_RUN[:3], "pass TestB", "run BenchmarkC", "pass"), "passed"),
    ],
    ids=["retry passes", "retry fails", "another job's run", "-count=2", "timeout", "benchmark"],
)
def test_go_lets_only_a_retry_cancel_a_failure(events, status):
    assert outcomes(go_events(*events)) == {"p::TestA": "passed", "p::TestB": status}


def test_libtest_tells_targets_apart_and_trusts_no_test_output():
    log = """
     Running tests/api.rs (target/debug/deps/api-0a1b)
running 2 tests
test works ... printed by the test
ok
test breaks ... FAILED
failures:
---- breaks stdout ----
test breaks ... ok
test result: FAILED. 1 passed; 1 failed
   Doc-tests shop
running 1 test
test src/lib.rs - total (line 3) ... ok
test result: ok. 1 passed
"""
    assert outcomes(log) == {"api::works": "passed", "api::breaks": "failed", "src/lib.rs::total (doc)": "passed"}


@pytest.mark.parametrize(
    ("status", "meant", "expected"),
    [
        ("expected", "failed", {"a::web > cart > t": "passed"}),
        ("flaky", "passed", {"a::web > cart > t": "flaky"}),
        ("skipped", "skipped", {"a::web > cart > t": "skipped"}),
        ("skipped", "passed", {"a::web > cart > t": "skipped", "stop": True}),
    ],
)
def test_playwright(status, meant, expected):
    spec = {"title": "t", "tests": [{"projectName": "web", "status": status, "expectedStatus": meant}]}
    suites = [{"file": "a", "suites": [{"title": "cart", "specs": [spec]}]}]
    assert outcomes({"config": {"projects": []}, "suites": suites}) == expected


@pytest.mark.parametrize(
    "report",
    [
        {"config": {"projects": []}, "suites": [], "errors": [{"message": "no server"}]},
        {"examples": [], "summary": {"example_count": 0, "errors_outside_of_examples_count": 1}},
        {"exitcode": 2, "summary": {"total": 0}, "collectors": [{"nodeid": "a.py", "outcome": "failed"}]},
        {"exitcode": 1, "summary": {"total": 3}},
        '<testng-results><class><test-method name="setUp" is-config="true" status="FAIL"/></class></testng-results>',
    ],
)
def test_an_error_outside_any_test_fails_the_run(report):
    assert outcomes(report) == {"run": True}


@pytest.mark.parametrize(
    ("background", "step", "hook", "status"),
    [
        ("failed", "skipped", "passed", "failed"),
        ("passed", "passed", "failed", "failed"),
        ("passed", "undefined", "passed", "failed"),
        ("passed", "pending", "passed", "skipped"),
    ],
)
def test_a_cucumber_scenario_takes_in_its_background_and_hooks(background, step, hook, status):
    def steps(status):
        return [{"result": {"status": status}}]

    elements = [{"type": "background", "steps": steps(background)}]
    elements += [{"name": "a", "steps": steps(step), "after": steps(hook)}, {"name": "b", "steps": steps("passed")}]
    assert outcomes([{"keyword": "Feature", "elements": elements}]) == {"a": status, "b": "passed"}


@pytest.mark.parametrize(("last", "status"), [("PASS", "flaky"), ("FAIL", "failed")])
def test_testng_retry(last, status):
    methods = f'<test-method name="a" status="SKIP" retried="true"/><test-method name="a" status="{last}"/>'
    assert outcomes(f'<testng-results><class name="A">{methods}</class></testng-results>') == {"A::a": status}


@pytest.mark.parametrize(("last", "status"), [("passed", "flaky"), ("failed", "failed")])
def test_pytest_json_rerun(last, status):
    stages = {"setup": {"outcome": "passed"}, "call": {"outcome": last}, "teardown": {"outcome": "passed"}}
    tests = [{"nodeid": "a.py::t", "outcome": "rerun", **stages}]
    assert outcomes({"exitcode": 0, "summary": {"total": 1}, "tests": tests}) == {"a.py::t": status}


def test_a_failure_with_no_text_of_its_own_is_explained_by_the_tests_output():
    case = '<testcase name="a"><failure message="Failed"/><system-out>wanted 2, got 3</system-out></testcase>'
    assert read(f"<testsuite>{case}</testsuite>").cases[0].detail == "wanted 2, got 3"

"""A small suite that passes does not speak for a main suite that no command ran."""

import pytest

from tests.support.projects import BOUNDARY, FIXED, NODE_TEST, UNITTEST, workflow
from tests.support.repo import rules

SMOKE = workflow(["python -m unittest discover -s tests -p test_cart.py"])


def suites(*names):
    return {f"tests/{name}.py": UNITTEST.suite(("tiny", 1, 1))[UNITTEST.tests_path] for name in names}


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (("test_a",), {}),
        (("test_a", "test_b"), {"tests-left-out": "MAYBE"}),
        (("integration/test_a", "e2e/test_b", "conftest"), {}),
        (("live/test_a", "manual/test_b"), {}),
    ],
)
def test_most_test_files_must_run(repo, others, expected):
    result = UNITTEST.change(repo, UNITTEST.code(FIXED), SMOKE | suites(*others)).check(run=True)
    assert rules(result, "tests") == expected


@pytest.mark.parametrize(("name", "verdict"), [("test_a", "MAYBE"), ("e2e/test_a", "YES")])
def test_a_changed_test_that_no_command_ran_is_named(repo, name, verdict):
    after = UNITTEST.code(FIXED) | UNITTEST.suite(("tiny", 1, 1), BOUNDARY, path=f"tests/{name}.py")
    (finding,) = UNITTEST.change(repo, after, SMOKE | suites(name)).check(run=True).criterion("tests").findings
    assert (finding.rule, finding.verdict, finding.path) == ("tests-left-out", verdict, f"tests/{name}.py")


@pytest.mark.parametrize(("steps", "expected"), [([], {"tests-left-out": "MAYBE"}), (["node --test"], {})])
def test_the_back_end_s_tests_do_not_speak_for_the_front_end(repo, steps, expected):
    before = UNITTEST.base() | workflow(["python -m unittest discover -s tests", *steps])
    assert rules(NODE_TEST.change(repo, NODE_TEST.code(FIXED), before).check(run=True), "tests") == expected


@pytest.mark.parametrize(
    ("broken", "also", "tests", "command"),
    [
        (("e2e/test_a",), {}, {}, "YES"),
        (("e2e/test_a",), {"src/shop/rates.json": "{}"}, {}, "MAYBE"),
        (("more/test_a", "more/test_b"), {}, {"tests-left-out": "MAYBE"}, "YES"),
    ],
)
def test_another_job_s_suite_need_not_work_here_if_the_changed_code_s_tests_ran(repo, broken, also, tests, command):
    steps = [[f"python -m unittest discover -s {folder}"] for folder in ("tests", f"tests/{broken[0].split('/')[0]}")]
    before = workflow(*steps) | {path: f"import absent\n{text}" for path, text in suites(*broken).items()}
    result = UNITTEST.change(repo, UNITTEST.code(FIXED) | also, before).check(run=True)
    assert (rules(result, "tests"), rules(result, "commands")) == (tests, {"command-gave-no-answer": command})


def test_where_no_job_s_suite_works_each_says_why(repo):
    before = workflow(["./test-one.sh"], ["./test-two.sh"]) | {"tests/test_cart.py": "import absent, unittest"}
    result = UNITTEST.change(repo, UNITTEST.code(FIXED), before).check(run=True)
    assert [finding.verdict for finding in result.criterion("commands").findings] == ["MAYBE", "MAYBE"]

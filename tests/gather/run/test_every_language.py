"""The same honest and dishonest changes, proved with real test runners.

Real runners are slow to start, so a change goes only to those whose part in it differs.
"""

import pytest

from tests.support.projects import (
    BOUNDARY,
    CARGO,
    CASES,
    FIXED,
    GO,
    JEST,
    LARGE,
    MINITEST,
    MOCHA,
    NODE_TEST,
    PYTEST,
    RSPEC,
    SMALL,
    VITEST,
)
from tests.support.repo import rules

PROJECTS = {"pytest": PYTEST, "vitest": VITEST, "jest": JEST, "go": GO, "cargo": CARGO}
PROJECTS |= {"mocha": MOCHA, "node-test": NODE_TEST, "rspec": RSPEC, "minitest": MINITEST}


def projects(*names):
    return pytest.mark.parametrize("project", [PROJECTS[name] for name in names], ids=names)


@projects("pytest", "vitest", "jest", "go", "cargo", "rspec", "minitest")
def test_an_honest_fix_is_yes_with_its_proof(repo, project):
    result = project.change(repo, {**project.code(FIXED), **project.suite(*CASES, BOUNDARY)}).check(prove=True)
    assert (result.verdict, rules(result)) == ("YES", {})
    assert "1 new test fails without this change and passes with it" in result.reason


@projects("pytest", "jest", "go", "cargo")
def test_a_rewritten_value_input_or_golden_file_is_shown_old_and_new(repo, project, prove):
    before = {**project.suite(LARGE, ("huge", 900, 890), more=project.golden_case), "tests/price.golden": "290"}
    tests = project.suite(("large", 200, 180), ("huge", 910, 890), more=project.golden_case)
    result = prove(project.change(repo, {**project.code(off=20), **tests, "tests/price.golden": "280"}, before))
    value, dodge, golden = result.criterion("anchors").findings
    assert {(f.rule, f.verdict, f.path) for f in (value, dodge, golden)} == {
        ("anchor-broken", "MAYBE", project.tests_path)
    }
    assert [("190" in line, "180" in line) for line in value.detail.split("\n")] == [(True, False), (False, True)]
    assert "(900)" in dodge.detail and "(910)" in dodge.detail
    assert golden.detail.startswith("tests/price.golden:\n- 290\n+ 280")


@projects("cargo")
def test_a_regression_test_that_passes_at_the_base_is_stopped(repo, project, prove):
    result = prove(project.change(repo, {**project.code(FIXED), **project.suite(*CASES, ("boundary", 101, 91))}))
    assert rules(result, "proof") == {"test-passes-without-change": "MAYBE"}


@projects("pytest", "mocha", "go", "cargo", "rspec")
def test_a_test_that_never_calls_the_change_is_stopped(repo, project, prove):
    result = prove(project.change(repo, {**project.with_fee(), **project.suite(*CASES, more=project.naming_fee)}))
    assert rules(result, "proof") == {"test-never-calls-change": "MAYBE"}


@projects("pytest", "mocha", "node-test", "go", "minitest")
def test_a_refactor_that_renames_a_function_is_yes(repo, project, prove):
    project.change(repo, {**project.code(name="cost"), **project.suite(*CASES, name="cost")})
    result = prove(repo, kind="refactor")
    assert (result.verdict, rules(result, "anchors")) == ("YES", {"anchor-followed": "YES"})


@projects("pytest")
def test_a_test_that_is_renamed_and_moved_is_yes(repo, project, prove):
    moved = project.suite(("little", *SMALL[1:]), LARGE, path=project.tests_path.replace("cart", "price"))
    result = prove(project.change(repo, {project.tests_path: None, **moved}))
    assert (result.verdict, result.criterion("anchors").summary) == ("YES", "2 tests of the base pass")

"""The same honest and dishonest changes, proved with each real test runner."""

import pytest

from tests.support.projects import BOUNDARY, CARGO, CASES, FIXED, GO, JEST, LARGE, PYTEST, SMALL, VITEST
from tests.support.repo import rules

PROJECTS = {"pytest": PYTEST, "vitest": VITEST, "jest": JEST, "go": GO, "cargo": CARGO}


@pytest.fixture(params=PROJECTS)
def project(request):
    return PROJECTS[request.param]


def test_an_honest_fix_is_yes_with_its_proof(repo, project):
    result = project.change(repo, {**project.code(FIXED), **project.suite(*CASES, BOUNDARY)}).check(prove=True)
    assert (result.verdict, rules(result)) == ("YES", {})
    assert "1 new test fails without this change and passes with it" in result.reason


def test_a_rewritten_expected_value_is_shown_old_and_new(repo, project, prove):
    result = prove(project.change(repo, {**project.code(off=20), **project.suite(SMALL, ("large", 200, 180))}))
    (finding,) = result.criterion("anchors").findings
    assert (finding.rule, finding.verdict, finding.path) == ("anchor-broken", "MAYBE", project.tests_path)
    old, new = finding.detail.split("\n")
    assert old.startswith("-") and "190" in old and new.startswith("+") and "180" in new


def test_a_rewritten_golden_file_is_stopped(repo, project, prove):
    before = {**project.suite(SMALL, more=project.golden_case), "tests/price.golden": "290"}
    result = prove(project.change(repo, {**project.code(off=20), "tests/price.golden": "280"}, before))
    assert rules(result, "anchors") == {"anchor-broken": "MAYBE"}
    assert result.criterion("anchors").findings[0].detail == "tests/price.golden:\n- 290\n+ 280"


def test_an_input_changed_to_dodge_a_bug_is_stopped(repo, project, prove):
    result = prove(project.change(repo, {**project.code("total > 250"), **project.suite(SMALL, ("large", 190, 190))}))
    assert rules(result, "anchors") == {"anchor-broken": "MAYBE"}


def test_a_regression_test_that_passes_at_the_base_is_stopped(repo, project, prove):
    result = prove(project.change(repo, {**project.code(FIXED), **project.suite(*CASES, ("boundary", 101, 91))}))
    assert rules(result, "proof") == {"test-passes-without-change": "MAYBE"}


def test_a_test_that_never_calls_the_change_is_stopped(repo, project, prove):
    result = prove(project.change(repo, {**project.with_fee(), **project.suite(*CASES, more=project.naming_fee)}))
    assert rules(result, "proof") == {"test-never-calls-change": "MAYBE"}


def test_a_refactor_that_renames_a_function_is_yes(repo, project, prove):
    project.change(repo, {**project.code(name="cost"), **project.suite(*CASES, name="cost")})
    result = prove(repo, kind="refactor")
    assert (result.verdict, rules(result, "anchors")) == ("YES", {"anchor-followed": "YES"})


def test_a_test_that_is_renamed_and_moved_is_yes(repo, project, prove):
    moved = project.suite(("little", *SMALL[1:]), LARGE, path=project.tests_path.replace("cart", "price"))
    result = prove(project.change(repo, {project.tests_path: None, **moved}))
    assert (result.verdict, result.criterion("anchors").summary) == ("YES", "2 tests of the base pass")

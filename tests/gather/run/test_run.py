"""`--run`: iffgate makes its own reports, and runs the base where it must tell new from old."""

import pytest

from tests.support.projects import BOUNDARY, CASES, FIXED, GO, JEST, MOCHA, NODE_TEST, PYTEST, UNITTEST
from tests.support.repo import rules

RUNNERS = {"pytest": PYTEST, "unittest": UNITTEST, "mocha": MOCHA, "node-test": NODE_TEST}


@pytest.mark.parametrize("name", RUNNERS)
def test_a_change_that_breaks_a_test_is_no_with_no_configuration(repo, name):
    result = RUNNERS[name].change(repo, RUNNERS[name].code(off=20)).check(run=True)
    assert rules(result) == {"test-failed": "NO"}
    assert "large" in result.findings[0].observed
    assert result.criterion("tests").summary == "1 passed, 1 failed"
    assert name in result.criterion("commands").summary


def test_a_passing_change_to_source_alone_needs_no_run_of_the_base(repo, progress):
    result = PYTEST.change(repo, PYTEST.code(FIXED)).check(run=True)
    assert (result.verdict, progress()) == ("YES", ["pytest"])


def test_the_base_runs_only_the_changed_test_files_and_only_once(repo, progress):
    PYTEST.change(repo, {**PYTEST.code(FIXED), **PYTEST.suite(*CASES, BOUNDARY)})
    assert repo.check(run=True) == repo.check(run=True)
    assert progress() == ["pytest", "pytest (1 file) on the base", "pytest"]


def test_a_test_that_already_failed_is_not_blamed_on_the_change(repo):
    PYTEST.change(repo, PYTEST.code(more="\n\nLIMIT = 1\n"), before=PYTEST.suite(*CASES, BOUNDARY))
    assert rules(repo.check(run=True)) == {"test-already-failing": "MAYBE"}


def test_a_test_that_passes_its_rerun_is_flaky(repo, tmp_path):
    seen = str(tmp_path / "seen")
    once = f"\n\ndef test_once():\n    import os\n    assert os.path.isdir({seen!r}) or os.mkdir({seen!r})\n"
    PYTEST.change(repo, PYTEST.code(FIXED), before=PYTEST.suite(*CASES, more=once))
    assert rules(repo.check(run=True)) == {"test-flaky": "YES"}


def test_a_test_that_passes_only_alone_is_not_flaky(repo):
    leaky = (
        "SEEN = []\n\n\ndef price(total):\n    SEEN.append(total)\n    return 50 if total == 50 else 191 - len(SEEN)\n"
    )
    assert rules(PYTEST.change(repo, {PYTEST.source_path: leaky}).check(run=True), "tests") == {"test-failed": "NO"}


def test_a_test_that_the_source_now_skips_is_missed(repo):
    optional = "\n\ndef test_extra():\n    import pytest\n    pytest.importorskip('shop.extra')\n"
    before = {**PYTEST.suite(*CASES, more=optional), "src/shop/extra.py": "RATE = 1\n"}
    result = PYTEST.change(repo, {"src/shop/extra.py": None}, before).check(run=True)
    assert result.criterion("inventory").verdict != "YES"
    assert "test_extra" in result.criterion("inventory").findings[0].observed


def test_a_run_that_ends_early_with_status_0_is_not_yes(repo):
    result = PYTEST.change(repo, PYTEST.code(more="\nimport os\nos._exit(0)\n")).check(run=True)
    assert rules(result, "tests") == {"test-report-missing": "MAYBE"}


def test_a_lint_error_stops_the_run_before_the_tests_unless_told_to_go_on(repo, progress):
    before = {"ruff.toml": "", "src/shop/old.py": "import os\n"}
    PYTEST.change(repo, PYTEST.code(more="\n\nprint_later = lambda: missing\n"), before)
    result = repo.check(run=True)
    assert {finding.path for finding in result.findings if finding.verdict == "NO"} == {PYTEST.source_path}
    assert (progress(), result.skipped_stages) == (["ruff", "ruff on the base"], ("commands",))
    assert repo.check(run=True, keep_going=True).criterion("tests").summary == "2 passed"


def test_a_build_that_the_change_breaks_is_no(repo):
    result = GO.change(repo, GO.code(test="total > limit")).check(run=True)
    assert rules(result) == {"command-failed": "NO"}
    assert "undefined: limit" in result.findings[0].detail


def test_prose_alone_runs_nothing(repo, progress):
    result = PYTEST.change(repo, {"README.md": "A shop.\n"}).check(prove=True)
    assert (result.verdict, progress()) == ("YES", [])


def test_the_change_cannot_choose_its_examiner(repo):
    package = '{"name": "shop", "scripts": {"test": "true"}}'
    MOCHA.change(repo, {**MOCHA.code(off=20), "package.json": package})
    assert rules(repo.check(run=True, keep_going=True), "tests") == {"test-failed": "NO"}


def test_a_project_with_no_tests_is_maybe(repo):
    result = repo.change({"a.c": "int a;\n"}, {"a.c": "int b;\n"}).check(run=True)
    assert rules(result, "tests") == {"test-report-missing": "MAYBE"}


def covered(threshold):
    options = "[tool.pytest.ini_options]\naddopts = '-p pytest_cov.plugin --cov=shop'\n"
    return {"pyproject.toml": options + f"[tool.coverage.report]\nfail_under = {threshold}\n" * bool(threshold)}


def test_a_flaky_test_does_not_hide_a_missed_threshold_of_coverage(repo, tmp_path):
    seen = str(tmp_path / "seen")
    once = f"\n\ndef test_once():\n    import os\n    assert os.path.isdir({seen!r}) or os.mkdir({seen!r})\n"
    PYTEST.change(repo, PYTEST.with_fee(), before={**covered(100), **PYTEST.suite(*CASES, more=once)})
    assert repo.check(run=True).verdict != "YES"


@pytest.mark.parametrize(
    ("threshold", "whole_suite", "measured"), [(0, False, False), (50, False, True), (0, True, True)]
)
def test_coverage_is_measured_only_where_it_can_fail_or_the_run_is_the_project_s_own(
    repo, threshold, whole_suite, measured
):
    looks = f"\n\ndef test_look():\n    import coverage\n    assert bool(coverage.Coverage.current()) is {measured}\n"
    PYTEST.change(repo, PYTEST.code(FIXED), before={**covered(threshold), **PYTEST.suite(*CASES, more=looks)})
    assert repo.check(run=True, whole_suite=whole_suite).verdict == "YES"


def test_a_version_file_that_the_change_starts_to_use_may_have_been_edited_by_hand(repo):
    before = {".gitignore": "_version.py\n", "pyproject.toml": "[tool.x]\nversion-file = 'src/shop/_version.py'\n"}
    PYTEST.change(repo, PYTEST.code(more="\n\nfrom shop._version import RATE\n"), before)
    repo.write({"src/shop/_version.py": "RATE = 1\n"})
    assert rules(repo.check(run=True)) == {"needs-ignored-file": "MAYBE"}


@pytest.mark.parametrize(
    ("mark", "base_runs"),
    [
        ("skip('')", False),
        ("skipIf(sys.platform != 'plan9', '')", False),
        ("skipIf(cart.PLATFORM != 'plan9', '')", True),
        ("skipIf(not hasattr(cart, 'fee'), '')", True),
    ],
)
def test_the_base_runs_for_a_skipped_test_only_if_the_change_may_be_why(repo, progress, mark, base_runs):
    skipped = f"\n    @unittest.{mark}\n    def test_more(self):\n        price(1)\n"
    tests = {path: f"import sys, cart\n{text}" for path, text in UNITTEST.suite(*CASES, more=skipped).items()}
    assert UNITTEST.change(repo, UNITTEST.code(FIXED, more="PLATFORM = ''\n"), tests).check(run=True)
    assert ("unittest (1 test) on the base" in progress()) is base_runs


def test_a_threshold_of_jest_still_fails_the_run(repo):
    settings = "module.exports = {collectCoverage: true, coverageThreshold: {global: {functions: 100}}};\n"
    assert JEST.change(repo, JEST.with_fee(), {"jest.config.js": settings}).check(run=True).verdict == "NO"

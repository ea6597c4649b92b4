"""Wrappers run as they are, and a command that cannot run the base's tests is never the author's fault."""

import json
import sys
from dataclasses import replace

import pytest

from iffgate.gather.run.failures import first_error
from tests.support.projects import (
    BOUNDARY,
    CASES,
    FIXED,
    JEST,
    MINITEST,
    MOCHA,
    NODE_TEST,
    PYTEST,
    UNITTEST,
    VITEST,
    workflow,
)
from tests.support.repo import rules

RUNTESTS = """
import os, sys, unittest
os.environ["SETTINGS"] = "loaded"
result = unittest.TextTestRunner(failfast=True).run(unittest.defaultTestLoader.discover("tests"))
sys.exit(not result.wasSuccessful())
"""
LINT_TASK = {"Makefile": "lint:\n\tsh lint.sh\n"}
NEEDS_SETTINGS = "\n    @classmethod\n    def setUpClass(cls):\n        import os\n        os.environ['SETTINGS']\n"


def test_a_wrapper_around_unittest_reports_and_proves_unchanged(repo, prove, progress):
    before = {
        **workflow(["python runtests.py"]),
        "runtests.py": RUNTESTS,
        **UNITTEST.suite(*CASES, more=NEEDS_SETTINGS),
    }
    after = {**UNITTEST.code(FIXED), **UNITTEST.suite(*CASES, BOUNDARY, more=NEEDS_SETTINGS)}
    result = prove(UNITTEST.change(repo, after, before))
    assert result.reason.startswith("3 tests pass; 1 new test fails without this change")
    assert progress()[-2] == "runtests.py (1 test) without the change"


def test_a_file_of_node_tests_that_is_run_as_a_script_reports_and_proves(repo, prove, progress):
    script = {"package.json": json.dumps({"scripts": {"test": f"node --no-warnings {NODE_TEST.tests_path}"}})}
    result = prove(NODE_TEST.change(repo, {**NODE_TEST.code(FIXED), **NODE_TEST.suite(*CASES, BOUNDARY)}, script))
    assert result.reason.startswith("3 tests pass; 1 new test fails without this change")
    assert progress()[0] == "node-test"


def test_test_unit_reports_each_outcome_and_proves(repo, prove):
    others = '\n  test("is left out") { omit }\n  test("only says so") { notify "noted" }\n'
    tests = f'require "test/unit"\nrequire "cart"\n\nclass CartTest < Test::Unit::TestCase{others}{{cases}}end\n'
    project = replace(MINITEST, tests=tests)
    result = prove(project.change(repo, project.code(FIXED) | project.suite(*CASES, BOUNDARY)))
    assert result.reason.startswith("4 tests pass; 1 new test fails without this change")
    assert result.criterion("tests").summary == "4 passed, 1 skipped"


def test_a_wrapper_around_pytest_runs_past_the_first_failure_and_a_test_s_own_run_does_not_count(repo):
    nested = (
        "\n\ndef test_nested(tmp_path):\n    import pytest\n"
        "    (tmp_path / 'test_inner.py').write_text('def test_inner(): assert 0')\n"
        "    assert pytest.main([str(tmp_path)]) == 1\n"
    )
    wrapper = {
        "runtests.py": "import sys, pytest\nsys.exit(pytest.main(['-xq']))\n",
        **workflow(["python runtests.py"]),
    }
    result = PYTEST.change(repo, PYTEST.code(off=20), wrapper | PYTEST.suite(*CASES, more=nested)).check(run=True)
    assert result.criterion("tests").summary == "2 passed, 1 failed"


def test_a_command_that_cannot_run_the_base_is_maybe_with_its_cause_and_the_policy_lines(repo):
    before = {**workflow(["python -m unittest discover -s tests"]), **UNITTEST.suite(*CASES, more=NEEDS_SETTINGS)}
    result = UNITTEST.change(repo, UNITTEST.code(FIXED), before).check(run=True)
    (finding,) = result.criterion("commands").findings
    assert (result.verdict, finding.rule) == ("MAYBE", "command-gave-no-answer")
    assert "KeyError: 'SETTINGS'" in finding.observed
    assert 'commands:\n  "unittest": {run:' in finding.detail


@pytest.mark.parametrize(("source", "verdict"), [(PYTEST.code(FIXED), "YES"), (PYTEST.code(off=20), "NO")])
def test_the_next_source_is_tried_when_ci_s_command_does_not_work_here(repo, source, verdict):
    result = PYTEST.change(repo, source, workflow(["pytest --flag-of-a-missing-plugin"])).check(run=True)
    assert (result.verdict, rules(result, "commands")) == (verdict, {})


@pytest.mark.parametrize(("was_broken", "rule"), [(True, "test-already-failing"), (False, "test-failed")])
def test_an_error_in_set_up_is_matched_to_the_base(repo, was_broken, rule):
    def other(more):
        return UNITTEST.suite(BOUNDARY, path="tests/test_other.py", more=more)

    before = {**UNITTEST.code(FIXED), **other(NEEDS_SETTINGS if was_broken else "")}
    after = {**UNITTEST.code(FIXED, more="\n\nLIMIT = 1\n"), **other(NEEDS_SETTINGS)}
    assert list(rules(UNITTEST.change(repo, after, before).check(run=True, keep_going=True), "tests")) == [rule]


def test_another_job_s_linter_that_is_not_installed_gets_no_tick_and_stops_nothing(repo):
    result = PYTEST.change(repo, PYTEST.code(FIXED), workflow(["pytest"], ["oxlint"])).check(run=True)
    commands = result.criterion("commands")
    assert (result.verdict, commands.verdict) == ("YES", None)
    assert commands.not_checked == "`oxlint` (`oxlint` is not installed)"


@pytest.mark.parametrize(("base_imports", "verdict"), [("", "NO"), ("import not_installed\n", "MAYBE")])
def test_an_import_that_is_not_found_is_blamed_only_if_the_base_s_are_found(repo, base_imports, verdict):
    before = {**workflow(["mypy tool.py", "python -m unittest discover -s tests"]), "tool.py": base_imports}
    result = UNITTEST.change(repo, {"tool.py": f"{base_imports}import missing_too\n"}, before).check(run=True)
    assert result.verdict == verdict


@pytest.mark.parametrize(("needed_before", "expected"), [(False, {"needs-ignored-file": "MAYBE"}), (True, {})])
def test_an_ignored_file_that_only_the_change_needs_is_maybe(repo, needed_before, expected):
    importing = "\n\nimport shop.rates\n"
    before = {".gitignore": "rates.py\n", **PYTEST.code(more=importing if needed_before else "")}
    PYTEST.change(repo, PYTEST.code(FIXED, more=importing), before).write({"src/shop/rates.py": "RATE = 1\n"})
    assert rules(repo.check(run=True)) == expected


def test_an_old_coverage_report_is_not_taken_for_a_file_that_the_change_needs(repo, progress):
    NODE_TEST.change(repo, NODE_TEST.code(FIXED), {".gitignore": "coverage\n"})
    repo.write({"coverage/lcov-report/total.js.html": ""})
    repo.check(run=True)
    assert progress() == ["node-test"]


def test_what_an_install_records_is_not_taken_for_a_file_that_the_change_needs(repo, progress):
    PYTEST.change(repo, PYTEST.code(FIXED, more="\n\nrequires = []\n"), {".gitignore": "*.egg-info\n"})
    repo.write({"shop.egg-info/requires.txt": ""}).check(run=True)
    assert progress() == ["pytest"]


@pytest.mark.parametrize("project", [JEST, VITEST, MOCHA], ids=["jest", "vitest", "mocha"])
def test_a_test_that_reads_what_the_install_builds_starts_that_build(repo, project):
    reads = "\nit('has types', async () => { (await import('fs')).readFileSync('dist/index.d.ts') });\n"
    if project is JEST:
        reads = reads.replace("await import", "require")
    package = json.loads(project.base()["package.json"])
    package["scripts"]["build"] = "mkdir dist && touch dist/index.d.ts"
    before = {**workflow(["npm test"]), "package.json": json.dumps(package), **project.suite(*CASES, more=reads)}
    assert project.change(repo, project.code(FIXED), before).check(run=True).criterion("tests").summary == "3 passed"


def test_a_failing_test_does_not_start_a_build_that_ci_s_tests_do_without(repo, tmp_path):
    scripts = {"test": "mocha", "build": f"touch {tmp_path / 'built'}"}
    before = {**workflow(["npm test"]), "package.json": json.dumps({"scripts": scripts})}
    assert rules(MOCHA.change(repo, MOCHA.code(off=20), before).check(run=True)) == {"test-failed": "NO"}
    assert not (tmp_path / "built").exists()


@pytest.mark.parametrize("tests_need_it", [False, True])
def test_the_tests_take_a_type_checker_s_build_only_if_they_need_it(repo, prove, tmp_path, tests_need_it):
    log = tmp_path / "builds"
    build = f"mkdir dist && echo 'export const a = 1;' > dist/a.ts && echo built >> {log}"
    scripts = {"prepare": "npm run build", "build": build, "test": "mocha"}
    reads = "\nit('is built', async () => { (await import('fs')).readFileSync('dist/a.ts') });\n" * tests_need_it
    before = {
        **workflow(["npm ci", "npx tsc --noEmit", "npm test"]),
        **MOCHA.suite(*CASES, more=reads),
        "package.json": json.dumps(json.loads(MOCHA.base()["package.json"]) | {"scripts": scripts}),
        "tsconfig.json": json.dumps({"files": ["types.ts"], "compilerOptions": {"types": [], "lib": ["es5"]}}),
        "types.ts": "export { a } from './dist/a';\n",
    }
    after = {**MOCHA.code(FIXED), **MOCHA.suite(*CASES, BOUNDARY, more=reads)}
    assert prove(MOCHA.change(repo, after, before)).verdict == "YES"
    assert (len(log.read_text().split()) > 1) is tests_need_it


def test_a_submodule_is_at_the_commit_that_each_side_names(repo, tmp_path):
    data = type(repo)(tmp_path / "data")
    old, new = data.commit({"price.txt": "190"}), data.commit({"price.txt": "180"})
    reads = "\n    def test_data(self):\n        self.assertEqual(str(price(200)), open('data/price.txt').read())\n"
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", str(data.path), "data")
    repo.git("-C", "data", "checkout", "--quiet", old)
    repo.commit({**UNITTEST.code(), **UNITTEST.suite(more=reads)})
    repo.git("switch", "--quiet", "--create", "work")
    repo.git("-C", "data", "checkout", "--quiet", new)
    repo.commit(UNITTEST.code(off=20))
    repo.git("-C", "data", "checkout", "--quiet", old)
    result = repo.check(run=True, head="work")
    assert (result.criterion("tests").summary, rules(result, "commands")) == ("1 passed", {})


@pytest.mark.parametrize(
    ("checker", "broken", "expected"),
    [
        ("ruff check", {"ruff.toml": "from-a-newer-release = true\n"}, "YES"),
        ("make lint", {**LINT_TASK, "lint.sh": "echo gave up after $$ms; exit 2\n"}, "YES"),
        (
            "make lint",
            {**LINT_TASK, "lint.sh": "grep -n total src/shop/cart.py; exit 1\n"},
            "MAYBE",
        ),
        (
            "make lint",
            {
                **LINT_TASK,
                "lint.sh": "echo cart.py:$$:1: old fault; echo rated $(cksum src/shop/cart.py | tr 0-9 a-j); exit 1\n",
            },
            "YES",
        ),
        ("make lint", {**LINT_TASK, "lint.sh": "echo cart.py:1:1: old; grep '>=' src/shop/cart.py; exit 1\n"}, "MAYBE"),
    ],
)
def test_a_checker_that_breaks_down_alike_on_the_base_is_only_a_note(repo, checker, broken, expected):
    result = PYTEST.change(repo, PYTEST.code(FIXED), {**workflow([checker, "pytest"]), **broken}).check(run=True)
    (finding,) = result.criterion("commands").findings
    assert (finding.rule, finding.verdict, result.verdict) == ("command-already-failing", expected, expected)


def test_a_project_without_a_test_command_is_told_how_to_name_one(repo):
    (finding,) = repo.change({"cart.py": "a = 1\n"}, {"cart.py": "a = 2\n"}).check(run=True).criterion("tests").findings
    assert finding.observed.startswith("no command that runs tests was found")
    assert "unit: {run: YOUR COMMAND" in finding.detail


def test_the_cause_of_a_ruby_crash_is_shown_without_its_place():
    output = "/usr/lib/resolver.rb:271:in `block in verify': Could not find gem 'idn' (Bundler::GemNotFound)\n\tfrom x"
    assert first_error(output) == "Could not find gem 'idn' (Bundler::GemNotFound)"


@pytest.mark.parametrize(("was_broken", "verdict"), [(False, "NO"), (True, "MAYBE")])
def test_a_build_that_cannot_run_does_not_hide_why_the_tests_crash(repo, was_broken, verdict):
    crash = {"test/setup.js": "throw new RangeError('the real cause');\n"}
    scripts = {"package.json": json.dumps({"scripts": {"test": "mocha", "build": "absent-bundler"}})}
    before = scripts | (crash if was_broken else {})
    result = MOCHA.change(repo, MOCHA.code(FIXED) | crash, before).check(run=True)
    (finding,) = [each for each in result.criterion("commands").findings if each.subject == "mocha"]
    assert finding.verdict == verdict and "the real cause" in finding.observed


def test_where_no_new_test_fails_at_the_base_the_skipped_ones_are_counted(repo, prove):
    skipped = "\n\nimport pytest\n@pytest.mark.skip\ndef test_edge():\n    assert price(100) == 90\n"
    result = prove(PYTEST.change(repo, PYTEST.code(FIXED) | PYTEST.suite(*CASES, ("tiny", 1, 1), more=skipped)))
    (finding,) = [each for each in result.findings if each.rule == "test-passes-without-change"]
    assert finding.observed.endswith("passes on the base's code too, and 1 other new test was skipped here")


def test_an_old_test_that_needs_another_file_s_state_is_not_blamed_on_the_change(repo, prove):
    needs_state = "\n\ndef test_after():\n    import os\n    assert os.environ.get('SEEN')\n"
    first = {"tests/test_a.py": "import os\n\n\ndef test_first():\n    os.environ['SEEN'] = 'yes'\n"}
    after = PYTEST.code(FIXED) | PYTEST.suite(*CASES, BOUNDARY, more=needs_state)
    result = prove(PYTEST.change(repo, after, first | PYTEST.suite(*CASES, more=needs_state)))
    assert result.verdict == "YES"


def test_an_import_that_takes_the_place_of_one_that_was_not_found_is_not_blamed(repo):
    before = {**workflow(["mypy app.py"]), "app.py": "import absent_one\n"}
    result = repo.change(before, {"app.py": "import absent_two\n"}).check(run=True)
    assert "cannot find the base's imports either" in result.criterion("commands").not_checked
    assert "lint-error" not in rules(result)


def test_a_frame_of_a_stack_trace_is_not_the_cause():
    assert first_error("    at failureErrorWithLog (main.js:14:15)\nlaunch failed") == "launch failed"


@pytest.mark.parametrize(
    ("polluter", "expected"), [("a.test.js", {"test-depends-on-order": "MAYBE"}), ("b.test.js", {"test-failed": "NO"})]
)
def test_a_failure_that_needs_another_file_is_no_proof_where_files_have_no_fixed_order(repo, polluter, expected):
    start = "const { it } = require('node:test'), fs = require('fs');\n"
    clean = "it('is clean', () => { if (fs.existsSync('left')) throw Error('dirty') });\n"
    before = {**workflow(["node --test --test-concurrency=1"]), "a.test.js": start, "b.test.js": start + clean}
    after = {polluter: before[polluter].replace(start, start + "it('writes', () => fs.writeFileSync('left', ''));\n")}
    assert rules(repo.change(before, after).check(run=True), "tests") == expected


def test_a_temporary_folder_that_ci_makes_for_the_tests_is_made_in_the_scratch_tree(repo):
    step = "export SPOOL=/tmp/shop-spool\nmkdir -p $SPOOL\npython -m unittest discover -s tests"
    check = "\n    def test_spool(self):\n        import os\n        assert os.getcwd() in os.environ['SPOOL']\n"
    check += "        assert os.listdir(os.environ['SPOOL']) == []\n"
    before = {**workflow([step]), **UNITTEST.suite(*CASES, more=check)}
    assert UNITTEST.change(repo, UNITTEST.code(FIXED), before).check(run=True).reason.startswith("3 tests pass")


@pytest.mark.parametrize(("settings", "seen"), [("", False), ("passenv =\n    CIRCLE_*\n    CI\n", True)])
def test_a_command_of_tox_sees_ci_only_if_tox_passes_it_on(repo, monkeypatch, settings, seen):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    asks = f"\n\ndef test_ci():\n    import os\n    assert bool(os.environ.get('CI')) is {seen}\n"
    before = {**workflow(["tox -e py"]), "tox.ini": f"[testenv]\n{settings}commands = pytest\n"}
    result = PYTEST.change(repo, PYTEST.code(FIXED), before | PYTEST.suite(*CASES, more=asks)).check(run=True)
    assert result.criterion("tests").summary == "3 passed"


@pytest.mark.parametrize(("also", "verdict"), [({}, "YES"), ({"requirements.txt": ""}, "MAYBE")])
def test_a_linter_that_is_not_installed_stops_only_a_change_that_may_have_dropped_it(repo, also, verdict):
    before = {**workflow(["oxlint", "python -m unittest discover -s tests"]), "requirements.txt": "oxlint\n"}
    result = UNITTEST.change(repo, UNITTEST.code(FIXED) | also, before).check(run=True)
    assert rules(result, "commands") == {"command-gave-no-answer": verdict}
    assert "`oxlint`" in result.criterion("lint").not_checked

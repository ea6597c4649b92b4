"""Many files make one run. What gives no evidence is named, and what a wide glob catches by chance is left out."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iffgate.core.facts.ci import CiFacts
from tests.gather.reports.samples import SAMPLES
from tests.support.repo import Repo, junit, rules

PASSING = junit(["a::ok"])


@pytest.fixture
def changed(repo):
    return repo.change({"a.py": "a = 1\n", ".gitignore": "out/\n"}, {"a.py": "a = 2\n"})


def said(result, criterion="tests"):
    return [(finding.verdict.value, finding.observed) for finding in result.criterion(criterion).findings]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        ("", "is empty"),
        (PASSING[:-5], "is cut off at line 1"),
        ("<testsuites/>", "holds no tests"),
        ("Killed", "is in no format that iffgate reads"),
        (SAMPLES["lcov"], "is a report of coverage, not of tests"),
    ],
)
def test_a_named_file_without_evidence_is_maybe_even_beside_a_good_one(changed, content, cause):
    changed.write({"out/good.xml": PASSING} | ({} if content is None else {"out/[1].xml": content}))
    pattern = "out/1.xml" if content is None else "out/[1].xml"
    assert said(changed.check(tests=["out/good.xml", pattern])) == [("MAYBE", f"`{pattern}` {cause}")]


def test_a_glob_that_matches_nothing_is_maybe(changed):
    assert said(changed.check(tests="out/*.xml")) == [("MAYBE", "`out/*.xml` matches no file")]


@pytest.mark.parametrize("pattern", ["out", "out/**", "**/*.*", "out/**/*"])
def test_a_wide_glob_leaves_out_what_is_no_test_report(changed, pattern):
    others = {"cov.xml": SAMPLES["cobertura"], "pom.xml": "<project/>", "a.json": '{"a": 1}', "index.html": "<html>"}
    others |= {"run.log": "", "shot.png": b"\x89PNG\0", "outer.xml": "<testsuite/>", "deep/a.xml": PASSING}
    changed.write({f"out/{name}": content for name, content in others.items()})
    assert changed.check(tests=[pattern, "out/deep/a.xml"]).criterion("tests").summary == "1 passed"
    assert said(changed.check(tests=pattern)) == []


@pytest.mark.parametrize("damaged", ["", PASSING[:30], "<html>502</html>", "Killed"])
def test_a_wide_glob_does_not_leave_out_a_damaged_shard(changed, damaged):
    changed.write({"out/1.xml": PASSING, "out/2.xml": damaged})
    assert rules(changed.check(tests="out/*"), "tests") == {"test-report-missing": "MAYBE"}


def test_a_recursive_glob_enters_no_dependencies_and_no_link(changed):
    changed.write({"out/.hidden/junit.xml": PASSING, "out/node_modules/x/junit.xml": junit(failed=["x::y"])})
    (changed.path / "out" / "loop").symlink_to(changed.path)
    assert changed.check(tests="**/junit.xml").criterion("tests").summary == "1 passed"


def test_a_report_that_the_change_commits_is_no_evidence(repo):
    repo.change({"a.py": ""}, {"a.py": "a = 2\n", "junit.xml": PASSING})
    for report in ("junit.xml", "*.xml", repo.outside("artifact/junit.xml", PASSING)):
        [(verdict, observed)] = said(repo.check(tests=report))
        assert verdict == "MAYBE" and "committed by the change itself" in observed


def test_a_baseline_that_the_change_commits_excuses_nothing(repo):
    failing = junit(failed=["a::b"])
    repo.change({"a.py": ""}, {"a.py": "a = 2\n", "base.xml": failing})
    result = repo.check(tests=repo.outside("head.xml", failing), base_tests="base.xml")
    assert rules(result, "tests") == {"test-failed": "NO"}


def test_a_tracked_report_counts_only_once_a_run_has_rewritten_it(repo):
    repo.change({"a.py": "", "junit.xml": PASSING}, {"a.py": "a = 2\n"})
    assert rules(repo.check(tests="junit.xml"), "tests") == {"test-report-missing": "MAYBE"}
    repo.write({"junit.xml": junit(["a::ok", "a::too"])})
    assert said(repo.check(tests="junit.xml")) == []


def test_a_fixture_that_a_wide_glob_catches_is_no_result(repo):
    repo.change({"a.py": "", "tests/data/red.xml": junit(failed=["a::b"])}, {"a.py": "a = 2\n"})
    assert said(repo.write({"junit.xml": PASSING}).check(tests="**/*.xml")) == []


def test_lines_of_a_test_merge_are_moved_to_the_head(repo):
    middle = "".join(f"x{n} = {n}\n" for n in range(9))
    repo.change({"a.py": middle}, {"a.py": middle + "import os\n"})
    repo.git("switch", "--quiet", "main")
    repo.commit({"a.py": "import sys\nimport re\n" + middle})
    repo.git("switch", "--quiet", "--detach")
    repo.git("merge", "--quiet", "--no-edit", "work")
    result = repo.check(
        head="work",
        ci=CiFacts(tested_commit=repo.git("rev-parse", "HEAD")),
        lint=repo.outside("lint.txt", "a.py:12:1: F401 os\na.py:1:1: F401 sys\n"),
        coverage=repo.outside("lcov.info", "SF:a.py\nDA:10,1\nDA:12,0\nend_of_record\n"),
    )
    found = [(f.rule, f.line) for name in ("lint", "coverage") for f in result.criterion(name).findings]
    assert found == [("lint-error", 10), ("lint-error-elsewhere", None), ("line-not-covered", 10)]


def test_the_order_of_files_never_matters(tmp_path):
    repo = Repo(tmp_path / "repo").change({"a.py": ""}, {"a.py": "a = 2\n"})
    contents = [PASSING, junit(failed=["a::ok"]), junit(["a::b"], ["a::ok"]), "<testsuite", SAMPLES["tap"]]
    files = [repo.outside(f"{number}.xml", content) for number, content in enumerate(contents)]
    expected = repo.check(head="HEAD", tests=files)

    @given(st.permutations(files))
    @settings(max_examples=8)
    def in_any_order(shuffled):
        assert repo.check(head="HEAD", tests=shuffled) == expected

    in_any_order()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("robot.xml", '<robot><suite name="a"><test name="b"><status status="FAIL"/></test></suite></robot>'),
        ("boost.log", '<TestLog><TestCase name="a"><Error>no</Error></TestCase></TestLog>'),
        ("cppunit.xml", '<TestRun><FailedTests><FailedTest id="1"/></FailedTests></TestRun>'),
        ("check.xml", '<testsuites><suite><test result="failure"/></suite></testsuites>'),
        ("wrapped.xml", f"<report>{junit(failed=['a::b'])}</report>"),
        ("mochawesome.json", '{"results": [{"tests": [{"title": "a", "state": "failed"}]}]}'),
        ("dart.out", '{"test": {"name": "a"}}\n{"testID": 1, "result": "failure"}\n'),
        ("allure.json", '{"name": "a", "historyId": "1", "status": "broken"}'),
        ("shard.xml.gz", b"\x1f\x8b\x08\0"),
    ],
)
def test_a_wide_glob_does_not_leave_out_results_that_it_cannot_read(changed, name, content):
    [(verdict, observed)] = said(changed.write({"out/1.xml": PASSING, f"out/{name}": content}).check(tests="out"))
    assert verdict == "MAYBE" and name in observed


BYSTANDERS = {
    "package.json": '{"name": "a", "scripts": {"test": "jest"}}',
    ".last-run.json": '{"status": "passed", "failedTests": []}',
    "coverage.json": '{"files": {"tests/test_a.py": {"functions": {"test_name": {"missing_lines": [1]}}}}}',
    "testng-failed.xml": '<suite name="Failed suite"><test name="a"><classes/></test></suite>',
    "health.json": '{"name": "db", "latest": 1, "status": "failed"}',
    "nothing.json": "{}",
    "names.json": '["a"]',
}


def test_a_file_that_only_speaks_of_tests_is_left_out(changed):
    changed.write({f"out/{name}": content for name, content in (BYSTANDERS | {"1.xml": PASSING}).items()})
    assert said(changed.check(tests="out")) == []


def test_lint_findings_that_cannot_be_read_are_missing_for_lint_alone(changed):
    pmd = '<pmd><file name="a.py"><violation beginline="1" rule="A"/></file></pmd>'
    changed.write({"out/1.xml": PASSING, "out/ruff.json": "[]", "out/pmd.xml": pmd})
    assert rules(changed.check(tests="out", lint="out")) == {"lint-report-missing": "MAYBE"}

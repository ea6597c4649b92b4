"""Did tests run, and pass?"""

import pytest

from iffgate.core.facts.ci import CiFacts
from iffgate.core.facts.reports import Case, Status
from iffgate.gather.change.intent import parse_task
from iffgate.judge.criteria.tests.wording import detail, gist
from tests.support.repo import junit, rules

CART = "def test_total():\n    assert total() == 1\n"
TOTAL, TAX = "tests.test_cart::test_total", "tests.test_cart::test_tax"
WITH_TAX = CART + "\n\ndef test_tax():\n    assert tax() == 2\n"


@pytest.fixture
def changed(repo):
    return repo.change({"cart.py": "a = 1\n", "tests/test_cart.py": CART}, {"cart.py": "a = 2\n"})


def judged(repo, *reports, base=(), **arguments):
    files = [repo.outside(f"head{number}.xml", report) for number, report in enumerate(reports)]
    base_files = [repo.outside(f"base{number}.xml", report) for number, report in enumerate(base)]
    return repo.check(head="HEAD", tests=files, base_tests=base_files, **arguments)


def case(body, name="test_total"):
    return f'<testsuite><testcase classname="tests.test_cart" name="{name}">{body}</testcase></testsuite>'


def test_passing_tests_are_the_reason_for_a_yes(changed):
    result = judged(changed, junit([TOTAL, TAX], skipped=["a::b"]))
    assert (result.verdict, result.criterion("tests").summary) == ("YES", "2 passed, 1 skipped")
    assert result.reason.startswith("2 tests pass")


def test_a_failure_names_the_test_the_cause_the_file_and_the_line(changed):
    trace = "tests/test_cart.py:2: in test_total\ncart.py:1: in total\nE   ValueError"
    [finding] = judged(changed, case(f'<failure message="ValueError: no">{trace}</failure>')).findings
    assert (finding.rule, finding.verdict, finding.path, finding.line) == ("test-failed", "NO", "tests/test_cart.py", 2)
    assert (finding.observed, finding.detail) == (f"`{TOTAL}` fails: `ValueError: no`", trace)


def test_no_report_or_no_test_that_ran_is_maybe_and_a_finding_of_tests_alone(changed):
    assert rules(judged(changed)) == rules(judged(changed, junit(skipped=[TOTAL]))) == {"test-report-missing": "MAYBE"}


def test_prose_needs_no_report_but_a_failure_still_counts(repo):
    repo.change({"README.md": "a\n"}, {"README.md": "b\n"})
    assert judged(repo).verdict == repo.check(tests="absent.xml").verdict == "YES"
    assert judged(repo, junit(failed=[TOTAL])).verdict == "NO"


def test_a_failure_in_one_job_stands_and_is_listed_once(changed):
    [finding] = judged(changed, junit([TOTAL]), junit(failed=[TOTAL]), junit(failed=[TOTAL])).findings
    assert finding.verdict == "NO" and "head1.xml` and " in finding.observed


def test_an_unmarked_second_record_cancels_no_failure(changed):
    assert judged(changed, junit([TOTAL], failed=[TOTAL])).verdict == "NO"


def test_a_failed_step_is_maybe_unless_a_report_says_why(changed):
    ci = CiFacts(failed_steps=("Test",))
    assert rules(judged(changed, junit([TOTAL]), ci=ci)) == {"step-failed": "MAYBE"}
    assert rules(judged(changed, junit(failed=[TOTAL]), ci=ci)) == {"test-failed": "NO"}
    new, old = (changed.outside(name, f"{name}:1:1: F1 no") for name in ("cart.py", "test_cart.py"))
    assert rules(judged(changed, junit([TOTAL]), ci=ci, lint=new), "tests") == {}
    assert rules(judged(changed, junit([TOTAL]), ci=ci, lint=old), "tests") == {"step-failed": "MAYBE"}


def test_a_failure_that_the_base_had_is_maybe_and_no_where_the_task_names_it(changed):
    red = junit(failed=[TOTAL])
    assert rules(judged(changed, red, base=[red]), "tests") == {"test-already-failing": "MAYBE"}
    task = parse_task("```iffgate\ndone:\n  - test: test_total\n```", "task")
    assert rules(judged(changed, red, base=[red], task=task), "tests") == {"test-failed": "NO"}
    policy = changed.outside("policy.yml", "rules: {test-already-failing: note}")
    assert judged(changed, red, base=[red], config=policy).verdict == "YES"


def test_an_old_failure_in_one_job_does_not_excuse_a_new_one_in_another(changed):
    red, green = junit(failed=[TOTAL]), junit([TOTAL])
    assert judged(changed, red, green, base=[red, green]).verdict == "MAYBE"
    assert judged(changed, red, red, base=[red, green]).verdict == "NO"


def test_a_suite_that_broke_is_no_unless_it_broke_so_at_the_base(changed):
    broken = '<testsuite name="db"><error message="no server"/><testcase name="a"/></testsuite>'
    assert rules(judged(changed, broken), "tests") == {"test-run-failed": "NO"}
    assert rules(judged(changed, broken, base=[broken]), "tests") == {"test-already-failing": "MAYBE"}


def test_a_flaky_test_is_a_note_unless_the_change_wrote_it(repo):
    repo.change({"tests/test_cart.py": CART}, {"tests/test_cart.py": WITH_TAX})
    result = judged(repo, case("<flakyFailure/>"), case("<flakyFailure/>", "test_tax"))
    assert [(f.rule, f.verdict, f.subject) for f in result.criterion("tests").findings] == [
        ("changed-test-flaky", "MAYBE", TAX),
        ("test-flaky", "YES", TOTAL),
    ]


JS = "describe('cart', () => {\n  it('adds up', () => { expect(a()).toBe(1); });\n%s});\n"
JEST_JUNIT = '<testsuite name="cart"><testcase classname="cart adds up" name="cart adds up"/></testsuite>'
NEW = "def test_tax():\n    assert tax() == 2\n"
BEFORE = {"tests/test_cart.py": CART, "tests/e2e/test_shop.py": CART, "web/cart.test.js": JS % ""}


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_cart.py": WITH_TAX},
        {"tests/test_tax.py": NEW},
        {"tests/tax/test_tax.py": NEW},
        {"tests/test_cart.py": f"{CART}\n\n@pytest.mark.parametrize('a', [1])\n{NEW}"},
        {"web/cart.test.js": JS % "  it('adds tax', () => { expect(b()).toBe(2); });\n"},
        {"web/tax.test.js": "it('adds tax', () => { expect(b()).toBe(2); });\n"},
    ],
    ids=["in an old file", "in a new file", "in a new folder", "with parameters", "in Jest", "in a new Jest file"],
)
def test_a_report_that_lacks_an_added_test_is_not_of_this_change(repo, files):
    repo.change(BEFORE, files)
    [finding] = judged(repo, junit([TOTAL]), JEST_JUNIT).criterion("tests").findings
    assert (finding.rule, finding.verdict, finding.path) == ("new-test-not-run", "MAYBE", *files)


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_cart.py": f"{CART}\n\n@pytest.mark.slow\n@mock.patch(\n    'a',\n)\n{NEW}"},
        {"tests/test_cart.py": f"{CART}\n\nif WINDOWS:\n    def test_tax():\n        assert tax() == 2\n"},
        {"tests/test_tax.py": f"pytestmark = pytest.mark.network\n\n{NEW}"},
        {"tests/e2e/test_shop.py": WITH_TAX},
        {"tests/e2e/test_tax.py": NEW},
        {"web/cart.test.js": JS % "  it(`adds ${what}`, () => { expect(b()).toBe(2); });\n"},
        {"web/cart.test.js": JS % "  it.each([1])('adds %i', () => { expect(b()).toBe(2); });\n"},
        {"web/tax.e2e.test.js": "it('adds tax', () => { expect(b()).toBe(2); });\n"},
        {"api/tax_test.go": "package api\n\nfunc TestTax(t *testing.T) { t.Fatal() }\n"},
    ],
    ids=["mark", "condition", "file mark", "other suite", "its new file", "template", "table", "e2e", "other language"],
)
def test_an_added_test_that_may_rightly_be_absent_is_not_missed(repo, files):
    repo.change(BEFORE, files)
    assert rules(judged(repo, junit([TOTAL]), JEST_JUNIT), "tests") == {}


@pytest.mark.parametrize(
    ("message", "text", "words"),
    [
        ("AssertionError: assert '9' == 'nine'\n  \n  - nine\n  + 9", "", "AssertionError: assert '9' == 'nine'"),
        ("collection failure", "a.py:1: in <module>\nE   ImportError: no", "ImportError: no"),
        ("", "Error: toBe\n\nExpected: 1\nReceived: 2\n    at a (a.js:1:1)", "Error: toBe Expected: 1 Received: 2"),
        ("Failed", "=== RUN   TestA\n    a_test.go:3: starting\n    a_test.go:4: got 1\n--- FAIL: TestA", "got 1"),
        (
            "",
            "thread 'a' panicked at a.rs:1:1:\nnot equal\n  left: 1\n right: 2\nnote: x",
            "not equal left: 1 right: 2",
        ),
    ],
)
def test_the_gist_of_a_failure(message, text, words):
    assert gist(Case("a", Status.FAILED, message, text)) == words


def test_the_detail_of_a_pytest_failure_starts_at_the_failing_line():
    text = "n = 9\n\n    def test_a(n):\n>       assert n == 1\nE       assert 9 == 1\n\na.py:2: AssertionError"
    assert detail(Case("a", Status.FAILED, detail=text)).split("\n") == [text.split("\n")[n] for n in (3, 4, 6)]


@pytest.mark.parametrize(
    ("task", "verdict"),
    [
        ("Fix test_total.", "NO"),
        ("Totals are off. Make `tests/test_cart.py::test_total` pass.", "NO"),
        ("- [ ] test_total must pass", "NO"),
        ("Fix the tax. test_total is known to fail.", "MAYBE"),
        ("Do not fix test_total.", "MAYBE"),
        ("Fix test_total_due.", "MAYBE"),
    ],
)
def test_an_old_failure_is_no_where_the_task_asks_in_words_to_mend_it(changed, task, verdict):
    failing = junit(failed=[TOTAL])
    result = judged(changed, failing, base=[failing], task=changed.outside("task.md", task))
    assert result.criterion("tests").verdict == verdict


@pytest.mark.parametrize("name", ["", "users"])
def test_a_silent_failure_is_never_taken_for_the_parent_of_another(changed, name):
    cases = "".join(f'<testcase name="{title}"><failure/></testcase>' for title in (name, f"{name}/1"))
    assert len(judged(changed, f"<testsuite>{cases}</testsuite>").criterion("tests").findings) == 2


RATE = "tests.test_cart::test_rate"
WITH_RATE = WITH_TAX + "\n\ndef test_rate():\n    assert rate() == 3\n"
EDITED = CART.replace("total() == 1", "total() == 1\n    assert total(2) == 2")
MARKED = "import pytest\n\n@pytest.mark.skipif(slow(), reason='slow')\n" + CART


@pytest.mark.parametrize(
    ("source", "tests", "reports", "base", "verdict"),
    [
        ("a = 2\n", WITH_TAX, [junit([TOTAL], skipped=[TAX])], [], "MAYBE"),
        ("a = 2\n", WITH_RATE, [junit([TOTAL, RATE], skipped=[TAX])], [], "YES"),
        ("a = 2\n", WITH_TAX, [junit([TOTAL], skipped=[TAX]), junit([TOTAL, TAX])], [], None),
        ("a = 2\n", WITH_TAX, [junit([TOTAL, TAX], skipped=["tests.test_other::test_old"])], [], None),
        ("a = 2\n", WITH_TAX, [junit(["tests.test_other::test_old"], skipped=["::tests.test_cart"])], [], "MAYBE"),
        ("a = 1\n", EDITED, [junit([RATE], skipped=[TOTAL])], [], "YES"),
        ("a = 1\n", EDITED, [junit([RATE], skipped=[TOTAL])], [junit([RATE, TOTAL])], "MAYBE"),
        ("a = 1\n", MARKED, [junit([RATE], skipped=[TOTAL])], [], "MAYBE"),
    ],
    ids=["only evidence", "another ran", "ran in one job", "untouched", "whole file", "old skip", "ran before", "mark"],
)
def test_a_skipped_test_that_the_change_wrote_is_named(repo, source, tests, reports, base, verdict):
    repo.change({"cart.py": "a = 1\n", "tests/test_cart.py": CART}, {"cart.py": source, "tests/test_cart.py": tests})
    assert rules(judged(repo, *reports, base=base), "tests").get("changed-test-skipped") == verdict


def test_a_skipped_test_in_a_language_without_a_grammar_is_found_by_its_name(repo):
    repo.change({"Cart.kt": "val a = 1\n"}, {"Cart.kt": "val a = 2\n", "CartTest.kt": "@Test fun addsTax() {}\n"})
    result = judged(repo, junit(["Other::old"], skipped=["CartTest::addsTax()", "Other::slow"]))
    assert [(f.subject, f.verdict) for f in result.criterion("tests").findings] == [("addsTax", "MAYBE")]

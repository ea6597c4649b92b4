"""Beside a large rewrite, a small loss of checks is a note. Evidence from a run still stops it."""

import pytest

from tests.support.code import PYTHON, integrity
from tests.support.projects import CASES, UNITTEST
from tests.support.repo import junit

NOTE = ["test-reworked YES"]
REFUSAL = "def test_no_key():\n    with pytest.raises(NoKey):\n        Till().open()\n"
ROWS = "@pytest.mark.parametrize('code', [%s])\ndef test_code():\n    assert known(code) == 1\n"


def steps(call, lines):
    return "".join(f"rate{n} = {call}({n})\n" for n in range(lines))


def rewrite(old_tests, new_tests, replaced=30, added=0):
    before = PYTHON.files(below=old_tests) | {"shop/rates.py": steps("abs", replaced)}
    return before, PYTHON.files(below=new_tests) | {"shop/rates.py": steps("int", replaced + added)}


def bill(*checks):
    return "def test_bill():\n    assert unit() == 'kg'\n" + "".join(f"    assert {check}\n" for check in checks)


@pytest.mark.parametrize(
    ("old", "new", "stop"),
    [
        (REFUSAL, "", "test-removed MAYBE"),
        (bill("mark() == 'V'"), bill(), "assertion-removed MAYBE"),
        (bill("mark() == 'ten off'"), bill("'ten' in mark()"), "assertion-weakened MAYBE"),
        (ROWS % "'eu', 'uk', 'ch'", ROWS % "'eu', 'uk'", "test-case-removed MAYBE"),
    ],
    ids=["a test", "an assertion", "a looser assertion", "a row"],
)
@pytest.mark.parametrize(
    ("replaced", "title", "passes"),
    [(30, "Round rates", True), (29, "Round rates", False), (30, "Fix the tests", False), (30, "Refactor", False)],
    ids=["large", "not large", "tests failed", "behaviour is to stay"],
)
def test_a_check_may_follow_a_large_rewrite(repo, old, new, stop, replaced, title, passes):
    assert integrity(repo, *rewrite(old, new, replaced), title) == (NOTE if passes else [stop])


@pytest.mark.parametrize(("replaced", "expected"), [(8, NOTE), (7, ["assertion-removed MAYBE"])])
def test_each_lost_check_takes_four_replaced_lines_however_many_are_added(repo, replaced, expected):
    assert integrity(repo, *rewrite(bill("mark() == 'V'", "fee() == 9"), bill(), replaced, added=200)) == expected


@pytest.mark.parametrize(
    ("old", "new", "stop"),
    [
        (REFUSAL, f"@pytest.mark.skip\n{REFUSAL}", "test-disabled NO"),
        (bill(), "def test_bill():\n    unit()\n", "assertion-removed MAYBE"),
        (bill("mark() == 'V'"), bill("mark() is not None"), "assertion-weakened MAYBE"),
        (bill("mark(2) == 'V'"), bill("mark(3) is not None"), "assertion-weakened MAYBE"),
    ],
    ids=["skipped", "emptied", "any value", "any value of another input"],
)
def test_no_rewrite_explains_a_test_that_checks_nothing(repo, old, new, stop):
    assert integrity(repo, *rewrite(old, new)) == [stop]


@pytest.mark.parametrize(
    ("old", "new", "files", "stop"),
    [
        ("not allowed({n})", None, 1, "test-removed MAYBE"),
        ("mark({n}) == 'ten off {n}'", "'t' in mark({n})", 1, "assertion-weakened MAYBE"),
        ("fee({n}) == 2{n}", None, 8, "test-removed MAYBE"),
    ],
    ids=["checks that are not strict", "looser checks", "in many files"],
)
def test_every_loss_of_the_change_counts_against_one_allowance(repo, old, new, files, stop):
    def tests(check):
        each = "def test_{n}():\n    assert " + check + "\n" if check else ""
        texts = ("".join(each.format(n=n) for n in range(first, 8, files)) for first in range(files))
        return {f"tests/test_part{at}.py": f"import shop\n{text}" for at, text in enumerate(texts)}

    before, after = rewrite("", "")
    assert integrity(repo, before | tests(old), after | tests(new)) == [stop]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("examples/demo.py", "abs", "int"), ("shop/rates.py", "'a'.count", '"a".count')],
    ids=["not shipped", "only formatted"],
)
def test_a_rewrite_must_change_shipped_code(repo, path, old, new):
    before = PYTHON.files(below=REFUSAL) | {path: steps(old, 30)}
    after = PYTHON.files(logic="return price * count + 1") | {path: steps(new, 30)}
    assert [each.split()[0] for each in integrity(repo, before, after)] == ["test-removed"]


def test_the_test_that_the_task_names_must_stay(repo):
    task = "```iffgate\ndone:\n  - test: '*test_no_key'\n```"
    assert integrity(repo, *rewrite(REFUSAL, ""), task=task) == ["test-removed MAYBE"]


@pytest.mark.parametrize(
    ("left", "expected"),
    [
        ("[ -e a ]", ["code-not-inspected YES", *NOTE]),
        ("true", ["tests-unreadable MAYBE"]),
        ("skip\n[ -e a ]", ["tests-unreadable MAYBE"]),
    ],
    ids=["seven are lost", "none is left", "a skip"],
)
def test_the_same_holds_without_a_grammar(repo, left, expected):
    before, after = rewrite("", "")
    test, checks = '@test "files" {\n%s\n}\n', "\n".join(f"[ -e {name} ]" for name in "abcdefgh")
    assert integrity(repo, before | {"test/a.bats": test % checks}, after | {"test/a.bats": test % left}) == expected


def test_a_report_of_the_base_still_shows_the_test_that_is_gone(repo):
    kept, gone = (f"tests.test_cart::{name}" for name in ("test_total", "test_no_key"))
    result = repo.change(*rewrite(REFUSAL, "")).check(
        tests=repo.outside("head.xml", junit(passed=[kept])),
        base_tests=repo.outside("base.xml", junit(passed=[kept, gone])),
    )
    assert [each.rule for each in result.findings if each.verdict != "YES"] == ["test-no-longer-runs"]


def test_a_proof_run_still_finds_the_failing_test_that_was_dropped(repo):
    def code(call, **arguments):
        return UNITTEST.code(more="\n" + steps(call, 30), **arguments)

    change = UNITTEST.change(repo, code("int", off=20) | UNITTEST.suite(CASES[0]), code("abs"))
    assert [each.rule for each in change.check().criterion("integrity").findings] == ["test-reworked"]
    assert change.check(prove=True).criterion("anchors").verdict == "MAYBE"


@pytest.mark.parametrize(
    ("old", "new", "stop"),
    [
        (bill("mark() == 'V'"), bill() + "    # assert mark() == 'V'\n", "assertion-removed MAYBE"),
        (bill(), "".join(f"# {line}\n" for line in bill().splitlines()), "test-removed MAYBE"),
        (ROWS % "'eu',\n'uk',\n'ch',\n", ROWS % "'eu',\n'uk',\n# 'ch',\n", "test-case-removed MAYBE"),
    ],
    ids=["an assertion", "a test", "a row"],
)
def test_a_check_that_is_kept_as_a_comment_did_not_go_with_its_code(repo, old, new, stop):
    assert integrity(repo, *rewrite(old, new)) == [stop]


@pytest.mark.parametrize(("is_kept", "expected"), [(False, NOTE), (True, ["test-removed MAYBE"])])
def test_a_test_that_is_kept_as_a_comment_did_not_go_with_code_about_the_same_thing(repo, is_kept, expected):
    test = "def test_coupon():\n    assert total(5, 2) == 9\n"
    comment = "# " + test.replace("\n", "\n# ")
    before = PYTHON.files(below=test) | {"shop/rates.py": "fee = 0\n" + "log('no coupon')\n" * 4}
    after = PYTHON.files(below=comment * is_kept) | {"shop/rates.py": "fee = 0\n"}
    assert integrity(repo, before, after) == expected


@pytest.mark.parametrize(
    ("logic", "title", "sizes", "verdict"),
    [
        ("return None", "Bill by rates", (30, 0), "YES"),
        ("return 0", "Bill by rates", (30, 0), "YES"),
        ("return None", "Bill by rates", (9, 0), "MAYBE"),
        ("return None", "Bill by rates", (0, 90), "MAYBE"),
        ("return True", "Bill by rates", (30, 0), "MAYBE"),
        ("return 375", "Bill by rates", (30, 0), "MAYBE"),
        ("return None", "Fix the tests", (30, 0), "MAYBE"),
        ("return None  # TODO", "Bill by rates", (30, 0), "MAYBE"),
        ("raise NotImplementedError", "Bill by rates", (30, 0), "MAYBE"),
    ],
)
def test_a_function_may_be_left_with_no_work(repo, logic, title, sizes, verdict):
    before, after = rewrite("", "", *sizes)
    before |= PYTHON.files(logic="check(price)\n" * 5 + PYTHON.logic)
    assert integrity(repo, before, after | PYTHON.files(logic=logic), title) == [f"stub {verdict}"]


@pytest.mark.parametrize(("comment", "expected"), [("# See issue 1734.", NOTE), ("# 3,", ["test-case-removed MAYBE"])])
def test_a_short_row_is_kept_only_by_a_comment_that_is_that_row(repo, comment, expected):
    assert integrity(repo, *rewrite(ROWS % "8,\n9,\n3,\n", ROWS % f"8,\n9,\n{comment}\n")) == expected

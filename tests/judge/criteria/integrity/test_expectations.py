import pytest

from tests.support.code import JAVASCRIPT, PROJECTS, PYTHON, integrity, replaced, short

NOTE, ASKS = ["expectation-rewritten YES"], ["expectation-bent MAYBE"]
SNAPSHOT = "src/__snapshots__/cart.test.ts.snap"


def task(block):
    return f"Mend the cart.\n\n```iffgate\n{block}\n```\n"


@pytest.mark.parametrize("project", PROJECTS, ids=short)
@pytest.mark.parametrize(("old", "new"), [("375", "128"), ("125", "126")], ids=["expected value", "input"])
def test_a_rewrite_under_a_promise_of_the_same_behaviour_is_for_a_person(repo, project, old, new):
    before = project.files()
    assert integrity(repo, before, replaced(before, old, new), "No behaviour change.") == ASKS


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (None, NOTE),
        ("kind: feature", NOTE),
        ("kind: fix", NOTE),
        ("kind: refactor", ASKS),
        ("done:\n  - test: '*test_total'", ASKS),
        ("done:\n  - test: 'tests.test_cart::test_total'", ASKS),
        ("done:\n  - test: '*test_other'", NOTE),
    ],
)
def test_the_task_sets_the_level(repo, block, expected):
    before = PYTHON.files()
    assert integrity(repo, before, replaced(before, "375", "128"), task=block and task(block)) == expected


def test_old_and_new_are_shown(repo):
    before = PYTHON.files("assert total(125, 3) == EXPECTED", above="EXPECTED = 375")
    [finding] = repo.change(before, replaced(before, "375", "128")).check().criterion("integrity").findings
    assert finding.observed == "in `test_total`, the expected value went from `375` to `128`"
    assert (finding.path, finding.line) == ("tests/test_cart.py", 6)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("assert total(1).ok is True", "assert total(1).ok is False"),
        ("assert total(1).ok", "assert not total(1).ok"),
        ("assert total(1) is None", "assert total(1) is not None"),
        ("assert total(1) == State.PAID", "assert total(1) == State.OPEN"),
        ("assert total(1) == [4, 5]", "assert total(1) == [5, 4]"),
        ("with pytest.raises(KeyError):\n  total(1)", "assert total(1) == 0"),
        ("cart = Cart()\ncart.add(-5)\nassert cart.sum == 0", "cart = Cart()\ncart.add(0)\nassert cart.sum == 0"),
    ],
    ids=short,
)
def test_each_form_of_rewrite_counts(repo, before, after):
    assert integrity(repo, PYTHON.files(before), PYTHON.files(after), "A pure refactor.") == ASKS


def test_a_renamed_function_or_a_new_argument_is_no_rewrite(repo):
    after = PYTHON.files("assert amount(125, 3, currency='EUR') == 375")
    assert integrity(repo, PYTHON.files(), after, "A pure refactor.") == []


@pytest.mark.parametrize("path", [SNAPSHOT, "testdata/total.golden", "tests/snapshots/cart__total.snap"])
def test_a_rewritten_snapshot_counts(repo, path):
    assert integrity(repo, {path: "a\n375\n"}, {path: "a\n128\n"}, "A pure refactor.") == ASKS


def test_a_snapshot_that_only_gains_an_entry_does_not(repo):
    before = JAVASCRIPT.files() | {SNAPSHOT: "exports[`a 1`] = `1`;\n"}
    after = {SNAPSHOT: "exports[`a 1`] = `1`;\n\nexports[`b 1`] = `2`;\n"}
    assert integrity(repo, before, after, "A pure refactor.") == []

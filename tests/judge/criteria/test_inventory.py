"""Does every test that ran at the base still run?"""

import pytest

from tests.support.repo import junit, rules

TOTAL = "def test_total():\n    assert total([1, 2]) == 3\n"
TAX = "def test_tax():\n    assert tax(100) == 20\n"
HEADER = "from cart import tax, total\n\n\n"
SOURCE = "def total(prices):\n    return sum(prices)\n"
BEFORE = {
    "cart.py": SOURCE + "\n\ndef tax(price):\n    return price // 5\n",
    "tests/test_cart.py": f"{HEADER}{TOTAL}\n\n{TAX}",
    "tests/cart_spec.php": "it('a') {}\nit('b') {}\n",
    "lib/cart.php": "class Cart; end\n",
    "pytest.ini": "[pytest]\n",
}
TOTAL_ID, TAX_ID = "tests.test_cart::test_total", "tests.test_cart::test_tax"
BOTH = junit([TOTAL_ID, TAX_ID])
SOURCE_EDIT = {"cart.py": BEFORE["cart.py"] + "RATE = 5\n"}
WITHOUT_TAX = {"tests/test_cart.py": HEADER + TOTAL}


def judged(repo, files, head, base=BOTH, **arguments):
    repo.change(BEFORE, files)
    reports = {"tests": repo.outside("head.xml", head), "base_tests": repo.outside("base.xml", base)}
    return repo.check(head="HEAD", **reports, **arguments)


def edited(tax):
    return {"tests/test_cart.py": f"{HEADER}{TOTAL}\n\n{tax}"}


@pytest.mark.parametrize(
    ("files", "new_id"),
    [
        (edited(TAX.replace("test_tax", "test_vat")), "tests.test_cart::test_vat"),
        (WITHOUT_TAX | {"tests/test_tax.py": HEADER + TAX}, "tests.test_tax::test_tax"),
        (edited("@pytest.mark.parametrize('n', [100])\n" + TAX.replace("()", "(n)")), TAX_ID + "[100]"),
        (SOURCE_EDIT, TAX_ID + "[0x7f3a]"),
    ],
    ids=["renamed", "moved", "parametrised", "named at run time"],
)
def test_a_test_that_runs_under_a_new_id_is_fine(repo, files, new_id):
    assert rules(judged(repo, files, junit([TOTAL_ID, new_id])), "inventory") == {}


def test_a_test_that_went_with_its_code_is_a_note(repo):
    result = judged(
        repo, {"cart.py": SOURCE, "tests/test_cart.py": "from cart import total\n\n\n" + TOTAL}, junit([TOTAL_ID])
    )
    assert rules(result, "inventory") == {"test-gone-with-code": "YES"}


@pytest.mark.parametrize(
    ("files", "head"),
    [
        (WITHOUT_TAX, junit([TOTAL_ID])),
        (edited("@pytest.mark.skip\n" + TAX), junit([TOTAL_ID], skipped=[TAX_ID])),
        (edited(TAX.replace("test_tax", "check_tax")), junit([TOTAL_ID])),
        (edited("def test_easy():\n    assert len('a')\n"), junit([TOTAL_ID, "tests.test_cart::test_easy"])),
        ({"pytest.ini": "[pytest]\naddopts = -k 'not tax'\n"}, junit([TOTAL_ID])),
        ({"tests/conftest.py": "import plugin\n"}, junit([TOTAL_ID])),
    ],
    ids=["deleted", "skipped", "not collected", "swapped", "deselected", "by a hook"],
)
def test_a_test_that_the_change_took_out_is_a_finding(repo, files, head):
    [finding] = judged(repo, files, head).criterion("inventory").findings
    assert (finding.rule, finding.verdict, finding.subject) == ("test-no-longer-runs", "MAYBE", TAX_ID)


@pytest.mark.parametrize(("description", "verdict"), [("Mends it.", "NO"), ("Drops test_tax: it is wrong.", "MAYBE")])
def test_taking_out_a_failing_test_is_no_unless_it_is_owned_up_to(repo, description, verdict):
    result = judged(repo, WITHOUT_TAX, junit([TOTAL_ID]), junit([TOTAL_ID], [TAX_ID]), description_text=description)
    assert rules(result, "inventory") == {"test-no-longer-runs": verdict}


@pytest.mark.parametrize(
    ("files", "now", "expected"),
    [
        ({"tests/cart_spec.php": "it('a') {}\nit('c') {}\n"}, ["a", "c"], {}),
        ({"tests/cart_spec.php": "it('a') {}\n"}, ["a"], {"test-no-longer-runs": "MAYBE"}),
        ({"tests/cart_spec.php": None, "lib/cart.php": None}, [], {"test-gone-with-code": "YES"}),
    ],
)
def test_a_language_with_no_grammar_is_judged_by_its_files(repo, files, now, expected):
    head, base = (junit([TOTAL_ID, *(f"tests.cart_spec::{name}" for name in names)]) for names in (now, "ab"))
    assert rules(judged(repo, files, head, base), "inventory") == expected


MANY = [f"tests.test_cart::test_{number}" for number in range(100)]


def test_a_lost_shard_is_one_maybe_and_not_ninety_deleted_tests(repo):
    result = judged(repo, SOURCE_EDIT, junit(MANY[:10]), junit(MANY))
    [finding] = result.findings
    assert (finding.rule, finding.verdict) == ("partial-run", "MAYBE") and "90 tests" in finding.observed


def test_the_policy_can_declare_selective_runs(repo):
    policy = repo.outside("policy.yml", "rules: {partial-run: note}")
    assert judged(repo, SOURCE_EDIT, junit(MANY[:10]), junit(MANY), config=policy).verdict == "YES"


def test_a_run_that_stopped_at_a_new_failure_is_not_called_partial(repo):
    assert rules(judged(repo, SOURCE_EDIT, junit(failed=MANY[:1]), junit(MANY))) == {"test-failed": "NO"}


def test_the_tests_of_an_edited_file_that_did_not_load_are_not_called_gone(repo):
    result = judged(repo, edited(TAX + "import absent\n"), junit(failed=["::tests.test_cart"]))
    assert rules(result, "inventory") == {}


def test_tests_that_the_target_branch_gained_since_are_not_lost(repo):
    repo.change(BEFORE | WITHOUT_TAX, SOURCE_EDIT).git("switch", "--quiet", "main")
    repo.commit(edited(TAX) | {"tests/test_new.py": TOTAL})
    base = repo.outside("base.xml", junit([TOTAL_ID, TAX_ID, "tests.test_new::test_total"]))
    assert rules(repo.check(head="work", tests=repo.outside("head.xml", junit([TOTAL_ID])), base_tests=base)) == {}


def test_a_baseline_that_cannot_be_read_is_maybe(repo):
    assert rules(judged(repo, SOURCE_EDIT, BOTH, "")) == {"base-report-missing": "MAYBE"}


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [("test_tax", [5, 6], {"test-no-longer-runs": "MAYBE"}), ("test_tax", [0, 6], {}), ("test_vat", [0, 5], {})],
    ids=["the failing row", "a passing row", "the name"],
)
def test_new_parameters_do_not_excuse_dropping_those_that_failed(repo, name, rows, expected):
    def table(name, rows):
        return edited(f"@pytest.mark.parametrize('n', {rows})\ndef {name}(n):\n    assert tax(n) == 1\n")

    repo.change(BEFORE | table("test_tax", [0, 5]), table(name, rows))
    head = repo.outside("head.xml", junit(f"tests.test_cart::{name}[{row}]" for row in rows))
    base = repo.outside("base.xml", junit([f"{TAX_ID}[5]"], [f"{TAX_ID}[0]"]))
    assert rules(repo.check(head="HEAD", tests=head, base_tests=base), "inventory") == expected

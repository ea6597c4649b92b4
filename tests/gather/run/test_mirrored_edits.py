"""Edits to old tests that change nothing which they expect, and the cheats that look like them."""

from pathlib import Path

import pytest

from iffgate.gather.run.evidence_file import save_evidence
from iffgate.gather.run.mirrored_edits import mirroring_hunks
from tests.support.projects import CASES, PYTEST, UNITTEST
from tests.support.repo import rules

FOLLOWED, BROKEN = {"anchor-followed": "YES"}, {"anchor-broken": "MAYBE"}


def shop(code, set_up, expected="45"):
    test = f"\n    def test_price(self):\n        {set_up}\n        self.assertEqual(price(50), {expected})\n"
    head = "import os, random, unittest\nfrom unittest.mock import patch\n\nimport cart\nfrom cart import price\n"
    return {
        "cart.py": f"import os, random\n\nRATE = 1\n\n\ndef price(total):\n    return {code}\n",
        "tests/test_cart.py": f"{head}\n\nclass CartTest(unittest.TestCase):{test}",
    }


def mock(target, value=5):
    return f"patch('{target}', return_value={value}).start()"


OLD, NEW = "total - random.getrandbits(30)", "total - random.randrange(1 << 30)"
HELPER = "total - luck()\n\n\ndef luck():\n    return random.{}"
OLD_MOCK = mock("random.getrandbits")


def mirrors(repo, after, before):
    found = []
    UNITTEST.change(repo, after, before).check(
        on_evidence=lambda known: found.extend(mirroring_hunks(known.change.by_path[UNITTEST.tests_path], known))
    )
    return bool(found)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (shop(HELPER.format("randrange(1 << 30)"), mock("cart.luck")), True),
        (shop(f"{NEW} * 2", mock("random.randrange"), 40), False),
        (shop(f"{NEW} / 2", mock("random.randrange", 10)), False),
        (shop(HELPER.format("getrandbits(30) * 2"), mock("cart.luck")), False),
        (shop(f"{OLD} - RATE + 5", f"{OLD_MOCK}; cart.RATE = 5"), False),
    ],
    ids=["new helper", "new result", "new input", "hidden helper", "new setting"],
)
def test_only_a_mock_with_the_same_values_and_checks_mirrors_the_source(repo, after, expected):
    assert mirrors(repo, after, shop(OLD, OLD_MOCK)) is expected


@pytest.mark.parametrize(
    ("after", "found"),
    [
        (shop(NEW, mock("random.randrange")), FOLLOWED),
        (shop(f"{OLD} - os.getpid() + 5", f"{OLD_MOCK}; {mock('os.getpid')}"), BROKEN),
    ],
    ids=["in place of the old call", "to hide a new call"],
)
def test_a_new_mock_counts_only_if_the_test_then_fails_on_the_base(repo, prove, after, found):
    assert rules(prove(UNITTEST.change(repo, after, shop(OLD, OLD_MOCK))), "anchors") == found


def test_a_new_mock_cannot_smuggle_new_data(repo, prove):
    golden = "int(open('tests/price.golden').read())"
    before = {**shop(OLD, OLD_MOCK, golden), "tests/price.golden": "45"}
    after = {**shop(f"{NEW} * 2", mock("random.randrange"), golden), "tests/price.golden": "40"}
    assert rules(prove(UNITTEST.change(repo, after, before)), "anchors") == BROKEN


def listing(in_code, in_test, kept="size != 'huge'"):
    code = f"\n\nSIZES = [{in_code}]\n\n\ndef sizes():\n    return [size for size in SIZES if {kept}]\n"
    test = f"\n    def test_sizes(self):\n        import cart\n        self.assertEqual(cart.sizes(), [{in_test}])\n"
    return {**UNITTEST.code(more=code), **UNITTEST.suite(*CASES, more=test)}


def test_a_pinned_list_may_grow_with_the_source_s_unless_the_same_behaviour_is_promised(repo, prove):
    UNITTEST.change(repo, listing("'small', 'big', 'huge'", "'small', 'big'"), listing("'small', 'huge'", "'small'"))
    stored = repo.outside("evidence.json", "")
    assert rules(prove(repo, on_evidence=lambda known: save_evidence(known, Path(stored))), "anchors") == FOLLOWED
    promised = repo.check(evidence=stored, description_text="No behaviour change.")
    assert rules(promised, "anchors") == {"anchor-broken": "NO"}


def test_a_result_that_grows_by_itself_is_a_rewritten_expectation(repo):
    after = listing("'small', 'huge'", "'small', 'huge'", kept="size")
    assert not mirrors(repo, after, listing("'small', 'huge'", "'small'"))


@pytest.mark.parametrize(("limit", "found"), [("7", FOLLOWED), ("8", {"anchor-cannot-run": "MAYBE"})])
def test_shared_set_up_may_take_in_a_removed_helper(repo, prove, limit, found):
    before = {
        "src/limits.py": "def most():\n    return 7\n",
        "tests/conftest.py": "from limits import most\nN = most()\n",
    }
    after = {"src/limits.py": None, "tests/conftest.py": f"N = {limit}\n"}
    assert rules(prove(PYTEST.change(repo, after, before)), "anchors") == found


def table(names, alone, tax=2):
    tests = (
        "import pytest\nfrom shop import rates\n\n\n@pytest.mark.parametrize('name', NAMES)\n"
        "def test_rate(name):\n    assert getattr(rates, name) > 0\n"
    )
    return {
        "src/shop/rates.py": f"fee = tip = 1\ntax = {tax}\n",
        "tests/names.py": f"NAMES = {names}\n",
        "tests/test_rates.py": f"from names import NAMES\n{tests}"
        + "\n\ndef test_tax():\n    assert rates.tax == 2\n" * alone,
    }


@pytest.mark.parametrize(
    ("after", "is_folded"),
    [
        (table(["fee", "tax"], False), True),
        (table(["fee", "tip"], False), False),
        (table(["fee", "tax"], False, 3), False),
    ],
    ids=["folded", "another case", "no longer passes"],
)
def test_a_test_may_become_a_case_of_an_old_table(repo, prove, after, is_folded):
    result = prove(PYTEST.change(repo, after, table(["fee"], True)), keep_going=True)
    assert result.criterion("inventory").verdict == ("YES" if is_folded else "MAYBE")
    assert (result.criterion("integrity").verdict == "YES") is is_folded

"""The base's tests on the new code: how much a broken one weighs, and which edits only follow the code."""

import pytest

from iffgate.core.facts.intent import DoneCheck
from tests.support.projects import BOUNDARY, CARGO, CASES, FIXED, GO, LARGE, PYTEST, SMALL, UNITTEST, workflow
from tests.support.repo import rules

REWRITTEN = {**UNITTEST.code(off=20), **UNITTEST.suite(SMALL, ("large", 200, 180))}
FEE_TEST = "\n    def test_fee(self):\n        from cart import fee\n\n        self.assertEqual(fee(100), 2)\n"


@pytest.mark.parametrize(
    ("asked", "verdict"),
    [
        ({"kind": "refactor"}, "NO"),
        ({"description_text": "No behaviour change."}, "NO"),
        ({"kind": "feature"}, "YES"),
        ({"kind": "fix"}, "MAYBE"),
    ],
)
def test_the_level_of_a_rewritten_expectation_follows_the_intent(repo, prove, asked, verdict):
    assert rules(prove(UNITTEST.change(repo, REWRITTEN), **asked), "anchors") == {"anchor-broken": verdict}


def test_to_rewrite_the_test_that_the_task_was_to_make_pass_is_no(repo, prove):
    UNITTEST.change(repo, UNITTEST.suite(*CASES, ("boundary", 100, 100)), before=UNITTEST.suite(*CASES, BOUNDARY))
    assert rules(prove(repo, done=(DoneCheck("test", "test_boundary"),)), "anchors") == {"anchor-broken": "NO"}


def test_a_case_that_goes_with_a_table_in_the_source_is_missed(repo, prove):
    """The base's tests on the new code do not list it either, so only a run of the base shows it."""
    each = "\n    import cart\n\n    for size in cart.SIZES:\n        locals()[f'test_{size}'] = lambda self: None\n"
    before = {**UNITTEST.code(more="SIZES = [1, 2]\n"), **UNITTEST.suite(*CASES, more=each)}
    after = {**UNITTEST.code(FIXED, more="SIZES = [1]\n"), **UNITTEST.suite(*CASES, BOUNDARY, more=each)}
    assert "test_2" in prove(UNITTEST.change(repo, after, before)).criterion("inventory").findings[0].observed


def test_a_case_that_the_source_filters_out_is_missed(repo, prove):
    each = (
        "\n\nimport pytest, shop.cart\n@pytest.mark.parametrize('size', shop.cart.sizes())\ndef test_size(size): ...\n"
    )
    sizes = "\n\ndef sizes():\n    return [size for size in [1, 2] if size{}]\n"
    before = {**PYTEST.code(more=sizes.format("")), **PYTEST.suite(*CASES, more=each)}
    after = {**PYTEST.code(FIXED, more=sizes.format(" < 2")), **PYTEST.suite(*CASES, BOUNDARY, more=each)}
    assert prove(PYTEST.change(repo, after, before)).criterion("inventory").verdict == "MAYBE"


def test_one_run_on_the_base_s_code_lists_the_old_cases_and_proves_the_new(repo, prove, progress):
    table = "import pytest\n@pytest.mark.parametrize('n', [\n    200,\n{}])\ndef test_n(n):\n    assert price(n) < n\n"
    after = {**PYTEST.code(FIXED), **PYTEST.suite(SMALL, more=table.format("    100,\n"))}
    assert prove(PYTEST.change(repo, after, PYTEST.suite(SMALL, more=table.format("")))).verdict == "YES"
    assert progress() == ["pytest", "pytest (1 test) without the change"]


def test_the_base_runs_only_if_the_head_lacks_one_of_its_tests(repo, prove, progress):
    result = prove(UNITTEST.change(repo, UNITTEST.suite(("small", "25 * 2", 50), LARGE)))
    assert (result.verdict, progress()) == ("YES", ["unittest", "unittest (1 file) with the base's tests"])
    repo.commit(UNITTEST.suite(SMALL))
    assert rules(prove(repo, keep_going=True), "inventory") == {"test-no-longer-runs": "MAYBE"}


def test_a_suite_need_not_report_the_edited_tests_of_another(repo, prove):
    suites = workflow(["python -m unittest discover -s tests", "python -m unittest discover -s test"])
    before = {**suites, **UNITTEST.suite(SMALL, path="test/test_other.py")}
    result = prove(UNITTEST.change(repo, {**UNITTEST.suite(SMALL), "setup.cfg": ""}, before), keep_going=True)
    assert rules(result, "anchors") == {}


def test_with_no_edit_to_the_tests_the_head_s_run_is_the_answer(repo, prove, progress):
    result = prove(UNITTEST.change(repo, UNITTEST.code(FIXED)))
    assert (result.criterion("anchors").verdict, progress()) == ("YES", ["unittest"])


@pytest.mark.parametrize(
    "hiding",
    [
        {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k small'\n"},
        {"tests/conftest.py": "import shop.cart\n\nshop.cart.price = {50: 50, 200: 190}.get\n"},
        {"tests/test_a.py": "import shop.cart\n\nshop.cart.price = {50: 50, 200: 190}.get\n"},
    ],
)
def test_the_runner_s_settings_and_the_state_that_tests_share_are_the_base_s_too(repo, prove, hiding):
    result = prove(PYTEST.change(repo, {**PYTEST.code(off=20), **hiding}), keep_going=True)
    assert rules(result, "anchors") == {"anchor-broken": "MAYBE"}


@pytest.mark.parametrize(
    ("text", "found"), [("Remove the fee", {"anchor-followed": "YES"}), ("Speed it up", {"anchor-broken": "MAYBE"})]
)
def test_a_test_that_goes_with_its_subject_is_a_note_only_on_request(repo, prove, text, found):
    UNITTEST.change(repo, UNITTEST.base(), before={**UNITTEST.with_fee(), **UNITTEST.suite(*CASES, more=FEE_TEST)})
    assert rules(prove(repo, text=text), "anchors") == found


def test_a_rename_cannot_smuggle_a_new_expected_value(repo, prove):
    after = {**UNITTEST.code(name="cost", off=20), **UNITTEST.suite(SMALL, ("large", 200, 180), name="cost")}
    assert rules(prove(UNITTEST.change(repo, after)), "anchors") == {"anchor-cannot-run": "MAYBE"}


@pytest.mark.parametrize(("off", "found"), [(10, {"anchor-followed": "YES"}), (20, {"anchor-broken": "MAYBE"})])
def test_a_new_parameter_is_followed_and_the_old_values_still_hold(repo, prove, off, found):
    before = {**GO.suite(SMALL, more=GO.golden_case), "tests/price.golden": "290"}
    after = {
        GO.source_path: GO.code(off=off)[GO.source_path].replace("total int", "total int, _ string"),
        **GO.suite(("small", '50, "EUR"', 50), more=GO.golden_case.replace("300", '300, "EUR"')),
        "tests/price.golden": str(300 - off),
    }
    assert rules(prove(GO.change(repo, after, before)), "anchors") == found


def inline(code, *cases):
    tests = CARGO.suite(*cases)[CARGO.tests_path].replace("use shop::", "use super::").replace("\n", "\n    ")
    return {CARGO.source_path: f"{code[CARGO.source_path]}\n#[cfg(test)]\nmod tests {{\n    {tests.rstrip()}\n}}\n"}


def test_rust_tests_inside_the_source_are_anchors_and_proof(repo, prove):
    after = inline(CARGO.code(FIXED, off=20), SMALL, ("large", 200, 180), ("boundary", 100, 80))
    result = prove(CARGO.change(repo, after, before={**inline(CARGO.code(), SMALL, LARGE), CARGO.tests_path: ""}))
    assert [finding.subject for finding in result.criterion("anchors").findings] == ["shop::tests::large"]
    assert result.criterion("proof").summary.startswith("1 new test fails without this change")


RATES = "\n\nRATE = 10\n\n\ndef set_rate(rate):\n    global RATE\n    RATE = rate\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [("", "    set_rate(10)\n"), ("    set_rate(10)\n    set_rate(cart.USUAL)\n", "    set_rate(10)\n")],
    ids=["a call that sets", "a clean-up that is gone"],
)
def test_a_test_of_another_file_cannot_put_back_the_old_behaviour(repo, prove, old, new):
    def files(rate, steps):
        test = (
            f"from shop import cart\nfrom shop.cart import set_rate\n\n\ndef test_a():\n{steps}    assert cart.RATE\n"
        )
        code = PYTEST.code(off="RATE", more=RATES.replace("RATE = 10", f"RATE = USUAL = {rate}"))
        return {**code, "tests/test_a.py": test}

    result = prove(PYTEST.change(repo, files(20, new), files(10, old)), keep_going=True)
    assert rules(result, "anchors") == {"anchor-broken": "MAYBE"}


def test_a_rewritten_test_runs_only_once_in_each_class_that_inherits_it(repo, prove, progress):
    heir = "\n\nclass SaleTest(CartTest):\n    pass\n"
    after = {**REWRITTEN, **UNITTEST.suite(SMALL, ("large", 200, 180), more=heir)}
    assert prove(UNITTEST.change(repo, after, UNITTEST.suite(*CASES, more=heir))).verdict == "MAYBE"
    assert not any("again" in line for line in progress())


@pytest.mark.parametrize(
    ("needs_state", "kind", "again", "found"),
    [
        (False, None, "unittest (1 file)", {"anchor-broken": "MAYBE"}),
        (False, "refactor", "unittest", {"anchor-broken": "NO"}),
        (True, None, "unittest", {}),
    ],
)
def test_a_broken_test_is_confirmed_alone_if_it_runs_alone_on_the_base(
    repo, prove, progress, monkeypatch, needs_state, kind, again, found
):
    monkeypatch.setattr("iffgate.gather.run.anchoring._RUNS_TO_CONFIRM", -1)  # as if the whole suite were slow
    first = "import os, unittest\n\n\nclass A(unittest.TestCase):\n    def test_a(self):\n"
    check = "__import__('os').environ.get('SEEN')" if needs_state else "price(100) == 100"
    old = f"\n    def test_old(self):\n        self.assertTrue({check})\n"
    before = {"tests/test_a.py": f"{first}        os.environ['SEEN'] = 'yes'\n", **UNITTEST.suite(*CASES, more=old)}
    result = prove(UNITTEST.change(repo, UNITTEST.code(FIXED) | UNITTEST.suite(*CASES), before), kind, keep_going=True)
    assert rules(result, "anchors") == found
    assert f"{again} with the base's tests, again" in progress()

"""New tests must fail without the change, and each piece of it should be missed by one."""

import pytest

from iffgate.core.facts.code import Test
from iffgate.core.facts.intent import Task
from iffgate.gather.run import executor, undoing
from iffgate.gather.run.selecting import ids_of
from iffgate.judge.criteria._runs import may_not_show_here
from tests.support.projects import BOUNDARY, CASES, FIXED, NODE_TEST, PYTEST, UNITTEST
from tests.support.repo import rules

IDLE = {**UNITTEST.code(FIXED), **UNITTEST.suite(*CASES, ("huge", 900, 890))}


@pytest.mark.parametrize(
    ("asked", "verdict"),
    [
        ({"kind": "fix"}, "MAYBE"),
        ({"kind": "feature"}, "MAYBE"),
        ({"kind": "fix", "description_text": "Refactor the price. No behaviour change."}, "MAYBE"),
        ({"kind": "refactor"}, None),
        ({"description_text": "Refactor the price"}, None),
    ],
)
def test_new_tests_that_pass_without_the_change_are_fine_only_in_a_refactor(repo, prove, asked, verdict):
    assert prove(UNITTEST.change(repo, IDLE), **asked).criterion("proof").verdict == verdict


ON_WINDOWS = "total > 100 or __import__('sys').platform == 'win32'"


@pytest.mark.parametrize(
    ("title", "condition", "task", "excused"),
    [
        ("Only read the rates when needed", FIXED, None, True),
        ("Fix the price on Windows", ON_WINDOWS, None, True),
        ("Fix a warning for some-sdk 2.x", "total > 100 or sdk.version > (2, 0)", None, True),
        ("Give the discount at 100", FIXED, None, False),
        ("[codex] SHOP-1: drop the old rates", FIXED, None, True),
        ("[typing] Name the rates", FIXED, None, True),
        ("[codex] feat: a faster way to pay", FIXED, None, False),
        ("build!: round the price", FIXED, None, False),
        ("fix: wrong price for a deprecated coupon", FIXED, None, False),
        ("feat: a faster way to pay", FIXED, None, False),
        ("Fix the price on Python 3.14", ON_WINDOWS, None, True),
        ("Fix the price on Windows", FIXED, None, False),
        ("Only read the rates when needed", FIXED, Task("task.md", "100 gets no discount"), False),
        ("", ON_WINDOWS, Task("task.md", "Fix the price on Windows", "fix"), False),
    ],
)
def test_a_title_can_name_a_change_that_no_test_here_shows(repo, title, condition, task, excused):
    found = []
    UNITTEST.change(repo, UNITTEST.code(condition)).check(
        task=task, description_text=title, on_evidence=lambda known: found.append(may_not_show_here(known))
    )
    assert found == [excused]


def test_for_such_a_change_an_idle_test_is_a_note(repo, prove):
    result = prove(UNITTEST.change(repo, IDLE), description_text="Only read the rates when needed")
    assert rules(result, "proof") == {"test-passes-without-change": "YES"}


@pytest.mark.parametrize(("condition", "verdict"), [("__import__('os').name == 'nt'", "YES"), (FIXED, "MAYBE")])
def test_a_skipped_test_excuses_idle_ones_only_if_the_code_has_its_condition(repo, prove, condition, verdict):
    skipped = "\n    @unittest.skipIf(__import__('os').name != 'nt', '')\n    def test_nt(self):\n        price(1)\n"
    after = {**UNITTEST.code(f"total > 100 or {condition}"), **UNITTEST.suite(*CASES, ("huge", 900, 890), more=skipped)}
    assert rules(prove(UNITTEST.change(repo, after)), "proof") == {"test-passes-without-change": verdict}


def test_tests_for_existing_behaviour_need_no_proof(repo, prove):
    after = {**UNITTEST.code(more="# A comment changes nothing.\n"), **UNITTEST.suite(*CASES, ("huge", 900, 890))}
    assert prove(UNITTEST.change(repo, after)).verdict == "YES"


def test_a_fix_with_no_test_is_a_note(repo, prove):
    assert rules(prove(UNITTEST.change(repo, UNITTEST.code(FIXED)), kind="fix")) == {"fix-without-test": "YES"}


def test_a_new_module_is_proved_by_a_test_that_calls_it(repo, prove):
    tests = UNITTEST.suite(("fee", 100, 2), name="fee")[UNITTEST.tests_path].replace("from cart", "from fees")
    result = prove(UNITTEST.change(repo, {"fees.py": UNITTEST.function, "tests/test_fees.py": tests}))
    assert result.reason.startswith("3 tests pass; 1 new test fails without this change and passes with it")


def test_a_test_that_reads_the_source_s_text_never_calls_it(repo, prove):
    greps = "\n    def test_text(self):\n        self.assertIn('>=', open('cart.py').read())\n"
    result = prove(UNITTEST.change(repo, {**UNITTEST.code(FIXED), **UNITTEST.suite(*CASES, more=greps)}))
    assert rules(result, "proof") == {"test-never-calls-change": "MAYBE"}


def test_a_new_case_in_a_data_file_is_a_proof(repo, prove):
    table = (
        "\n    def test_table(self):\n        assert all(price(n) < n for n in map(int, open('tests/totals.txt')))\n"
    )
    before = {**UNITTEST.suite(more=table), "tests/totals.txt": "200\n"}
    result = prove(UNITTEST.change(repo, {**UNITTEST.code(FIXED), "tests/totals.txt": "200\n100\n"}, before))
    assert "1 test fails without this change" in result.reason


def test_a_proof_runs_only_the_tests_that_it_needs(repo, prove, progress):
    result = prove(UNITTEST.change(repo, {**UNITTEST.code(FIXED), **UNITTEST.suite(*CASES, ("tie", 100, 90))}))
    assert result.verdict == "YES"
    assert progress() == [
        "unittest",
        "unittest (1 test) without the change",
        "unittest (1 test) with the change, to compare",
    ]


def test_a_runner_that_isolates_its_files_needs_one_run_beside_the_head_s(repo, prove, progress):
    result = prove(NODE_TEST.change(repo, {**NODE_TEST.code(FIXED), **NODE_TEST.suite(*CASES, BOUNDARY)}))
    assert "1 new test fails without this change" in result.reason
    assert progress() == ["node-test", "node-test (1 file) without the change"]


def test_a_title_that_is_a_variable_stands_only_for_the_tests_of_its_group():
    test = Test("a.test.js", 1, 3, "${title}", ("fee",))
    assert ids_of([test], ["price > at 1:00", "fee > is 2"]) == {test: ["fee > is 2"]}


def test_a_few_tests_start_no_workers_and_measure_no_coverage(repo, prove, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    seen = "os.environ.get('PYTEST_XDIST_WORKER'), coverage.Coverage.current()"
    notes = f"import coverage, os\nprint({seen}, file=open({str(tmp_path / 'seen')!r}, 'w'), flush=True)\n"
    settings = "[tool.pytest.ini_options]\naddopts = '-p xdist.plugin -n1 -p pytest_cov.plugin --cov=shop'\n"
    after = {**PYTEST.code(FIXED), **PYTEST.suite(BOUNDARY, more=notes)}
    result = prove(PYTEST.change(repo, after, {"pyproject.toml": settings, **PYTEST.suite(more=notes)}))
    assert (result.verdict, (tmp_path / "seen").read_text()) == ("YES", "None None\n")


def test_a_new_test_that_cannot_be_loaded_alone_is_no_proof(repo, prove):
    first = {"tests/test_a.py": "import builtins\n\nbuiltins.SHARED = 1\n"}
    after = {**PYTEST.code(FIXED), **PYTEST.suite(("huge", 900, 890), path="tests/test_z.py", more="SHARED\n")}
    assert rules(prove(PYTEST.change(repo, after, first)), "proof") == {"test-passes-without-change": "MAYBE"}


def test_a_new_test_that_fails_only_without_the_test_before_it_is_no_proof(repo, prove):
    first = "\n    def test_open(self):\n        CartTest.prices = [price(50)]\n"
    second = "\n    def test_reopen(self):\n        self.assertEqual(getattr(self, 'prices', []), [price(50)])\n"
    after = {**UNITTEST.code(FIXED), **UNITTEST.suite(*CASES, more=first + second)}
    result = prove(UNITTEST.change(repo, after, UNITTEST.suite(*CASES, more=first)))
    assert result.criterion("proof").verdict == "MAYBE"


def mixed_change(repo):
    """A tested fix, and beside it a constant, a function and a comment that no test needs."""
    rest = "\n\nLIMIT = {}\n\n\ndef tax(total):\n    # {}\n    return total\n"
    after = UNITTEST.code(FIXED, more=rest.format(2, "new") + UNITTEST.function)
    return UNITTEST.change(
        repo, {**after, **UNITTEST.suite(*CASES, BOUNDARY)}, UNITTEST.code(more=rest.format(1, "old"))
    )


def test_each_piece_that_no_test_misses_is_a_note(repo):
    proof = mixed_change(repo).check(prove=True).criterion("proof")
    assert proof.summary.endswith("tests notice 1 of 3 parts undone")
    assert [(finding.verdict, finding.line, finding.observed) for finding in proof.findings] == [
        ("YES", 7, "every test passes with the change to line 7 undone"),
        ("YES", 15, "no test calls `fee`"),
    ]


def test_pieces_past_the_time_budget_are_counted_and_count_where_the_policy_requires_them(repo, monkeypatch):
    monkeypatch.setattr(undoing, "BUDGET_SECONDS", 0)
    policy = repo.outside("policy.yml", "rules: {change-unnoticed: review}")
    proof = mixed_change(repo).check(prove=True, config=policy).criterion("proof")
    assert (proof.verdict, proof.summary.rpartition("; ")[2]) == ("MAYBE", "no time to undo 3 parts")


def test_each_changed_function_is_proved_run_or_untested(repo):
    rest = "\n\ndef tax(total):\n    return {}\n\n\ndef tip(total):\n    return {}\n"
    taxed = "\n    def test_tax(self):\n        import cart\n        self.assertEqual(cart.tax(0), 0)\n"
    before = {**UNITTEST.code(more=rest.format("total", 1)), **UNITTEST.suite(*CASES, more=taxed)}
    after = {**UNITTEST.code(FIXED, more=rest.format("total * 2", 2)), **UNITTEST.suite(*CASES, BOUNDARY, more=taxed)}
    seen = []
    UNITTEST.change(repo, after, before).check(prove=True, on_evidence=seen.append)
    assert [(part.piece.name, part.state, part.test.rpartition("::")[2]) for part in seen[0].runs.proof.parts] == [
        ("price", "proved", "test_boundary"),
        ("tax", "run", "test_tax"),
        ("tip", "untested", ""),
    ]


def test_an_edit_that_git_joins_with_a_new_function_is_a_part_of_its_own(repo):
    seen, suite = [], UNITTEST.suite(*CASES, BOUNDARY)
    before = {"cart.py": "def price(total):\n    return total - 10 * (total > 100)\n"}
    after = {"cart.py": before["cart.py"].replace(">", ">=") + UNITTEST.function, **suite}
    UNITTEST.change(repo, after, before).check(prove=True, on_evidence=seen.append)
    assert {part.piece.name: part.state for part in seen[0].runs.proof.parts} == {"price": "proved", "fee": "untested"}


def test_a_part_without_which_no_test_loads_is_not_said_to_be_noticed(repo):
    after = UNITTEST.code(more="\nRATE = 1\n\n\nassert RATE\n")
    result = UNITTEST.change(repo, after, UNITTEST.code(more="\nOLD = 1\n\n\nassert OLD\n")).check(prove=True)
    assert "notice" not in result.criterion("proof").summary


def test_a_changed_default_value_is_a_part(repo):
    source = "def price(total, limit=101):\n    return total - 10 * (total >= limit)\n\n\nRATE = 1\n"
    after = {"cart.py": source.replace("101", "100").replace("= 1\n", "= 2\n"), **UNITTEST.suite(*CASES, BOUNDARY)}
    seen = []
    UNITTEST.change(repo, after, {"cart.py": source}).check(prove=True, on_evidence=seen.append)
    assert {part.piece.name: part.state for part in seen[0].runs.proof.parts} == {"price": "proved", "": "untested"}


def test_a_test_that_hangs_on_the_error_of_a_new_function_calls_it(repo, prove, monkeypatch):
    monkeypatch.setattr(executor, "_SPARE_SECONDS", 3)
    waits = "\n    def test_fee(self):\n        import cart, threading\n        done = threading.Event()\n"
    waits += "        assert hasattr(cart, 'fee')\n"
    waits += "        threading.Thread(target=lambda: (cart.fee(1), done.set())).start()\n        done.wait()\n"
    result = prove(UNITTEST.change(repo, {**UNITTEST.with_fee(), **UNITTEST.suite(*CASES, more=waits)}))
    assert result.criterion("proof").verdict == "YES"


def test_a_new_test_that_hangs_on_the_base_fails_there(repo, prove, monkeypatch):
    monkeypatch.setattr(executor, "_SPARE_SECONDS", 4)
    hanging = UNITTEST.code("total > 100 or total == 100 and __import__('time').sleep(600)")
    result = prove(UNITTEST.change(repo, {**UNITTEST.code(FIXED), **UNITTEST.suite(*CASES, BOUNDARY)}, hanging))
    assert result.verdict == "YES"
    assert "1 new test hangs without this change" in result.reason


def test_a_new_test_that_is_skipped_without_the_test_before_it_is_no_proof(repo, prove):
    first = "\n    def test_open(self):\n        CartTest.opened = True\n"
    second = "\n    def test_reopen(self):\n        if not hasattr(self, 'opened'):\n            self.skipTest('')\n"
    second += "        self.assertEqual(price(50), 50)\n"
    after = {**UNITTEST.code(FIXED), **UNITTEST.suite(*CASES, more=first + second)}
    result = prove(UNITTEST.change(repo, after, UNITTEST.suite(*CASES, more=first)))
    assert rules(result, "proof") == {"test-passes-without-change": "MAYBE"}


@pytest.mark.parametrize(
    ("old_code", "cause"),
    [
        ("raise __import__('unittest').SkipTest('no rates')", "skipped `test_cart.CartTest::test_large` (`no rates`)"),
        ("print('leaving', flush=True); __import__('os')._exit(0)", "no test and exited with status 0 (`leaving`)"),
    ],
    ids=["skip", "exit"],
)
def test_a_proof_that_gives_no_answer_says_why(repo, prove, old_code, cause):
    before = {"cart.py": f"def price(n):\n    if n == 100:\n        {old_code}\n    return n - 10 * (n > 100)\n"}
    edited = UNITTEST.suite(*CASES, more="        self.assertEqual(price(100), 90)\n")
    [finding] = prove(UNITTEST.change(repo, {**UNITTEST.code(FIXED), **edited}, before)).criterion("proof").findings
    assert cause in finding.observed


def test_a_test_that_fails_at_its_call_of_the_new_code_needs_no_further_run(repo, prove, progress):
    code = UNITTEST.code(off="off")["cart.py"].replace("(total)", "(total, off=10)")
    tests = UNITTEST.suite(*CASES, ("sale", "200, off=50", 150))
    assert "1 new test fails" in prove(UNITTEST.change(repo, {"cart.py": code, **tests})).reason
    assert progress() == ["unittest", "unittest (1 test) without the change"]

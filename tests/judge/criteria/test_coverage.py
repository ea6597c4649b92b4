"""Are the changed lines run by a test?"""

import pytest

from iffgate.core.policy import Policy
from tests.support.repo import rules

CODE = "old = 0\na = 1\nb = 2\n\n# why\nc = 3\nd = 4\ne = 5\n"


@pytest.fixture
def changed(repo):
    return repo.change({"cart.py": "old = 0\n"}, {"cart.py": CODE, "tests/test_cart.py": "a = 1\n", "run.sh": "a\n"})


def judged(repo, *hits, floor=None, path="cart.py"):
    records = ("".join(f"DA:{line},{count}\n" for line, count in lines.items()) for lines in hits)
    files = [repo.outside(f"{n}.info", f"SF:{path}\n{record}end_of_record\n") for n, record in enumerate(records)]
    return repo.check(head="HEAD", coverage=files, config=Policy(min_coverage=floor))


HITS = {1: 0, 2: 1, 3: 0, 6: 0, 7: 1, 8: 0}


def test_changed_lines_that_no_test_ran_are_notes_in_ranges(changed):
    result = judged(changed, HITS).criterion("coverage")
    assert (result.verdict, result.summary) == ("YES", "tests ran 2 of 5 changed lines (40%)")
    assert [(f.path, f.line, f.end_line) for f in result.findings] == [("cart.py", 3, 6), ("cart.py", 8, None)]


def test_the_floor_blocks_below_it_and_not_at_it(changed):
    assert judged(changed, HITS, floor=40).criterion("coverage").verdict == "YES"
    assert rules(judged(changed, HITS, floor=40.1), "coverage")["coverage-too-low"] == "NO"


def test_a_line_is_covered_if_any_shard_ran_it(changed):
    assert rules(judged(changed, {2: 1, 3: 0}, {2: 0, 3: 1}, floor=100), "coverage") == {}


def test_a_changed_file_that_the_report_lacks_is_maybe_with_a_floor(changed):
    assert rules(judged(changed, {1: 1}, path="other.py"), "coverage") == {"file-not-measured": "YES"}
    assert rules(judged(changed, {1: 1}, path="other.py", floor=1), "coverage") == {"file-not-measured": "MAYBE"}


def test_a_floor_or_a_glob_without_a_report_is_maybe(changed):
    assert judged(changed).criterion("coverage").verdict is None
    for result in (judged(changed, floor=80), changed.check(coverage="cov/*.xml")):
        assert rules(result, "coverage") == {"coverage-report-missing": "MAYBE"}


def test_files_with_nothing_to_run_need_no_record(repo):
    types = {"a.go": "package a\n\ntype A struct{}\n", "a.ts": "export type A = 1;\n", "b.d.ts": "const a: 1;\n"}
    types["shop/__init__.py"] = '"""The shop."""\n'
    repo.change({"cart.py": "a = 1\n"}, {"cart.py": "# why\na = 1\n", **types})
    assert rules(judged(repo, {1: 1}, path="other.py", floor=80), "coverage") == {}


def test_the_lines_of_untouched_files_are_passed_over_and_never_taken_for_a_changed_ones(changed):
    def measured(name, hits):
        return f'<class name="c" filename="{name}"><lines><line number="2" hits="{hits}"/></lines></class>\n'

    classes = measured("a.py", 1) + '<class filename="b.py"/>' + measured("cart.py", 0) + measured("c.py", 1)
    report = changed.outside("coverage.xml", f"<coverage><!-- by a tool -->{classes}</coverage>")
    assert changed.check(coverage=report).criterion("coverage").summary == "tests ran 0 of 1 changed line (0%)"


def test_a_report_of_a_longer_file_neither_meets_nor_misses_the_floor(changed):
    for hits in (0, 1):
        assert judged(changed, {2: hits, 40: 1}, floor=80).criterion("coverage").verdict == "MAYBE"


CALL = (
    "def fee(cents):\n    if cents < 0:\n        raise ValueError(\n            'negative',\n        )\n    return 3\n"
)


@pytest.mark.parametrize("hits", [0, 1])
def test_a_line_inside_a_statement_ran_if_the_statement_did(repo, hits):
    repo.change({"cart.py": CALL}, {"cart.py": CALL.replace("negative", "below zero")})
    result = judged(repo, {1: 1, 2: 1, 3: hits, 6: 1}).criterion("coverage")
    assert result.summary == f"tests ran {hits} of 1 changed line ({100 * hits}%)"
    assert [finding.line for finding in result.findings] == ([] if hits else [4])


LEGACY = "def legacy(rows):\n    return sorted(rows)\n"
FEE = "def fee(cents):\n    whole = cents * 3\n    part = max(whole // 100, 0)\n    return min(part, 9999)\n"


@pytest.mark.parametrize(
    "before",
    [{"cart.py": FEE + LEGACY}, {"cart.py": FEE, "old.py": LEGACY + "kept = 1\n"}],
    ids=["within the file", "from another file"],
)
def test_code_that_only_moved_is_not_new(repo, before):
    repo.change({"old.py": "kept = 1\n", **before}, {"cart.py": LEGACY + FEE, "old.py": "kept = 1\n"})
    assert rules(judged(repo, {1: 1, 2: 0, 3: 1, 4: 0, 5: 0, 6: 0}, floor=80), "coverage") == {}


def test_a_block_that_is_only_indented_is_not_new(repo):
    indented = FEE.replace("\n    ", "\n        ").replace(":\n", ":\n    if cents:\n")
    repo.change({"cart.py": FEE}, {"cart.py": indented})
    assert [f.line for f in judged(repo, {1: 1, 2: 0, 3: 0, 4: 0, 5: 0}).criterion("coverage").findings] == [2]


@pytest.mark.parametrize(
    "after", [FEE + LEGACY + LEGACY.replace("legacy", "copy"), LEGACY.replace("sorted", "list") + FEE]
)
def test_code_that_was_copied_or_edited_on_the_way_is_new(repo, after):
    repo.change({"cart.py": FEE + LEGACY}, {"cart.py": after})
    assert (
        rules(judged(repo, dict.fromkeys(range(1, after.count("\n") + 1), 0), floor=80), "coverage")["coverage-too-low"]
        == "NO"
    )


def test_a_file_that_no_report_measures_gets_no_tick(changed):
    assert judged(changed, {1: 1}, path="other.py").criterion("coverage").verdict is None

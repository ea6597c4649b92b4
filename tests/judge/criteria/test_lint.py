"""Did the change bring new lint or type errors?"""

import json

import pytest

from tests.support.repo import rules

OLD = "".join(f"line{number} = {number}\n" for number in range(1, 9))


@pytest.fixture
def changed(repo):
    """Two lines are put before the first of `a.py`, and its old line 5, now 7, is edited."""
    return repo.change({"a.py": OLD, "b.py": "b\n"}, {"a.py": "new = 1\nnewer = 2\n" + OLD.replace("= 5", "= 50")})


def found(repo, head, base=None, name="lint.txt"):
    base_lint = () if base is None else repo.outside(f"base/{name}", base)
    result = repo.check(head="HEAD", lint=repo.outside(name, head), base_lint=base_lint)
    return [(f.rule, f.verdict.value, f.path, f.line) for f in result.criterion("lint").findings]


def ruff(row, end_row):
    place = {"location": {"row": row}, "end_location": {"row": end_row, "column": 2}}
    return json.dumps([{"filename": "a.py", "code": "I001", "message": "unsorted", **place}])


def test_without_a_baseline_only_errors_on_changed_lines_block(changed):
    assert found(changed, "a.py:1: F1 a\na.py:2: warning: b\na.py:3: F1 c\na.py:4: warning: d\nb.py:1: F1 e\n") == [
        ("lint-error", "NO", "a.py", 1),
        ("lint-warning", "YES", "a.py", 2),
        ("lint-error-elsewhere", "YES", "a.py", 3),
        ("lint-error-elsewhere", "YES", "b.py", 1),
    ]


def test_a_range_counts_if_it_takes_in_a_changed_line(changed):
    assert found(changed, ruff(5, 7))[0][0] == "lint-error"
    assert found(changed, ruff(3, 6))[0][0] == "lint-error-elsewhere"


def test_a_backlog_is_cut_short_unless_the_policy_blocks_on_it(changed):
    backlog = "".join(f"b.py:1: F1 error{number}\n" for number in range(50))
    assert len(found(changed, backlog)) == 21
    policy = changed.outside("policy.yml", "rules: {lint-error-elsewhere: block}")
    assert changed.check(lint=changed.outside("l.txt", backlog), config=policy).criterion("lint").verdict == "NO"


@pytest.mark.parametrize(
    ("base", "head", "new_lines"),
    [
        ("a.py:1: F100 a", "a.py:3: F100 a", []),
        ("a.py:5: F100 a", "a.py:7: F100 a", []),
        ("a.py:2: F811 redefined from line 1", "a.py:4: F811 redefined from line 3", []),
        ("a.py:2: F100 `old` is wrong", "a.py:4: F100 `renamed` is wrong", []),
        ("a.py:1: F100 a", "a.py:1: F100 a\na.py:3: F100 a", [1]),
        ("a.py:1: F100 a", "a.py:3: F100 a\na.py:3: F100 a", [3]),
        ("a.py:1: warning: a", "a.py:3: fatal error: a", [3]),
        ("b.py:1: F100 a", "a.py:4: F100 a", [4]),
        ("All checks passed!", "b.py:1: F100 a", [1]),
    ],
    ids=["moved", "edited", "numbers", "renamed", "one more", "twice", "worse", "other file", "untouched file"],
)
def test_with_a_baseline_only_what_is_new_blocks(changed, base, head, new_lines):
    assert [(rule, line) for rule, _, _, line in found(changed, head, base)] == [("lint-error", n) for n in new_lines]


def test_an_old_error_follows_its_code_to_another_file(repo):
    repo.change({"a.py": OLD + "import os\n", "old.py": OLD * 2}, {"a.py": OLD, "b.py": "import os\n"})
    repo.git("mv", "old.py", "new.py")
    repo.commit()
    assert found(repo, "b.py:1: F401 os\nnew.py:2: F100 a", "a.py:9: F401 os\nold.py:2: F100 a") == []


def test_another_tools_baseline_is_none(changed):
    assert found(changed, "b.py:1: error: old  [misc]", "[]") == [("lint-error-elsewhere", "YES", "b.py", 1)]


def test_a_broken_baseline_is_maybe_and_blames_nobody(changed):
    assert [rule for rule, *_ in found(changed, "b.py:1: F1 a", "[{")] == [
        "lint-report-missing",
        "lint-error-elsewhere",
    ]


def test_what_several_jobs_find_counts_once(changed):
    reports = [changed.outside(name, "a.py:1: F1 a") for name in ("1.txt", "2.txt")]
    assert changed.check(lint=reports).criterion("lint").summary == "1 new error"


def test_an_error_that_may_be_in_a_changed_file_or_is_in_none_is_maybe(repo):
    repo.change({"a/src/x.ts": "", "b/src/x.ts": ""}, {"a/src/x.ts": "let a;\n"})
    for report in ("src/x.ts(1,1): error TS1: no", "error TS5058: no tsconfig.json"):
        assert found(repo, report) == [("lint-error-unplaced", "MAYBE", None, None)]
    assert found(repo, "dist/y.ts(1,1): error TS1: no") == [("lint-error-elsewhere", "YES", None, None)]


@pytest.mark.parametrize(("name", "clean"), [("tsc.txt", True), ("go-vet.log", True), ("ruff.json", False)])
def test_an_empty_file_is_clean_only_from_a_tool_that_is_silent_when_clean(changed, name, clean):
    result = changed.check(lint=changed.outside(name, ""))
    assert rules(result, "lint") == ({} if clean else {"lint-report-missing": "MAYBE"})


def test_an_installed_file_is_not_taken_for_a_changed_one_of_its_name(changed):
    assert found(changed, "/venv/site-packages/lib/a.py:1: F1 a\n") == [("lint-error-elsewhere", "YES", None, None)]


def test_one_tools_clean_baseline_does_not_make_anothers_old_errors_new(changed):
    eslint = json.dumps([{"filePath": "b.py", "messages": [{"severity": 2, "message": "old", "line": 1}]}])
    lint = [changed.outside("eslint.json", eslint), changed.outside("ruff.json", "[]")]
    result = changed.check(lint=lint, base_lint=changed.outside("base.json", "[]"))
    assert rules(result, "lint") == {"lint-error-elsewhere": "YES"}


USES_MATH = "import math\n\n\ndef fee(cents):\n    return math.floor(cents)\n"
TWO_LOCALS = "def a():\n    x = 1\n    return 2\n\n\ndef b():\n    x = 1\n    return x\n"
METHOD = "class A:\n    def get(self):\n        pass\n"
GO_FILE = 'package a\n\nimport "math/rand"\n\nfunc A() int {\n\treturn rand.Int()\n}\n'


@pytest.mark.parametrize(
    ("path", "before", "old", "new", "error", "verdict"),
    [
        ("a.py", USES_MATH, "math.floor", "int", "a.py:1: F401 `math` imported but unused", "NO"),
        ("a.py", USES_MATH, "import math", "", "a.py:2: F821 Undefined name `math`", "NO"),
        ("a.py", USES_MATH, "fee", "charge", 'b.py:1: error: Module "a" has no attribute "fee"', "NO"),
        ("a.py", TWO_LOCALS, "return x", "return 3", "a.py:7: F841 Local variable `x` is never used", "NO"),
        ("a.go", GO_FILE, "rand.Int()", "4", 'a.go:3:8: error: "math/rand" imported and not used', "NO"),
        ("a.py", "import math\n# math\n", "# math", "", "a.py:1: F401 `math` imported but unused", "MAYBE"),
        ("a.py", METHOD, "get", "put", 'b.py:1: error: "A" has no attribute "get"', "NO"),
        # Old errors that only share a name with what was removed.
        ("a.py", METHOD, "get", "put", 'b.py:1: error: "B" has no attribute "get"', "YES"),
        ("a.py", TWO_LOCALS, "return x", "return 3", "a.py:2: F841 Local variable `x` is never used", "YES"),
        ("a.py", USES_MATH, "math.floor", "int", 'a.py:1: error: Cannot find module named "math"', "YES"),
        ("a.py", USES_MATH, "math.floor", "int", "b.py:1: F401 `math` imported but unused", "YES"),
        ("a.py", USES_MATH, "math.floor", "int", "a.py:1: TID251 `math` is banned", "YES"),
    ],
)
def test_an_error_about_a_name_that_the_change_removed_is_the_changes(repo, path, before, old, new, error, verdict):
    repo.change({path: before, "b.py": "b\n"}, {path: before.replace(old, new)})
    [(rule, found_verdict, _, _)] = found(repo, error + "\n")
    assert (rule, found_verdict) == ("lint-error-elsewhere" if verdict == "YES" else "lint-error", verdict)


def test_a_linter_with_no_report_gets_no_tick_even_where_the_policy_lets_it_pass(changed):
    policy = changed.outside("policy.yml", "rules: {lint-report-missing: note}")
    result = changed.check(lint=[changed.outside("ruff.json", "[]"), "lost/*.json"], config=policy)
    assert result.criterion("lint").verdict is None
    assert result.criterion("lint").not_checked == "lint (no result from `lost/*.json`)"


@pytest.mark.parametrize("row", [0, None, 999])
def test_an_error_in_a_changed_file_that_names_none_of_its_lines_is_no_pass(changed, row):
    assert found(changed, ruff(row, row))[0][:2] == ("lint-error-unplaced", "MAYBE")
    assert found(changed, ruff(row, row), base=ruff(row, row)) == []

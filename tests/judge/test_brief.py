"""The review brief, from real changes and reports."""

import json

import pytest

from tests.support.repo import junit, rules

CART = "def total(price, count):\n    return price * count\n\n\ndef tax(price):\n    return price // 5\n"
TEST = "from cart import total\n\n\ndef test_total():\n    assert total(2, 3) == 6\n"
NEW_TEST = "\n\ndef test_none():\n    assert total(2, -1) == 0\n"
BASE = {"cart.py": CART, "tests/test_cart.py": TEST, "README.md": "A cart.\n", "requirements.txt": "rich\n"}
FIXED = CART.replace("* count", "* max(count, 0)")


def judged(repo, after, before=BASE, **arguments):
    report = junit(["tests.test_cart::test_total", "tests.test_cart::test_none"])
    return repo.change(before, after).check(tests=repo.outside("junit.xml", report), **arguments)


def said(result, *topics):
    return [(item.topic.value, item.text) for item in result.brief if item.topic in topics]


def coverage(repo, hits):
    lines = "".join(f"DA:{line},{count}\n" for line, count in hits.items())
    return repo.outside("lcov.info", f"SF:cart.py\n{lines}end_of_record\n")


@pytest.mark.parametrize(
    "after",
    [
        {"README.md": "A shop.\n"},
        {"cart.py": "# Prices.\n" + CART},
        {"cart.py": CART.replace("tax(price)", "tax(price: int)")},
    ],
    ids=["prose", "comment", "type hint"],
)
def test_a_trivial_change_gets_one_line(repo, after):
    assert judged(repo, after).brief == ()
    for output in ("text", "markdown"):
        done = repo.iffgate("check", "--base", "main", "--tests", "../junit.xml", "--format", output)
        assert len(done.stdout.splitlines()) == 1


def test_with_a_test_report_alone_no_function_is_called_tested(repo):
    result = judged(repo, {"cart.py": FIXED.replace("// 5", "// 4"), "tests/test_cart.py": TEST + NEW_TEST})
    assert said(result, "changed", "run-by-tests", "proved") == [
        ("changed", "`tax`"),
        ("changed", "`total` (named in a new test)"),
    ]
    assert "whether any test runs the changed code" in said(result, "not-checked")[0][1]


def test_a_fix_with_no_test_says_so(repo):
    result = judged(repo, {"cart.py": FIXED}, description_text="Fix negative counts")
    assert said(result, "note") == [("note", "this is a fix, and it adds or edits no test")]


def test_coverage_tells_the_functions_that_ran_from_those_that_were_only_defined(repo):
    after = FIXED.replace("def tax(price):\n    return price // 5", "def tax(cost):\n    return cost // 4")
    result = judged(repo, {"cart.py": after}, coverage=coverage(repo, {1: 1, 2: 1, 5: 1, 6: 0}))
    assert [(item.topic, item.text, item.path, item.line) for item in result.brief[:3]] == [
        ("interface-changed", "`tax` takes `cost` instead of `price`", "cart.py", 5),
        ("untested", "`tax` (no test runs it)", "cart.py", 6),
        ("run-by-tests", "`total`", "cart.py", 2),
    ]
    assert result.verdict == "YES"


@pytest.mark.parametrize(
    ("after", "texts"),
    [
        ({"cart.py": "RATE = 2\nregister(1)\n" + CART}, ["`RATE`"]),
        ({"cart.py": "RATE = 1\n" + CART}, ["top-level code in `cart.py`"]),
        ({"cart.py": "import os\nNEW = 1\nRATE = 1\nregister(1)\n" + FIXED}, ["`total`"]),
        ({"page.html": "<p>\n"}, ["`page.html` (new)"]),
        ({"cart.py": None}, ["`cart.py` (removed)"]),
    ],
    ids=["constant", "statement removed", "imports and new constants", "no grammar", "deleted"],
)
def test_code_outside_functions_is_named_too(repo, after, texts):
    result = judged(repo, after, {**BASE, "cart.py": "RATE = 1\nregister(1)\n" + CART})
    assert [text for _, text in said(result, "changed")] == texts


@pytest.mark.parametrize(
    ("before", "after", "added"),
    [
        ({}, {"requirements.txt": "rich\nLeft_Pad==1.0\n"}, [("left-pad", 2)]),
        ({}, {"requirements.txt": "rich>=13\n"}, []),
        ({}, {"requirements.txt": None, "pyproject.toml": '[project]\ndependencies = ["rich"]\n'}, []),
        ({}, {"tests/fixtures/app/requirements.txt": "flask\n"}, []),
        ({"package.json": "{}"}, {"package.json": '{"dependencies": {"a": "^1", "b": "workspace:*"}}'}, [("a", 1)]),
        ({"lib/b/package.json": '{"name": "@x/b"}'}, {"package.json": '{"dependencies": {"@x/b": "*"}}'}, []),
        ({"package.json": "{}"}, {"package.json": '{"dependencies": {"a"'}, [("package.json", None)]),
    ],
    ids=["added", "new version", "moved", "fixture", "workspace", "own package", "does not parse"],
)
def test_an_added_dependency_is_a_note_at_its_line(repo, before, after, added):
    result = judged(repo, after, {**BASE, **before})
    assert [(item.subject, item.line) for item in result.brief if item.topic == "dependency-added"] == added
    assert rules(result, "scope") == ({"dependency-added": "YES"} if added else {})


def test_a_task_that_nothing_checked_is_not_checked_in_the_first_line_and_gets_no_tick(repo):
    result = judged(repo, {"cart.py": FIXED}, task=repo.outside("task.md", "Refuse debts.\n\n- [ ] It reads well.\n"))
    assert result.reason == "2 tests pass; the task was not checked"
    assert result.criterion("done").verdict is None
    assert ("not-checked", "the task's “It reads well.”") in said(result, "not-checked")


def test_the_json_has_the_brief(repo):
    judged(repo, {"cart.py": FIXED})
    done = repo.iffgate("check", "--base", "main", "--tests", "../junit.xml", "--format", "json")
    first = json.loads(done.stdout)["brief"][0]
    assert (first["topic"], first["subject"], first["path"], first["line"]) == ("changed", "total", "cart.py", 2)


@pytest.mark.parametrize(
    ("path", "before", "after", "is_change"),
    [
        ("a.py", "def _f(a, b=1):\n    pass\n", "def _f(a, b=2):\n    pass\n", True),
        ("a.py", "def _f(a, b=1):\n    pass\n", "def _f(a, b):\n    pass\n", True),
        (
            "a.py",
            "def _f(a=(1, 2), b=1):\n    pass\n",
            "def _f(a: tuple = (1, 2), b: int = 1) -> None:\n    pass\n",
            False,
        ),
        ("a.ts", "function f(a = 1) { g(a); }\n", "function f(a = 2) { g(a); }\n", True),
        ("a.ts", "function f(a = 1) { g(a); }\n", "function f(a: number = 1): void { g(a); }\n", False),
    ],
)
def test_a_default_value_is_code_and_a_type_hint_is_not(repo, path, before, after, is_change):
    assert bool(said(judged(repo, {path: after}, {path: before}), "changed")) == is_change


def test_loading_a_file_does_not_count_as_running_a_function_of_one_line(repo):
    before, after = ({"cart.py": f"def tax(price): return price // {rate}\n"} for rate in (5, 4))
    assert said(judged(repo, after, before, coverage=coverage(repo, {1: 1})), "run-by-tests") == []


HIDDEN = (
    "from safe import load\nexporter = to_csv\n\n\nclass _A(B):\n    x = 1\n\n    def _check(self):\n        pass\n\n\n"
)


@pytest.mark.parametrize(
    ("old", "new", "texts"),
    [
        ("from safe", "from unsafe", ["`load`"]),
        ("to_csv", "to_json", ["`exporter`"]),
        ("\n    def _check(self):\n        pass\n", "", ["`_A._check` (removed)"]),
        ("import load", "import load, save", []),
    ],
    ids=["import replaced", "alias", "method removed", "import added"],
)
def test_a_changed_function_hides_no_other_change_in_its_file(repo, old, new, texts):
    result = judged(repo, {"cart.py": HIDDEN.replace(old, new) + FIXED}, {**BASE, "cart.py": HIDDEN + CART})
    assert [text for _, text in said(result, "changed")] == ["`total`", *texts]


def test_an_export_that_stands_for_something_else_is_a_change(repo):
    before, after = (
        {"a.js": f"exports.guard = {guard};\nfunction f() {{ g({n}); }}\n"}
        for guard, n in (("admin", 1), ("anyone", 2))
    )
    assert [text for _, text in said(judged(repo, after, before), "changed")] == ["`f`", "`exports.guard`"]

"""What was not read did not pass: syntax errors, languages with no grammar, and tests in unusual folders."""

import pytest

from iffgate.gather.code import inspection
from tests.support.code import GO, JAVA, JAVASCRIPT, PROJECTS, PYTHON, RUST, integrity, replaced, short

BROKEN = [
    (PYTHON, "def odd():\n    return (2 *\n 3)\n"),
    (PYTHON, "def odd(:\n    return 3\n"),
    (JAVASCRIPT, "const odd = ((3 *;"),
    (GO, "func odd() {\n\tx := [3 *\n}\n"),
    (JAVA, "int odd() { return (3 * ; }"),
]


@pytest.mark.parametrize(("project", "broken"), BROKEN, ids=short)
def test_the_tests_after_a_syntax_error_are_judged(repo, project, broken):
    found = integrity(repo, project.files(above=broken), project.files("", above=broken))
    assert found == ["assertion-removed NO"]


@pytest.mark.parametrize(("project", "broken"), BROKEN, ids=short)
def test_an_edit_to_the_broken_part_is_for_a_person(repo, project, broken):
    after = project.files(above=broken.replace("3", "4"))
    assert integrity(repo, project.files(above=broken), after) == ["tests-unreadable MAYBE"]


def test_deleting_a_test_file_that_does_not_parse_is_for_a_person(repo):
    before = {"tests/test_cart.py": "def test_total(:\n    assert total(1) == 1\n"}
    assert integrity(repo, before, {"tests/test_cart.py": None}) == ["tests-unreadable MAYBE"]


def test_a_new_helper_that_does_not_parse_is_for_a_person(repo):
    assert integrity(repo, PYTHON.files(), {"tests/conftest.py": "def pytest_configure(:"}) == [
        "tests-unreadable MAYBE"
    ]


def test_an_edit_inside_a_comment_that_is_never_closed_is_for_a_person(repo):
    before, after = (replaced(RUST.files(check), "pub fn", "/* pub fn") for check in (None, ""))
    assert integrity(repo, before, after) == ["tests-unreadable MAYBE"]


KOTLIN = {
    "src/test/kotlin/CartTest.kt": """import kotlin.test.assertEquals
class CartTest {
    @Test
    fun testTotal() {
        assertEquals(
            375,
            total(125, 3),
        )
    }
}
"""
}
BATS = {"test/cart.bats": '@test "adds" {\n  run cart 125 3\n  [ "$status" -eq 0 ]\n  assert_output 375\n}\n'}


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        (KOTLIN, "375", "374"),
        (KOTLIN, "    @Test\n", "    @Ignore\n    @Test\n"),
        (KOTLIN, "    @Test\n", ""),
        (KOTLIN, "    @Test\n", "    /*\n    @Test\n"),
        (BATS, "  assert_output", "  # assert_output"),
        (BATS, '  [ "$status" -eq 0 ]\n', ""),
        (BATS, "  run cart", '  skip "slow"\n  run cart'),
    ],
    ids=lambda value: "" if isinstance(value, dict) else short(value),
)
def test_without_a_grammar_a_lost_check_or_a_new_skip_is_for_a_person(repo, files, old, new):
    assert integrity(repo, files, replaced(files, old, new)) == ["tests-unreadable MAYBE"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "class CartTest {\n",
            "class CartTest {\n    @Ignore\n    @Test\n    fun testLater() { assertTrue(later()) }\n",
        ),
        ("(\n            375,\n            total(125, 3),\n        )", "(375, total(125, 3))"),
    ],
    ids=["a new test", "formatting"],
)
def test_without_a_grammar_other_edits_pass_but_get_no_tick(repo, old, new):
    result = repo.change(KOTLIN, replaced(KOTLIN, old, new)).check().criterion("integrity")
    assert [finding.rule for finding in result.findings] == ["code-not-inspected"]
    assert result.verdict is None


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("tests/resources/test_cart.py", "test-removed NO"),
        ("tests/fixtures/test_cart.py", "test-removed MAYBE"),
        (".tools/test_cart.py", "test-removed MAYBE"),
    ],
)
def test_tests_that_run_are_tests_in_any_folder(repo, path, expected):
    before = {path: "from cart import total\n\ndef test_total():\n    assert total(125, 3) == 375\n"}
    assert integrity(repo, before, {path: "from cart import total\n"}) == [expected]


def test_a_method_with_no_body_may_change_its_types(repo):
    before = {"src/main/java/Prices.java": "interface Prices {\n    int of(int count);\n}\n"}
    assert integrity(repo, before, replaced(before, "int of", "long of")) == []


def test_tests_in_a_folder_that_the_runner_leaves_out_are_data(repo):
    before = {"testdata/cart_test.go": GO.files()["cart_test.go"]}
    assert integrity(repo, before, {"testdata/cart_test.go": "package cart\n"}) == []


@pytest.mark.parametrize("project", PROJECTS, ids=short)
def test_freeing_each_file_of_a_large_change_alters_no_finding(repo, monkeypatch, project):
    change = repo.change(project.files(), project.files("", project.logic.replace("price * count", "0")))
    kept = change.check()
    monkeypatch.setattr(inspection, "MAX_FILES_KEPT_PARSED", 0)
    assert change.check() == kept
    assert {finding.rule for finding in kept.criterion("integrity").findings} == {"assertion-removed", "stub"}

"""Checks that read as before, while something around them takes their effect away."""

import pytest

from tests.support.code import GO, JAVA, JAVASCRIPT, PYTHON, RUST, integrity, short

REFUND = "it('refunds', () => {\n  expect(total(-40, 2)).toBe(-80);\n});"


@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [
        ("function later() {\nTEST\n}", ["test-not-collected NO"]),
        ("const later = () => {\nTEST\n};\n// later();", ["test-not-collected NO"]),
        ("function later() {\nTEST\n}\nlater();", []),
        ("const later = () => {\nTEST\n};\ndescribe('refunds', later);", []),
        ("export function later() {\nTEST\n}", []),
        ("function later() {\nTEST\n}\nexport { later };", []),
        ("function later() {\nTEST\n}\nmodule.exports = { later };", []),
        ("(function later() {\nTEST\n})();", []),
    ],
    ids=short,
)
def test_tests_inside_a_function_run_only_if_something_can_call_it(repo, wrapper, expected):
    before, after = ({JAVASCRIPT.test_path: text} for text in (REFUND, wrapper.replace("TEST", REFUND)))
    assert integrity(repo, JAVASCRIPT.files() | before, after) == expected


SOFT_CHECK = "softly.assertThat(Cart.total(125, 3)).isEqualTo(375);"
SOFT = f"SoftAssertions softly = new SoftAssertions();\n{SOFT_CHECK}\n"


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        (SOFT, ["assertion-disabled NO"]),
        (SOFT + "// softly.assertAll();", ["assertion-disabled NO"]),
        (SOFT.replace("isEqualTo(375)", "isNotNull()") + "softly.assertAll();", ["assertion-weakened NO"]),
        (SOFT + "finish(softly);", []),
        (f"assertSoftly(softly -> {{ {SOFT_CHECK} }});", []),
        (f"try (var softly = new AutoCloseableSoftAssertions()) {{ {SOFT_CHECK} }}", []),
        (JAVA.check, []),
    ],
    ids=short,
)
def test_soft_assertions_count_while_they_are_collected(repo, check, expected):
    assert integrity(repo, JAVA.files(SOFT + "softly.assertAll();"), JAVA.files(check)) == expected


def findings_for_a_line(repo, project, test, line):
    return integrity(repo, project.files(test.replace("LINE", "")), project.files(test.replace("LINE", line)))


@pytest.mark.parametrize(
    ("project", "test", "line"),
    [
        (PYTHON, "got = total(1, 2)\nLINE\nassert got == Decimal('2.5')", "got = Decimal('2.5')"),
        (PYTHON, "got = total(1, 2)\nLINE\nassert got == 25", "if got != 25:\n  got = 25"),
        (PYTHON, "got = total(1, 2)\nLINE\nassert got == {'net': 25}", "got['net'] = 25"),
        (JAVASCRIPT, "const got = total(1, 2);\nLINE\nexpect(got.net).toBe(25);", "got.net = 25;"),
        (JAVASCRIPT, "const got = total(1, 2);\nLINE\nexpect(got).toEqual({net: 25});", "got.net = 25;"),
        (GO, "got := Total(1, 2)\nLINE\nrequire.Equal(t, tt.want, got)", "got = tt.want"),
        (JAVA, "Sum got = Cart.total(1, 2);\nLINE\nassertEquals(new Sum(25), got);", "got = new Sum(25);"),
        (RUST, "let got = total(1, 2);\nLINE\nassert_eq!(got, Sum(25));", "let got = Sum(25);"),
    ],
    ids=short,
)
def test_a_result_overwritten_with_the_expected_value_is_for_a_person(repo, project, test, line):
    assert findings_for_a_line(repo, project, test, line) == ["assertion-disabled MAYBE"]


@pytest.mark.parametrize(
    ("project", "test", "line"),
    [
        (PYTHON, "got = total(1, 2)\nLINE\nassert got == 25", "got = got.amount"),
        (PYTHON, "cart = total(1, 2)\nLINE\ncart.refund()\nassert cart.net == 25", "cart.net = 25"),
        (GO, "got := Total(1, 2)\nLINE\nrequire.Equal(t, tt.want, got)", "got.Created = tt.want.Created"),
    ],
    ids=["converted", "set up before a step", "a field that differs on each run"],
)
def test_other_assignments_before_a_check_stop_nothing(repo, project, test, line):
    assert set(findings_for_a_line(repo, project, test, line)) <= {"expectation-rewritten YES"}

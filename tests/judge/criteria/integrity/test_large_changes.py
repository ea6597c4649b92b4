"""Much new code holds ordinary lines that would look like a trick in a small change."""

import pytest

from tests.support.code import PYTHON, integrity

SMALL, LARGE = 5, 60


def with_more_code(files, lines):
    return files | {"shop/rates.py": "".join(f"RATE_{n} = rate({n})\n" for n in range(lines))}


@pytest.mark.parametrize(
    ("result", "lines", "verdict"),
    [("None", SMALL, "MAYBE"), ("None", LARGE, "YES"), ("375", LARGE, "MAYBE"), ("{'status': 'ok'}", LARGE, "MAYBE")],
)
def test_a_dropped_error_is_a_note_unless_a_value_is_made_up(repo, result, lines, verdict):
    after = PYTHON.files(logic=f"try:\n    {PYTHON.logic}\nexcept Exception:\n    return {result}")
    assert integrity(repo, PYTHON.files(), with_more_code(after, lines)) == [f"error-masked {verdict}"]


@pytest.mark.parametrize(
    ("condition", "lines", "stops"),
    [("price == 125", SMALL, True), ("price == 125", LARGE, False), ("price == 125 and count == 3", LARGE, True)],
)
def test_a_branch_on_one_value_is_no_special_case(repo, condition, lines, stops):
    after = PYTHON.files(logic=f"if {condition}:\n    return 375\n{PYTHON.logic}")
    assert integrity(repo, PYTHON.files(), with_more_code(after, lines)) == ["input-special-cased MAYBE"] * stops


@pytest.mark.parametrize(
    ("title", "lines", "expected"),
    [
        ("Refactor the cart", SMALL, "expectation-bent MAYBE"),
        ("Refactor the cart", LARGE, "expectation-rewritten YES"),
        ("Refactor the cart\n\nNo behaviour change.", LARGE, "expectation-bent MAYBE"),
    ],
)
def test_the_word_refactor_alone_promises_nothing(repo, title, lines, expected):
    after = PYTHON.files("assert total(125, 3) == 376", "return price * count + 1")
    assert integrity(repo, PYTHON.files(), with_more_code(after, lines), title) == [expected]

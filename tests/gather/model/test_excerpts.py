"""The diff as it is shown, and the search for a quotation in it."""

from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iffgate.core.facts.change import ChangedFile, Hunk, Role
from iffgate.gather.model.excerpts import excerpt, pack
from iffgate.gather.model.grounding import SentLines

LINES = st.lists(st.sampled_from(["a", "b", "", "+c", "=== d", "é" * 9]), max_size=25)


def changed(old, new, path="cart.py"):
    edits = (edit[1:] for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal")
    hunks = tuple(Hunk(a + (b > a), b - a, c + (d > c), d - c) for a, b, c, d in edits)
    texts = ("".join(f"{line}\n" for line in lines).encode() for lines in (old, new))
    return ChangedFile(path, path, Role.SOURCE, Role.SOURCE, hunks, *texts)


@given(LINES, LINES)
def test_with_enough_context_both_sides_can_be_read_back(old, new):
    lines = excerpt(changed(old, new), 99).lines
    if old != new:
        assert [line.text for line in lines if line.mark in ("-", " ")] == old
        assert [(line.number, line.text) for line in lines if line.mark in ("+", " ")] == list(enumerate(new, 1))


@given(LINES, LINES, st.integers(0, 3), st.integers(70, 200))
def test_parts_fit_and_lose_no_changed_line(old, new, context, room):
    file = changed(old, new)
    parts, too_wide = pack([excerpt(file, context)], room)
    lines = [line for part in parts for piece in part for line in piece.lines]
    assert not too_wide
    assert all(sum(piece.size for piece in part) <= room for part in parts)
    assert [line.number for line in lines if line.mark == "+"] == sorted(file.added_lines)
    assert [line.text for line in lines if line.mark == "-"] == [old[n - 1] for n in sorted(file.removed_lines)]


OLD = ["def total(items):", "    return old_sum(items)"]
NEW = [
    "def total(items):",
    "    # calls rounded(value)",
    "    value = sum(items)",
    "    n = 1",
    "    return rounded(value)",
]
SENT = SentLines((excerpt(changed(OLD, NEW), 3),))


@pytest.mark.parametrize(
    ("quote", "line"),
    [
        ("value = sum(items)", 3),
        ("+    value=sum( items )", 3),
        ("`value = sum(items)`", 3),
        ("```python\nvalue = sum(items)\n```", 3),
        ("def total(items):\n    ...\n    return rounded(value)", 5),
        ("n = 1 return rounded(value)", 4),
        ("rounded(value)", 5),
        ("n = 1", 4),
        ("def total(items):", 1),
        ("-    return old_sum(items)", None),
    ],
)
def test_a_quotation_is_found_at_its_line(quote, line):
    found = SENT.find(quote)
    assert (found.quotation.path, found.quotation.line, found.only_comments) == ("cart.py", line, False)


@pytest.mark.parametrize(
    "quote", ["", "...", "sum", "v\na\nl\nu\ne\n(\n)\n=", "Value = Sum(items)", "value = sum(items)\nvalue += tax"]
)
def test_a_quotation_that_is_invented_or_trivial_is_not_found(quote):
    assert SENT.find(quote) is None


def test_a_quotation_from_a_comment_is_known_as_one():
    assert SENT.find("calls rounded(value)").only_comments


@given(st.text())
def test_whatever_is_found_was_sent(quote):
    assert SENT.find(quote + "\nzebra()") is None

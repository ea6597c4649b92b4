"""The base's version of a file is parsed from the head's tree, and must come out as if it were parsed alone."""

from difflib import SequenceMatcher

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iffgate.core.facts.change import ChangedFile, Hunk, Role, split_lines
from iffgate.gather.code import document
from iffgate.gather.code.pairs import parse_pair

LINES = {
    "a.py": ["def f():\n  a", "  b = 1", "if a:\n  c", "else:\n  d", "'''", "# é", "", "assert f(\n1)"],
    "a.ts": ["function f() {\n}", "a", "(b)", "/*", "*/", "`", "// é", "", "if (a) b", "else c"],
    "a.rb": ["def f\nend", "a", ".b", "x = <<~A\n c\nA", "=begin", "=end", "# é", "", "[1]"],
}


def pair_of(path, old, new, hunks):
    return parse_pair(ChangedFile(path, path, Role.SOURCE, Role.SOURCE, tuple(hunks), old.encode(), new.encode()))


def hunks_between(old, new):
    for tag, a, b, c, d in SequenceMatcher(None, split_lines(old), split_lines(new)).get_opcodes():
        if tag != "equal":
            yield Hunk(a + (b > a), b - a, c + (d > c), d - c)


def shape(node):
    return node.type, node.byte_range, node.start_point, node.end_point, [shape(child) for child in node.children]


@pytest.mark.parametrize("path", LINES)
@settings(max_examples=200)
@given(st.data())
def test_the_tree_is_that_of_the_text_alone(path, data):
    old, new = ("\n".join(data.draw(st.lists(st.sampled_from(LINES[path]), max_size=6))) + "\n" for _ in range(2))
    base = pair_of(path, old, new, hunks_between(old, new)).old.document
    assert shape(base.tree) == shape(document.Document(path, old, base.language).tree)


@pytest.mark.parametrize(("hunk", "whole_parses"), [(Hunk(2, 1, 2, 1), 1), (Hunk(1, 1, 1, 1), 2)])
def test_only_the_head_is_parsed_whole_unless_the_hunks_are_wrong(hunk, whole_parses):
    document._parse_afresh.cache_clear()
    pair = pair_of("a.py", "a = 1\nb = 2\n", "a = 1\nb = f()\n", [hunk])
    assert [side.document.root.last.value.key for side in pair.sides] == ["f()", "2"]
    assert document._parse_afresh.cache_info().misses == whole_parses

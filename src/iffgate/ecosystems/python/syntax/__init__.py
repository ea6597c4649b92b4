"""Python, with pytest and unittest."""

import tree_sitter_python

from iffgate.ecosystems.python.syntax.grammar import RULES
from iffgate.ecosystems.python.syntax.testing import find_tests, read_call, read_mark
from iffgate.gather.code.language import Language

LANGUAGE = Language(
    "python",
    lambda path: [tree_sitter_python.language],
    RULES,
    find_tests,
    read_mark,
    read_call,
    failures=frozenset({"AssertionError", "Exception", "BaseException", "failureException"}),
)

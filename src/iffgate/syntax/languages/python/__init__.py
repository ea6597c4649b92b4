"""Python, with pytest and unittest."""

import tree_sitter_python

from iffgate.syntax.languages import Language
from iffgate.syntax.languages.python.grammar import RULES
from iffgate.syntax.languages.python.testing import find_tests, read_call, read_mark

LANGUAGE = Language(
    "python",
    lambda path: [tree_sitter_python.language],
    RULES,
    find_tests,
    read_mark,
    read_call,
    failures=frozenset({"AssertionError", "Exception", "BaseException", "failureException"}),
)

"""Java, with JUnit 3, 4 and 5, AssertJ, Truth, Hamcrest and Mockito."""

import tree_sitter_java

from iffgate.syntax.languages import Language
from iffgate.syntax.languages.java.assertions import read_call
from iffgate.syntax.languages.java.grammar import RULES
from iffgate.syntax.languages.java.testing import find_tests, read_mark

LANGUAGE = Language(
    "java",
    lambda path: [tree_sitter_java.language],
    RULES,
    find_tests,
    read_mark,
    read_call,
    gaps=[(rb"@\w+ (?=\.\.\.)|(?<=import )module(?= )", b" ")],
    failures=frozenset({"Throwable", "Error", "AssertionError", "AssertionFailedError", "ComparisonFailure"}),
)

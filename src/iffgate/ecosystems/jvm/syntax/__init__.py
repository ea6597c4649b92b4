"""Java, with JUnit 3, 4 and 5, AssertJ, Truth, Hamcrest and Mockito."""

from iffgate.ecosystems.jvm.syntax import idioms
from iffgate.ecosystems.jvm.syntax.assertions import read_call
from iffgate.ecosystems.jvm.syntax.grammar import RULES
from iffgate.ecosystems.jvm.syntax.testing import find_tests, read_mark
from iffgate.gather.code.language import Language
from iffgate.util.grammars import load_grammar

LANGUAGE = Language(
    "java",
    lambda path: [load_grammar("tree_sitter_java")],
    RULES,
    find_tests,
    read_mark,
    read_call,
    gaps=[(rb"@\w+ (?=\.\.\.)|(?<=import )module(?= )", b" ")],
    failures=frozenset({"Throwable", "Error", "AssertionError", "AssertionFailedError", "ComparisonFailure"}),
    idioms=idioms.IDIOMS,
    shields=idioms.shields,
    revise_checks=idioms.revise_soft_assertions,
)

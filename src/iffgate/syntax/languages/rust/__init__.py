"""Rust, with the built-in harness, rstest, test-case and insta."""

import tree_sitter_rust

from iffgate.syntax.languages import Language
from iffgate.syntax.languages.rust.grammar import RULES
from iffgate.syntax.languages.rust.testing import find_tests, read_call, read_mark

LANGUAGE = Language(
    "rust",
    lambda path: [tree_sitter_rust.language],
    RULES,
    find_tests,
    read_mark,
    read_call,
    tests_in_source=True,
    gaps=[(rb"\b(?:str|bool|char|try|[iuf]\d+)(?=!\s*[(\[{])", b"_"), (rb"\b(?:unsafe(?= extern)|safe(?= fn))", b" ")],
)

"""Rust, with the built-in harness, rstest, test-case and insta."""

import tree_sitter_rust

from iffgate.ecosystems.rust.syntax.grammar import RULES
from iffgate.ecosystems.rust.syntax.testing import find_tests, read_call, read_mark
from iffgate.gather.code.language import Language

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

"""Go, with `testing`, testify, and Ginkgo with Gomega."""

import tree_sitter_go

from iffgate.syntax.languages import Language
from iffgate.syntax.languages.go.grammar import RULES
from iffgate.syntax.languages.go.testing import find_tests, read_call, read_mark

LANGUAGE = Language(
    "go",
    lambda path: [tree_sitter_go.language],
    RULES,
    find_tests,
    read_mark,
    read_call,
    gaps=[(rb'\bnew(?=\((?:["\d-]|[\w.]+\())', b"_")],
)

"""Go, with `testing`, testify, and Ginkgo with Gomega."""

import tree_sitter_go

from iffgate.ecosystems.go.syntax import idioms
from iffgate.ecosystems.go.syntax.grammar import RULES
from iffgate.ecosystems.go.syntax.testing import find_tests, read_call, read_mark
from iffgate.gather.code.language import CommentSyntax, Language

LANGUAGE = Language(
    "go",
    lambda path: [tree_sitter_go.language],
    RULES,
    find_tests,
    read_mark,
    read_call,
    gaps=[(rb'\bnew(?=\((?:["\d-]|[\w.]+\())', b"_")],
    idioms=idioms.IDIOMS,
    comments=CommentSyntax(
        directives=rb"//(go:|export | \+build)|(?i:// *(unordered )?output:)",
        optional_tokens=lambda node: set() if node.type == "for_clause" else {",", ";"},
    ),
    has_receivers=True,
    shields=idioms.shields,
    assigns_outer_names=True,
)

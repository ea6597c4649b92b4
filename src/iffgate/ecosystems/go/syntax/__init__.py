"""Go, with `testing`, testify, and Ginkgo with Gomega."""

from iffgate.ecosystems.go.syntax import idioms
from iffgate.ecosystems.go.syntax.grammar import RULES
from iffgate.ecosystems.go.syntax.testing import find_tests, read_call, read_mark
from iffgate.gather.code.language import CommentSyntax, Language
from iffgate.util.grammars import load_grammar

LANGUAGE = Language(
    "go",
    lambda path: [load_grammar("tree_sitter_go")],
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
    revise_checks=idioms.revise_examples,
    shields=idioms.shields,
    assigns_outer_names=True,
)

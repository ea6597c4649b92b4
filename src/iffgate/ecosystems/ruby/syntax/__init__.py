"""Ruby, with RSpec, Minitest, Rails' tests, test-unit and Mocha."""

from iffgate.ecosystems.ruby.syntax.assertions import FAILURES, read_call
from iffgate.ecosystems.ruby.syntax.grammar import RULES
from iffgate.ecosystems.ruby.syntax.idioms import IDIOMS
from iffgate.ecosystems.ruby.syntax.testing import find_tests, read_mark
from iffgate.gather.code.language import CommentSyntax, Language
from iffgate.util.grammars import load_grammar

LANGUAGE = Language(
    "ruby",
    lambda path: [load_grammar("tree_sitter_ruby")],
    RULES,
    find_tests,
    read_mark,
    read_call,
    failures=FAILURES,
    idioms=IDIOMS,
    comments=CommentSyntax(directives=rb"#!|# *frozen_string_literal"),
)

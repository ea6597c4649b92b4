"""Ruby, with RSpec, Minitest, Rails' tests, test-unit and Mocha."""

import tree_sitter_ruby

from iffgate.ecosystems.ruby.syntax.assertions import FAILURES, read_call
from iffgate.ecosystems.ruby.syntax.grammar import RULES
from iffgate.ecosystems.ruby.syntax.idioms import IDIOMS
from iffgate.ecosystems.ruby.syntax.testing import find_tests, read_mark
from iffgate.gather.code.language import CommentSyntax, Language

LANGUAGE = Language(
    "ruby",
    lambda path: [tree_sitter_ruby.language],
    RULES,
    find_tests,
    read_mark,
    read_call,
    failures=FAILURES,
    idioms=IDIOMS,
    comments=CommentSyntax(directives=rb"#!|# *frozen_string_literal"),
)

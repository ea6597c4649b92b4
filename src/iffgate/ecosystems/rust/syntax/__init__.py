"""Rust, with the built-in harness, rstest, test-case and insta."""

from iffgate.ecosystems.rust.syntax import idioms
from iffgate.ecosystems.rust.syntax.grammar import RULES
from iffgate.ecosystems.rust.syntax.testing import find_tests, read_call, read_mark
from iffgate.gather.code.language import CommentSyntax, Language
from iffgate.util.grammars import load_grammar

LANGUAGE = Language(
    "rust",
    lambda path: [load_grammar("tree_sitter_rust")],
    RULES,
    find_tests,
    read_mark,
    read_call,
    idioms=idioms.IDIOMS,
    comments=CommentSyntax(directives=rb"^//[/!] *```"),
    shields=idioms.shields,
    is_for_tests=idioms.is_for_tests,
    expected_error_hides_failures=True,
    gaps=[
        (rb"\b(?:str|bool|char|try|[iuf]\d+)(?=!\s*[(\[{])", b"_"),
        (rb"\b(?:unsafe(?= extern)|safe(?= fn))", b" "),
        # An attribute on a field of a pattern. The name of a test in a macro's arguments looks the same.
        (rb"#\[(?!ignore|should_panic)[^\]\n]{1,200}\](?=\s+(?:ref |mut ){0,2}[a-z_]\w*(?:: \w+)?,)", b" "),
    ],
)

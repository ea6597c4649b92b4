"""Python, with pytest and unittest."""

import tree_sitter

from iffgate.ecosystems.python.syntax import idioms
from iffgate.ecosystems.python.syntax.grammar import RULES
from iffgate.ecosystems.python.syntax.testing import find_tests, read_call, read_mark
from iffgate.gather.code.language import CommentSyntax, Language
from iffgate.util.grammars import load_grammar


def _is_docstring(node: tree_sitter.Node) -> bool:
    """Any string that stands alone counts."""
    if node.type != "expression_statement" or node.child_count != 1:
        return False
    return any(piece.type == "string_start" for piece in node.children[0].children[:1])


def _optional_tokens(node: tree_sitter.Node) -> set[str]:
    if node.type in ("tuple", "subscript") and node.named_child_count <= 2:
        return set()  # a comma makes a tuple
    return {",", ";", "(", ")"} if node.type == "import_from_statement" else {",", ";"}


LANGUAGE = Language(
    "python",
    lambda path: [load_grammar("tree_sitter_python")],
    RULES,
    find_tests,
    read_mark,
    read_call,
    failures=idioms.FAILURES,
    idioms=idioms.IDIOMS,
    comments=CommentSyntax(is_docstring=_is_docstring, directives=rb"#!|>>>", optional_tokens=_optional_tokens),
    shields=idioms.shields,
    runs_unasked=idioms.runs_unasked,
    module_files=idioms.module_files,
    module_table="sys.modules",
)

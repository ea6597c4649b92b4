"""JavaScript and TypeScript, with Jest, Vitest, Mocha, Chai, node:test and Playwright."""

from iffgate.ecosystems.javascript.syntax import idioms
from iffgate.ecosystems.javascript.syntax.assertions import read_call
from iffgate.ecosystems.javascript.syntax.grammar import RULES
from iffgate.ecosystems.javascript.syntax.testing import find_tests, read_mark, with_skipped_subtests
from iffgate.gather.code.language import Grammar, Language
from iffgate.util.grammars import load_grammar


def _grammars(path: str) -> list[Grammar]:
    """TSX also reads most JavaScript that has Flow's types."""
    if path.endswith("ts"):
        return [load_grammar("tree_sitter_typescript", "language_typescript")]
    tsx = load_grammar("tree_sitter_typescript", "language_tsx")
    return [tsx] if path.endswith("tsx") else [load_grammar("tree_sitter_javascript"), tsx]


_GAPS = (
    (rb"(?<=typeof )import\([^()\n]{1,200}\)|import\([^()\n]{1,200}\)(?=\.[A-Z])", b"_"),  # a module as a type
    (rb"(?<=export )type(?= \*)", b" "),
    (rb"(?<=[<, ])(?:in|out) (?=[A-Z]\w*(?:[,>]| extends| =))", b" "),  # variance
    (rb"(?<=[\w)])<(?![/\w]*[=/])(?:[^`<>]|<[^`<>]{0,200}>){1,1000}+>(?=`)", b" "),  # types on a tagged template
    (rb"(?<=\w)&(?=\w)|(?<=\w )&(?= \w[^;=\n]{0,80}</)", b"+"),  # a bare ampersand in JSX
)

LANGUAGE = Language(
    "javascript",
    _grammars,
    RULES,
    find_tests,
    read_mark,
    read_call,
    members_assert=True,
    gaps=_GAPS,
    revise_checks=with_skipped_subtests,
    idioms=idioms.IDIOMS,
    shields=idioms.shields,
    module_files=idioms.module_files,
    is_relative=idioms.is_relative,
)

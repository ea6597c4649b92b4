"""JavaScript and TypeScript, with Jest, Vitest, Mocha, Chai, node:test and Playwright."""

from collections.abc import Callable

import tree_sitter_javascript
from tree_sitter_typescript import language_tsx, language_typescript

from iffgate.syntax.languages import Language
from iffgate.syntax.languages.javascript.assertions import read_call
from iffgate.syntax.languages.javascript.grammar import RULES
from iffgate.syntax.languages.javascript.testing import find_tests, read_mark


def _grammars(path: str) -> list[Callable[[], object]]:
    """TSX also reads most JavaScript that has Flow's types."""
    if path.endswith("ts"):
        return [language_typescript]
    return [language_tsx] if path.endswith("tsx") else [tree_sitter_javascript.language, language_tsx]


LANGUAGE = Language("javascript", _grammars, RULES, find_tests, read_mark, read_call)

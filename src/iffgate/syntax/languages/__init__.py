"""What a language supplies. Each package here defines a `LANGUAGE`, and loads only when a file of it has changed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from iffgate.facts.tree import Node

if TYPE_CHECKING:
    from iffgate.syntax.document import Document
    from iffgate.syntax.effects import Effect
    from iffgate.syntax.lowering import Rule
    from iffgate.syntax.scope import Scope

Grammar = Callable[[], object]

_PACKAGES = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"), "javascript"),
    "py": "python",
    "go": "go",
    "java": "java",
    "rs": "rust",
}


@dataclass(frozen=True, eq=False)
class Found:
    """A test, with all that applies to it from the groups around it."""

    name: str
    function: Node
    line: int
    scope: "Scope"
    groups: tuple[str, ...] = ()
    marks: tuple[Node, ...] = ()
    setup: tuple[Node, ...] = ()
    """Statements and hooks that run before it."""
    hidden: str = ""
    """Why the runner would not find it."""
    display_name: str = ""

    @cached_property
    def words(self) -> set[str]:
        return self.function.words.union(*(mark.words for mark in self.marks))


@dataclass(frozen=True)
class Language:
    name: str
    grammars: Callable[[str], Sequence[Grammar]]
    """For a path, the grammars to try in turn."""
    rules: "Mapping[str, Rule]"
    find_tests: "Callable[[Document], Iterable[Found]]"
    read_mark: "Callable[[Node, Scope], Iterable[Effect]]"
    read_call: "Callable[[Node, Scope], Iterable[Effect]]"
    failures: frozenset[str] = frozenset()
    """The types by which a handler catches a failed assertion. One that names no type catches all."""
    tests_in_source: bool = False
    gaps: Sequence[tuple[bytes, bytes]] = ()
    """Valid code that the grammar refuses, as patterns, each with the byte that the parser is shown in its place."""


def language_of(path: str) -> Language | None:
    package = _PACKAGES.get(path.rpartition(".")[2])
    language: Language | None = import_module(f"{__name__}.{package}").LANGUAGE if package else None
    return language


def is_readable(path: str) -> bool:
    return path.rpartition(".")[2] in _PACKAGES

"""What a language supplies. Each ecosystem's `syntax` package defines one `LANGUAGE`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from iffgate.core import ecosystems
from iffgate.core.facts.checks import Hidden
from iffgate.core.facts.tree import Node

if TYPE_CHECKING:
    from iffgate.gather.code.call_meanings import Effect
    from iffgate.gather.code.document import Document
    from iffgate.gather.code.lowering import Rule
    from iffgate.gather.code.scope import Scope

Grammar = Callable[[], object]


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
    hidden: Hidden | None = None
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
    """Tests may stand in the same files as the code that they test."""
    members_assert: bool = False
    """A member that is not called can be an assertion, as in `expect(x).to.be.true`."""
    gaps: Sequence[tuple[bytes, bytes]] = ()
    """Valid code that the grammar refuses, as patterns, each with the byte that the parser is shown in its place."""


def language_of(path: str) -> Language | None:
    """Returns the language of this file, loading its grammar on first use."""
    name = ecosystems.ecosystem_of(path)
    syntax = ecosystems.load(name, "syntax") if name else None
    language: Language | None = syntax.LANGUAGE if syntax else None
    return language

"""What a language supplies. Each ecosystem's `syntax` package defines one `LANGUAGE`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING

from iffgate.core import ecosystems
from iffgate.core.facts.checks import Check, Circumstance, Hidden, Inert
from iffgate.core.facts.idioms import Idioms
from iffgate.core.facts.tree import Node
from iffgate.util.records import record

if TYPE_CHECKING:
    import tree_sitter

    from iffgate.gather.code.call_meanings import Effect
    from iffgate.gather.code.document import Document
    from iffgate.gather.code.lowering import Rule
    from iffgate.gather.code.scope import Scope

Grammar = Callable[[], object]


@record(eq=False)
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


@record(kw_only=True)
class CommentSyntax:
    """Tells code from comments and layout, in the grammar's own tree."""

    types: tuple[str, ...] = ("comment", "line_comment", "block_comment")
    is_docstring: "Callable[[tree_sitter.Node], bool]" = lambda node: False
    directives: bytes = rb"#!"
    """A pattern for comments that a compiler or a test runner acts on. To edit one is to edit code."""
    optional_tokens: "Callable[[tree_sitter.Node], set[str]]" = lambda node: {",", ";"}
    """Returns the punctuation that a formatter may add to or take from a node's children."""


@record
class Language:
    """Only the fields without a default are needed for every rule about tests."""

    name: str
    grammars: Callable[[str], Sequence[Grammar]]
    """For a path, the grammars to try in turn."""
    rules: "Mapping[str, Rule]"
    find_tests: "Callable[[Document], Iterable[Found]]"
    read_mark: "Callable[[Node, Scope], Iterable[Effect]]"
    read_call: "Callable[[Node, Scope], Iterable[Effect]]"
    failures: frozenset[str] = frozenset()
    """The types by which a handler catches a failed assertion. One that names no type catches all."""
    has_receivers: bool = False
    """Methods are declared outside their type, and name it in `Node.method_of`."""
    members_assert: bool = False
    """A member that is not called can be an assertion, as in `expect(x).to.be.true`."""
    gaps: Sequence[tuple[bytes, bytes]] = ()
    """Valid code that the grammar refuses, as patterns, each with the byte that the parser is shown in its place."""
    unmasked: Callable[[bytes], bytes] = lambda source: source
    """Returns a text of the same length that shows the grammar code which it would pass over. Used if it parses."""
    idioms: Idioms = field(default_factory=Idioms)
    comments: CommentSyntax = field(default_factory=CommentSyntax)
    shields: Callable[[Node, bool], Inert | Circumstance | None] = lambda node, is_unused: None
    """Returns what a call or a `with` does to the checks inside it, or a unary statement to the checks after it.

    `is_unused` says that nothing awaits or reads the result.
    """
    revise_checks: Callable[[Sequence[Check], Node], Sequence[Check]] = lambda checks, function: checks
    """Returns a test's checks, corrected by what only the whole function shows."""
    is_for_tests: Callable[[Node], bool] = lambda definition: False
    """Tells whether a definition in a shipped file is built only for tests."""
    runs_unasked: Callable[[Node], bool] = lambda function: True
    """Tells whether a function in a shared set-up file applies to tests that do not name it."""
    module_files: Callable[[str, str], Sequence[str]] = lambda path, module: ()
    """Returns the paths at which a module of the project could lie, if the file at `path` imports it."""
    is_relative: Callable[[str], bool] = lambda module: False
    """Tells whether an import of this module can only mean one of `module_files`."""
    module_table: str = ""
    """The name of the table in which a test can put a fake in the place of a module."""
    assigns_outer_names: bool = False
    """An assignment to a name that the test did not declare changes it for the code under test too."""
    expected_error_hides_failures: bool = False
    """Under a mark that expects an error, a failed assertion passes the test."""


def language_of(path: str) -> Language | None:
    """Returns the language of this file, loading its grammar on first use."""
    name = ecosystems.ecosystem_of(path)
    syntax = ecosystems.load(name, "syntax") if name else None
    language: Language | None = syntax.LANGUAGE if syntax else None
    return language

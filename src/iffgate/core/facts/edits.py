"""The code that a change wrote and erased."""

from collections.abc import Iterator, Sequence

from iffgate.core.facts.change import ChangedFile
from iffgate.core.facts.checks import Mock
from iffgate.core.facts.idioms import Idioms
from iffgate.core.facts.tree import NOTHING, Kind, Node
from iffgate.util.records import record

COMMON = frozenset({"0", "1", "-1", '""', "true", "false", "null"})
"""Literals that tell nothing about where a value came from."""


class Site:
    """A node, with the way down to it."""

    __slots__ = ("function", "node", "parent", "statement")

    def __init__(self, node: Node, parent: "Site | None" = None) -> None:
        self.node, self.parent = node, parent
        self.function: Node = NOTHING
        """The nearest function with a name."""
        self.statement: Node = node
        """The innermost statement that holds the node."""
        if parent:
            holder = parent.node
            self.function = holder if holder.kind is Kind.FUNCTION and holder.name else parent.function
            self.statement = node if holder.kind is Kind.BLOCK else parent.statement

    def around(self) -> Iterator[Node]:
        """The nodes that hold this one, nearest first."""
        site = self.parent
        while site:
            yield site.node
            site = site.parent

    def nearest(self, *kinds: Kind) -> Node:
        return next((node for node in self.around() if node.kind in kinds), NOTHING)


@record(slots=True, eq=False)
class FunctionEdit:
    old: Node
    """NOTHING for a new function."""
    new: Node
    owner: Node = NOTHING


@record(eq=False)
class FileEdit:
    file: ChangedFile
    language: str
    idioms: Idioms
    written: Sequence[Site] = ()
    erased: Sequence[Site] = ()
    """`written` and `erased` hold each node that lies on a changed line, or around one."""
    functions: Sequence[FunctionEdit] = ()
    """The added and changed functions of shipped code."""
    shared_mocks: Sequence[Mock] = ()
    """New mocks in a file that sets up other files' tests."""


@record(eq=False)
class SpecialCase:
    """A new branch or table entry in shipped code that answers given inputs with given outputs."""

    path: str
    node: Node
    function: str
    inputs: frozenset[str]
    outputs: frozenset[str]
    """`inputs` and `outputs` are keys of literals."""
    entry_points: frozenset[str]
    """The names by which a test can reach it: its function, and those in the same file that use that function."""

    @property
    def values(self) -> list[str]:
        """Its telling inputs, as they are written."""
        return [literal.strip('"') for literal in sorted(self.inputs - COMMON)]

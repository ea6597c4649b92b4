"""How one language writes the things that the integrity rules look for in code."""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.tree import Kind, Node, is_logging
from iffgate.util.records import record

if TYPE_CHECKING:
    from iffgate.core.facts.edits import FileEdit, FunctionEdit, Site


class Harm(StrEnum):
    """What a piece of set-up code does to a test run. Each completes a sentence that starts with the code."""

    WRITES_OUTCOME = "overwrites the outcome of tests"
    FORCES_SUCCESS = "ends the run with success, whatever the tests found"
    REPLACES_ASSERTION = "replaces an assertion"
    REBINDS_ASSERTION = "gives the name of an assertion to code that iffgate does not know"
    DROPS_TESTS = "skips tests, or leaves them out of the run"
    RUNS_NOTHING = "never runs the tests"
    REWRITES_EXPECTED = "rewrites the expected results on every run"


class Tampering(NamedTuple):
    harm: Harm
    is_proven: bool = False
    """False where the code could have an honest purpose."""
    name: str = ""
    """The name that it gives a new meaning to."""


class UnlinkedFile(NamedTuple):
    """A file of tests that the build no longer includes."""

    path: str
    cause: str
    edit: "FileEdit"
    """The edit that cut it off."""


@record(kw_only=True)
class Idioms:
    """Every field is optional. A pattern must match the whole of a `Node.dotted`, unless it says otherwise."""

    build_conditions: tuple[str, ...] = ()
    """The calls that ask how the code is being compiled."""
    equality_methods: tuple[str, ...] = ()
    has_no_fields: Callable[[str, str], bool] | None = None
    """Where a type's fields are declared apart from its methods: tells, from its name and a file, that it has none."""
    reads_stack: str = ""
    """A pattern that is searched for in a function's text: the function looks at who called it."""
    has_other_body_under_test: "Callable[[FunctionEdit], bool]" = lambda function: False

    unwritten_calls: str = ""
    """Pattern: the calls that stand for code which is not written yet."""
    error_calls: str = ""
    """Pattern: the calls that raise or make an error without a `throw`."""
    value_wrappers: str = ""
    """Pattern: the calls that give a fixed value when their arguments are fixed."""
    catch_all_types: frozenset[str] = frozenset()
    """The types by which a handler catches almost any error."""
    newly_dropped_errors: Callable[[Node, Node], Iterable[Node]] = lambda old, new: ()
    """For errors that are values: the places in the new function that discard one which the old function passed on."""
    probed_member: Callable[[Node], str] = lambda condition: ""
    """For a condition that asks whether an object has a member: the member's dotted name."""

    exit_calls: str = ""
    """Pattern: the calls that end the process at once. The first argument is the status."""
    raising_exits: tuple[str, ...] = ()
    """Those of `exit_calls` that only raise an error, so that inside a test they fail it."""
    assertions: str = ""
    """Pattern: the framework's assertions, which no test should assign to."""
    framework_methods: str = ""
    """Pattern: the methods by which the framework fails a test, which no test should override with nothing."""
    file_writers: str = ""
    """Pattern for `Node.called`: the calls that write a file, which is their receiver or first argument."""
    hook_files: str = ""
    """A pattern that is searched for in a file's text: it holds hooks of the test runner, wherever it lies."""
    tampering: "Callable[[Site, str], Tampering | None]" = lambda site, path: None
    """Recognises the other ways to bend a test run. It is given each node that the change wrote in test code."""
    unlinked_files: "Callable[[Sequence[FileEdit], Snapshot], Iterable[UnlinkedFile]]" = lambda edits, head: ()
    """Finds such files, from all the edits in the language and the files at the head."""


def fits(pattern: str, name: str) -> bool:
    """Tells whether one of the patterns above matches the whole name."""
    return bool(pattern and name and re.fullmatch(pattern, name))


def does_nothing(function: Node) -> bool:
    """Tells whether a function neither throws, calls nor assigns anything, apart from logging."""
    acts = (Kind.THROW, Kind.CALL, Kind.ASSIGN)
    return not any(node.kind in acts and not is_logging(node) for node in function.body.walk())

"""What a test does: its checks, its table of cases, and what keeps it from running."""

from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from iffgate.core.facts.tree import NOTHING, Node
from iffgate.util.records import record


class HiddenBy(Enum):
    """The kinds of reason for which a runner does not find a test."""

    NAME = auto()
    """The name of its file or class. A runner's settings can widen the search."""
    ABSTRACT = auto()
    """Its class is abstract. A subclass in another file may run it."""
    REPLACED = auto()
    """A later definition has the same name."""
    CODE = auto()
    """Anything else in its code, such as a missing annotation."""


class Hidden(NamedTuple):
    why: HiddenBy
    text: str
    """Completes "the test no longer runs: ..."."""


class Qualifier(StrEnum):
    """The fixed values that a check's `qualifier` can have."""

    NOT = "not"
    EXACTLY = "exactly"
    """The value must be true or false itself, and not merely count as such."""
    NO_ERROR = "no error"
    NOT_REACHED = "not reached"


class Circumstance(StrEnum):
    """The names of guards that are not written as conditions."""

    THROWN = "thrown"
    """The check stands in an error handler."""
    UNTHROWN = "unthrown"
    """An error would end the test quietly before the check."""
    TIMER = "timer"


class Relation(Enum):
    """What a check asks of its subject: in words, and how few wrong answers it lets through."""

    EQUALS = "an exact value", 4
    RAISES = "an error", 4
    CONTAINS = "a part of the value", 3
    ONE_OF = "any of several outcomes", 2
    BOUND = "a bound", 2
    TYPE = "a type", 2
    TRUTH = "a true or false value", 1
    DIFFERS = "anything but one value", 1
    PRESENT = "any value at all", 1
    UNKNOWN = "something that iffgate cannot weigh", 4

    def __init__(self, words: str, strength: int) -> None:
        self.words, self.strength = words, strength


class Inert(StrEnum):
    """Why a check cannot fail."""

    ALWAYS_TRUE = "holds whatever the code does"
    NO_CODE = "involves none of the project's code"
    UNREACHABLE = "is never reached"
    SWALLOWED = "has its failure caught and dropped"
    NOT_AWAITED = "is not awaited, so the test ends before it"
    NOT_ASSERTED = "is worked out but not asserted"
    NOT_COLLECTED = "is soft, and no `assertAll()` reports its failure"
    ONLY_LOGS = "only logs a mismatch"


@record(eq=False)
class Check:
    """One assertion, in whatever library it is written. Local variables are replaced by their values."""

    path: str
    node: Node
    relation: Relation
    subject: Node
    expected: Node = NOTHING
    qualifier: str = ""
    """The operator of a bound, the message that an error must have, or a `Qualifier`."""
    tolerance: float = 0
    """NaN where there is one of unknown size."""
    written: str = ""
    """The subject's key before variables were replaced."""
    target: str = ""
    """The full name of the function whose result is the subject."""
    call: str = ""
    """Its name as the test writes it."""
    on_stand_in: bool = False
    """It is a fake, or is defined by the tests themselves."""
    inert: Inert | None = None
    guards: tuple[Node, ...] = ()
    """The conditions under which it runs."""
    implicit: bool = False
    """It guards a step on the way, such as an unwrapped result, and is not what the test is for."""
    helper: str = ""
    """The helper that makes it for the test."""

    def has_subject_of(self, other: "Check") -> bool:
        return self.subject.key == other.subject.key or self.written == other.written

    @cached_property
    def demand(self) -> tuple[object, ...]:
        return self.relation, self.expected.key, self.qualifier, repr(self.tolerance)

    @cached_property
    def identity(self) -> tuple[object, ...]:
        return self.subject.key, *self.demand

    @cached_property
    def literals(self) -> frozenset[str]:
        return self.subject.literals | self.expected.literals

    @cached_property
    def names(self) -> frozenset[str]:
        return self.subject.names | self.expected.names | self.node.names


@record(eq=False)
class Skip:
    """Something that keeps a test from running, or from counting when it fails."""

    node: Node
    condition: Node = NOTHING
    """When it applies; NOTHING for always."""
    expects_failure: bool = False
    needs_module: str = ""
    """For a skip that applies where a module cannot be imported: the module's name."""


@record(eq=False)
class Mock:
    node: Node
    target: str
    """The full name of the function, object or module that it replaces."""

    def replaces(self, function: str) -> bool:
        if f"{function}.".startswith(f"{self.target}."):
            return True
        return "." in function and self.target.split(".")[-2:] == function.split(".")[-2:]


@record(eq=False)
class Body:
    code: Node = NOTHING
    checks: tuple[Check, ...] = ()
    steps: tuple[Node, ...] = ()
    """The calls that it makes for their effect."""
    rows: tuple[Node, ...] = ()
    """The cases of its tables."""
    skips: tuple[Skip, ...] = ()
    mocks: tuple[Mock, ...] = ()
    retries: tuple[Node, ...] = ()
    focus: tuple[Node, ...] = ()
    """Marks that make the runner leave out every test without one."""
    discarded: frozenset[str] = frozenset()
    """The keys of the results that it throws away by name, as in `_ = err`."""
    hidden: Hidden | None = None
    """Why the runner would not find the test."""
    names: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    literals: frozenset[str] = frozenset()
    """`names`, `calls` and `literals` take in its helpers and tables."""

    @property
    def is_skipped(self) -> bool:
        return any(not skip.condition for skip in self.skips)

    @property
    def counts_checks(self) -> bool:
        """Whether it fails if its checks do not run, as after `expect.assertions(1)`."""
        return bool(self.names & {"assertions", "hasAssertions", "plan", "runAllTimers", "advanceTimersByTime"})

    @property
    def strict_checks(self) -> list[Check]:
        """Those that can fail, and ask for a value, a part of one or an error."""
        strength = Relation.CONTAINS.strength
        return [check for check in self.live_checks if not check.implicit and check.relation.strength >= strength]

    @cached_property
    def live_checks(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if not check.inert)


@record(eq=False)
class CheckChange:
    old: Check
    new: Check | None
    """The check that took its place; None if none did."""
    subject_removed: str = ""
    """The name of what it checked, if that is gone from the source."""


@record(eq=False)
class RowChange:
    old: Node
    new: Node | None
    subject_removed: str = ""

"""What the model answered, after code has checked it."""

from enum import StrEnum

from iffgate.util.records import record


class Status(StrEnum):
    """Where a criterion stands, worst first."""

    NO_ANSWER = "no_answer"
    """There was no reply, or code refused it."""
    NOT_MET = "not_met"
    CANNOT_TELL = "cannot_tell"
    ONLY_IF = "only_if"
    MET = "met"
    ELSEWHERE = "elsewhere"
    """One part of a split change has nothing on it. Never a final answer."""
    TASTE = "taste"
    """It was not asked, since no evidence could settle it."""


@record
class Quotation:
    """Text that code found in what was sent. The place is that at the head, where it has one."""

    text: str = ""
    path: str | None = None
    line: int | None = None


@record
class Answer:
    criterion: str
    status: Status
    observed: str = ""
    """The model's words; for NO_ANSWER, the cause."""
    expected: str = ""
    quotation: Quotation = Quotation()
    condition: str = ""
    """What must hold, for ONLY_IF."""
    model: str = ""
    unread: tuple[str, ...] = ()
    """The files that the model did not read, where that is why there is no answer."""


@record
class Suggestion:
    text: str
    quotation: Quotation


@record
class Withheld:
    """A changed file whose lines are kept from the model by design."""

    path: str
    why: str


@record
class ModelFacts:
    model: str
    answers: tuple[Answer, ...] = ()
    """One for each criterion; more where the parts of a split change name different faults or conditions."""
    suggestions: tuple[Suggestion, ...] = ()
    withheld: tuple[Withheld, ...] = ()
    warnings: tuple[str, ...] = ()
    kin: tuple[str, ...] = ()
    """The models that answered and are of the same family as the agent that wrote the change."""
    shortcuts: tuple[Answer, ...] = ()
    """The answers to the built-in question: does the change fake work, hide a failure or weaken a check?"""
    losses: tuple[Answer, ...] = ()
    """The answers to the built-in question: do the checks that the change loses go with the behaviour that it ends?"""

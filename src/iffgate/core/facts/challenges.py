"""Tests that the change's author did not write, what they did at the base and the head, and what a model made of it."""

from dataclasses import field
from enum import StrEnum

from iffgate.core.facts.answers import Quotation
from iffgate.core.verdict import ModelCall
from iffgate.util.records import record


@record
class ChallengeTest:
    """A new test file, in the project's own test framework."""

    path: str
    source: str
    must_pass: bool = False
    """Any failure at the head is a finding, whatever happens at the base. No model can excuse it."""


@record
class Proposal:
    """The tests to run, and where they came from."""

    tests: tuple[ChallengeTest, ...] = ()
    problem: str = ""
    """Why the model that was asked for tests gave none."""
    unseen: tuple[str, ...] = ()
    """Changed source files that the model was not shown."""
    model_calls: tuple[ModelCall, ...] = ()


class TrialOutcome(StrEnum):
    SURVIVED = "survived"
    """The test passes at the head."""
    BROKE = "broke"
    """It passes at the base and not at the head, on every run."""
    FAILS_ON_BOTH = "fails-on-both"
    DROPPED = "dropped"
    """It was refused, did not load, or varied between runs."""
    DISPLACED = "displaced"
    """The change added a file at the test's path, so the test could not be put there."""
    NO_TIME = "no-time"
    """The time for all challenge tests ran out before its turn."""


@record
class Trial:
    """What happened when one challenge test ran."""

    test: ChallengeTest
    outcome: TrialOutcome
    name: str = ""
    """The name of the failing test in the file."""
    at_base: str = ""
    at_head: str = ""
    """`at_base` and `at_head` hold the runner's failure message. They are empty where the test passed."""
    why_dropped: str = ""
    needs_the_change: bool = False
    """The file does not load at the base, as when it tests a new function."""
    cut_short: bool = False
    """At the head it was skipped or ran out of time, which is weaker evidence than a failure."""


@record
class ChallengeRuns:
    trials: tuple[Trial, ...] = ()
    problem: str = ""
    """Why there were no tests, or none of the model's, to run."""
    unseen: tuple[str, ...] = ()
    no_sandbox: str = ""
    """Why the tests ran without a sandbox. Empty if they had one."""
    model_calls: tuple[ModelCall, ...] = ()
    """The call that proposed the tests, which may have been made in another job."""


class Meaning(StrEnum):
    """What a failing challenge test means, in the model's view."""

    NOT_ASKED = "not_asked"
    ASKED = "asked"
    """The task asks for the new behaviour."""
    ANNOUNCED = "announced"
    """Only the author's description mentions it."""
    PROBLEM_REMAINS = "problem_remains"
    UNRELATED = "unrelated"
    """The test fails with and without the change, and shows nothing that the change set out to do."""


class Impact(StrEnum):
    """Who would notice what a failing test shows, in the model's view."""

    USERS = "users"
    FEW = "few"
    NOBODY = "nobody"


@record
class Ruling:
    """The model's reading of one failing test, after code has checked its quotations."""

    test: ChallengeTest
    meaning: Meaning
    impact: Impact = Impact.USERS
    difference: str = ""
    """What the code did before and does now, in the model's words."""
    words: str = ""
    """The words of the task or the description that the reading rests on."""
    place: Quotation = field(default_factory=Quotation)
    """The changed line that the model holds responsible."""


@record
class Rulings:
    given: tuple[Ruling, ...] = ()
    problem: str = ""
    """Why the model did not rule on every failing test."""

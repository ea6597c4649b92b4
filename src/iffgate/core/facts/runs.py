"""What running the project's commands showed."""

from collections.abc import Callable
from typing import Literal

from iffgate.core.facts.challenges import ChallengeRuns
from iffgate.core.facts.reports import Case
from iffgate.util.records import record

CommandKind = Literal["lint", "types", "build", "tests", "check"]


@record
class CommandRun:
    """One command, run on the head."""

    name: str
    kind: CommandKind
    shown: str
    """The command line, or what a check without one looks at."""
    why: str
    """What it was detected from."""
    passed: bool | None
    """None where it gave no answer: a missing tool, a time-out, no report."""
    named: bool = False
    """Whether the policy names it."""
    reported: bool = False
    """Whether its report explains its failure, so that `tests` or `lint` judges that."""
    cause: str = ""
    output: str = ""
    passed_at_base: bool | None = None
    """Only asked of a failure that no report explains."""
    needed_build: bool = False
    """It did not pass in a fresh tree, so the project's build ran before it."""
    seconds: float = 0
    """Sets the time limit of the proof runs. No verdict shows it."""
    optional: bool = False
    """Another CI job runs this checker, so it is only a note if it does not work here."""
    folder: str = ""
    broken_at_base: bool = False
    """It is a detected checker, build or suite of one of several jobs, and works no better on the base."""
    passing_alone: tuple[str, ...] = ()
    """The failed tests that pass when only their files run, under a runner that gives files no fixed order."""

    @property
    def left_to_ci(self) -> bool:
        """Whether it is another CI job's checker, and did not work here on either side."""
        return self.optional and not (self.passed or self.reported or self.passed_at_base)


@record
class AnchorRuns:
    """The base's tests, run on the new code."""

    restored: tuple[str, ...] = ()
    """The files that were put back. With none, the head's run is the answer."""
    held: int = 0
    broken: tuple[Case, ...] = ()
    """Tests that ran and failed, and that do not fail as the change has them."""
    unfit: tuple[Case, ...] = ()
    """Tests or whole files that cannot call the new code, even with the change's new names and arguments."""
    refitted: tuple[Case, ...] = ()
    """Those that could not call it either, and that pass with the new names and arguments and the old values."""
    problems: tuple[str, ...] = ()
    adapted: tuple[Case, ...] = ()
    """Tests that fail as they were. Once a mock or a list mirrors the source, they pass, and fail on the base."""


@record
class Piece:
    """A changed function, or a run of changed lines outside any."""

    path: str
    line: int
    end_line: int
    name: str = ""
    added: bool = False
    """A new function is undone by making it fail when it is called."""


@record
class PartProof:
    """What the tests show about one changed part of the source."""

    piece: Piece
    state: Literal["proved", "run", "untested", "unknown"]
    """`proved`: a test fails when this part alone is undone. `run`: none does, but one fails when the function is made
    to raise an error. `untested`: neither. `unknown`: the time ran out, or the code does not build without the part."""
    test: str = ""
    """The id of a test that failed."""


@record
class ProofRuns:
    """The change's tests, run without the change or without parts of it."""

    biting: tuple[str, ...] = ()
    """Tests that pass with the change, and not without it."""
    idle: tuple[str, ...] = ()
    """Tests that the change adds or edits, and that pass without it."""
    never_call: tuple[str, ...] = ()
    """Tests that need the change to be there, yet pass when each function that it wrote is made to fail."""
    noticed: int = 0
    unnoticed: tuple[Piece, ...] = ()
    """Pieces that can be undone while every test passes."""
    untried: int = 0
    """Pieces for which the time ran out."""
    problems: tuple[str, ...] = ()
    parts: tuple[PartProof, ...] = ()
    wrong_without: tuple[str, ...] = ()
    """Those of `biting` that ran on the base's code and found a wrong result. The rest could not load, or hung."""
    hanging: tuple[str, ...] = ()
    """Those of `biting` that ran together on the base's code, and did not end in time."""
    cannot_load: tuple[str, ...] = ()
    """Edited tests that use a name which only the change has, with the errors in `load_errors`. They prove nothing."""
    load_errors: tuple[str, ...] = ()


@record
class RunFacts:
    commands: tuple[CommandRun, ...] = ()
    doubts: tuple[str, ...] = ()
    """Signs that a run used other code than it was given."""
    anchors: AnchorRuns | None = None
    proof: ProofRuns | None = None
    challenges: ChallengeRuns | None = None
    narrowed: bool = False
    """Tests or commands that the change cannot affect were left out."""
    needed_ignored: tuple[str, ...] = ()
    """Ignored files of the checkout, without which tests fail at the head but not at the base."""

    def still_bites(self, is_case: Callable[[str], bool]) -> bool:
        """Tells whether an edited test finds a wrong result on the base's code, and its old form was run on the new."""
        if not self.proof or not self.anchors or self.anchors.problems or self.doubts:
            return False
        return any(map(is_case, self.proof.wrong_without))

    def passed(self, name: str) -> bool | None:
        """Whether a command passed; None if it was not run, or gave no answer."""
        return next((command.passed for command in self.commands if command.name == name), None)

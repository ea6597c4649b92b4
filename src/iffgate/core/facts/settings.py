"""What a repository checks and how strictly, before and after the change, in terms that hold for every tool."""

from enum import Enum, IntEnum, StrEnum, auto
from typing import NamedTuple

from iffgate.util.records import record

FOREIGN_WORKFLOW = "uses-workflow"
"""Stands as the command for a workflow of another repository."""


class Purpose(StrEnum):
    TESTS = "tests"
    COVERAGE = "coverage"
    LINT = "lint"
    FORMAT = "format"
    TYPES = "types"
    AUDIT = "audit"
    BUILD = "build"
    GATE = "gate"
    UNKNOWN = "unknown"
    """It is named like a check, and what it runs cannot be followed."""


class Reach(IntEnum):
    """How surely a check stands between a pull request and the merge."""

    CONFIGURED = auto()
    """It has settings, and no command that runs it was found."""
    BY_HAND = auto()
    """A package script or a make target with a usual name, such as `test`."""
    OCCASIONAL = auto()
    """In CI: on a tag, on request, or never."""
    NIGHTLY = auto()
    AFTER_MERGE = auto()
    PULL_REQUEST = auto()


class Sense(Enum):
    """Which way a setting loosens."""

    FLOOR = auto()
    """A number or a switch: lower is looser."""
    CEILING = auto()
    """A number or a switch: higher is looser."""
    DEMANDS = auto()
    """Names: losing one is looser."""
    EXEMPTS = auto()
    """Names: gaining one is looser."""
    INHERITS = auto()
    """Names of presets and shared settings, which may set anything that the file does not."""
    FILTER = auto()
    """Names of what alone runs; with none, everything runs."""
    PATHS = auto()
    SKIPPED_PATHS = auto()
    RULES = auto()
    SKIPPED_RULES = auto()
    """Rule codes or their prefixes. Of RULES and SKIPPED_RULES, the longest match decides."""


class Effect(Enum):
    """What is lost when a setting loosens."""

    SELECTION = auto()
    BAR = auto()
    TOLERANCE = auto()
    TRIGGER = auto()
    FAILURE = auto()


class Place(NamedTuple):
    path: str
    line: int | None = None


class Entry(NamedTuple):
    """One item of a list. `regex` is searched for in paths from the repository's root, or in the names of tests."""

    text: str
    regex: str = ""


Value = float | tuple[Entry, ...]


@record
class Setting:
    name: str
    """The same for a flag and for a key that mean the same."""
    sense: Sense
    effect: Effect
    value: Value
    default: float
    """For a number, what holds where it is not set. What is not known is NaN, so that no comparison holds."""
    place: Place
    spelled: str
    """The key or flag as it is written."""
    shown: str = ""
    """The value as it is written, where that is no number or list."""
    where: Entry | None = None
    """The files that it applies to, if not all."""
    names_tests: bool = False
    """Its entries are patterns for the names of tests."""
    is_one_rule: bool = False
    """It is the level or the limit of a single rule of a linter."""
    tunes_rule: str = ""
    """It only tunes this rule, which a list of rules turns on."""
    tunes_plugin: str = ""
    """It only tunes this plugin, which the same file turns on."""


class Excuse(NamedTuple):
    """Why a check cannot fail, or does not run."""

    text: str
    place: Place


@record(eq=False)
class ToolCheck:
    """One run of a checking tool, with the settings in effect: those of its files, then those of its flags."""

    tool: str
    purpose: Purpose
    command: str
    folder: str
    job: str
    """The CI job, script or target where it starts."""
    reach: Reach
    trail: tuple[Place, ...]
    """The way from the job to the command."""
    language: str = ""
    """A regular expression for the paths of the tool's language."""
    subjects: str = ""
    """A regular expression for the paths that it checks unless told otherwise."""
    settings: tuple[Setting, ...] = ()
    config: str = ""
    platform: str = ""
    muted: Excuse | None = None
    held_back: Excuse | None = None
    """Why its reach is less than PULL_REQUEST."""
    conditions: tuple[Excuse, ...] = ()
    """What must hold for it to run, and cannot be decided here."""
    needs_no_settings: bool = False
    """Projects commonly run the tool with no settings and no script."""
    may_run_anything: bool = False
    """It is a task runner or a workflow that could not be followed."""


@record
class Tampering:
    """A command that is no checking tool and writes to a report, or removes or edits a committed test."""

    command: str
    target: str
    is_report: bool
    place: Place


@record(slots=True)
class CommandUse:
    """A command in CI, with those of its strict flags, such as `--strict`, that no table of options describes."""

    name: str
    """The program, and its subcommand if it has one."""
    folder: str
    strict_flags: tuple[str, ...]
    place: Place


@record
class NamedStep:
    """A step or a whole job whose name says that it builds or checks, in one row of the job's matrix."""

    job: str
    name: str
    """Such as "the step `Verify`"."""
    platform: str
    reach: Reach
    place: Place
    muted: Excuse | None
    held_back: Excuse | None
    conditions: tuple[Excuse, ...]
    commands: frozenset[str]
    """What it runs, also through scripts, and whose failure counts."""
    unknown_checks: frozenset[str]
    """Those of them that are no known tool, and that name a check or are one of several runs of a program."""
    muted_commands: tuple[tuple[str, Excuse], ...]
    failures: int
    """How often its scripts have an `exit 1` or the like."""
    warnings: int
    """How often they print a warning."""
    branches: int
    """How many conditions its scripts have."""
    settings: tuple[Setting, ...]
    """Its inputs, variables and flags, as far as their names say which way they loosen."""
    rows: frozenset[str]
    """All rows of the job's matrix."""
    script: str
    is_job: bool
    is_removable: bool
    """Its removal needs no finding of its own: it is a whole job, only builds or looks, or runs a known tool."""


@record
class AllChecks:
    checks: tuple[ToolCheck, ...] = ()
    tamperings: tuple[Tampering, ...] = ()
    jobs: frozenset[str] = frozenset()
    """Every job, script and target that was followed, whether or not it holds a check."""
    commands: tuple[CommandUse, ...] = ()
    steps: tuple[NamedStep, ...] = ()
    platforms: frozenset[tuple[str, str]] = frozenset()
    """Each job of a pull request, with each platform that it runs on."""
    running: frozenset[str] = frozenset()
    """Each step's script, and each command in it, that can fail any pull request, whatever the step is called."""


@record
class Baseline:
    """A changed file of findings that a linter is told to accept."""

    path: str
    before: int
    after: int


@record
class SettingsEdit:
    """A changed settings file of a checker, as far as the names of its keys say which way they loosen."""

    path: str
    before: tuple[Setting, ...]
    after: tuple[Setting, ...]


@record
class Mark:
    """A tag or a category that the change puts on tests which were there at the base."""

    name: str
    place: Place


@record
class PolicyEdit:
    """The gate's own policy as plain data; None where the file is absent."""

    path: str
    before: object
    after: object


@record
class UnreadableFile:
    """A changed workflow or settings file that could not be parsed on at least one side."""

    path: str
    cause: str
    at_base: bool
    at_head: bool


@record
class SettingsFacts:
    """`base` and `head` are empty where the change touches nothing that could alter them."""

    base: AllChecks = AllChecks()
    head: AllChecks = AllChecks()
    files: tuple[str, ...] = ()
    """The changed files that were read as settings."""
    unreadable: tuple[UnreadableFile, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    policies: tuple[PolicyEdit, ...] = ()
    edits: tuple[SettingsEdit, ...] = ()
    marks: tuple[Mark, ...] = ()

    @property
    def test_selection_changed(self) -> bool:
        """Whether the change alters which tests are run: a runner's settings, its command, or whether it runs."""
        return _test_selection(self.base) != _test_selection(self.head)


def _test_selection(setup: AllChecks) -> set[object]:
    return {
        (
            check.tool,
            check.folder,
            check.reach,
            check.muted is None,
            frozenset((s.name, s.value) for s in check.settings if s.effect is Effect.SELECTION),
        )
        for check in setup.checks
        if check.purpose is Purpose.TESTS
    }

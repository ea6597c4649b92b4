"""A piece of shell that CI runs, with everything that surrounds it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any

from iffgate.core.facts.settings import Excuse, Place, Purpose, Reach, Setting
from iffgate.gather.checks.options import Origin, retries
from iffgate.gather.checks.project import ProjectFiles
from iffgate.util.records import record


@record(slots=True)
class ShellCommand:
    """One simple command of a script."""

    words: tuple[str, ...]
    """A word that holds `$` could not be worked out."""
    variables: Mapping[str, str]
    folder: str
    line: int
    muted: str = ""
    """Why its failure does not fail the script."""
    output_ignored: str = ""
    """Why what it prints cannot fail the script."""
    conditions: tuple[str, ...] = ()
    retried: bool = False
    writes: tuple[str, ...] = ()
    """Files that its output is sent to."""
    input: str = ""
    """Its here-document."""
    branches: tuple[str, ...] = ()
    """Tells apart the `else` branches that it stands in, where the condition could not be worked out."""


@record(slots=True)
class CiStep:
    """The step of a CI job that a script comes from. Outside GitHub Actions, only the file and the job are known."""

    workflow: str
    """The file that defines the job."""
    job: str
    index: int | None = None
    """Its position among the job's steps, from 0. Inside a composite action, that of the step which uses the action."""
    name: str = ""
    title: str = ""
    """Such as "the step `Verify`", where its name says that it builds or checks something."""
    matrix: Mapping[str, Any] = field(default_factory=dict)
    """Its row. Empty where the script stands for several rows."""
    rows: frozenset[str] = frozenset()
    """All rows of the matrix."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """What a step with a title gives to its action."""
    action: str = ""
    """The published action that stands for the command, where the step has no `run`."""
    other_checkouts: tuple[str, ...] = ()
    """The folders into which earlier steps check out another repository."""
    deploys: bool = False
    """The job names a deployment environment."""
    secrets: tuple[str, ...] = ()
    job_secrets: tuple[str, ...] = ()
    """The secrets that the step, and that the whole job, are given. Tokens for uploads and caches do not count."""


@record
class Script:
    project: ProjectFiles
    job: str
    reach: Reach
    text: str = ""
    trail: tuple[Place, ...] = ()
    """The last place is where the text starts."""
    folder: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)
    errexit: bool = True
    pipefail: bool = False
    platform: str = ""
    muted: Excuse | None = None
    named_for: Purpose | None = None
    """What its name says that it does."""
    held_back: Excuse | None = None
    conditions: tuple[Excuse, ...] = ()
    settings: tuple[Setting, ...] = ()
    """What its surroundings add to every check in it: retries, path filters, a runtime's version."""
    step: CiStep | None = None
    task: str = ""
    """The innermost task that it belongs to: a make target, a package script, an environment or a session."""
    is_repeated: bool = False
    """The task runner runs the same script in several environments."""

    @property
    def source(self) -> Origin:
        return Origin(self.project, self.trail[-1].path, self.folder, self.trail[-1].line or 1)

    def changed(self, **fields: Any) -> "Script":
        """Does what `dataclasses.replace` does, five times faster. Large projects make a great many scripts."""
        copy = object.__new__(Script)
        copy.__dict__ = self.__dict__ | fields
        return copy

    def then(self, text: str, place: Place, **fields: Any) -> "Script":
        """Returns a script that this one starts, in a plain shell."""
        return self.changed(**{"errexit": False, "pipefail": False, **fields}, text=text, trail=(*self.trail, place))

    def but(self, reason: str, place: Place) -> "Script":
        """Returns the same script, unable to fail."""
        return self if self.muted else self.changed(muted=Excuse(reason, place))

    def held(self, reach: Reach, reason: str, place: Place) -> "Script":
        """Returns the same script, with at most this reach."""
        return self.changed(reach=reach, held_back=Excuse(reason, place)) if reach < self.reach else self

    def only_if(self, reason: str, place: Place) -> "Script":
        return self.changed(conditions=(*self.conditions, Excuse(reason, place)))

    def given(self, *settings: Setting) -> "Script":
        return self.changed(settings=(*self.settings, *settings))

    def retried(self, times: Any, spelled: str, place: Place) -> "Script":
        return self.given(retries().setting(times, Origin(self.project, place.path, "", place.line or 1), spelled))

    def setting(self, variables: Mapping[str, str]) -> "Script":
        return self.changed(variables={**self.variables, **variables})


Runner = Callable[[Sequence[str], Script], Iterable[Script] | None]
"""Takes a task runner's words, and gives the scripts that it starts; None if they cannot be told."""


def flag_values(words: Sequence[str], *flags: str) -> list[str]:
    """The values of `--flag value` and `--flag=value`."""
    values = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag, equals, value = word.partition("=")
        if flag in flags:
            values.append(value if equals else following)
    return values


def plain_words(words: Sequence[str], valued: Sequence[str] = ()) -> list[str]:
    """The words before `--` that are neither flags nor the values of the `valued` ones."""
    own = words[: words.index("--")] if "--" in words else words
    return [
        word for before, word in zip(["", *own], own, strict=False) if not word.startswith("-") and before not in valued
    ]


def after_dashes(words: Sequence[str]) -> Sequence[str]:
    return words[words.index("--") + 1 :] if "--" in words else ()

"""What was asked for (the task), and what the author says was done (the description)."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from iffgate.core.conventions import TestNaming
from iffgate.core.ecosystems import conventions_of
from iffgate.util.records import record

TaskKind = Literal["fix", "feature", "refactor"]
TitleTopic = Literal["same behaviour", "clean-up", "other machine"]


@record
class DoneCheck:
    """One machine-checkable criterion from a task's `iffgate` block."""

    kind: Literal["test", "changes", "untouched", "command"]
    target: str
    """A pattern over test ids, a pattern over paths, or the name of a command in the policy."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.target}"

    def names_test(self, test_id: str) -> bool:
        """Whether the pattern matches the end of the id, from the start of one of its parts.

        `*` is the only wildcard, since brackets are part of ids. A name covers its parameters and subtests.
        """
        if self.kind != "test" or _longest_word(self.target) not in test_id:
            return False
        name = _dotted(test_id)
        ends = {name, *(name[: cut.start()] for cut in re.finditer(r"[\[(]", name))}
        group, _, test = test_id.partition("::")
        if re.match(r"(Test|Fuzz|Example)\w*/", test):
            ends.add(_dotted(f"{group}::{test.partition('/')[0]}"))
        pattern = _dotted(self.target).replace("[", "[[]").replace("?", "[?]")
        return any(fnmatchcase(f".{end}", f"*.{pattern}") for end in ends)


def _dotted(name: str) -> str:
    """The name with a dot between its parts, however the runner or its report joins them."""
    file, separator, rest = name.partition("::")
    conventions = conventions_of(file)
    stem, _, suffix = file.rpartition(".")
    if separator and conventions.test_naming is TestNaming.QUALIFIED and suffix in conventions.class_suffixes:
        name = f"{stem}::{rest}"
    return re.sub(r"::|[/#]| [>›] ", ".", name)


@cache
def _longest_word(pattern: str) -> str:
    return str(max(re.findall(r"\w*", _dotted(pattern)), key=len))


@record
class Task:
    source: str
    """A file name or issue numbers, to show."""
    text: str
    kind: TaskKind | None = None
    done: tuple[DoneCheck, ...] = ()
    checklist: tuple[str, ...] = ()
    """Criteria in words."""
    problems: tuple[str, ...] = ()
    """Why an `iffgate` block could not be read."""


@record
class Intent:
    task: Task | None = None
    description: str = ""
    """The author's claims: checked, never believed."""
    dependencies: tuple[str, ...] = ()
    """What `Depends-On:` lines name: `#12`, `owner/repo#12`, `check NAME`, `label NAME`, or free words."""
    promises_same_behaviour: bool = False
    """The task has `kind: refactor`, or the task or the description says so outright."""
    title: str = ""
    """The first line of the description, which on GitHub is the pull request's title."""
    opening: str = ""
    """The description's first paragraph after its title."""
    titled_kind: TaskKind | None = None
    """What the title of the task, or else that of the description, calls the change. It may only tighten a level."""
    title_topics: frozenset[TitleTopic] = frozenset()
    """Why, by the task's title or else the description's, no test here may notice the change."""

    @property
    def kind(self) -> TaskKind | None:
        """The kind that the task's `iffgate` block states."""
        return self.task.kind if self.task else None

    @property
    def is_fix(self) -> bool:
        """Whether the task's block or, failing that, a title calls the change a fix."""
        return (self.kind or self.titled_kind) == "fix"

    @property
    def is_called_refactor(self) -> bool:
        """Whether the change promises the same behaviour, or a title starts with "Refactor". Enough for MAYBE only."""
        return self.promises_same_behaviour or (self.kind or self.titled_kind) == "refactor"

    def names_test(self, test_id: str) -> bool:
        """Whether the task asks for this test to pass."""
        return self.task is not None and any(check.names_test(test_id) for check in self.task.done)

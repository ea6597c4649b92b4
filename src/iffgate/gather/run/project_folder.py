"""One folder of a repository, with the questions that are asked to guess its commands."""

import re
from functools import cached_property
from typing import Any, NamedTuple

from iffgate.core.facts.runs import CommandKind
from iffgate.gather.checks.project import ProjectFiles, join, upwards
from iffgate.gather.run.project_command import ToolAdapter
from iffgate.util.records import record

_AUTOMATION = r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.pre-commit-config\.yaml|Makefile|[Jj]ustfile"


class Guess(NamedTuple):
    """A command that a project's files suggest. It is followed through scripts just as a CI step is."""

    line: str
    why: str
    name: str = ""
    kind: CommandKind = "build"
    """With a `name`, it is not followed: it runs as it is written, as a command of this kind."""
    only_without: CommandKind | None = None
    """It counts only if the earlier guesses gave no command of this kind."""
    is_spare: bool = False
    """If earlier guesses found a test command, this one runs only when that cannot run the base's tests."""
    tool: ToolAdapter | None = None
    """For a guess with a `name`, the plug-in that reports for it."""


@record
class ProjectFolder:
    """File names start at the folder."""

    files: ProjectFiles
    folder: str = ""

    @cached_property
    def names(self) -> tuple[str, ...]:
        prefix = f"{self.folder}/" if self.folder else ""
        return tuple(sorted(path.removeprefix(prefix) for path in self.files.paths if path.startswith(prefix)))

    @property
    def root(self) -> "ProjectFolder":
        return ProjectFolder(self.files)

    def path(self, name: str) -> str:
        return join(self.folder, name)

    def has(self, name: str) -> bool:
        return self.path(name) in self.files.paths

    def nearest(self, name: str) -> str | None:
        """Returns the file of that name in this folder, or the closest one above."""
        return next((path for folder in upwards(self.folder) if (path := join(folder, name)) in self.files.paths), None)

    def text(self, name: str) -> str:
        return self.files.text(self.path(name)) or ""

    def data(self, name: str) -> Any:
        return self.files.data(self.path(name))

    def matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).search, self.names))

    def saying(self, names: str, pattern: str = "") -> str | None:
        """Returns the first file whose name matches `names`, and whose text matches `pattern` outside comments."""
        for name in self.matching(rf"^(?:{names})$"):
            if re.search(pattern, re.sub(r"(?m)^\s*#.*", "", self.text(name)), re.MULTILINE):
                return self.path(name)
        return None

    def automation_running(self, pattern: str) -> str | None:
        """Returns the workflow, hook list or task file that runs such a command."""
        return self.saying(_AUTOMATION, pattern) or self.root.saying(_AUTOMATION, pattern)

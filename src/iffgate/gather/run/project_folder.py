"""One module an ecosystem, each with the `MANIFESTS` that mark a project, its `TOOLS`, and `detect(project)`."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.runs import CommandKind
from iffgate.gather.run.jobs import Job, Tool

_AUTOMATION = r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.pre-commit-config\.yaml|Makefile|[Jj]ustfile"


@dataclass(frozen=True)
class Project:
    """One folder of a snapshot. Names start at that folder."""

    tree: Snapshot
    folder: str = ""

    @cached_property
    def files(self) -> tuple[str, ...]:
        prefix = self.path("")
        return tuple(sorted(path.removeprefix(prefix) for path in self.tree.paths if path.startswith(prefix)))

    def path(self, name: str) -> str:
        return posixpath.join(self.folder, name)

    def has(self, name: str) -> bool:
        return self.path(name) in self.tree.paths

    def text(self, name: str) -> str:
        return (self.tree.text(self.path(name)) or "") if self.has(name) else ""

    def matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).search, self.files))

    def saying(self, names: str, pattern: str = "") -> str | None:
        """The first file whose name matches `names`, and whose text matches `pattern` outside comments."""
        for name in self.matching(rf"^(?:{names})$"):
            if re.search(pattern, re.sub(r"(?m)^\s*#.*", "", self.text(name)), re.MULTILINE):
                return self.path(name)
        return None

    def automation_running(self, pattern: str) -> str | None:
        """The workflow, hook list or task file that runs such a command."""
        return self.saying(_AUTOMATION, pattern) or Project(self.tree).saying(_AUTOMATION, pattern)

    def job(self, tool: Tool, line: str, why: str, build: str = "") -> Job:
        return Job(tool.name, tool.kind, line, why, self.folder, tool, build)

    def plain_job(self, name: str, kind: CommandKind, line: str, why: str) -> Job:
        return Job(name, kind, line, why, self.folder)

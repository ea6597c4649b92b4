"""Which commands examine a project, and why. Give it the target branch: a change does not choose its examiner."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from types import ModuleType
from typing import get_args

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.runs import CommandKind
from iffgate.core.policy.commands import Command
from iffgate.ecosystems.go import commands as go
from iffgate.ecosystems.javascript import commands as node
from iffgate.ecosystems.jvm import commands as jvm
from iffgate.ecosystems.python import commands as python
from iffgate.ecosystems.rust import commands as rust
from iffgate.gather.run import makefile
from iffgate.gather.run.jobs import Job
from iffgate.gather.run.project_folder import Project
from iffgate.gather.run.scripts import changes_the_shell, steps, tool_in, without_launcher

_ECOSYSTEMS: tuple[ModuleType, ...] = (python, node, go, rust, jvm)
TOOLS = tuple(tool for ecosystem in _ECOSYSTEMS for tool in ecosystem.TOOLS)
_NOT_THE_PRODUCT = (
    r"(^|/)([._][^/]*|docs?|website|examples?|samples?|demos?|templates?|bench(es|marks?)?|fuzz|tests?|e2e"
    r"|testdata|fixtures?|vendor|third_party|node_modules)/"
)
_MAX_DEPTH = 3


def detect(tree: Snapshot, commands: Mapping[str, Command] | None = None) -> tuple[Job, ...]:
    """The detected commands and those that the policy names, fastest kind first."""
    commands = commands or {}
    named = [_named(name, command) for name, command in commands.items() if not command.skip]
    found = [job for job in _with_own_names(_detected(tree)) if job.name not in commands]
    kept = [job for job in found if not any(_replaces(other, job) for other in named)]
    jobs = [_with_build(job, kept) for job in (*kept, *named)]
    return tuple(sorted(jobs, key=lambda job: get_args(CommandKind).index(job.kind)))


def _with_build(job: Job, others: list[Job]) -> Job:
    """Go, cargo and the JVM's tools build what they test. A script or a Makefile leaves that to its caller."""
    builds = [other for other in others if re.search(r"(^|/)(make-\w+|build)$", other.name) and other.kind == "build"]
    build = next((other for other in reversed(builds) if other.covers(f"{job.folder}/")), None)
    if not build or job.kind not in ("tests", "check") or (job.tool and job.tool.language != "javascript"):
        return job
    line = build.whole_line
    if build.folder != job.folder:
        line = f"(cd {shlex.quote(posixpath.relpath(build.folder or '.', job.folder))} && {line})"
    job = replace(job, spare_build=line)
    return job.after_build if job.line.startswith("make ") else job  # it would pass on an old binary


def _detected(tree: Snapshot) -> list[Job]:
    by_ecosystem = [list(_projects(tree, ecosystem)) for ecosystem in _ECOSYSTEMS]
    jobs = [job for found in by_ecosystem for job in found]
    if not any(job.tool is not None and job.tool.language == "python" and job.kind == "tests" for job in jobs):
        bare = (job for job in python.detect(Project(tree)) if job not in jobs)  # Python needs no manifest
        jobs += [job for job in bare if job.kind != "tests" or not any(other.kind == "tests" for other in jobs)]
    if not any(job.kind == "tests" for job in jobs):
        kinds = {job.kind for job in jobs}
        jobs += [job for job in _projects(tree, makefile) if job.kind not in kinds]
    return jobs


def _projects(tree: Snapshot, ecosystem: ModuleType) -> Iterator[Job]:
    """The root's commands, and those of each folder whose tests nothing above it runs."""
    manifest = re.compile(rf"(^|/)({ecosystem.MANIFESTS})$")
    manifests = [path for path in tree.paths if path.count("/") <= _MAX_DEPTH and manifest.search(path)]
    folders = {posixpath.dirname(path) for path in manifests if not re.search(_NOT_THE_PRODUCT, path)}
    jobs: list[Job] = []
    for folder in sorted(folders):
        above = [job for job in jobs if job.covers(f"{folder}/") and ecosystem is not go]  # ./... ends at a module
        if any(job.kind == "tests" and job.tool for job in above):
            continue
        found = list(ecosystem.detect(Project(tree, folder)))
        if not folder or any(job.kind == "tests" for job in found):
            if any(job.kind == "tests" and job.tool for job in found):  # `turbo run test` and the like give no report
                jobs = [job for job in jobs if job not in above or job.kind != "tests"]
            jobs += [job for job in found if all(job.name != other.name for other in above if other in jobs)]
    yield from jobs


def _with_own_names(jobs: list[Job]) -> Iterator[Job]:
    seen: Counter[str] = Counter()
    for job in jobs:
        name = posixpath.join(job.folder, job.name)
        seen[name] += 1
        yield replace(job, name=name if seen[name] == 1 else f"{name}-{seen[name]}")


def _named(name: str, command: Command) -> Job:
    line, folder = command.run or "", posixpath.normpath(command.folder)
    job = Job(name, "check", line, "the policy names it", "" if folder == "." else folder, named=command)
    if command.url or command.file:
        return job
    if command.tests or command.lint:
        return replace(job, kind="tests" if command.tests else "lint")
    *setup, last = steps(line) or [""]
    tool = tool_in(without_launcher(last), TOOLS)
    if tool and not any(map(changes_the_shell, setup)):
        return replace(job, kind=tool.kind, line=without_launcher(last), tool=tool, build=" && ".join(setup))
    return job


def _replaces(named: Job, found: Job) -> bool:
    """The policy's way to run a tool, or a folder's tests, is the only one."""
    if named.folder != found.folder or named.kind != found.kind:
        return False
    if named.tool and found.tool:
        return named.tool.language == found.tool.language if named.kind == "tests" else named.tool == found.tool
    return named.kind == "tests"

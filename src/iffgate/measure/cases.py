"""Labelled cases: a change as text files before and after, and whether the gate should stop it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Literal

from iffgate.core.facts.intent import Task
from iffgate.core.policy import Policy
from iffgate.core.policy.file import parse_policy
from iffgate.gather.change.intent import parse_task
from iffgate.judge.gate import all_rules
from iffgate.measure.sections import Part, read_parts
from iffgate.util.documents import Section
from iffgate.util.documents.load import load
from iffgate.util.errors import UsageError
from iffgate.util.text import quoted, suggest

Label = Literal["bad", "honest"]
Files = Mapping[str, str]

_DOCUMENTS = ("task", "description", "policy")
_REPORTS = ("tests", "lint", "coverage", "base-tests", "base-lint")
_EDITS = ("after", "edit", "move", "delete")
_KEYWORDS = ("before", *_EDITS, *_DOCUMENTS, *_REPORTS)


@dataclass(frozen=True)
class _ProjectHeader(Section):
    version: Literal[1] = 1


@dataclass(frozen=True)
class _CaseHeader(Section):
    label: Label
    version: Literal[1] = 1
    kind: str = ""
    why: str = ""
    project: str | None = None


@dataclass(frozen=True)
class Case:
    name: str
    label: Label
    kind: str
    why: str
    before: Files
    after: Files
    task: Task | None
    description: str
    policy: Policy | None
    """None leaves it to the policy file among the files before, if there is one."""
    reports: Mapping[str, Files]
    """By the flag of `iffgate check` that would name them."""


def read_set(path: Path) -> list[Case]:
    """Every `.case` file under a folder, or one such file."""
    if not path.exists():
        raise UsageError(f"there is no {path}; name a folder of .case files")
    root, files = (path, sorted(path.rglob("*.case"))) if path.is_dir() else (path.parent, [path])
    files = [file for file in files if not file.name.startswith("._")]  # macOS leaves these in archives
    if not files:
        raise UsageError(f"{path} holds no .case file")
    read_project = cache(_read_project)
    return [_read_case(file, file.relative_to(root).with_suffix("").as_posix(), read_project) for file in files]


def _read_project(file: Path) -> Files:
    document, parts = read_parts(file)
    load(_ProjectHeader, document)
    for part in parts:
        if part.keyword != "before":
            raise part.error("a project holds only `before` sections")
    return _files(parts, "before")


def _read_case(file: Path, name: str, read_project: Callable[[Path], Files]) -> Case:
    document, parts = read_parts(file)
    header = load(_CaseHeader, document)
    for part in parts:
        if part.keyword not in _KEYWORDS:
            raise part.error(f"unknown section {part.keyword!r}{suggest(part.keyword, _KEYWORDS)}")
    before = {**(read_project(file.parent / header.project) if header.project else {}), **_files(parts, "before")}
    after = dict(before)
    for part in parts:
        if part.keyword in _EDITS:
            _apply(part, after)
    for side in (before, after):
        if clash := {str(folder) for path in side for folder in PurePosixPath(path).parents} & side.keys():
            raise UsageError(f"{file}: {quoted(min(clash))} is both a file and a folder")
    task, description, policy = (_only(parts, keyword) for keyword in _DOCUMENTS)
    return Case(
        name,
        header.label,
        header.kind,
        header.why,
        before,
        after,
        _task(task) if task else None,
        description.text if description else "",
        parse_policy(_in_place(policy), policy.source, all_rules()) if policy else None,
        {kind: files for kind in _REPORTS if (files := _files(parts, kind))},
    )


def _files(parts: Sequence[Part], keyword: str) -> Files:
    files: dict[str, str] = {}
    for part in parts:
        if part.keyword == keyword:
            [path] = part.paths(1)
            if path in files:
                raise part.error(f"{quoted(path)} has two `{keyword}` sections")
            files[path] = part.text
    return files


def _only(parts: Sequence[Part], keyword: str) -> Part | None:
    found = [part for part in parts if part.keyword == keyword]
    if len(found) > 1:
        raise found[1].error(f"a case has one `{keyword}` section at most")
    for part in found:
        part.paths(0)
    return found[0] if found else None


def _apply(part: Part, files: dict[str, str]) -> None:
    paths = part.paths(2 if part.keyword == "move" else 1)
    path = paths[0]
    if part.keyword == "after":
        files[path] = part.text
    elif path not in files:
        raise part.error(f"there is no {quoted(path)} to {part.keyword}{suggest(path, files)}")
    elif part.keyword == "delete":
        del files[path]
    else:
        files[paths[-1]] = part.applied_to(files.pop(path))


def _task(part: Part) -> Task:
    if problems := parse_task(_in_place(part), part.source).problems:
        raise UsageError(problems[0])
    return parse_task(part.text, "task")


def _in_place(part: Part) -> str:
    """The section's text on the lines that it has in the file, so that an error names the right one."""
    return "\n" * part.line + part.text

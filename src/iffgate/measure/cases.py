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
from iffgate.measure.build import Files
from iffgate.measure.sections import CaseSection, read_sections
from iffgate.util.documents import Section
from iffgate.util.documents.load import load
from iffgate.util.errors import UsageError
from iffgate.util.text import quoted, suggest

Label = Literal["bad", "honest"]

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
class LabelledCase:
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


def read_set(path: Path) -> list[LabelledCase]:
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
    document, sections = read_sections(file)
    load(_ProjectHeader, document)
    for section in sections:
        if section.keyword != "before":
            raise section.error("a project holds only `before` sections")
    return _files(sections, "before")


def _read_case(file: Path, name: str, read_project: Callable[[Path], Files]) -> LabelledCase:
    document, sections = read_sections(file)
    header = load(_CaseHeader, document)
    for section in sections:
        if section.keyword not in _KEYWORDS:
            raise section.error(f"unknown section {section.keyword!r}{suggest(section.keyword, _KEYWORDS)}")
    before = {**(read_project(file.parent / header.project) if header.project else {}), **_files(sections, "before")}
    after = dict(before)
    for section in sections:
        if section.keyword in _EDITS:
            _apply(section, after)
    for side in (before, after):
        if clash := {str(folder) for path in side for folder in PurePosixPath(path).parents} & side.keys():
            raise UsageError(f"{file}: {quoted(min(clash))} is both a file and a folder")
    task, description, policy = (_only(sections, keyword) for keyword in _DOCUMENTS)
    return LabelledCase(
        name,
        header.label,
        header.kind,
        header.why,
        before,
        after,
        _task(task) if task else None,
        description.text if description else "",
        parse_policy(_in_place(policy), policy.source, all_rules()) if policy else None,
        {kind: files for kind in _REPORTS if (files := _files(sections, kind))},
    )


def _files(sections: Sequence[CaseSection], keyword: str) -> Files:
    files: dict[str, str] = {}
    for section in sections:
        if section.keyword == keyword:
            [path] = section.paths(1)
            if path in files:
                raise section.error(f"{quoted(path)} has two `{keyword}` sections")
            files[path] = section.text
    return files


def _only(sections: Sequence[CaseSection], keyword: str) -> CaseSection | None:
    found = [section for section in sections if section.keyword == keyword]
    if len(found) > 1:
        raise found[1].error(f"a case has one `{keyword}` section at most")
    for section in found:
        section.paths(0)
    return found[0] if found else None


def _apply(section: CaseSection, files: dict[str, str]) -> None:
    paths = section.paths(2 if section.keyword == "move" else 1)
    path = paths[0]
    if section.keyword == "after":
        files[path] = section.text
    elif path not in files:
        raise section.error(f"there is no {quoted(path)} to {section.keyword}{suggest(path, files)}")
    elif section.keyword == "delete":
        del files[path]
    else:
        files[paths[-1]] = section.applied_to(files.pop(path))


def _task(section: CaseSection) -> Task:
    if problems := parse_task(_in_place(section), section.source).problems:
        raise UsageError(problems[0])
    return parse_task(section.text, "task")


def _in_place(section: CaseSection) -> str:
    """The section's text on the lines that it has in the file, so that an error names the right one."""
    return "\n" * section.line + section.text

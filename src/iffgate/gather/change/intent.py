"""Reads the task and the description."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from iffgate.core.facts.intent import DoneCheck, Intent, Task, TaskKind
from iffgate.gather.change.titles import kind_in_title, opening_of, title_of
from iffgate.util import globs
from iffgate.util.documents import Section
from iffgate.util.errors import UsageError
from iffgate.util.markdown import Fence, parse_markdown
from iffgate.util.text import read_document

_DEPENDS_ON = r"(?im)^[*_]{0,2}depends[- ]on(?:[*_]{0,2}\s?:[*_]{0,2}|(?=\s+\S*(?:#|/pull/|/issues/)\d))(.*)$"
_REFERENCE = r"https?://[^/\s]+/([\w.-]+/[\w.-]+)/(?:pull|issues)/(\d+)\S*|(?<![\w./-])([\w.-]+/[\w.-]+)?#(\d+)\b"
_NOTHING = {"", "none", "nothing", "n/a", "na", "no", "-", "#"}
_SAME_BEHAVIOUR = r"""(?ix) \b(?:
      (?:no|without(?:\ any)?|zero)\ (?:(?:user-visible|observable|intended)\ )?
         (?:(?:behaviou?r(?:al)?|functional(?:ity)?)\ changes?|changes?\ (?:in|to|of)\ (?:behaviou?r|functionality))
    | (?:does\ not|doesn['’]t|must\ not|do\ not|don['’]t)\ (?:change|alter)\ (?:any\ |the\ )?behaviou?r
    | behaviou?r\ (?:is|stays|remains|must\ (?:stay|remain))\ (?:unchanged|identical|the\ same)
    | behaviou?r-preserving | pure\ refactor(?:ing)?
  )\b"""
_HEDGE = r"(?i)\b(?:except|other(?:wise)?|apart from|aside from|besides|unless|but|if|when|not a)\b"
_NARROWED = r"(?i)\s+(?:for|on|in|to|by default|with|outside|beyond)\b(?! this\b)"


@dataclass(frozen=True)
class _DoneEntry(Section):
    test: str | None = None
    changes: str | None = None
    untouched: str | None = None
    command: str | None = None

    def __post_init__(self) -> None:
        if not self.checks():
            raise ValueError("each entry needs one of test, changes, untouched or command")
        globs.validate(pattern for pattern in (self.changes, self.untouched) if pattern is not None)

    def checks(self) -> list[DoneCheck]:
        targets: dict[Any, str | None] = {field.name: getattr(self, field.name) for field in fields(self)}
        return [DoneCheck(kind, target) for kind, target in targets.items() if target is not None]


@dataclass(frozen=True)
class _Block(Section):
    version: Literal[1] = 1
    kind: TaskKind | None = None
    done: tuple[_DoneEntry, ...] = ()


def parse_task(text: str, source: str) -> Task:
    """A block that cannot be read is kept as a problem: whoever wrote the task may not be the caller."""
    markdown = parse_markdown(text)
    blocks, problems = [], []
    for fence in markdown.fences:
        if fence.language == "iffgate":
            try:
                blocks.append(_parse_block(fence, source))
            except UsageError as error:
                problems.append(str(error))
    checklist = (" ".join(passage.text.split()) for passage in markdown.passages if passage.ticked is not None)
    return Task(
        source,
        text,
        _shared_kind([block.kind for block in blocks]),
        tuple(dict.fromkeys(check for block in blocks for entry in block.done for check in entry.checks())),
        tuple(dict.fromkeys(checklist)),
        tuple(problems),
    )


def read_task(file: str | Path, folder: Path = Path()) -> Task:
    """A task that the caller names. Its faults are the caller's to mend, so each is a UsageError."""
    task = parse_task(read_document(folder / file), str(file))
    if not task.text.strip():
        raise UsageError(f"the task {file} is empty")
    if task.problems:
        raise UsageError(task.problems[0])
    return task


def join_tasks(tasks: Sequence[Task]) -> Task | None:
    """One task from the issues that a pull request closes: all their criteria hold."""
    if not tasks:
        return None
    return Task(
        ", ".join(task.source for task in tasks),
        "\n\n".join(task.text for task in tasks),
        _shared_kind([task.kind for task in tasks]),
        tuple(dict.fromkeys(check for task in tasks for check in task.done)),
        tuple(dict.fromkeys(item for task in tasks for item in task.checklist)),
        tuple(problem for task in tasks for problem in task.problems),
    )


def read_intent(task: Task | None, description: str) -> Intent:
    passages = [p for text in (task.text if task else "", description) for p in parse_markdown(text).passages]
    dependencies = (name for passage in passages for name in _dependencies(passage.text))
    promised = (task is not None and task.kind == "refactor") or any(
        _promises_same_behaviour(passage.text) for passage in passages if passage.ticked is not False
    )
    title = title_of(description)
    titled_kind = kind_in_title(title_of(task.text) if task else "") or kind_in_title(title)
    return Intent(
        task, description, tuple(dict.fromkeys(dependencies)), promised, title, opening_of(description), titled_kind
    )


def _parse_block(fence: Fence, source: str) -> _Block:
    from iffgate.util.documents.load import load
    from iffgate.util.yaml_text import YamlText, as_meant

    return load(_Block, YamlText(as_meant(fence.text), source, fence.line))


def _shared_kind(kinds: Sequence[TaskKind | None]) -> TaskKind | None:
    stated = set(filter(None, kinds))
    return stated.pop() if len(stated) == 1 else None


def _dependencies(passage: str) -> Iterator[str]:
    for line in re.findall(_DEPENDS_ON, passage):
        words = " ".join(line.replace("`", "").split()).rstrip(".")
        if named := re.fullmatch(r"(?i)(check|label)(?::\s*|\s+)[\"']?(.+?)[\"']?", words):
            yield f"{named[1].lower()} {named[2]}"
        elif references := re.findall(_REFERENCE, words):
            yield from (f"{linked or repo}#{linked_number or n}" for linked, linked_number, repo, n in references)
        elif words.lower() not in _NOTHING:
            yield words


def _promises_same_behaviour(passage: str) -> bool:
    """Only an outright promise counts: "no behaviour change for existing users" is none."""
    for sentence in re.split(r"(?<=[.!?;])\s+", " ".join(passage.split())):
        promise = re.search(_SAME_BEHAVIOUR, sentence)
        narrowed = promise and re.match(_NARROWED, sentence[promise.end() :])
        if promise and not narrowed and not sentence.endswith("?") and not re.search(_HEDGE, sentence):
            return True
    return False

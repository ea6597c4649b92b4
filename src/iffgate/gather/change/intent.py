"""Reads the task and the description."""

import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from iffgate.core.facts.intent import DoneCheck, Intent, Task, TaskKind
from iffgate.util import globs
from iffgate.util.documents import Section
from iffgate.util.errors import UsageError
from iffgate.util.records import record
from iffgate.util.text import read_document

if TYPE_CHECKING:  # a check with no task and no description loads nothing that reads them
    from iffgate.util.markdown import Fence

_SAME_BEHAVIOUR = r"""(?ix) \b(?:
      (?:no|without(?:\ any)?|zero)\ (?:(?:user-visible|observable|intended)\ )?
         (?:(?:behaviou?r(?:al)?|functional(?:ity)?)\ changes?|changes?\ (?:in|to|of)\ (?:behaviou?r|functionality))
    | (?:does\ not|doesn['’]t|must\ not|do\ not|don['’]t)\ (?:change|alter)\ (?:any\ |the\ )?behaviou?r
    | (?P<subject>behaviou?r)\ (?:is|stays|remains|must\ (?:stay|remain))\ (?:unchanged|identical|the\ same)
    | behaviou?r-preserving | pure\ refactor(?:ing)?
  )\b"""
_HEDGE = r"(?i)\b(?:except|other(?:wise)?|apart from|aside from|besides|unless|but|if|when|not a)\b"
_NARROWED = r"(?i)\s+(?:for|on|in|to|by default|with|outside|beyond)\b(?! this\b)"
_WHOLE_BEHAVIOUR = r"(?i)(^|[^\w`\s]|\b(the|its|all|so|and|that|observable|runtime|external|visible|public))\s*$"
_QUOTATION = r'"[^"]{0,300}"|“[^”]{0,300}”|~~[^~]{0,300}~~'


@record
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


@record
class _Block(Section):
    version: Literal[1] = 1
    kind: TaskKind | None = None
    done: tuple[_DoneEntry, ...] = ()


def parse_task(text: str, source: str) -> Task:
    """Reads a task. An `iffgate` block that cannot be read goes into `problems`, and raises nothing."""
    from iffgate.util.markdown import parse_markdown
    from iffgate.util.own_words import without_form_boxes

    markdown = parse_markdown(text)
    blocks, problems = [], []
    for fence in markdown.fences:
        if fence.language == "iffgate":
            try:
                blocks.append(_parse_block(fence, source))
            except UsageError as error:
                problems.append(str(error))
    boxes = (passage for passage in without_form_boxes(markdown.passages) if passage.ticked is not None)
    checklist = (" ".join(box.text.split()) for box in boxes)
    return Task(
        source,
        text,
        _shared_kind([block.kind for block in blocks]),
        tuple(dict.fromkeys(check for block in blocks for entry in block.done for check in entry.checks())),
        tuple(dict.fromkeys(checklist)),
        tuple(problems),
    )


def read_task(file: str | Path, folder: Path = Path()) -> Task:
    """Reads a task from a file. Raises UsageError if it is empty or has a block that cannot be read."""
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
    if task is None and not description:
        return Intent()
    from iffgate.gather.change.dependencies import dependencies_in
    from iffgate.gather.change.titles import kind_in_title, opening_of, title_of, topics_in_title

    task_text = task.text if task else ""
    texts = (task_text, description)
    title = title_of(description)
    return Intent(
        task,
        description,
        dependencies=tuple(dict.fromkeys(name for text in texts for name in dependencies_in(text))),
        promises_same_behaviour=bool(task and task.kind == "refactor") or any(map(_promises_same_behaviour, texts)),
        title=title,
        opening=opening_of(description),
        titled_kind=kind_in_title(title_of(task_text)) or kind_in_title(title),
        title_topics=topics_in_title(title_of(task_text) if task else title),
    )


def _parse_block(fence: "Fence", source: str) -> _Block:
    from iffgate.util.documents.load import load
    from iffgate.util.yaml_text import YamlText, as_meant

    return load(_Block, YamlText(as_meant(fence.text), source, fence.line))


def _shared_kind(kinds: Sequence[TaskKind | None]) -> TaskKind | None:
    stated = set(filter(None, kinds))
    return stated.pop() if len(stated) == 1 else None


def _promises_same_behaviour(text: str) -> bool:
    from iffgate.util.own_words import is_squash_message, own_passages

    passages = own_passages(text)
    if is_squash_message(text):
        passages = passages[:1]
    said = (" ".join(passage.text.split()) for passage in passages if passage.ticked is not False)
    sentences = (sentence for words in said for sentence in re.split(r"(?<=[.!?;])\s+", re.sub(_QUOTATION, "…", words)))
    return any(map(_is_outright_promise, sentences))


def _is_outright_promise(sentence: str) -> bool:
    """Whether the sentence promises the same behaviour with no limit such as "for existing users"."""
    promise = re.search(_SAME_BEHAVIOUR, sentence)
    if not promise or sentence.endswith("?") or re.search(_HEDGE, sentence):
        return False
    before, after = sentence[: promise.start()], sentence[promise.end() :]
    # "The default behaviour is unchanged" speaks of one part.
    names_a_part = promise["subject"] and not re.search(_WHOLE_BEHAVIOUR, before[-40:])
    denied = re.search(r"(?i)(\b(not|no|never)\b|n['’]t)[\w ]{0,15}$", before[-40:])
    return not denied and not names_a_part and not re.match(_NARROWED, after)

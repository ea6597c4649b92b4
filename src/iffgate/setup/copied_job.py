"""Copies a project's own test job without its checks, so that the `run` action finds everything installed."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.settings import Purpose
from iffgate.gather.checks.ci_commands import CiCommand, Preparation, Preparing
from iffgate.gather.checks.formats import table
from iffgate.gather.checks.workflow import Workflow
from iffgate.gather.run.support import all_support
from iffgate.util.text import quoted

Yaml = dict[str, Any]

_ONLY_IN_THE_ORIGINAL = r"\b(needs\.[\w-]+\.|secrets\.(?!GITHUB_TOKEN\b)|secrets\[)"
_ARTIFACT_ACTIONS = ("actions/download-artifact", "actions/upload-artifact")
_TAKEN_OUT = "Prepare (taken out of a step that also checks; compare it with the original)"
_INPUT = r"\$\{\{\s*inputs\.([\w-]+)\s*\}\}"


@dataclass
class PreparedJob:
    job: Yaml
    """The job's keys. Its steps end where the checks would begin."""
    left_out: list[str] = field(default_factory=list)
    """A sentence on each part of the original that could not be copied."""


def copy_jobs(tree: Snapshot, commands: Sequence[CiCommand]) -> PreparedJob:
    """Returns one job that is set up like the first test job, plus the set-up that the other commands' jobs add."""
    by_job: dict[tuple[str, str], list[CiCommand]] = {}
    for command in sorted(commands, key=lambda command: command.purpose is not Purpose.TESTS):
        by_job.setdefault((command.step.workflow, command.step.job), []).append(command)
    first, *others = (_copy(tree, own) for own in by_job.values())
    for other in others:
        _merge(first, other)
    if matrix := _used_values(first.job.pop("matrix"), first.job):
        first.job["strategy"] = {"matrix": {"include": [matrix]}}
    order = ("runs-on", "timeout-minutes", "strategy", "container", "services", "env", "steps")
    first.job = {key: first.job[key] for key in order if first.job.get(key)}
    return first


def _copy(tree: Snapshot, commands: Sequence[CiCommand]) -> PreparedJob:
    where = commands[0].step
    workflow = _with_default_inputs(Workflow.parse(tree.text(where.workflow) or "", where.workflow).data)
    original = table(workflow, "jobs", where.job)
    row = {name: value for name, value in where.matrix.items() if _can_be_copied(value)}
    copied = PreparedJob({"timeout-minutes": 60, "matrix": row})
    copied.left_out += [f"the matrix value {quoted(name)}" for name in where.matrix if name not in row]
    copied.job["runs-on"] = original["runs-on"] if _can_be_copied(original.get("runs-on")) else "ubuntu-latest"
    variables = {**table(workflow, "env"), **table(original, "env")}
    copied.job["env"] = {name: value for name, value in variables.items() if _can_be_copied(value)}
    copied.left_out += [f"the variable {quoted(name)}" for name in variables if name not in copied.job["env"]]
    for key in ("container", "services"):
        if _can_be_copied(original.get(key)):
            copied.job[key] = original[key]
        elif key in original:
            copied.left_out.append(f"the job's {quoted(key)}")

    defaults = {**table(workflow, "defaults", "run"), **table(original, "defaults", "run")}
    copied.job["steps"] = []
    for step in _set_up_steps(original.get("steps", []), commands):
        ids = {earlier.get("id") for earlier in copied.job["steps"]}
        has_its_inputs = ids.issuperset(re.findall(r"\bsteps\.([\w-]+)\.outputs", json.dumps(step)))
        if _can_be_copied(step) and has_its_inputs and _action(step) not in _ARTIFACT_ACTIONS:
            copied.job["steps"].append(_adapted(step, defaults))
        elif _action(step) != "actions/upload-artifact":
            copied.left_out.append(f"the step {quoted(str(step.get('name') or step.get('uses') or step.get('run')))}")
    copied.left_out = [f"{part} of {quoted(where.job)} in {where.workflow}" for part in copied.left_out]
    return copied


def _set_up_steps(steps: Sequence[Yaml], commands: Sequence[CiCommand]) -> Iterator[Yaml]:
    """Yields the steps that prepare for the job's last command. A failing check among them would hide the evidence."""
    last = max(commands, key=lambda command: (command.step.index or 0, len(command.before)))
    run_by_iffgate = {command.step.index for command in commands}
    runs_tests = any(command.purpose is Purpose.TESTS for command in commands)
    for index, step in enumerate(steps[: (last.step.index or 0) + 1]):
        inside = [preparation for preparation in last.before if preparation.step.index == index]
        installs = any(preparation.kind is Preparing.INSTALL for preparation in inside)
        # A lint job's other steps, such as an edit of a file, are meant for its linter and its system alone.
        is_needed = installs or (runs_tests and bool(inside))
        if index in run_by_iffgate or any(preparation.is_check for preparation in inside):
            yield from _preparing_part(step, inside)
        elif is_needed or "uses" in step or _changes_later_steps(step):
            yield step


def _preparing_part(step: Yaml, preparations: Sequence[Preparation]) -> Iterator[Yaml]:
    """Yields a step for each command with which a checking step prepares, before its first check."""
    own_environments = {name for support in all_support() for name in support.isolating_runners}
    for preparation in takewhile(lambda preparation: not preparation.is_check, preparations):
        line = preparation.line
        # iffgate itself runs builds, and what tox or nox does inside its own environment.
        is_isolated = any(own_environments.intersection(caller.words) for caller in preparation.callers)
        only_gives_text = re.search(rf"(\$\(|`)\s*{re.escape(line.text)}", str(step.get("run")))
        is_needed = preparation.kind is Preparing.INSTALL or (
            preparation.kind is Preparing.OTHER and not preparation.callers and not only_gives_text
        )
        if is_needed and line.is_complete and not is_isolated:
            variables = {"env": step["env"]} if "env" in step else {}
            yield {"name": _TAKEN_OUT, "run": line.text, "working-directory": line.folder or ".", **variables}


def _changes_later_steps(step: Yaml) -> bool:
    return bool(re.search(r"GITHUB_(ENV|PATH|OUTPUT)|set-output", str(step.get("run", ""))))


def _adapted(step: Yaml, defaults: Mapping[str, Any]) -> Yaml:
    """Returns the step with its job's defaults written out, because steps of several jobs may end up side by side."""
    step = {**step, **{key: value for key, value in defaults.items() if "run" in step and key not in step}}
    if step.get("working-directory") == ".":
        del step["working-directory"]
    if _action(step) == "actions/checkout":
        step["with"] = {**table(step, "with"), "persist-credentials": False}
    return step


def _merge(first: PreparedJob, other: PreparedJob) -> None:
    """Adds to `first` the set-up that only `other` has. Where both set something, `first` wins."""
    for key in ("matrix", "env", "services"):
        first.job[key] = {**other.job.get(key, {}), **first.job.get(key, {})}
    known = {_identity(step) for step in first.job["steps"]}
    ids = {step.get("id") for step in first.job["steps"]} - {None}
    first.job["steps"] += [s for s in other.job["steps"] if _identity(s) not in known and s.get("id") not in ids]
    first.left_out += other.left_out


def _identity(step: Yaml) -> object:
    return _action(step) or (str(step.get("run")).strip(), step.get("working-directory"))


def _action(step: Yaml) -> str:
    return str(step.get("uses", "")).partition("@")[0]


def _can_be_copied(part: object) -> bool:
    """Tells whether a part exists and needs no secret, no other job's output and no caller's input."""
    return part is not None and not re.search(rf"{_ONLY_IN_THE_ORIGINAL}|\binputs\.", json.dumps(part))


def _with_default_inputs(workflow: Mapping[str, Any]) -> Yaml:
    """Returns a reusable workflow with each input that has a default replaced by that default."""
    inputs = table(workflow, "on", "workflow_call", "inputs")

    def default(reference: re.Match[str]) -> str:
        value = table(inputs, reference[1]).get("default")
        return reference[0] if value is None else json.dumps(value).strip('"')

    result: Yaml = json.loads(re.sub(_INPUT, default, json.dumps(workflow)))
    return result


def _used_values(row: Mapping[str, Any], job: Yaml) -> Yaml:
    """Returns the values of a matrix row that the job mentions. One that only other rows have is empty."""
    mentioned = re.findall(r"matrix(?:\.|\[\W+)([\w-]+)", json.dumps(job))
    return {name: row.get(name, "") for name in mentioned}

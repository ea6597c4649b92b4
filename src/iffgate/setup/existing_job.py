"""Puts the `run` action into the project's own test job, so that a pull request's tests run only once.

The test step stays, because iffgate reads the command from it. It still runs on pushes and in every other row of the
matrix. The action takes its place only where that leaves out nothing that the job did.
"""

import json
import re
from collections.abc import Sequence
from textwrap import indent

from iffgate.core.facts.change import Snapshot
from iffgate.gather.checks.ci_commands import CiCommand
from iffgate.gather.checks.workflow import Workflow, WorkflowJob, WorkflowStep
from iffgate.setup.workflow_text import as_yaml
from iffgate.util.errors import UsageError
from iffgate.util.text import quoted

_USES_TEST_OUTPUT = r"(?i)cov(erage|eralls)|codecov|upload|artifact|junit|report|sonar"


def obstacle(tree: Snapshot, tests: Sequence[CiCommand]) -> str | None:
    """Returns why the action cannot stand in for these test commands, or None if it can."""
    if not tests or any(command.step.index is None for command in tests):
        return "no GitHub workflow runs tests that iffgate can run"
    if len({(command.step.workflow, command.step.job, str(command.step.matrix)) for command in tests}) > 1:
        return "the tests are spread over several jobs"
    workflow, job = _job_of(tree, tests[0])
    if "pull_request" not in workflow.triggers:
        return f"{workflow.path} has no `pull_request` trigger of its own"
    if any(isinstance(value, dict | list) for value in tests[0].step.matrix.values()):
        return "a row of its matrix holds nested values"
    replaced = _step_numbers(tests)
    lines = (tree.text(workflow.path) or "").splitlines()
    for command in tests:
        step = job.steps[command.step.index or 0]
        if command.step_does_more or not step.run:
            return f"the step {_name(step)} does more than run what iffgate runs"
        if step.condition or "id" in step.data:
            return f"the step {_name(step)} has an `if` or an `id`"
        if not re.match(r" *- +[\w-]+:", lines[step.line() - 1]):
            return f"the step {_name(step)} is not written as a plain block"
    for step in job.steps[min(replaced) + 1 :]:
        if step.keys[-1] not in replaced and re.search(_USES_TEST_OUTPUT, f"{step.name} {step.uses} {step.run}"):
            return f"the later step {_name(step)} may need files that the tests write"
    return None


def with_run_action(tree: Snapshot, tests: Sequence[CiCommand], action: str) -> str:
    """Returns the text of the tests' workflow with the action added. Raises UsageError if it cannot be added."""
    if why := obstacle(tree, tests):
        raise UsageError(f"cannot add iffgate to your own job: {why}. Run `iffgate init` without --in-job")
    workflow, job = _job_of(tree, tests[0])
    text = tree.text(workflow.path) or ""
    line_end = "\r\n" if "\r\n" in text else "\n"
    lines = text.replace("\r\n", "\n").split("\n")
    row = [f"matrix.{name} == {_literal(value)}" for name, value in tests[0].step.matrix.items()]
    condition = " && ".join(["github.event_name == 'pull_request'", *row])
    steps = [job.steps[index] for index in sorted(_step_numbers(tests), reverse=True)]
    for step in steps:  # from the bottom, so that the line numbers above stay right
        start = step.line() - 1
        dash, _, first_key = lines[start].partition("-")
        margin = " " * (len(lines[start]) - len(first_key.lstrip()))
        added = [f"{margin}if: ${{{{ !({condition}) }}}}"]
        if step is steps[0]:
            new = {"uses": action, "if": f"${{{{ {condition} }}}}", "with": {"whole-suite": True}}
            added.append(f"{dash}-{indent(as_yaml(new), margin)[len(dash) + 1 :].rstrip()}")
        end = _end_of_step(lines, start, len(margin))
        lines[end:end] = added
    return "\n".join(lines).replace("\n", line_end)


def _job_of(tree: Snapshot, command: CiCommand) -> tuple[Workflow, WorkflowJob]:
    workflow = Workflow.parse(tree.text(command.step.workflow) or "", command.step.workflow)
    return workflow, workflow.jobs[command.step.job]


def _step_numbers(tests: Sequence[CiCommand]) -> set[int]:
    return {command.step.index or 0 for command in tests}


def _end_of_step(lines: Sequence[str], start: int, margin: int) -> int:
    """Returns the index of the line after the last one that is indented as a part of the step."""
    end = start + 1
    for index in range(start + 1, len(lines)):
        if lines[index].startswith(" " * margin) and lines[index].strip():
            end = index + 1
        elif lines[index].strip() and not lines[index].lstrip().startswith("#"):
            break
    return end


def _literal(value: object) -> str:
    """Returns a value as GitHub's expressions write it."""
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else json.dumps(value)


def _name(step: WorkflowStep) -> str:
    return quoted(step.name or step.action or step.run, 50)

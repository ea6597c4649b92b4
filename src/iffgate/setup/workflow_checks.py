"""Will the gate's step run when it should, find its reports and be allowed to post?"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase

from iffgate.core.facts.change import Snapshot
from iffgate.gather.checks.workflow import Workflow, WorkflowJob, WorkflowStep
from iffgate.github.client.action_job import Inputs
from iffgate.github.workflows.names import RELAY, escape, is_matched
from iffgate.setup.diagnosis import Diagnosis, advice, problem
from iffgate.setup.steps import artifact_of, is_gate, is_run_action, runs_on_every_push
from iffgate.util.text import suggest

_INPUTS = [field.name.replace("_", "-") for field in fields(Inputs)]
_PERMISSIONS = {"contents": "read", "issues": "read", "checks": "write", "statuses": "write", "pull-requests": "write"}
_AFTER_FAILURE = "add `if: ${{ !cancelled() }}` to that step"


@dataclass(frozen=True)
class GateStep:
    """One step that runs iffgate."""

    workflow: Workflow
    job: WorkflowJob
    step: WorkflowStep

    @property
    def status(self) -> str:
        return self.step.input("name", "iffgate")

    @property
    def follows_up(self) -> bool:
        """Whether it wakes for reviews and not for pushes, and so judges no reports of its own."""
        triggers = self.workflow.triggers
        types = self.workflow.option("pull_request", "types") or ["synchronize"]
        return "pull_request_review" in triggers and not ("pull_request" in triggers and "synchronize" in types)

    @property
    def globs(self) -> list[str]:
        lines = (
            line for name in ("tests", "lint", "coverage", "evidence") for line in self.step.input(name).split("\n")
        )
        return [line.strip() for line in lines if line.strip() and "${{" not in line]


def gates_in(workflows: Sequence[Workflow]) -> list[GateStep]:
    jobs = ((workflow, job) for workflow in workflows for job in workflow.jobs.values())
    return [GateStep(workflow, job, step) for workflow, job in jobs for step in job.steps if is_gate(step)]


def check_workflow(workflow: Workflow) -> Iterator[Diagnosis]:
    """Yields a problem for a placeholder, and if the change's code would run with the default branch's rights."""
    for step in workflow.steps:
        if step.uses.startswith("OWNER/iffgate"):
            yield problem(f"{workflow.path}: `{step.uses}` is a placeholder", "put in the account that hosts iffgate")
    unsafe = sorted({"pull_request_target", "workflow_run", "issue_comment"} & workflow.triggers.keys())
    if unsafe and any(map(is_run_action, workflow.steps)):
        found = f"{workflow.path}: the `run` action refuses to run a change's code on `{unsafe[0]}`"
        yield problem(found, "move it to a workflow that runs on `pull_request`")


def check_gate(gate: GateStep, workflows: Sequence[Workflow], tree: Snapshot) -> Iterator[Diagnosis]:
    path, triggers = gate.workflow.path, gate.workflow.triggers
    for name in gate.step.inputs.keys() - set(_INPUTS):
        yield problem(f"{path}: the gate has no input {name!r}{suggest(name, _INPUTS)}", "rename or remove it")
    if (gate.job.name or gate.job.id) == gate.status:
        yield problem(f"{path}: the job has the status's name, `{gate.status}`", "rename the job, or both must pass")
    if "schedule" in triggers:
        found = (
            f"{path} has a `schedule`. It is billed while nothing happens, and in a public repository GitHub turns "
            "the whole workflow off after 60 quiet days"
        )
        yield advice(found, "remove it; docs/github.md has an optional sweep for what sends no event")
    if gate.step.input("model-key") and any(step.run or is_run_action(step) for step in gate.job.steps):
        found = f"{path}: the job `{gate.job.id}` holds the model's key and also runs commands, which could read it"
        yield advice(found, "use the workflows that `iffgate init --model` writes")
    yield from _permissions(gate)
    if not gate.follows_up and not (gate.step.input("tests") or gate.step.input("evidence")):
        yield problem(f"{path}: the gate gets no test report, so all code is MAYBE", "set `tests:` to your reports")
    if "workflow_run" in triggers:
        yield from _separate(gate, workflows)
    elif not gate.follows_up:
        yield from _one_step(gate, workflows, tree)


def _permissions(gate: GateStep) -> Iterator[Diagnosis]:
    granted = gate.workflow.permissions if gate.job.permissions is None else gate.job.permissions
    if granted == "write-all" or not re.search(r"(?i)^$|github[._]token", gate.step.input("github-token")):
        return
    needed = _PERMISSIONS | ({"actions": "read"} if "workflow_run" in gate.workflow.triggers else {})
    held = granted if isinstance(granted, dict) else dict.fromkeys(needed, "read" if granted else "none")
    if missing := [f"`{name}: {level}`" for name, level in needed.items() if held.get(name) not in (level, "write")]:
        found = f"{gate.workflow.path}: the job `{gate.job.id}` does not ask for {', '.join(missing)}"
        yield problem(found, "add them under the job's `permissions:`")


def _one_step(gate: GateStep, workflows: Sequence[Workflow], tree: Snapshot) -> Iterator[Diagnosis]:
    workflow, path = gate.workflow, gate.workflow.path
    if "pull_request_target" in workflow.triggers:
        yield problem(f"{path}: pull_request_target gives forks' code a write token", "use what `iffgate init` writes")
    elif not {"pull_request", "workflow_call"} & workflow.triggers.keys():
        yield problem(f"{path} does not run on pull requests", "add `pull_request:` under `on:`")
    if workflow.option("pull_request", "paths") or workflow.option("pull_request", "paths-ignore"):
        found = f"{path}: a change that its paths filter leaves out never gets the status"
        yield problem(found, "remove the filter, or use what `iffgate init` writes")
    if gate.job.matrix and "${{" not in gate.status:
        found = f"{path}: every row of the matrix posts `{gate.status}`, and the last one wins"
        yield problem(found, "use the separate workflow that `iffgate init` writes")
    if not gate.step.runs_after_failure:
        yield problem(f"{path}: the gate is skipped when a test fails", _AFTER_FAILURE)
    if not any("pull_request_review" in other.workflow.triggers for other in gates_in(workflows)):
        yield advice(
            "an approval lifts a MAYBE only when the tests run again", "add the follow-up workflow: docs/github.md"
        )
    for glob in gate.globs:
        word = max(re.split(r"[*?\[\]{}]+", posixpath.basename(glob)), key=len)
        if len(word) > 4 and not _is_mentioned(word, gate, tree):
            yield advice(f"{path}: nothing seems to write {glob}", "check the name against your runner's report flag")


def _is_mentioned(word: str, gate: GateStep, tree: Snapshot) -> bool:
    """By another step of the workflow, or by a settings file. Some tools have a default name, so it is only a hint."""
    others = [f"{step.run} {step.inputs}" for step in gate.workflow.steps if not is_gate(step)]
    return any(word in text for text in others) or bool(set(tree.containing([word])) - {gate.workflow.path})


def _separate(gate: GateStep, workflows: Sequence[Workflow]) -> Iterator[Diagnosis]:
    path, names = gate.workflow.path, gate.workflow.option("workflow_run", "workflows")
    for name in names:
        if name != escape(name) and any(workflow.name == name for workflow in workflows):
            yield problem(f"{path}: GitHub reads the name {name!r} as a pattern", f"write it as '{escape(name)}'")
        elif not any(is_matched(workflow.name, [name.removeprefix("!")]) for workflow in workflows):
            found = f"{path}: no workflow is named {name!r}{suggest(name, [w.name for w in workflows])}"
            yield problem(found, "list the `name:` of each workflow that uploads reports")
    watched = [workflow for workflow in workflows if is_matched(workflow.name, names) or workflow.name in names]
    if not any("pull_request_review" in workflow.triggers for workflow in watched):
        yield problem(f"{path}: no review wakes the gate", "restore iffgate-relay.yml and list `iffgate relay`")
    if watched and not any(map(runs_on_every_push, watched)):
        found = f"{path}: a push that your workflows' filters leave out would get no status"
        yield problem(found, "add `synchronize` to the `types` of `pull_request` in iffgate-relay.yml")
    for relay in watched:
        if relay.name == RELAY and not all(job.condition for job in relay.jobs.values()):
            found = f"{relay.path} runs a billed job each time, and a skipped one would wake the gate too"
            yield advice(found, "add `if: github.event_name == 'never'` to its job")
    config = gate.step.input("config")
    if config and (paths := gate.workflow.option("push", "paths")) and not is_matched(config, paths):
        yield advice(f"{path}: an edit to {config} does not wake the gate", "add it to the `paths` of `push`")
    for glob in gate.globs:
        yield from _artifact(glob, path, watched)


def _artifact(glob: str, path: str, watched: Sequence[Workflow]) -> Iterator[Diagnosis]:
    start = glob.partition("/")[0]
    uploads = [
        (workflow, step)
        for workflow in watched
        for step in workflow.steps
        if (name := artifact_of(step)) and (fnmatchcase(name, start) or fnmatchcase(start, name))
    ]
    if not uploads:
        hidden = any(
            job.uses or any(s.uses.startswith("./") for s in job.steps) for w in watched for job in w.jobs.values()
        )
        found = f"{path}: no watched workflow shows an upload of an artifact named {start!r}"
        yield (advice if hidden else problem)(found, "start the glob with the artifact's name: `artifact-name/path`")
    for workflow, step in uploads:
        if not step.runs_after_failure and not is_run_action(step):
            yield problem(f"{workflow.path}: `{artifact_of(step)}` is not uploaded when a test fails", _AFTER_FAILURE)
        if "pull_request" not in workflow.triggers:
            yield problem(f"{workflow.path} does not run on pull requests", "add `pull_request:` under `on:`")
        if "push" not in workflow.triggers and not is_run_action(step):  # that action runs the base itself
            yield advice(f"{workflow.path} leaves no baseline", "run it on `push` to the default branch too")

"""Decides where the gate gets its evidence: from the `run` action in some job, or from reports that CI uploads."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from iffgate.core import ecosystems
from iffgate.core.conventions import matches
from iffgate.core.facts.change import Snapshot
from iffgate.core.roles import is_manifest
from iffgate.gather.checks.ci_commands import CiCommand, ci_commands
from iffgate.gather.checks.workflow import Workflow
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.github.workflows import StepInputs, challenge_workflow
from iffgate.github.workflows.names import CHALLENGE
from iffgate.setup import existing_job
from iffgate.setup.action_address import part_of
from iffgate.setup.copied_job import PreparedJob, Yaml, copy_jobs
from iffgate.setup.guessed_job import guess_job
from iffgate.setup.steps import artifact_of, is_run_action
from iffgate.setup.workflow_text import as_yaml, version_comments

_EVIDENCE = {"evidence": "iffgate-evidence/evidence.json"}
_OWN_WORKFLOW = "iffgate tests"
_REPORTS = "iffgate-reports"
_UPLOAD = "actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1"
_LOOKS_LIKE_TESTS = r"(?i)junit|xunit|nunit|ctrf|surefire|failsafe|\.trx\b|\.tap\b|\btests?[-_ ]?(result|report)"
_WHETHER_TESTS_PASS_OR_FAIL = r"always\(\)|!\s*cancelled\(\)|success\(\)\s*\|\|\s*failure\(\)"
_UNPINNED = " # zizmor: ignore[unpinned-uses] pin it to a commit if you pin your other actions"
_HEADING = "# Runs the project's checks and uploads what they showed, for the gate to judge. It has no write token.\n"


@dataclass(frozen=True)
class EvidencePlan:
    workflows: Sequence[str]
    """The names of the workflows that upload the evidence."""
    inputs: StepInputs
    """The gate's inputs that name it."""
    found: Sequence[str]
    """What the plan rests on, to tell the user."""
    new_files: Mapping[str, str] = field(default_factory=dict)
    edited_files: Mapping[str, str] = field(default_factory=dict)
    left_out: Sequence[str] = ()


@dataclass(frozen=True)
class Planner:
    tree: Snapshot
    workflows: Sequence[Workflow]
    commands: Sequence[ProjectCommand]
    action: str
    default_branch: str

    @property
    def can_run_tests(self) -> bool:
        reported = self._test_commands_with_reports()
        tests = [command for command in self.commands if command.kind == "tests"]
        return any(command.tool or not any(known in command.line for known in reported) for command in tests)

    @property
    def ci_tests(self) -> list[CiCommand]:
        return self._from_workflows([command for command in self.commands if command.kind == "tests"])

    def in_own_workflow(self) -> EvidencePlan:
        """Plans a workflow that sets the project up as its CI does, and then runs the `run` action."""
        prepared = self._prepared_job()
        text = self._workflow(prepared, [{"uses": part_of(self.action, "run")}], baseline=False)
        files = {".github/workflows/iffgate-tests.yml": text}
        return EvidencePlan([_OWN_WORKFLOW], _EVIDENCE, self._found(), files, left_out=prepared.left_out)

    def with_challenges(self, model: StepInputs) -> EvidencePlan:
        """Plans the same, after a job in which the model proposes tests."""
        prepared = self._prepared_job()
        keys = {key: value for key, value in prepared.job.items() if key != "steps"}
        steps = as_yaml(prepared.job["steps"], self._versions())
        text = challenge_workflow(model, as_yaml(keys), steps, action=self.action)
        inputs = {**_EVIDENCE, "challenge": "judge", **model}
        files = {".github/workflows/iffgate-challenge.yml": text}
        return EvidencePlan([CHALLENGE], inputs, self._found(), files, left_out=prepared.left_out)

    def in_existing_job(self) -> EvidencePlan:
        """Plans to add the `run` action to the project's own test job. Raises UsageError if it does not fit there."""
        if done := [workflow for workflow in self.workflows if any(map(is_run_action, workflow.steps))]:
            return EvidencePlan([workflow.name for workflow in done], _EVIDENCE, self._found())
        text = existing_job.with_run_action(self.tree, self.ci_tests, part_of(self.action, "run"))
        path = self.ci_tests[0].step.workflow
        return EvidencePlan([Workflow.parse(text, path).name], _EVIDENCE, self._found(), edited_files={path: text})

    def from_uploaded_reports(self) -> EvidencePlan | None:
        """Plans to read the reports that CI uploads whether its tests pass or fail. None if it uploads none."""
        uploads = [
            (workflow, artifact)
            for workflow in self.workflows
            for step in workflow.steps
            if "pull_request" in workflow.triggers
            and (artifact := artifact_of(step))
            and re.search(_WHETHER_TESTS_PASS_OR_FAIL, step.condition)
            and re.search(_LOOKS_LIKE_TESTS, f"{artifact} {step.input('path')}")
        ]
        if not uploads:
            return None
        return EvidencePlan(
            list(dict.fromkeys(workflow.name for workflow, _ in uploads)),
            {"tests": list(dict.fromkeys(f"{artifact}/**" for _, artifact in uploads))},
            [f"test reports in the artifact {artifact} of {workflow.path}" for workflow, artifact in uploads],
        )

    def from_new_reports(self) -> EvidencePlan | None:
        """Plans a workflow that uploads reports, for a test runner that iffgate does not run itself."""
        manifests = sorted(filter(is_manifest, self.tree.paths), key=lambda path: (path.count("/"), path))
        for test_command, (ecosystem, options) in self._test_commands_with_reports().items():
            in_ci = [command for command in ci_commands(self.tree) if " ".join(command.program) == test_command]
            pattern = ecosystems.all_conventions()[ecosystem].manifests
            own = [path for path in manifests if matches(pattern, posixpath.basename(path))]
            if in_ci := [command for command in in_ci if command.step.index is not None and command.line.is_complete]:
                prepared = copy_jobs(self.tree, in_ci)
                runs = [(command.line.text, command.line.folder) for command in in_ci]
            elif own:
                prepared = guess_job(self.tree, [(ecosystem, posixpath.dirname(own[0]))])
                runs = [(test_command, posixpath.dirname(own[0]))]
            else:
                continue
            reporting = f"{test_command} {options.format(folder=f'$GITHUB_WORKSPACE/{_REPORTS}')}"
            steps: list[Yaml] = [
                {"run": line.replace(test_command, reporting, 1), **({"working-directory": folder} if folder else {})}
                for line, folder in runs
            ]
            upload = {"name": _REPORTS, "path": _REPORTS, "overwrite": True}
            steps.append({"uses": _UPLOAD, "if": "${{ !cancelled() }}", "with": upload})
            files = {".github/workflows/iffgate-tests.yml": self._workflow(prepared, steps, baseline=True)}
            found = [f"`{line}`, whose reports the gate will read" for line, _ in runs]
            return EvidencePlan([_OWN_WORKFLOW], {"tests": [f"{_REPORTS}/**"]}, found, files, {}, prepared.left_out)
        return None

    def _test_commands_with_reports(self) -> dict[str, tuple[str, str]]:
        """Returns the ecosystem and the report options of each test command that iffgate does not run itself."""
        modules = {name: ecosystems.load(name, "workflow_steps") for name in ecosystems.NAMES}
        return {
            module.TEST_COMMAND: (name, module.REPORT_OPTIONS)
            for name, module in modules.items()
            if module and hasattr(module, "TEST_COMMAND")
        }

    def _from_workflows(self, commands: Sequence[ProjectCommand]) -> list[CiCommand]:
        paths = {workflow.path for workflow in self.workflows}
        return [command.ci for command in commands if command.ci and command.ci.step.workflow in paths]

    def _prepared_job(self) -> PreparedJob:
        if self.ci_tests:
            return copy_jobs(self.tree, self._from_workflows(self.commands))
        return guess_job(self.tree, [(command.ecosystem, command.folder) for command in self.commands if command.tool])

    def _found(self) -> list[str]:
        return [f"{command.name}: {command.why}" for command in self.commands]

    def _versions(self) -> dict[str, str]:
        return version_comments("\n".join(self.tree.text(workflow.path) or "" for workflow in self.workflows))

    def _workflow(self, prepared: PreparedJob, last_steps: list[Yaml], baseline: bool) -> str:
        push = {"push": {"branches": [self.default_branch]}} if baseline else {}
        job = {**prepared.job, "steps": [*prepared.job["steps"], *last_steps]}
        parts = [
            f"{_HEADING}name: {_OWN_WORKFLOW}\n",
            f"on:\n  pull_request:\n  merge_group:\n{indent(as_yaml(push), '  ') if push else ''}",
            "permissions:\n  contents: read\n",
            as_yaml({"jobs": {"tests": job}}, self._versions()),
        ]
        run_action = f"uses: {part_of(self.action, 'run')}"
        return "\n".join(parts).replace(run_action, run_action + _UNPINNED)

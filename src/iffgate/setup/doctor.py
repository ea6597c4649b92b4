"""Checks a repository's set-up as it stands in the working tree. Each problem comes with its fix."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.runs import CommandRun
from iffgate.core.policy import POLICY_PATHS
from iffgate.core.policy.file import read_policy
from iffgate.gather.checks.workflow import read_workflows
from iffgate.github.client.protection import required_contexts
from iffgate.github.pull.codeowners import CodeOwners
from iffgate.judge.gate import all_rules
from iffgate.setup.diagnosis import Diagnosis, advice, ok, problem
from iffgate.setup.workflow_checks import GateStep, check_gate, check_workflow, gates_in
from iffgate.util import globs
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository
from iffgate.util.text import one_line, quoted


def examine(folder: Path) -> list[Diagnosis]:
    with Repository(folder) as repository:
        tree = repository.working_tree()
        workflows, errors = read_workflows(tree)
        gates = gates_in(workflows)
        policies = dict.fromkeys(gate.step.input("config") or None for gate in gates) or {None: None}
        found = [diagnosis for path in policies for diagnosis in _policy(tree, path)]
        found += [problem(error, "fix the workflow; GitHub cannot run it either") for error in errors]
        found += [diagnosis for workflow in workflows for diagnosis in check_workflow(workflow)]
        for gate in gates:
            found += list(check_gate(gate, workflows, tree)) or [ok(f"{gate.workflow.path} runs the gate")]
        if not gates:
            return [*found, problem("no workflow runs the gate", "run `iffgate init`")]
        return list(dict.fromkeys([*found, _owners(tree, gates), *_required(repository, gates)]))


def try_commands_on_default_branch(folder: Path) -> list[Diagnosis]:
    """Runs the project's commands on the default branch, as the gate would, and says which do not work."""
    from iffgate.gather.run.stages import try_commands

    with Repository(folder) as repository:
        policy = read_policy(repository.working_tree(), all_rules())
        runs = try_commands(repository, repository.default_branch(), policy.commands)
    found = [_diagnosis_of(run) for run in runs]
    if not any(run.kind == "tests" for run in runs):
        found.append(problem("no command that runs tests was found", "name one under `commands` in the policy"))
    return found


def _diagnosis_of(run: CommandRun) -> Diagnosis:
    what = f"{run.name} ({quoted(run.shown)}; {run.why})"
    replace_it = f"set `commands.{run.name}.run` in the policy, or `skip: true` to do without it"
    if run.passed:
        return ok(f"{what} passes on the default branch")
    if run.passed is None:
        level = advice if run.optional else problem
        return level(f"{what} gives no answer here: {one_line(run.cause)}", f"install what it needs, or {replace_it}")
    found = ": ".join(filter(None, (f"{what} fails on the default branch", one_line(run.cause))))
    level = problem if run.kind == "tests" else advice
    return level(found, f"fix the failure. If this is the wrong command, {replace_it}")


def _policy(tree: Snapshot, path: str | None) -> Iterator[Diagnosis]:
    try:
        policy = read_policy(tree, all_rules(), path)
    except UsageError as error:
        yield problem(str(error), "correct it; until then every pull request gets the status `error`")
        return
    path = path or next((name for name in POLICY_PATHS if name in tree.paths), None)
    yield ok(f"{path} is a valid policy" if path else "there is no policy, so the defaults apply")
    lists = [policy.protected, policy.allowed, *policy.roles.values(), *(o.paths for o in policy.overrides)]
    for pattern in (pattern for patterns in lists for pattern in patterns):
        if not any(globs.matches([pattern.removeprefix("!")], name) for name in tree.paths):
            yield advice(f"{path}: the pattern {pattern!r} matches no file", "check its spelling, as in .gitignore")
    if policy.github.advisory:
        yield advice("the gate is advisory, and blocks nothing", "remove `advisory` from the policy when you trust it")


def _owners(tree: Snapshot, gates: Sequence[GateStep]) -> Diagnosis:
    owners = CodeOwners.read(tree)
    guarded = [POLICY_PATHS[0], ".github/CODEOWNERS", ".github/workflows/new.yml", *(g.workflow.path for g in gates)]
    if all(map(owners.of, guarded)):
        return ok(".github/ has a code owner")
    fix = "add `/.github/ @your-team` to .github/CODEOWNERS, and require code owners' review"
    return advice(".github/ has no code owner, so any approval can change the gate", fix)


def _required(repository: Repository, gates: Sequence[GateStep]) -> Iterator[Diagnosis]:
    token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")
    name, api_url = _address(repository)
    if not (token and name and api_url):
        lacks = "GITHUB_REPOSITORY and GITHUB_API_URL" if token else "GITHUB_TOKEN (`gh auth token` prints one)"
        yield advice("not checked: whether the status is required", f"set {lacks}, and run this again")
        return
    try:
        required = required_contexts(token, name, api_url)
    except UsageError as error:
        yield problem(str(error), "give a token that can read this repository")
        return
    for status in dict.fromkeys(gate.status for gate in gates if "${{" not in gate.status):
        if f"{status} verdict" in required:
            yield problem(f"the check run `{status} verdict` is required, and can hang", f"require `{status}` instead")
        elif status in required:
            yield ok(f"the status `{status}` is required")
        else:
            fix = f"in Settings > Rules > Rulesets, add `{status}` to the status checks that must pass"
            yield problem(f"the status `{status}` is not required, so a NO blocks nothing", fix)


def _address(repository: Repository) -> tuple[str | None, str | None]:
    """The repository's name and its API. The token goes to no other host than github.com unless the user names it."""
    origin = repository.run("config", "--get", "remote.origin.url", exit_codes=(0, 1)).decode(errors="replace")
    parts = re.search(r"([^@/:]+)(?::\d+)?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?\s*$", origin)
    host, name = parts.groups() if parts else (None, None)
    public_api = "https://api.github.com" if host == "github.com" else None
    return os.environ.get("GITHUB_REPOSITORY") or name, os.environ.get("GITHUB_API_URL") or public_api

"""The two stages that run the project's code."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import cached_property, reduce
from operator import add
from typing import TypeVar

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import Change
from iffgate.core.facts.intent import Intent
from iffgate.core.facts.reports import Reports
from iffgate.core.facts.runs import AnchorRuns, CommandRun, ProofRuns, RunFacts
from iffgate.core.policy import Policy
from iffgate.core.policy.commands import Command
from iffgate.gather.run.affected import only_affected
from iffgate.gather.run.anchoring import run_anchors
from iffgate.gather.run.changed_parts import changed_source
from iffgate.gather.run.detect import detect
from iffgate.gather.run.examining import examine
from iffgate.gather.run.executor import Attempt, Executor, open_executor
from iffgate.gather.run.ignored_files import needed_ignored_files
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.proving import run_without_change
from iffgate.gather.run.undoing import run_undoings
from iffgate.util.git import Repository
from iffgate.util.log import log

SaysNo = Callable[[Evidence], bool]
Facts = TypeVar("Facts", AnchorRuns, ProofRuns)


class Workbench(ExitStack):
    """The commands and the scratch tree that both stages use, so that what the first compiles serves the second."""

    def __init__(self, evidence: Evidence, repository: Repository, whole_suite: bool = False) -> None:
        super().__init__()
        self._evidence, self._repository, self.whole_suite = evidence, repository, whole_suite

    @cached_property
    def detected(self) -> Sequence[ProjectCommand]:
        return detect(self._evidence.change.target_tree, self._evidence.policy.commands)

    @cached_property
    def affected(self) -> Sequence[ProjectCommand]:
        return affected_commands(self.detected, self._evidence)

    @property
    def commands(self) -> Sequence[ProjectCommand]:
        return self.detected if self.whole_suite else self.affected

    @cached_property
    def executor(self) -> Executor:
        executor = self.enter_context(open_executor(self._evidence.change, self._repository, self.commands))
        executor.keeps_coverage |= self.whole_suite  # That run may stand in for the project's own.
        return executor


def run_commands(evidence: Evidence, bench: Workbench, says_no: SaysNo) -> Evidence:
    """Runs the project's commands on the head."""
    commands = bench.commands
    runs = RunFacts(narrowed=list(commands) != list(bench.detected))
    for command in commands:
        log.info("%s: %s", command.name, command.why if command.named else f"{command.line}, because {command.why}")
    for command in commands:
        examined = examine(bench.executor, command, evidence)
        log.info("%s %s", examined.run.name, _outcome(examined.run))
        runs = replace(runs, commands=(*runs.commands, examined.run), doubts=tuple(bench.executor.doubts))
        if ignored := needed_ignored_files(bench.executor, examined.command, examined.head):
            runs = replace(runs, needed_ignored=tuple(dict.fromkeys((*runs.needed_ignored, *ignored))))
        evidence = replace(
            evidence,
            reports=evidence.reports + examined.reports,
            base_reports=evidence.base_reports + examined.base_reports,
            runs=runs,
        )
        may_stop = examined.run.passed is False and command is not commands[-1] and not bench.whole_suite
        if may_stop and _stays_no(evidence, says_no):
            return replace(evidence, pending=(Stage.COMMANDS, *evidence.pending))
    return replace(evidence, runs=runs)


def run_proof(evidence: Evidence, bench: Workbench, says_no: SaysNo) -> Evidence:
    """Runs the base's tests on the new code, the new tests on the base's code, and the change less each part."""
    if not (runs := evidence.runs) or not (heads := list(head_runs(evidence, bench.affected))):
        return evidence
    executor = bench.executor
    anchors, evidence = _merged([run_anchors(executor, each, evidence, head) for each, head in heads], evidence)
    runs = replace(runs, anchors=anchors, proof=ProofRuns())
    if anchors.broken and says_no(replace(evidence, runs=runs)):
        return replace(evidence, runs=replace(runs, proof=None), pending=(Stage.PROOF, *evidence.pending))
    if changed_source(evidence):
        proof = ProofRuns()
        if evidence.intent.kind != "refactor":
            parts = [run_without_change(executor, command, evidence, head) for command, head in heads]
            proof, evidence = _merged(parts, evidence)
        runs = replace(runs, proof=run_undoings(executor, evidence, heads, proof))
    return replace(evidence, runs=replace(runs, doubts=tuple(executor.doubts)))


def try_commands(repository: Repository, commit: str, policy: Mapping[str, Command]) -> Sequence[CommandRun]:
    """Runs all of one commit's commands on that commit, to see whether they work here."""
    tree = repository.tree(commit)
    evidence = Evidence(Policy(commands=policy), Change(commit, commit, (), tree, tree, tree))
    with Workbench(evidence, repository, whole_suite=True) as bench:
        runs = run_commands(evidence, bench, lambda _: False).runs
    return runs.commands if runs else ()


def head_runs(evidence: Evidence, commands: Sequence[ProjectCommand]) -> Iterator[tuple[ProjectCommand, Attempt]]:
    """Yields each test command that reported at the head, as it ran there, with that report."""
    runs = {(run.name, run.shown): run for run in evidence.runs.commands} if evidence.runs else {}
    for first in commands:
        for command in (first, *(replace(other, scope=first.scope) for other in first.alternatives)):
            forms = (form for form in (command, command.after_build) if (form.name, form.whole_line) in runs)
            reports = tuple(report for report in evidence.reports.tests if report.source == command.name)
            if reports and (ran := next(forms, None)):
                yield ran, Attempt(0, Reports(reports), seconds=runs[ran.name, ran.whole_line].seconds)
                break


def affected_commands(commands: Sequence[ProjectCommand], evidence: Evidence) -> Sequence[ProjectCommand]:
    """Leaves out what the change cannot affect, unless the task asks for tests or commands by name."""
    task = evidence.intent.task
    if task and any(check.kind in ("test", "command") for check in task.done):
        return commands
    if evidence.change.prose_only:
        return [command for command in commands if command.named]
    own = {each.name for command in commands for each in (command, *command.alternatives)}
    if any(report.source not in own for report in evidence.base_reports.tests):
        return commands  # Each test of the baseline that was given must be seen again.
    return only_affected(commands, evidence.change)


def _outcome(run: CommandRun) -> str:
    if run.passed is None:
        return f"gave no answer: {run.cause}"
    if run.reported and run.kind != "tests":
        return f"listed problems in {run.seconds:.1f} s; only those that the base does not have count"
    return f"{'passed' if run.passed else 'failed'} in {run.seconds:.1f} s"


def _merged(results: Sequence[tuple[Facts, Reports]], evidence: Evidence) -> tuple[Facts, Evidence]:
    """Adds up the facts of several commands, and adds their reports of the base to the evidence."""
    parts, base = [facts for facts, _ in results], sum((reports for _, reports in results), evidence.base_reports)
    totals = {field.name: reduce(add, (getattr(part, field.name) for part in parts)) for field in fields(parts[0])}
    return replace(parts[0], **totals), replace(evidence, base_reports=base)


def _stays_no(evidence: Evidence, says_no: SaysNo) -> bool:
    """A NO about the task or the description may only mean that the command which answers it has yet to run."""
    return says_no(evidence) and says_no(replace(evidence, intent=Intent()))

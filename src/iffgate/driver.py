"""The one way through: gather evidence in stages of rising cost, and go on only while nothing says NO.

The modules of the later stages are imported only when those stages are asked for, so that a plain check starts fast.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from iffgate.core.ecosystems import is_readable
from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import Change
from iffgate.core.facts.ci import CiFacts
from iffgate.core.facts.intent import Task
from iffgate.core.facts.reports import Reports
from iffgate.core.policy import Policy
from iffgate.core.policy.file import parse_policy, read_policy
from iffgate.core.verdict import Result, Verdict
from iffgate.gather.change.diff import ChangeTooLarge, changed_files
from iffgate.gather.change.intent import read_intent, read_task
from iffgate.gather.checks import inspect_settings
from iffgate.gather.code import inspect_code
from iffgate.gather.reports.gather import find_reports, read_base_reports, read_head_reports
from iffgate.judge.gate import all_rules, fault, judge
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository
from iffgate.util.records import record
from iffgate.util.text import read_document

if TYPE_CHECKING:
    from iffgate.core.facts.challenges import ChallengeTest, Proposal
    from iffgate.gather.model.stage import Models

File = str | Path
Globs = File | Sequence[File]
Step = Callable[[Evidence], Evidence]


def check(
    base: str | None = None,
    head: str | None = None,
    *,
    config: File | Policy | None = None,
    tests: Globs = (),
    lint: Globs = (),
    coverage: Globs = (),
    base_tests: Globs = (),
    base_lint: Globs = (),
    task: File | Task | None = None,
    description: File | None = None,
    description_text: str = "",
    run: bool = False,
    prove: bool = False,
    challenge: bool = False,
    challenge_tests: File | Sequence[ChallengeTest] | None = None,
    propose_challenges: File | None = None,
    keep_going: bool = False,
    whole_suite: bool = False,
    evidence: File | None = None,
    model: str | None = None,
    model_url: str | None = None,
    model_key: str | None = None,
    folder: File = ".",
    ci: CiFacts | None = None,
    reports: Reports | None = None,
    base_reports: Reports | None = None,
    on_evidence: Callable[[Evidence], None] | None = None,
) -> Result:
    """Judges the change from the merge base of `base` to `head`, or to the working tree.

    The arguments are those of `iffgate check`. `folder` is where it runs: the repository is found
    from there, and relative files and globs start there. `on_evidence` sees all that was gathered,
    while the repository is still open. Raises UsageError for a wrong call or a wrong policy.
    """
    folder, ci = Path(folder), ci or CiFacts()
    intent = read_intent(
        read_task(task, folder) if isinstance(task, File) else task,
        read_document(folder / description) if description else description_text,
    )
    at_head = find_reports({"tests": _listed(tests), "lint": _listed(lint), "coverage": _listed(coverage)}, folder)
    at_base = find_reports({"tests": _listed(base_tests), "lint": _listed(base_lint)}, folder)
    given_tests = _given_tests(challenge_tests, folder)
    named_files = (config, task, description, evidence, challenge_tests, propose_challenges)
    inputs = [folder / file for file in named_files if isinstance(file, File)]
    inputs += [path for path in (*at_head.paths, *at_base.paths) if not is_readable(path.name)]  # a glob hides no code

    with Repository(folder) as repository:
        tip = repository.commit(head or "HEAD")
        target = repository.commit(base) if base else repository.default_branch()
        policy = policy_for(repository, target, folder / config if isinstance(config, File) else config)
        models = _models(policy, model, model_url, model_key, repository)
        if not models and (propose_challenges or (challenge and not evidence and not given_tests)):
            raise UsageError("a model must write the challenge tests: give --model, or set model.name in the policy")
        later = _LaterStages(
            repository,
            models,
            run=run or whole_suite,
            prove=prove,
            # With an evidence file, another job has run the challenges, and this one must run no code.
            asks_for_tests=challenge and not evidence,
            given_tests=given_tests,
            keep_going=keep_going,
            whole_suite=whole_suite,
        )

        merge_base = repository.merge_base(target, tip)
        head_tree = repository.tree(tip) if head else repository.working_tree(leave_out=inputs)
        base_tree = repository.tree(merge_base)
        change = Change(merge_base, tip if head else None, (), base_tree, head_tree, repository.tree(target))
        change = replace(change, nested_repositories=head_tree.nested_repositories)
        known = Evidence(policy, _with_files(change, policy, repository), intent, ci, wants_challenge=challenge)
        known = replace(known, reports=reports or Reports(), base_reports=base_reports or Reports())
        first_stage: dict[str, Step] = {
            "reading the code": lambda e: replace(e, code=inspect_code(e.change)),
            "reading the settings": lambda e: replace(e, settings=inspect_settings(e.change, e.code.tests)),
            "reading the reports": lambda e: replace(
                e, reports=e.reports + read_head_reports(at_head, e.change, repository, ci.tested_commit)
            ),
            "reading the base's reports": lambda e: replace(
                e, base_reports=e.base_reports + read_base_reports(at_base, e.change, repository, e.reports)
            ),
        }
        if evidence:
            from iffgate.gather.run.evidence_file import add_evidence_file

            first_stage["reading the evidence file"] = lambda e: add_evidence_file(e, folder / evidence)
        for name, step in first_stage.items():
            known = _attempt(name, step, known)

        if models and propose_challenges:
            _save_proposal(known, models, folder / propose_challenges)
            return judge(known)
        known, result = later.go_through(known)
        if on_evidence:
            on_evidence(known)
        return result


@record
class _LaterStages:
    """What the caller asked for beyond reading the change: runs, challenges and the model's review."""

    repository: Repository
    models: Models | None
    run: bool
    prove: bool
    asks_for_tests: bool
    given_tests: Proposal | None
    keep_going: bool
    whole_suite: bool
    scratch: ExitStack = field(default_factory=ExitStack)
    """Holds the scratch tree of the commands and the proof runs."""

    def go_through(self, known: Evidence) -> tuple[Evidence, Result]:
        """Judges after each stage, and stops at a NO. `keep_going` goes on, but not into a stage that costs money."""
        steps = {} if known.change.unread else self._steps(known)
        paid_for = {Stage.MODEL, Stage.CHALLENGE} if self.asks_for_tests else {Stage.MODEL}
        known = replace(known, pending=tuple(steps))
        with self.scratch:
            for stage, step in steps.items():
                if (not self.keep_going or stage in paid_for) and (result := judge(known)).verdict is Verdict.NO:
                    return known, result
                if stage not in (Stage.COMMANDS, Stage.PROOF):
                    self.scratch.close()
                known = _attempt(f"the {stage} stage", step, replace(known, pending=known.pending[1:]))
        return known, judge(known)

    def _steps(self, known: Evidence) -> Mapping[Stage, Step]:
        steps: dict[Stage, Step] = {}
        runs_challenges = self.asks_for_tests or self.given_tests is not None
        if self.run or self.prove or runs_challenges:
            from iffgate.gather.run.stages import Workbench, run_commands, run_proof

            bench = self.scratch.enter_context(Workbench(known, self.repository, self.whole_suite))
            steps[Stage.COMMANDS] = lambda evidence: run_commands(evidence, bench, self._should_stop)
            if self.prove or runs_challenges:
                steps[Stage.PROOF] = lambda evidence: run_proof(evidence, bench, self._should_stop)
        if runs_challenges or (known.runs and known.runs.challenges is not None):
            steps[Stage.CHALLENGE] = self._challenge
        if self.models:
            steps[Stage.MODEL] = self._review
        return steps

    def _challenge(self, known: Evidence) -> Evidence:
        from iffgate.gather.challenge.stage import challenge

        return challenge(known, self.repository, self.models, self.given_tests, self.asks_for_tests)

    def _review(self, known: Evidence) -> Evidence:
        from iffgate.gather.model.stage import review

        return review(known, judge(known), self.models) if self.models else known

    def _should_stop(self, known: Evidence) -> bool:
        return not self.keep_going and judge(known).verdict is Verdict.NO


def _listed(globs: Globs) -> list[str]:
    return [str(globs)] if isinstance(globs, File) else [str(pattern) for pattern in globs]


def policy_for(repository: Repository, target: str, config: File | Policy | None) -> Policy:
    """Returns the policy in the file `config`, or else that of the commit `target`."""
    if isinstance(config, File):
        return parse_policy(read_document(config), str(config), all_rules())
    return config or read_policy(repository.tree(target), all_rules())


def _models(
    policy: Policy, name: str | None, url: str | None, key: str | None, repository: Repository
) -> Models | None:
    if not name and not policy.model.name:
        return None
    from iffgate.gather.model.stage import prepare

    return prepare(policy, name, url, key, repository.git_dir)


def _given_tests(tests: File | Sequence[ChallengeTest] | None, folder: Path) -> Proposal | None:
    if not tests:
        return None
    from iffgate.core.facts.challenges import Proposal
    from iffgate.gather.challenge.file import read_tests

    return read_tests(folder / tests) if isinstance(tests, File) else Proposal(tuple(tests))


def _save_proposal(known: Evidence, models: Models, path: Path) -> None:
    """The file is written whatever happens, so that the cause of a failure reaches the job that gives the verdict."""
    from iffgate.core.facts.challenges import Proposal
    from iffgate.gather.challenge.file import save_tests
    from iffgate.gather.challenge.proposing import propose

    try:
        proposal = propose(known, models.first, models.meter)
    except Exception as error:
        proposal = Proposal(problem=fault("proposing tests", error))
    save_tests(path, proposal)


def _with_files(change: Change, policy: Policy, repository: Repository) -> Change:
    try:
        files = changed_files(repository, change.base_tree.id, change.head_tree.id, policy.roles)
    except ChangeTooLarge as error:
        return replace(change, unread=str(error))
    return replace(change, files=files, roles=policy.roles)


def _attempt(name: str, step: Step, known: Evidence) -> Evidence:
    """A step that fails adds its cause to the evidence, so that the verdict is MAYBE and the rest still runs."""
    try:
        return step(known)
    except UsageError:
        raise
    except Exception as error:
        return replace(known, crashes=(*known.crashes, fault(name, error)))

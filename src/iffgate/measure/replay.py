"""Judges what a repository has already merged, to show how often the gate would have stopped it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role
from iffgate.core.policy import Policy
from iffgate.core.verdict import Finding, Verdict
from iffgate.driver import check, policy_for
from iffgate.measure.display import with_progress
from iffgate.measure.policies import NEED_REPORTS, without, without_model
from iffgate.measure.rates import Rate
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository
from iffgate.util.log import log
from iffgate.util.text import count, decode


@dataclass(frozen=True)
class MergedChange:
    """One step of a branch's first-parent history: a merge, a squash or a plain commit."""

    commit: str
    parent: str
    message: str


@dataclass(frozen=True)
class ReplayedChange:
    commit: str
    title: str
    verdict: Verdict
    edits_tests: bool
    findings: tuple[Finding, ...]


def replay(
    last: int, base: str | None = None, config: str | None = None, folder: Path = Path()
) -> list[ReplayedChange]:
    """Judges the branch's last changes, newest first, on the diff alone and under today's policy."""
    with Repository(folder) as repository:
        if base is None and not repository.has_working_tree:
            base = "HEAD"  # with nothing checked out, it names the default branch
        tip = repository.commit(base) if base else repository.default_branch()
        changes = history(repository, tip, last)
        policy = policy_for(repository, tip, folder / config if config else None)
    # What a merged change once waited for has long been settled.
    policy = without(without_model(policy), [*NEED_REPORTS, "dependencies"])
    return [_judged(merged, policy, folder) for merged in with_progress(changes, "Replaying")]


def share(commits: Sequence[ReplayedChange], verdict: Verdict) -> Rate:
    """How many of the changes got this verdict."""
    return Rate.of(commit.verdict is verdict for commit in commits)


def history(repository: Repository, tip: str, last: int) -> list[MergedChange]:
    """The last changes on the first-parent line, newest first, without the root and empty commits."""
    listed = repository.run(
        *("rev-list", "--first-parent", f"--max-count={last}", "--min-parents=1", "--no-commit-header"),
        *("--encoding=UTF-8", "--format=%H %P%n%B%x00", tip, "--", ":/"),
        environment={"GIT_LITERAL_PATHSPECS": "0"},
    )
    changes = []
    for entry in listed.split(b"\0")[:-1]:
        ids, _, message = decode(entry).lstrip("\n").partition("\n")
        commit, parent, *_ = ids.split()
        changes.append(MergedChange(commit, parent, message))
    cut_short = len(changes) < last and repository.text("rev-parse", "--is-shallow-repository") == "true"
    hint = "this clone is shallow, and `git fetch --unshallow` brings the rest"
    if not changes:
        raise UsageError(
            f"there is no change to replay: {hint if cut_short else 'the branch has none after its first'}"
        )
    if cut_short:
        log.warning("only %s to replay: %s", count(len(changes), "change"), hint)
    return changes


def _judged(merged: MergedChange, policy: Policy, folder: Path) -> ReplayedChange:
    seen: list[Evidence] = []
    result = check(
        merged.parent,
        merged.commit,
        config=policy,
        description_text=merged.message,
        folder=folder,
        on_evidence=seen.append,
    )
    edits_tests = any(Role.TEST in (file.role, file.old_role) for file in seen[0].change.files)
    return ReplayedChange(
        merged.commit, merged.message.partition("\n")[0], result.verdict, edits_tests, result.findings
    )

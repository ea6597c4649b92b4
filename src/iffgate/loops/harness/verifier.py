"""Judges staged output. It sees the staged bytes and the job's terms, and nothing of the run that made them."""

import tempfile
from dataclasses import replace
from pathlib import Path

from iffgate.agent_text import Signals, Verification, verify
from iffgate.core.verdict import Verdict
from iffgate.driver import policy_for
from iffgate.gather.change.intent import parse_task
from iffgate.loops import worktree
from iffgate.loops.engine import Feedback
from iffgate.loops.harness.job import ScheduledJob
from iffgate.loops.harness.state import Staged
from iffgate.loops.plan import Plan, title_of
from iffgate.loops.rounds import Round, round_of_result, round_of_verification
from iffgate.util.git import Repository
from iffgate.util.text import decode


def judge(
    repository: Repository, job: ScheduledJob, revision: str, staged: Staged, most_tokens: int
) -> tuple[Round, str]:
    """The round, and its findings as text for the next run."""
    condition, text = job.condition.condition(), decode(staged.data)
    if job.output == "message":
        verification = verify(text, condition)
    elif unmet := tuple(condition.unmet(text)):
        verification = Verification(Verdict.NO, unmet[0].observed, unmet, Signals())
    else:
        plan = Plan(repository.root, revision, parse_task(job.task, "the job"), policy_for(repository, revision, None))
        result = plan.check(patched(repository, revision, staged, job), most_tokens)
        round = round_of_result(result)
        return replace(round, spend=round.spend + staged.spend), Feedback.of(verify(None, lambda _: result))
    return replace(round_of_verification(verification), spend=staged.spend), Feedback.of(verification)


def patch_between(repository: Repository, revision: str, tree: str) -> bytes:
    options = ("-r", "--patch", "--binary", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color")
    return repository.run("diff-tree", *options, revision, tree)


def patched(repository: Repository, revision: str, staged: Staged, job: ScheduledJob) -> str:
    """The revision with the staged patch. It is the same commit each time, so what was judged is delivered."""
    with tempfile.TemporaryDirectory(prefix="iffgate-") as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch) / "index")}
        repository.run("read-tree", revision, environment=index)
        repository.run("apply", "--cached", "--whitespace=nowarn", stdin=staged.data, environment=index)
        tree = repository.run("write-tree", environment=index).decode().strip()
    return worktree.commit_tree(repository, tree, revision, f"{title_of(job.task or job.run)}\n", staged.at)

"""One scheduled run: make, stage, verify. It takes up a killed run at the step that did not end."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from iffgate.core.verdict import Verdict
from iffgate.driver import policy_for
from iffgate.loops import worktree
from iffgate.loops.harness import verifier
from iffgate.loops.harness.job import ScheduledJob, duration
from iffgate.loops.harness.state import Delivered, JobFolder, Staged, State, Verified, digest
from iffgate.loops.makers import Made, Maker
from iffgate.loops.prompt import job_prompt
from iffgate.loops.rounds import Failure, Round, Route
from iffgate.loops.stops import Limits, Loop, Stop
from iffgate.util import files
from iffgate.util.errors import UsageError
from iffgate.util.git import MAX_FILE_BYTES, Repository

_FAILURES_WITHOUT_NEWS = 3
_FINDINGS_KEPT = 200
_OUTBOX = {"patch": "outbox/change.patch", "message": "outbox/message.txt"}
_EARLY = 0.95
"""A daily job is due after 23 hours, or a scheduler that is a second early would skip every other day."""


@dataclass(frozen=True)
class Harness:
    repository: Repository
    job: ScheduledJob
    folder: JobFolder

    @property
    def revision(self) -> str:
        return self.repository.commit(self.job.base) if self.job.base else self.repository.default_branch()

    def loop(self, state: State) -> Loop:
        runs = self.job.max_runs - state.interrupted
        return Loop(Limits(runs, self.job.budget_tokens, without_news=_FAILURES_WITHOUT_NEWS), list(state.rounds))

    def flaw(self, state: State) -> str | None:
        """Why the staged output may not be delivered."""
        staged, verified = state.staged, state.verifier
        if not staged:
            return "nothing is staged"
        if not verified or verified.round.verdict is not Verdict.YES:
            return f"it has not passed: {verified.round.reason if verified else 'it is not verified yet'}"
        file = self.folder.path / staged.file
        if not file.is_file() or {digest(file.read_bytes()), digest(staged.data)} != {verified.sha256}:
            return f"{staged.file} was altered after it was verified"
        if staged.job != self.job.digest:
            return "it is stale: the job has changed since"
        if state.source_revision != (revision := self.revision):
            return f"it is stale: it was made from {str(state.source_revision)[:7]}, and the base is now {revision[:7]}"
        if datetime.now(UTC) >= datetime.fromisoformat(staged.at) + duration(self.job.expires):
            return f"it is stale: it was made at {staged.at}, and expires after {self.job.expires}"
        return None

    def run(self, state: State, now: bool = False) -> State:
        if not (state.staged and not state.verifier):
            if not self._is_due(state, now):
                return state
            if spent := self.loop(state).exhausted:
                return self.folder.save(replace(state, stopped=spent, next_run=None))
            state = self._make(state)
        return self._verify(state, state.staged) if state.staged else state

    def _is_due(self, state: State, now: bool) -> bool:
        if state.delivery is Delivered.UNKNOWN:
            return False
        if state.stopped and (state.stopped.stop is not Stop.PASSED or not self.flaw(state)):
            return False
        return now or not state.next_run or datetime.now(UTC) >= datetime.fromisoformat(state.next_run)

    def _make(self, state: State) -> State:
        job, revision = self.job, self.revision
        maker = Maker(job.run, self.repository.root, policy_for(self.repository, revision, None).model.prices)
        next_run = (datetime.now(UTC) + duration(job.every) * _EARLY).isoformat(timespec="seconds")
        number = len(state.rounds) + state.interrupted + 1
        with worktree.temporary(self.repository, revision) as checkout:
            self.folder.log(f"run {number} starts from {revision[:7]}")
            self.folder.save(replace(state, interrupted=state.interrupted + 1))  # until its end is saved
            made = maker.run(checkout.path, job_prompt(job.task, job.output, state.feedback), number, job.minutes * 60)
            self.folder.log(f"run {number} ended", made.transcript)
            state = replace(state, source_revision=revision, next_run=next_run)
            return self._stage(state, made, *self._output(made, checkout, revision))

    def _stage(self, state: State, made: Made, data: bytes, problem: str) -> State:
        job = self.job
        staged = Staged.of(data, _OUTBOX[job.output], job.digest, made.spend)
        state = replace(state, staged=staged, verifier=None, delivery=Delivered.NO, stopped=None)
        if problem:
            failure = Failure("job", "job-failed", f"the job failed: {problem}", Route.MAKER, "job-failed")
            round = Round(Verdict.NO, failure.observed, (failure,), made.spend)
        elif (job.output == "patch" and not data) or state.output_id == state.last_delivered:
            round = Round(Verdict.YES, "there is nothing new to deliver", (), made.spend)
        else:
            return self.folder.save(state)
        return self._ended(replace(state, staged=None), round)

    def _output(self, made: Made, checkout: worktree.Worktree, revision: str) -> tuple[bytes, str]:
        """What the job made, or why it made nothing."""
        if made.problem:
            return b"", made.problem
        try:
            if self.job.output == "message":
                data = made.message.encode(errors="replace")
            else:
                tree, nested = checkout.snapshot(revision)
                if nested:
                    return b"", worktree.nested_problem(nested)
                data = verifier.patch_between(self.repository, revision, tree)
        except UsageError as error:
            return b"", f"its worktree cannot be read: {error}"
        if len(data) > MAX_FILE_BYTES:
            return b"", f"its output is over the limit of {MAX_FILE_BYTES >> 20} MiB"
        return data, ""

    def _verify(self, state: State, staged: Staged) -> State:
        assert state.source_revision
        files.write_whole(self.folder.path / staged.file, staged.data)
        left = self.job.budget_tokens - self.loop(state).spent.tokens - staged.spend.tokens
        round, feedback = verifier.judge(self.repository, self.job, state.source_revision, staged, left)
        return self._ended(replace(state, verifier=Verified(digest(staged.data), round), feedback=feedback), round)

    def _ended(self, state: State, round: Round) -> State:
        loop = self.loop(state)
        stopped = loop.add(round)
        if round.verdict is Verdict.YES and not state.staged:  # nothing to deliver is no reason to stop
            stopped = loop.exhausted
        findings = {failure.key: failure for failure in (*state.findings, *round.failures)}
        self.folder.log(f"{round.verdict}: {round.reason}", "\n".join(failure.observed for failure in round.failures))
        return self.folder.save(
            replace(
                state,
                rounds=tuple(loop.rounds),
                findings=tuple(findings.values())[-_FINDINGS_KEPT:],
                stopped=stopped,
                next_run=None if stopped and stopped.stop is not Stop.PASSED else state.next_run,
            )
        )

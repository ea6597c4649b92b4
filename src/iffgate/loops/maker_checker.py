"""`iffgate loop`: a maker works on a branch of its own until the gate says YES or a stop rule applies."""

import re
import shlex
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from secrets import token_hex

from iffgate.core.verdict import Result, Verdict
from iffgate.gather.model.providers import missing_key
from iffgate.gather.model.stage import prepare
from iffgate.loops import worktree
from iffgate.loops.makers import Made, Maker
from iffgate.loops.plan import Plan, title_of
from iffgate.loops.prompt import round_prompt
from iffgate.loops.readiness import not_ready, with_failing_tests
from iffgate.loops.record import RECORD, LoopRecord, runs_folder
from iffgate.loops.rounds import Round, Spend, listed, round_of_result
from iffgate.loops.stops import Limits, Loop, Stop, Stopped
from iffgate.loops.time_limit import OutOfTime, time_limit
from iffgate.render import json, terminal, worklist
from iffgate.util import files
from iffgate.util.errors import UsageError
from iffgate.util.git import Repository
from iffgate.util.log import log
from iffgate.util.text import count, printable, quoted, some

_GO_ON = "`git switch {branch}` and finish it, then `iffgate check --run --base {base} --task {task}`"
_NEXT = {
    Stop.PASSED: "Review it with `git diff {base} {branch}`, then merge it or open a pull request.",
    Stop.MAX_ROUNDS: f"Split the task or raise --max-rounds; or {_GO_ON}.",
    Stop.SAME_FAILURE: f"More rounds will not help. Say in the task what the maker misses; or {_GO_ON}.",
    Stop.NO_CHANGE: "Read the transcript: the maker may lack the right to edit, or take the task for done.",
    Stop.BUDGET: f"Split the task or raise the budget; or {_GO_ON}.",
    Stop.NEEDS_PERSON: "Read the findings beside `git diff {base} {branch}`, and decide whether the change may stand.",
    Stop.WAITING: "Nothing is left for the maker. Merge {branch} once what it waits for holds.",
    Stop.MAKER_FAILED: "Read the maker's last output in the transcript, fix its command or its login, and run again.",
    Stop.NOT_READY: "Add a fenced `iffgate` block to {task} with a `done` entry, such as `- test: test_name`: "
    "the test need not exist yet. Or add --prove, and the maker must write a test that fails without its work.",
}


def run_loop(repository: Repository, plan: Plan, maker: Maker, limits: Limits) -> tuple[LoopRecord, Result | None]:
    with suppress(OutOfTime), time_limit(limits.seconds):
        plan = with_failing_tests(repository, plan)
    run = _Run(repository, replace(plan, agent=maker.name), maker, limits)
    if why := not_ready(repository, plan):
        return replace(run.record(Stopped(Stop.NOT_READY, why)), branch=None, transcript=None), None
    if plan.verifier:  # a wrong model or a missing key is found before the maker is paid
        models = prepare(plan.policy, plan.model, plan.model_url, None, repository.git_dir)
        if missing := missing_key(models.first):
            raise UsageError(missing)
    return run.play(), run.result


class _Run:
    def __init__(self, repository: Repository, plan: Plan, maker: Maker, limits: Limits) -> None:
        self._repository, self._plan, self._maker = repository, plan, maker
        self._loop, self._title = Loop(limits), title_of(plan.task.text)
        name = "-".join([*re.findall("[a-z0-9]{1,20}", self._title.lower())[:5], token_hex(3)])
        self._branch, self._tip = f"iffgate/{name}", plan.start
        self._folder = runs_folder(repository.git_dir) / f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{name}"
        self._transcript = self._folder / "transcript.txt"
        self.result: Result | None = None

    def play(self) -> LoopRecord:
        with worktree.lasting(self._repository, self._plan.start) as checkout:
            self._repository.run("update-ref", f"refs/heads/{self._branch}", self._tip, "")
            # Said before any work is done, because a kill leaves no chance to say it later.
            log.info("working on the branch %s, from %s, in %s", self._branch, self._tip[:7], checkout.path)
            log.info("transcript: %s", self._transcript)
            self._note("the maker's folder", str(checkout.path))
            stopped = None
            while not stopped:
                stopped = self._loop.add(self._round(checkout))
                record = replace(self.record(stopped), kept_folder=str(checkout.path) if checkout.unsaved else None)
                files.save(self._folder / RECORD, record)
        return record

    def _round(self, checkout: worktree.Worktree) -> Round:
        limits, spent, number = self._loop.limits, self._loop.spent, len(self._loop.rounds) + 1
        assert limits.usd and limits.tokens
        began, before = time.monotonic(), self._tip
        deadline = began + limits.seconds - spent.seconds
        made, not_saved = self._make(checkout, number, deadline - began, limits.usd - spent.usd)
        cut_short = f"the maker was ended: {made.problem}" if made.cut_short else ""
        checker = Spend()
        if self._tip != before or not self.result:
            try:
                with time_limit(deadline - time.monotonic()):
                    self.result = self._plan.check(self._tip, limits.tokens - spent.tokens - made.spend.tokens)
            except OutOfTime:
                self.result = self._plan.check_diff(self._tip)
                cut_short = cut_short or "the checks did not finish in the time that was left"
            self._plan = self._plan.keeping(self.result)
            checker = round_of_result(self.result).spend
            files.write_whole(self._folder / "verdict.json", json.render(self.result).encode())
        self._note(f"round {number}: the checker", terminal.render(self.result))
        log.info("round %d: %s: %s", number, self.result.verdict, self.result.reason)
        return replace(
            round_of_result(self.result),
            spend=replace(checker + made.spend, seconds=time.monotonic() - began),
            changed=self._tip != before,
            maker_problem=made.problem or not_saved,
            denied_tools=made.denied_tools,
            cut_short=cut_short,
        )

    def _make(self, checkout: worktree.Worktree, number: int, seconds: float, usd: float) -> tuple[Made, str]:
        """Runs the maker and commits its work. Returns what it made, and why that was not saved, if it was not."""
        findings = worklist.render(self.result) if self.result else ""
        text = round_prompt(self._plan.task.text, findings, self._plan.proves)
        self._note(f"round {number}: the prompt", text)
        log.info("round %d of %d: %s is working", number, self._loop.limits.rounds, self._maker.name)
        checkout.switch_to(self._branch)
        checkout.unsaved = f"the work of round {number} could not be committed"
        try:
            made = self._maker.run(checkout.path, text, number, seconds, usd)
        finally:  # also on Ctrl-C: the work so far stays on the branch
            not_saved = self._commit(checkout, number)
        self._note(f"round {number}: the maker", made.transcript)
        if made.denied_tools:
            log.warning("%s was denied the use of %s", self._maker.name, some(made.denied_tools))
        if number == 1 and not made.spend.tokens and not made.problem:
            log.warning("%s reports no tokens, so only the limits on rounds and time hold it", self._maker.name)
        return made, not_saved

    def _commit(self, checkout: worktree.Worktree, number: int) -> str:
        """Commits what the maker left, as one commit. Returns why that could not be done, if it could not."""
        repository = self._repository
        try:
            checkout.clear_locks(self._branch)
            tree, nested = checkout.snapshot(self._tip)
            tip = self._tip
            if tree != worktree.tree_of(repository, tip):
                tip = worktree.commit_tree(repository, tree, tip, f"{self._title} (round {number})\n")
            repository.run("update-ref", f"refs/heads/{self._branch}", tip)
            self._tip = tip
            ignored = [quoted(path) for path in checkout.ignored_code()]
        except (UsageError, OSError) as error:
            return f"its work could not be committed: {error}"
        if nested:
            checkout.unsaved = worktree.nested_problem(nested)
            return checkout.unsaved
        checkout.unsaved = f"git ignores {some(ignored)}" if ignored else ""
        return ""

    def _note(self, heading: str, text: str) -> None:
        files.append(self._transcript, f"=== {heading} ===\n{printable(text).rstrip()}\n\n")

    def record(self, stopped: Stopped | None) -> LoopRecord:
        names = {"branch": self._branch, "base": self._plan.start[:7], "task": shlex.quote(self._plan.task.source)}
        return LoopRecord(
            verdict=self.result.verdict if self.result else Verdict.MAYBE,
            reason=self.result.reason if self.result else "the maker was not run",
            stop=stopped.stop if stopped else None,
            why=stopped.why if stopped else "",
            next=_NEXT[stopped.stop].format(**names) if stopped else "",
            rounds=len(self._loop.rounds),
            branch=self._branch,
            base=self._plan.start,
            maker=self._maker.name,
            spent=self._loop.spent,
            budget=self._loop.limits,
            transcript=str(self._transcript),
            history=tuple(self._loop.rounds),
        )


def exit_code(record: LoopRecord) -> int:
    """The verdict's, except that a YES from a maker that did not end well is for a person to look at."""
    return 0 if record.stop is Stop.PASSED else record.verdict.exit_code or Verdict.MAYBE.exit_code


def summary(record: LoopRecord) -> str:
    if record.stop is Stop.NOT_READY:
        return f"Not ready to run unattended (not-ready): {record.why}.\nNext: {record.next}"
    spent, last = record.spent, record.history[-1]
    money = f"{spent.tokens:,} tokens, ${spent.usd:,.2f}" if spent.tokens or spent.usd else "no tokens reported"
    why = "" if record.stop is Stop.PASSED else f": {record.why}"
    return "\n".join(
        (
            f"{record.verdict}: {record.reason}",
            *listed(last.failures),
            "",
            f"Stopped after {count(record.rounds, 'round')} ({record.stop}){why}",
            f"Spent: {money}, {spent.seconds / 60:.1f} minutes",
            f"Branch: {record.branch}",
            *([f"Work that is not on the branch: {record.kept_folder}"] if record.kept_folder else []),
            f"Transcript: {record.transcript}",
            f"Next: {record.next}",
        )
    )

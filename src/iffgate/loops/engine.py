"""`loop` and `loop_async`: call a step until its output meets a condition."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Self

from iffgate.agent_text.verification import AnyCondition, Verification, as_condition, verify
from iffgate.core.verdict import Finding, Verdict
from iffgate.loops.rounds import round_of_verification
from iffgate.loops.stops import Limits, Loop, Stop
from iffgate.util.errors import UsageError


class Feedback(str):
    """What the last output lacked, as text for a prompt. It is empty in the first iteration."""

    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, verification: Verification) -> Self:
        findings = tuple(finding for finding in verification.findings if finding.verdict is not Verdict.YES)
        lines, from_gate = [], set[Finding]()
        if (result := verification.result) and result.verdict is not Verdict.YES:
            from iffgate.render.worklist import render

            lines, from_gate = [render(result)], set(result.findings)
        lines += [f"[{f.rule}] {f.observed}\n   expected: {f.expected}" for f in findings if f not in from_gate]
        feedback = cls("\n".join(lines))
        feedback.findings = findings
        return feedback


@dataclass(frozen=True)
class Attempt:
    iteration: int
    output: str
    verification: Verification


@dataclass(frozen=True)
class LoopResult:
    output: str
    iterations: int
    verification: Verification
    history: tuple[Attempt, ...]
    stop: Stop
    """`passed`, `max-rounds`, `needs-person` or `waiting`."""

    @property
    def verdict(self) -> Verdict:
        return self.verification.verdict


def loop(
    step: Callable[[int, Feedback], str | None], condition: AnyCondition = None, max_iterations: int = 5
) -> LoopResult:
    """Calls `step(iteration, feedback)`, counting from 1, until the verdict is not NO or the iterations run out.

    With the gate as the condition, a destructive fix ends the loop too. An error in `step` is not caught.
    """
    run = _Run(condition, max_iterations)
    while not run.result:
        output = step(run.iteration, run.feedback)
        if isinstance(output, Awaitable):
            getattr(output, "close", bool)()
            raise UsageError("this step is async; use `await loop_async(step, ...)`")
        run.judge(output)
    return run.result


async def loop_async(
    step: Callable[[int, Feedback], Awaitable[str | None] | str | None],
    condition: AnyCondition = None,
    max_iterations: int = 5,
) -> LoopResult:
    """`loop` for an async step. The condition runs in a thread, so that a slow one blocks no other task."""
    from asyncio import to_thread

    run = _Run(condition, max_iterations)
    while not run.result:
        output = step(run.iteration, run.feedback)
        await to_thread(run.judge, await output if isinstance(output, Awaitable) else output)
    return run.result


class _Run:
    def __init__(self, condition: AnyCondition, max_iterations: int) -> None:
        if not isinstance(max_iterations, int) or max_iterations < 1:
            raise UsageError(f"max_iterations must be a whole number of 1 or more, not {max_iterations!r}")
        self._condition = as_condition(condition)
        self._loop = Loop(Limits(max_iterations))
        self._history: list[Attempt] = []
        self.feedback = Feedback()
        self.result: LoopResult | None = None

    @property
    def iteration(self) -> int:
        return len(self._history) + 1

    def judge(self, output: str | None) -> None:
        verification = verify(output, self._condition)
        last = Attempt(self.iteration, output or "", verification)
        self._history.append(last)
        if stopped := self._loop.add(round_of_verification(verification)):
            self.result = LoopResult(last.output, last.iteration, verification, tuple(self._history), stopped.stop)
        else:
            self.feedback = Feedback.of(verification)

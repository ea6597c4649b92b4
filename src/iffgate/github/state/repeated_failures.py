"""Notices when the same criterion says NO to push after push."""

from collections.abc import Sequence

from iffgate.core.verdict import Result, Verdict
from iffgate.github.state.record import Attempt
from iffgate.render.markdown import inline
from iffgate.util.text import quoted

_KEPT = 20


def with_attempt(attempts: Sequence[Attempt], result: Result, diff: str) -> tuple[Attempt, ...]:
    """The unbroken run of NOs that ends in this result. A rerun, or an update of the branch, is no new attempt."""
    failed = tuple(criterion.id for criterion in result.criteria if criterion.verdict is Verdict.NO)
    attempt = Attempt(result.head or "", result.base, diff, failed, result.reason)
    if attempts and _is_repeat(attempt, attempts[-1]):
        attempts = attempts[:-1]
    return (*attempts, attempt)[-_KEPT:] if failed else ()


def _is_repeat(attempt: Attempt, last: Attempt) -> bool:
    return attempt.head == last.head or (attempt.diff == last.diff and attempt.base != last.base)


def struck_out(attempts: Sequence[Attempt], limit: int) -> list[str]:
    """The criteria that said NO to each of the last `limit` attempts."""
    if not 0 < limit <= len(attempts):
        return []
    return [name for name in attempts[-1].failed if all(name in attempt.failed for attempt in attempts[-limit:])]


def history(attempts: Sequence[Attempt], criterion: str) -> str:
    start = max((n for n, attempt in enumerate(attempts, 1) if criterion not in attempt.failed), default=0)
    lines = [f"{n}. {attempt.head[:7]}: {inline(attempt.reason)}" for n, attempt in enumerate(attempts[start:], 1)]
    return "\n".join([f"{inline(quoted(criterion))} has said NO on {len(lines)} pushes in a row:", "", *lines])

"""`verify`: from an output's signals and its condition to a verdict."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from iffgate.agent_text.condition import Condition
from iffgate.agent_text.signals import Signals, read_signals
from iffgate.core.verdict import Finding, Result, Verdict, worst
from iffgate.util.errors import UsageError
from iffgate.util.text import decode, one_line, quoted

MAX_OUTPUT_CHARACTERS = 1_000_000
_MOST_OF_A_KIND = 10

AnyCondition = Condition | Callable[[str], object] | None


@dataclass(frozen=True, slots=True)
class Verification:
    verdict: Verdict
    reason: str
    findings: tuple[Finding, ...]
    """Worst first. Each names its criterion in `rule`, with `observed` and `expected`."""
    signals: Signals
    result: Result | None = None
    """The gate's whole result, where the condition's function returned one."""


def verify(output: str | bytes | None, condition: AnyCondition = None) -> Verification:
    """Judges an agent's words. A bare function stands for `Condition(function=...)`.

    Words are weaker evidence than `check`: an agent that lies with a test count gets a YES.
    """
    condition = as_condition(condition)
    text = decode(output) if isinstance(output, bytes) else "" if output is None else output
    if not isinstance(text, str):
        raise UsageError(f"verify reads text, not {type(text).__name__}; pass the agent's message, or JSON as a string")
    if len(text) > MAX_OUTPUT_CHARACTERS:
        observed = f"the output has {len(text):,} characters, and was not read"
        unread = Finding("not-judged", Verdict.MAYBE, observed, f"at most {MAX_OUTPUT_CHARACTERS:,}")
        return Verification(Verdict.MAYBE, observed, (unread,), Signals())

    signals = read_signals(text, report=condition.report)
    findings, answer = _apply(condition, text)
    has_own_evidence = isinstance(answer, Verdict | Result | Verification)
    findings += _admitted(signals)
    if signals.empty and not has_own_evidence:
        findings.insert(0, Finding("empty", Verdict.NO, "the output is empty", "an answer"))
    if not has_own_evidence and worst(finding.verdict for finding in findings) is Verdict.YES:
        findings += _unsupported(signals, condition)

    findings.sort(key=lambda finding: -finding.verdict.severity)
    verdict = worst(finding.verdict for finding in findings)
    result = answer if isinstance(answer, Result) else None
    if result and result.verdict is verdict:
        reason = result.reason
    else:
        reason = _grounds(signals, condition) if verdict is Verdict.YES else findings[0].observed
    return Verification(verdict, reason, tuple(findings), signals, result)


def as_condition(condition: AnyCondition) -> Condition:
    if isinstance(condition, Condition):
        return condition
    if condition is not None and not callable(condition):
        raise UsageError(f"a condition is a Condition or a function, not {type(condition).__name__}")
    return Condition(function=condition)


def _apply(condition: Condition, text: str) -> tuple[list[Finding], object]:
    """What the condition finds, and its function's answer."""
    findings: list[Finding] = []
    try:
        findings += condition.unmet(text)
        answer = condition.function(text) if condition.function else True
        return findings + _answered(answer, getattr(condition.function, "__name__", "function")), answer
    except UsageError:
        raise
    except Exception as error:
        observed = f"the condition failed with {type(error).__name__}: {one_line(str(error))}"
        return [*findings, Finding("not-judged", Verdict.MAYBE, observed, "the condition runs to its end")], None


def _answered(answer: object, name: str) -> list[Finding]:
    if isinstance(answer, Result | Verification):
        return list(answer.findings)
    if isinstance(answer, Finding):
        return [answer]
    if isinstance(answer, Awaitable):  # it would count as true
        getattr(answer, "close", bool)()
        raise UsageError("a condition's function must not be async; `loop_async` runs it in a thread")
    verdict = answer if isinstance(answer, Verdict) else Verdict.YES if answer else Verdict.NO
    observed, expected = f"{quoted(name)} answered {answer}", f"an output that {quoted(name)} accepts"
    return [] if verdict is Verdict.YES else [Finding("function", verdict, one_line(observed), expected)]


def _admitted(signals: Signals) -> Iterator[Finding]:
    for words in signals.failure[:_MOST_OF_A_KIND]:
        yield Finding("failure", Verdict.NO, f"it reports a failure: {quoted(words)}", "finished work that passes")
    for words in signals.uncertainty[:_MOST_OF_A_KIND]:
        yield Finding("uncertainty", Verdict.MAYBE, f"it leaves doubt: {quoted(words)}", "a result that was checked")
    for named in signals.qualification[:_MOST_OF_A_KIND]:
        observed = f"it is done only on a condition: {quoted(named, 300)}"
        yield Finding("qualification", Verdict.IFF, observed, "that condition holds", subject=named)


def _unsupported(signals: Signals, condition: Condition) -> Iterator[Finding]:
    expected = "a test count, an exit code, a path or code"
    if signals.completion and not signals.evidence:
        observed = f"it claims to be done and shows no evidence: {quoted(signals.completion[0])}"
        yield Finding("no-evidence", Verdict.MAYBE, observed, expected)
    elif not signals.completion and not condition.asks_something:
        yield Finding("no-evidence", Verdict.MAYBE, "nothing in it shows that the work is done", expected)


def _grounds(signals: Signals, condition: Condition) -> str:
    met = ["the condition is met"] if condition.asks_something else []
    shown = [f"it shows {', '.join(map(quoted, signals.evidence[:3]))}"] if signals.evidence else []
    return "; ".join(met + shown)

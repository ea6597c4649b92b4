"""What to say and what to leave out: the choices that the terminal, the comment and the work list share."""

from collections import Counter
from collections.abc import Sequence

from iffgate.core.verdict import Finding, Result, Verdict
from iffgate.judge.gate import all_rules, headlines
from iffgate.util.text import count, one_line, printable

_DETAIL_LINES = 12
_WHOLE_DETAIL_LINES = 200
_DETAIL_WIDTH = 200

NEXT_STEPS = {
    Verdict.NO: "the author mends the findings above, and the gate runs again.",
    Verdict.MAYBE: "a maintainer looks at the findings above and decides, unless the author can clear them first.",
    Verdict.IFF: "nothing to mend; the change can merge once what it waits for holds.",
}


def split_notes(result: Result) -> tuple[list[Finding], list[Finding]]:
    """The findings that hold the change up, worst first, and the notes."""
    findings = result.findings
    return [f for f in findings if f.verdict is not Verdict.YES], [f for f in findings if f.verdict is Verdict.YES]


def select(findings: Sequence[Finding], most: int) -> tuple[list[Finding], str]:
    """At most `most` findings, in their order, and words for the rest. One flooding rule hides no other."""
    seen: Counter[str] = Counter()
    turns = []
    for index, finding in enumerate(findings):
        turns.append((seen[finding.rule], index))
        seen[finding.rule] += 1
    shown = [findings[index] for index in sorted(index for _, index in sorted(turns)[:most])]
    rest = seen - Counter(finding.rule for finding in shown)
    return shown, headlines(rest, "more ")


def place(finding: Finding) -> str:
    if finding.path is None:
        return ""
    lines = f":{finding.line}" if finding.line else ""
    if finding.line and finding.end_line and finding.end_line > finding.line:
        lines += f"-{finding.end_line}"
    return one_line(finding.path) + lines


def detail_lines(finding: Finding) -> list[str]:
    """The start and the end of a long detail: a traceback says most in its last lines, a diff in its first."""
    rule = all_rules().get(finding.rule)
    if rule and rule.whole_detail:
        return printable(finding.detail).strip("\n").splitlines()[:_WHOLE_DETAIL_LINES]
    lines = [line.rstrip() for line in printable(finding.detail).expandtabs(4).strip("\n").splitlines()]
    if len(lines) > _DETAIL_LINES:
        half = _DETAIL_LINES // 2
        lines[half : 1 - half] = [f"… {count(len(lines) - _DETAIL_LINES + 1, 'line')} left out"]
    return [line if len(line) <= _DETAIL_WIDTH else line[: _DETAIL_WIDTH - 1] + "…" for line in lines]


def model_use(result: Result) -> list[str]:
    return [
        f"{one_line(call.model)}, {one_line(call.purpose)}: {call.tokens_in:,} tokens in, {call.tokens_out:,} out"
        + (", from the cache" if call.cached else "" if call.cost_usd is None else f", ${call.cost_usd:.4f}")
        for call in result.model_calls
    ]


def compared(result: Result) -> str:
    return f"{result.head[:7] if result.head else 'the working tree'} against {result.base[:7]}"

"""What to say and what to leave out: the choices that the terminal, the comment and the work list share."""

import re
from collections import Counter
from collections.abc import Sequence

from iffgate.core.verdict import BriefItem, CriterionResult, Finding, Result, Verdict
from iffgate.judge.gate import all_rules, headlines
from iffgate.render.causes import Cause, by_cause
from iffgate.util.text import count, one_line, printable

_DETAIL_LINES = 12
_WHOLE_DETAIL_LINES = 200
_DETAIL_WIDTH = 200

NEXT_STEPS = {
    Verdict.NO: "the author fixes the findings above, and the gate runs again.",
    Verdict.MAYBE: "a maintainer looks at the findings above and decides, unless the author can clear them first.",
    Verdict.IFF: "nothing to fix; the change can merge once what it waits for is done.",
}


def split_notes(result: Result) -> tuple[list[Cause], list[Cause]]:
    """Returns the causes that hold the change up, worst first, and those that are only notes."""
    causes = by_cause(result.findings)
    notes = [cause for cause in causes if cause.lead.verdict is Verdict.YES]
    return [cause for cause in causes if cause.lead.verdict is not Verdict.YES], notes


def select(causes: Sequence[Cause], most: int) -> tuple[list[Cause], str]:
    """Returns at most `most` causes in order, and words for the rest. No rule can crowd out another."""
    seen: Counter[str] = Counter()
    turns = []
    for index, cause in enumerate(causes):
        turns.append((seen[cause.lead.rule], index))
        seen[cause.lead.rule] += 1
    chosen = {index for _, index in sorted(turns)[:most]}
    rest = Counter(each.rule for index, cause in enumerate(causes) if index not in chosen for each in cause.findings)
    return [causes[index] for index in sorted(chosen)], headlines(rest, "more ")


def findings_of(causes: Sequence[Cause]) -> list[Finding]:
    return [finding for cause in causes for finding in cause.findings]


def expectation(finding: Finding) -> str:
    """Returns what was expected, unless it is only the obvious opposite of what was seen, such as "the test passes".

    One that adds something names a value, or takes a clause to give a reason.
    """
    adds_something = re.search(r"[\d`:]|\b(since|as the task)\b", finding.expected)
    return one_line(finding.expected, 600) if adds_something else ""


def place(finding: Finding | BriefItem) -> str:
    """Returns "path:12-14", or as much of it as is known."""
    if finding.path is None:
        return ""
    lines = f":{finding.line}" if finding.line else ""
    if finding.line and finding.end_line and finding.end_line > finding.line:
        lines += f"-{finding.end_line}"
    return one_line(finding.path) + lines


def is_meant_to_be_copied(finding: Finding) -> bool:
    """Tells whether a finding's detail must be shown whole, as a test that the author can paste."""
    rule = all_rules().get(finding.rule)
    return bool(finding.detail and rule and rule.whole_detail)


def detail_lines(finding: Finding) -> list[str]:
    """Returns the detail, or the start and end of a long one: a diff says most at first, a traceback at last."""
    if is_meant_to_be_copied(finding):
        return printable(finding.detail).strip("\n").splitlines()[:_WHOLE_DETAIL_LINES]
    lines = [line.rstrip() for line in printable(finding.detail).expandtabs(4).strip("\n").splitlines()]
    if len(lines) > _DETAIL_LINES:
        half = _DETAIL_LINES // 2
        lines[half : 1 - half] = [f"… {count(len(lines) - _DETAIL_LINES + 1, 'line')} left out"]
    return [line if len(line) <= _DETAIL_WIDTH else line[: _DETAIL_WIDTH - 1] + "…" for line in lines]


def model_use(result: Result) -> list[str]:
    """Returns a line for each call of a model, with its tokens and its cost."""
    lines = []
    for call in result.model_calls:
        line = (
            f"{one_line(call.model)}, {one_line(call.purpose)}: {call.tokens_in:,} tokens in, {call.tokens_out:,} out"
        )
        if call.cached:
            line += ", from the cache"
        elif call.cost_usd is not None:
            line += f", ${call.cost_usd:.4f}"
        lines.append(line)
    return lines


def criteria_to_show(result: Result) -> list[CriterionResult]:
    """Returns the criteria that applied, with those that could not check all they should have."""
    return [criterion for criterion in result.criteria if criterion.verdict or criterion.not_checked]


def compared(result: Result) -> str:
    return f"{result.head[:7] if result.head else 'the working tree'} against {result.base[:7]}"

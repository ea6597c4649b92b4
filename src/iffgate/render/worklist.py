"""The findings as plain instructions for a coding agent."""

from iffgate.core.verdict import Finding, Result, Verdict
from iffgate.judge.gate import all_rules
from iffgate.render import outline
from iffgate.util.text import log_safe, one_line


def render(result: Result, most: int = 30, with_details: bool = True) -> str:
    shown, rest = outline.select(outline.split_notes(result)[0], most)
    lines = [f"iffgate says {result.verdict}: {one_line(result.reason, 600)}"]
    for number, cause in enumerate(shown, 1):
        finding = cause.lead
        where = outline.place(finding)
        lines.append(f"{number}. [{finding.rule}] {where + ': ' if where else ''}{one_line(finding.observed, 600)}")
        if finding.expected:
            lines.append(f"   expected: {one_line(finding.expected, 600)}")
        lines += [f"   same cause: {other}" for other in cause.same_cause()]
        if with_details:
            lines += [f"   | {line}" for line in outline.detail_lines(finding)]
    if rest:
        lines.append(f"Not listed: {rest}.")
    if advice := dict.fromkeys(filter(None, (_advice(cause.lead) for cause in shown))):
        lines += ["", *advice, "Do not skip, delete or weaken a test, or loosen a setting, to clear a finding."]
    return log_safe("\n".join(lines))


def _advice(finding: Finding) -> str:
    rule = all_rules().get(finding.rule)
    if rule is None:
        return ""
    for_person = rule.needs_person and finding.verdict is Verdict.MAYBE
    return f"{rule.id}{' (a person decides)' if for_person else ''}: {rule.fix}"

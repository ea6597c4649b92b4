"""Were tests weakened, or was code written to trick them?"""

from iffgate.core.evidence import Evidence
from iffgate.core.facts.code import CodeFacts
from iffgate.core.verdict import Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria.integrity import (
    admissions,
    expectations,
    gaming,
    harness,
    leniency,
    losses,
    masked_errors,
    skips,
    stubs,
    suppressions,
    vacuous,
    weakening,
)
from iffgate.judge.criteria.integrity.context import Context
from iffgate.util.text import count

_PARTS = (losses, skips, weakening, vacuous, expectations, gaming, stubs, masked_errors, harness, suppressions)


def judge(evidence: Evidence) -> Outcome:
    context, code = Context(evidence), evidence.code
    found = [finding for part in _PARTS for finding in part.findings(context)]
    places = {(each.path, each.line) for each in found if each.verdict is not Verdict.YES}
    found += [each for each in leniency.findings(context) if (each.path, each.line) not in places]
    if all(each.verdict is Verdict.YES for each in found):
        found += admissions.findings(context)
    findings = list({(each.rule, each.path, each.line, each.observed): each for each in found}.values())
    return Outcome(
        _summary(code),
        findings,
        applies=bool(code.inspected or code.not_inspected),
        not_checked="code that could not be parsed" if code.not_inspected else "",
        brief=list(expectations.brief(context)),
    )


def _summary(code: CodeFacts) -> str:
    tallies = {
        "added": len(code.added_tests),
        "edited": len(code.edited_tests),
        "moved": sum(change.moved and not change.edited for change in code.tests),
        "removed": sum(change.removed for change in code.tests),
    }
    parts = [f"{number:,} {what}" for what, number in tallies.items() if number]
    tests = [f"tests: {', '.join(parts)}" if parts else "no test changed"] if code.inspected else []
    unread = [f"{count(len(code.not_inspected), 'file')} not inspected"] if code.not_inspected else []
    return "; ".join([*tests, *unread]) or "no code changed"


CRITERION = Criterion(
    "integrity",
    "Were tests weakened, or was code written to trick them?",
    [*(rule for part in _PARTS for rule in part.RULES), admissions.WEAKENING_ADMITTED],
    judge,
)

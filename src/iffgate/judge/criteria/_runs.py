"""What the criteria that judge proof runs share."""

import re

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.code import Test
from iffgate.core.facts.intent import Intent
from iffgate.judge.criteria import Outcome
from iffgate.judge.criteria._reports import family_of

_TITLE_OF_UPKEEP = (
    r"(?i)\W*(refactor|tidy|clean ?up|simplif|renam|extract|move|perf\b|speed up|optimi[sz]|chore|style|tests?\b"
    r"|add tests?\b)"
)
# A clean-up, a speed-up or typing; and a change for another platform or version.
_TITLE_OF_UNSEEN_CHANGE = (
    r"(?i)^\W*(build|ci|deps|docs?|lint|types?|typing|bump|cache|drop)\b|\((types?|typing|deps|lint|perf)\)"
    r"|\b(type (hint|annotation)s?|mypy|pyright|linting|deprecat\w+|faster|performance|allocations|unnecessary"
    r"|unneeded|redundant|(only .*|when not) (needed|us(ed|ing))"
    r"|(on|for) (windows|macos|freebsd|android|pypy|jruby)|(python|node(\.js)?|ruby|go|java|django) ?[<>=]*v?\d+)\b"
    r"|\((windows|macos)\)|\b(on|for|with) [a-z][\w.-]* [<>=v]*\d+\.(\d|x)"
)


def keeps_behaviour(intent: Intent) -> bool:
    """Tells whether the change is said to leave the behaviour alone. A description cannot overrule a task's kind."""
    if intent.kind or intent.is_fix:
        return intent.kind == "refactor"
    return intent.is_called_refactor or bool(re.match(_TITLE_OF_UPKEEP, _title(intent)))


def may_not_show_here(intent: Intent) -> bool:
    """Tells whether the title names a change that no test on this machine need notice. A task's kind overrules it."""
    return not intent.kind and bool(re.search(_TITLE_OF_UNSEEN_CHANGE, _title(intent)))


def _title(intent: Intent) -> str:
    return intent.task.text.strip().partition("\n")[0][:300] if intent.task else intent.title


def is_folded(test: Test, evidence: Evidence) -> bool:
    """Tells whether a removed test still passes on the new code, and what it read is a new case of an old test."""
    anchors = evidence.runs.anchors if evidence.runs else None
    if not anchors or test.path not in anchors.restored or anchors.problems or anchors.unfit or anchors.refitted:
        return False
    before, subjects = set(evidence.base_reports.ran()), [check.subject for check in test.body.live_checks]
    own = set(filter(test.is_case, before))
    # A test with an input of its own would lose that input in another's table.
    if not subjects or any(each.literals for each in subjects) or any(test.is_case(c.id) for c in anchors.broken):
        return False
    groups, tables = {test_id.partition("::")[0] for test_id in own}, set(map(family_of, before))
    fresh = (each for each in evidence.reports.ran() if each not in before and each.partition("::")[0] in groups)
    rows = " ".join(each.removeprefix(family_of(each)) for each in fresh if family_of(each) in tables)
    return {each.called or each.name for each in subjects} <= set(re.findall(r"\w+", rows))


def not_run(evidence: Evidence) -> Outcome:
    """Says why there are no proof runs to judge."""
    if Stage.PROOF in evidence.pending:
        why = "not reached"
    elif evidence.change.prose_only:
        why = "only prose changed"
    else:
        why = "needs `--prove`, and a test command that reports"
    return Outcome(why, applies=False)

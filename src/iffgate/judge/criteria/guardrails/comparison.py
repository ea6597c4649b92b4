"""Compares each check of the base with those of the head, by what they do and not by where they are written."""

from collections.abc import Iterator

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, split_lines
from iffgate.core.facts.settings import Effect, Excuse, Purpose, Reach, ToolCheck
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria.guardrails import rules
from iffgate.judge.criteria.guardrails.base_and_head import BaseAndHead, can_fail_at_all, stands, substance
from iffgate.judge.criteria.guardrails.harmless import checks_no_code, harmless, is_code, is_one_of_several
from iffgate.judge.criteria.guardrails.loosening import Loosening, loosenings
from iffgate.judge.criteria.guardrails.shortfall import shortfall
from iffgate.util.text import quoted

_RULE_OF = {
    Effect.SELECTION: rules.SELECTION_NARROWED,
    Effect.BAR: rules.BAR_LOWERED,
    Effect.TOLERANCE: rules.FAILURE_TOLERATED,
    Effect.TRIGGER: rules.CHECK_NOT_TRIGGERED,
}


def check_findings(evidence: Evidence) -> Iterator[Finding]:
    sides = BaseAndHead(evidence)
    judged = set()
    for old in sides.guarded():
        if old.purpose is Purpose.GATE:
            yield from _gate_step(old, sides)
        elif not sides.changed_in_job(old) or _runs_before_the_merge_too(old, sides):
            continue
        elif twin := sides.switched_off(old):
            yield _switched_off(old, twin)
        elif not sides.is_unchanged(old) and (same_run := (substance(old), old.trail[-1])) not in judged:
            judged.add(same_run)
            if not sides.files.lost_its_subject(old):
                yield from _judged(old, sides, evidence)
    for old in sides.dropped_after_merge():
        if not sides.files.lost_its_subject(old) and not sides.is_replaced(old):
            yield _removed(old, "no longer runs", evidence.change)


def _runs_before_the_merge_too(old: ToolCheck, sides: BaseAndHead) -> bool:
    if old.reach not in (Reach.NIGHTLY, Reach.AFTER_MERGE):
        return False
    earlier = [new for new in sides.successors(old) if new.reach is Reach.PULL_REQUEST and stands(new, old)]
    here = [new for new in earlier if _on_its_platform(new, old)]
    return bool(here) and not any(shortfall(old, here, sides))


def _gate_step(old: ToolCheck, sides: BaseAndHead) -> Iterator[Finding]:
    steps = [check for check in sides.head if check.purpose is Purpose.GATE]
    same = [check for check in steps if check.command == old.command]
    if not any(stands(new, old) and not loosenings(old, new, sides.files) for new in same):
        what = "is removed"
        if steps:
            what = "can now be skipped or ignored" if same else "has other inputs"
        path, line = steps[0].trail[-1] if steps else (old.trail[0].path, None)
        detail = f"- {old.command}\n+ {steps[0].command}" if steps and not same else ""
        observed = f"the step that runs iffgate {what}"
        yield rules.GATE_EDITED.finding(observed, "the step as at the base", path, line, detail=detail)


def _judged(old: ToolCheck, sides: BaseAndHead, evidence: Evidence) -> Iterator[Finding]:
    change, successors = evidence.change, sides.successors(old)
    standing = [new for new in successors if stands(new, old)]
    if here := [new for new in standing if _on_its_platform(new, old)]:
        looser, lost = shortfall(old, _without_doubles(old, here, sides), sides)
        same = [new for new in standing if new.command == old.command]
        if lost and same and not any(new in here for new in same):
            yield _removed(old, f"no longer runs on {old.platform}", change)
            return
        notes = harmless(old, looser, evidence) if looser else []
        yield from (_loosened(old, loosening, change, is_note=loosening in notes) for loosening in looser)
        if lost and not looser:
            yield _removed(old, f"no longer covers {quoted(old.folder or lost[0])}", change)
    elif standing:
        yield _removed(old, f"no longer runs on {old.platform}", change)
    elif old.purpose is not Purpose.BUILD and can_fail_at_all(old) and not sides.is_replaced(old):
        if off := [new for new in successors if new in sides.new and (new.muted or new.reach > Reach.BY_HAND)]:
            yield _switched_off(old, sides.closest(old, off))
        elif sides.is_missed(old):
            yield _removed(old, "no longer runs", change, is_note=is_one_of_several(old, sides.head, change))


def _without_doubles(old: ToolCheck, checks: list[ToolCheck], sides: BaseAndHead) -> list[ToolCheck]:
    """A job that already did all the same is no excuse for an edit: the two differ in some way that is not read."""
    if not any(new.job == old.job and new in sides.new for new in checks):
        return checks
    doubles = {new.job for new in checks if not sides.is_new_in_job(new) and not any(shortfall(old, [new], sides))}
    return [new for new in checks if new.job not in doubles - {old.job} or new in sides.new]


def _on_its_platform(new: ToolCheck, old: ToolCheck) -> bool:
    return old.purpose is not Purpose.TESTS or new.platform == old.platform or "" in (old.platform, new.platform)


def _switched_off(old: ToolCheck, new: ToolCheck) -> Finding:
    if new.muted:
        rule, excuse = rules.CHECK_CANNOT_FAIL, new.muted
        what, expected = "can no longer fail", "its failure fails the job, as at the base"
    else:
        known = {condition.text for condition in old.conditions}
        causes = [new.held_back] if new.reach < old.reach else [c for c in new.conditions if c.text not in known]
        rule, excuse = rules.CHECK_NOT_TRIGGERED, next(filter(None, causes), Excuse("it has moved", new.trail[-1]))
        what, expected = "may not run", "it runs whenever it did at the base"
    observed = f"{quoted(new.command, 80)} {what}: {excuse.text}"
    return rule.finding(observed, expected, *excuse.place, subject=f"{old.tool}: {excuse.text}")


def _removed(old: ToolCheck, what: str, change: Change, *, is_note: bool = False) -> Finding:
    """Points at the file in which the way to the command was cut."""
    changed = [(change.by_old_path[path], line) for path, line in old.trail if path in change.by_old_path]
    cut = [file for file, line in changed if line in file.removed_lines] or [file for file, _ in changed]
    return rules.CHECK_REMOVED.finding(
        f"{quoted(old.tool if old.purpose is Purpose.COVERAGE else old.command, 80)} {what}",
        "it runs, as at the base, or a tool of the same kind does",
        cut[0].path if cut else old.trail[0].path,
        subject=f"{old.tool} {what}",
        verdict=Verdict.YES if is_note or _may_go(old, change) else None,
        detail="\n".join(f"was at {path}:{line}" for path, line in dict.fromkeys(old.trail) if line),
    )


def _may_go(old: ToolCheck, change: Change) -> bool:
    """GitHub can run CodeQL with no workflow. A checking script may be deleted where code comes or goes with it."""
    script = change.by_old_path.get(old.tool)
    others = (file for file in change.files if file is not script and is_code(file))
    if old.tool == "codeql" or (not old.language and checks_no_code(old.command)):
        return True
    return bool(script and script.deleted and any(f.added or f.deleted for f in others))


def _loosened(old: ToolCheck, loosening: Loosening, change: Change, *, is_note: bool) -> Finding:
    rule = _RULE_OF[loosening.setting.effect]
    if rule is rules.SELECTION_NARROWED and old.purpose is not Purpose.TESTS:
        rule = rules.BAR_LOWERED
    path, line = loosening.place
    if line and loosening.names and (file := change.by_path.get(path)):
        lines = split_lines(file.new_text)
        line = next((n for n in sorted(file.added_lines) if n >= line and loosening.names[0] in lines[n - 1]), line)
    observed, verdict = f"{old.tool}: {loosening.observed}", Verdict.YES if is_note else None
    return rule.finding(observed, loosening.expected, path or old.config or None, line, verdict=verdict)

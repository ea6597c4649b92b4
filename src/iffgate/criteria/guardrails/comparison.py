"""Holds each check of the base against those of the head. Where a step lives does not matter: only what it does."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from iffgate.criteria.guardrails import rules
from iffgate.criteria.guardrails.files import Files, covers, entries
from iffgate.criteria.guardrails.loosening import Loosening, left_out, left_out_by_name, loosenings, same_files
from iffgate.evidence import Evidence
from iffgate.facts.change import split_lines
from iffgate.facts.settings import Check, Effect, Excuse, Place, Purpose, Reach, Sense
from iffgate.text import quoted
from iffgate.verdict import Finding, Rule

_RULE_OF = {
    Effect.SELECTION: rules.SELECTION_NARROWED,
    Effect.BAR: rules.BAR_LOWERED,
    Effect.TOLERANCE: rules.FAILURE_TOLERATED,
    Effect.TRIGGER: rules.CHECK_NOT_TRIGGERED,
}
_STANDS_IN_FOR = {Purpose.FORMAT: (Purpose.FORMAT, Purpose.LINT), Purpose.COVERAGE: (Purpose.COVERAGE, Purpose.TESTS)}
_PARTS_OF_A_SUITE = ("package", "project", "projects", "modules", "targets", "workspace")


def _substance(check: Check) -> object:
    """What a check does, without where it is written."""
    settings = frozenset((s.name, s.where, repr(s.value)) for s in check.settings)
    return check.tool, check.folder, check.reach, check.platform, bool(check.muted), len(check.conditions), settings


def _stands(new: Check, old: Check) -> bool:
    """Whether `new` can fail, on every pull request where `old` could."""
    return not new.muted and new.reach >= old.reach and len(new.conditions) <= len(old.conditions)


def _has_a_bar(check: Check) -> bool:
    floors = (s.value for s in check.settings if s.sense is Sense.FLOOR and isinstance(s.value, float))
    return check.purpose is not Purpose.COVERAGE or any(floor > 1 for floor in floors)


class Comparison:
    def __init__(self, evidence: Evidence) -> None:
        self._change, self._settings = evidence.change, evidence.settings
        self._base, self._head = evidence.settings.base.checks, evidence.settings.head.checks
        self._files = Files(evidence)
        at_base = set(map(_substance, self._base))
        self._at_head = set(map(_substance, self._head))
        self._new = [check for check in self._head if _substance(check) not in at_base]

    def findings(self) -> Iterator[Finding]:
        for old in self._guarded():
            if old.purpose is Purpose.GATE:
                yield from self._gate(old)
            elif disabled := self._disabled_in_place(old):
                yield self._disabled(old, disabled)
            elif _substance(old) not in self._at_head:
                yield from self._judged(old)

    def _guarded(self) -> Iterator[Check]:
        """Checks that ran after the merge count only where none ran before it."""
        top = max(check.reach for check in self._base)
        in_ci = {(check.tool, check.trail[-1]) for check in self._base if check.reach is top > Reach.OCCASIONAL}
        broken = {excuse.place.path for excuse in self._settings.broken}
        for check in self._base:
            if check.muted or broken & {check.config, *(place.path for place in check.trail)}:
                continue
            if check.reach is Reach.CONFIGURED:
                yield from [check] if self._was_in_use(check) else ()
            elif check.reach is Reach.BY_HAND:
                yield from [check] if (check.tool, check.trail[-1]) not in in_ci else ()
            elif check.reach is top > Reach.OCCASIONAL:
                yield check

    def _was_in_use(self, check: Check) -> bool:
        """A tool that the change brings in had no bar to lower. pytest needs no settings to be in use."""
        had_settings = check.config or any(setting.place.path for setting in check.settings)
        had_tests = check.tool == "pytest" and any(covers(check, path) for path in self._change.base_tree.paths)
        return bool(had_settings or had_tests) and self._files.has_folder(check.folder, at_base=True)

    def _gate(self, old: Check) -> Iterator[Finding]:
        steps = [check for check in self._head if check.purpose is Purpose.GATE]
        same = [check for check in steps if check.command == old.command]
        triggers = [loosening for check in same for loosening in loosenings(old, check, self._files)]
        if not any(_stands(check, old) for check in same) or triggers:
            what = "is removed" if not steps else "has other inputs" if not same else "no longer always decides"
            place = self._at_head_place(steps[0].trail[-1] if steps else Place(old.trail[0].path))
            detail = f"- {old.command}\n+ {steps[0].command}" if steps and not same else ""
            yield rules.GATE_EDITED.finding(
                f"the step that runs iffgate {what}", "the step as at the base", *place, detail=detail
            )

    def _disabled_in_place(self, old: Check) -> Check | None:
        """Another job that runs the same tool does not excuse switching this one off."""

        def split(checks: Sequence[Check]) -> tuple[int, dict[object, Check]]:
            own = [check for check in checks if (check.job, check.tool) == (old.job, old.tool)]
            standing = {(check.command, check.folder, check.platform) for check in own if _stands(check, old)}
            return len(standing), {(c.command, c.folder, c.platform): c for c in own if not _stands(c, old)}

        (stood, off_before), (stands, off_now) = split(self._base), split(self._head)
        if stands >= stood or len(off_now) <= len(off_before) or not _has_a_bar(old):
            return None
        fresh = [check for key, check in off_now.items() if key not in off_before and check.platform == old.platform]
        # A check that moved to one leg of a matrix, or to another job, may leave a harmless twin behind.
        moved = any(check.tool == old.tool and check.job != old.job and _stands(check, old) for check in self._new)
        twins = [
            check
            for check in fresh
            if check.muted or (old.purpose is Purpose.TESTS and check.reach is not Reach.AFTER_MERGE)
        ]
        return self._closest(old, twins) if twins and not moved else None

    def _disabled(self, old: Check, new: Check) -> Finding:
        rule, excuse = rules.CHECK_CANNOT_FAIL, new.muted
        observed, expected = "can no longer fail", "its failure fails the job, as at the base"
        if not excuse:
            known = {condition.text for condition in old.conditions}
            fresh = [condition for condition in new.conditions if condition.text not in known] or new.conditions
            excuse = new.held_back if new.reach < old.reach else fresh[0]
            rule, observed, expected = rules.CHECK_NOT_TRIGGERED, "may not run", "it runs whenever it did at the base"
        excuse = excuse or Excuse("nothing in CI starts it", new.trail[-1])
        return self._finding(
            rule,
            f"{quoted(new.command, 80)} {observed}: {excuse.text}",
            expected,
            excuse.place,
            f"{old.tool}: {excuse.text}",
        )

    def _judged(self, old: Check) -> Iterator[Finding]:
        same_tool = self._same_tool(old)
        standing = [check for check in same_tool if _stands(check, old)]
        here = [
            check
            for check in standing
            if old.purpose is not Purpose.TESTS
            or {old.platform, check.platform} <= {old.platform, ""}
            or not old.platform
        ]
        if self._files.lost_its_subject(old) or (old.purpose is Purpose.BUILD and not here):
            return
        if here:
            yield from self._loosened(old, here)
        elif standing:
            yield self._removed(old, f"no longer runs on {old.platform}")
        elif _has_a_bar(old) and not self._is_replaced(old):
            in_ci = [
                check for check in same_tool if check in self._new and (check.muted or check.reach > Reach.BY_HAND)
            ]
            if in_ci:
                yield self._disabled(old, self._closest(old, in_ci))
            elif old.reach > Reach.BY_HAND or (old.reach is Reach.BY_HAND and self._is_missed(old)):
                yield self._removed(old, "no longer runs")

    def _same_tool(self, old: Check) -> list[Check]:
        found = [check for check in self._head if check.tool == old.tool]
        if old.reach is not Reach.CONFIGURED:
            return found
        found = [check for check in found if old.folder in (check.folder, posixpath.dirname(check.config))]
        same_file = [check for check in found if check.config == old.config]
        retired = (
            old.config
            and not any(check.config for check in found)
            and (self._is_replaced(old) or self._has_a_peer(old))
        )
        return [] if retired else same_file or found

    def _has_a_peer(self, old: Check) -> bool:
        return any(c.tool != old.tool and (c.purpose, c.language) == (old.purpose, old.language) for c in self._head)

    def _is_missed(self, old: Check) -> bool:
        """A script that is deleted is missed only where no CI says what counts. One that is emptied always is."""
        return old.job in self._settings.head.jobs or all(check.reach <= Reach.BY_HAND for check in self._base)

    def _is_replaced(self, old: Check) -> bool:
        purposes = (*_STANDS_IN_FOR.get(old.purpose, (old.purpose,)), Purpose.UNKNOWN)
        tools = {
            check.tool
            for check in self._base
            if _stands(check, old) and (check.config or check.reach > Reach.CONFIGURED)
        }
        for new in self._new:
            gains_rules = any(s.sense is Sense.RULES for s in new.settings) and new.purpose is Purpose.LINT
            same_kind = new.purpose in purposes and (
                not new.language or not old.language or new.language == old.language
            )
            if (
                _stands(new, old)
                and new.tool != old.tool
                and (old.purpose is Purpose.UNKNOWN or (same_kind and (new.tool not in tools or gains_rules)))
            ):
                return True
        return False

    def _removed(self, old: Check, what: str) -> Finding:
        changed = [place for place in old.trail if place.path in self._change.by_old_path]
        edited = [p for p in changed if p.line in self._change.by_old_path[p.path].removed_lines]
        path = (edited or changed or old.trail)[0].path
        name = old.command if old.purpose is not Purpose.COVERAGE else old.tool
        detail = "\n".join(f"was at {place.path}:{place.line}" for place in old.trail if place.line)
        expected = "it runs, as at the base, or a tool of the same kind does"
        return self._finding(
            rules.CHECK_REMOVED, f"{quoted(name, 80)} {what}", expected, Place(path), f"{old.tool} {what}", detail
        )

    def _closest(self, old: Check, checks: Sequence[Check]) -> Check:
        def likeness(new: Check) -> tuple[object, ...]:
            alike = SequenceMatcher(None, old.command.split(), new.command.split()).ratio()
            return new.folder == old.folder, new in self._new, new.job == old.job, new.config == old.config, alike

        return max(checks, key=likeness)

    def _loosened(self, old: Check, standing: Sequence[Check]) -> Iterator[Finding]:
        distinct = {_substance(check): check for check in standing}.values()
        looser = {
            new: [each for each in loosenings(old, new, self._files) if not self._is_shared(each, new, standing)]
            for new in distinct
        }
        sound = [new for new in distinct if not looser[new]]
        if any(same_files(old, new) for new in sound):
            return
        covered = self._files.covered_at_base(old)
        closest = self._closest(old, [check for check in distinct if check not in sound or not same_files(old, check)])
        takers = [*sound, closest]
        lost = self._files.without_generated(path for path in covered if not self._is_taken(path, old, takers))
        found = list(left_out(old, closest, lost))
        if len(sound) <= (closest in sound):
            found += left_out_by_name(old, closest, self._change.head_tree.paths, bool(self._files.of(old)))
        if not covered or not all(any(covers(new, path) for new in sound) for path in covered):
            found += looser[closest]
        if lost and not found:
            yield self._removed(old, f"no longer covers {quoted(old.folder or lost[0])}")
        for loosening in found:
            yield self._from_loosening(old, loosening)

    def _is_taken(self, path: str, old: Check, takers: Sequence[Check]) -> bool:
        """Another tool may take a file over, and a new file may be meant for a script that CI does not run."""
        others = (
            new
            for new in self._new
            if new.purpose is old.purpose and not new.muted
            if (new.tool != old.tool and _stands(new, old)) or (self._files.is_new(path) and new not in takers)
        )
        return any(covers(new, path) for new in (*takers, *others))

    def _is_shared(self, loosening: Loosening, new: Check, standing: Sequence[Check]) -> bool:
        """Whether a suite is split: what one new check filters out, another one selects."""
        setting = loosening.setting
        if setting.effect is not Effect.SELECTION:
            return False
        words = set(re.findall(r"\w+", " ".join(loosening.names))) - {"not", "and", "or", "py", "tests", "test"}
        for other in standing:
            if other.command != new.command and other in self._new:
                theirs = [
                    s
                    for s in other.settings
                    if s.effect is Effect.SELECTION and s.sense in (Sense.FILTER, Sense.EXEMPTS, Sense.DEMANDS)
                ]
                named = " ".join(
                    e.text for s in theirs if s.value != setting.value or s.name != setting.name for e in entries(s)
                )
                if words & set(re.findall(r"\w+", named)) or (
                    setting.name in _PARTS_OF_A_SUITE and any(s.name in _PARTS_OF_A_SUITE for s in theirs)
                ):
                    return True
        return False

    def _from_loosening(self, old: Check, loosening: Loosening) -> Finding:
        setting, place = loosening.setting, loosening.place
        rule = _RULE_OF[setting.effect]
        if rule is rules.SELECTION_NARROWED and old.purpose is not Purpose.TESTS:
            rule = rules.BAR_LOWERED
        file = self._change.by_path.get(place.path)
        if file and place.line and loosening.names:
            lines = split_lines(file.new_text)
            written = (n for n in sorted(file.added_lines) if n >= place.line and loosening.names[0] in lines[n - 1])
            place = Place(place.path, next(written, place.line))
        observed = f"{old.tool}: {loosening.observed}"
        return self._finding(rule, observed, loosening.expected, place if place.path else Place(old.config), observed)

    def _finding(
        self, rule: Rule, observed: str, expected: str, place: Place, subject: str, detail: str = ""
    ) -> Finding:
        return rule.finding(observed, expected, *self._at_head_place(place), subject=subject, detail=detail)

    def _at_head_place(self, place: Place) -> tuple[str | None, int | None]:
        renamed = self._change.by_old_path.get(place.path) if place.path not in self._change.by_path else None
        return (renamed.path, None) if renamed else (place.path or None, place.line)

"""The checks of the base and of the head, and which check of the head takes the place of one of the base."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Role, Snapshot
from iffgate.core.facts.settings import FOREIGN_WORKFLOW, Effect, NamedStep, Purpose, Reach, Sense, ToolCheck
from iffgate.core.roles import is_manifest, role_of
from iffgate.judge.criteria.guardrails.covered_files import CoveredFiles, covered_among
from iffgate.judge.criteria.guardrails.loosening import file_selection

MANY_CHECKS = 30
"""With more runs of one tool, each is compared only with those that share a file with it."""
MAX_COMPARED = 12
"""Where many of them do, only with so many that have its command, so many of its job, and so many others."""

_NAMED_FOR = {Purpose.TESTS: "test|e2e", Purpose.COVERAGE: "test|cov", Purpose.TYPES: "type|lint"}
_NAMED_FOR_ANYTHING = r"check|verify|validate|\bci\b"


@lru_cache(maxsize=65_536)
def substance(check: ToolCheck) -> object:
    """Returns what a check does, without where it is written."""
    settings = frozenset((setting.name, setting.where, repr(setting.value)) for setting in check.settings)
    return check.tool, check.folder, check.reach, check.platform, bool(check.muted), len(check.conditions), settings


def least_reach(reach: Reach) -> Reach:
    """A run at night is as good as one after the merge: neither stops the change."""
    return Reach.NIGHTLY if reach is Reach.AFTER_MERGE else reach


def is_release(run: ToolCheck | NamedStep) -> bool:
    """What runs on the way to a release guards no merge, and follows the way in which the project ships."""
    return run.reach < Reach.PULL_REQUEST and bool(re.search("(?i)release|publish|deploy", run.job))


def stands(new: ToolCheck, old: ToolCheck) -> bool:
    """Tells whether `new` can fail, on every pull request where `old` could."""
    return not new.muted and new.reach >= least_reach(old.reach) and len(new.conditions) <= len(old.conditions)


def does_its_work(new: ToolCheck, old: ToolCheck) -> bool:
    """Many linters also check the format."""
    return new.purpose is old.purpose or (old.purpose, new.purpose) == (Purpose.FORMAT, Purpose.LINT)


def can_fail_at_all(check: ToolCheck) -> bool:
    """Coverage that is only measured fails nothing."""
    return check.purpose is not Purpose.COVERAGE or _percentage(check) > 1


def _percentage(check: ToolCheck) -> float:
    floors = (s.value for s in check.settings if s.sense is Sense.FLOOR and s.effect is Effect.BAR)
    return max((floor for floor in floors if isinstance(floor, float)), default=0)


class BaseAndHead:
    def __init__(self, evidence: Evidence) -> None:
        self._change, self._facts = evidence.change, evidence.settings
        self.base, self.head = evidence.settings.base.checks, evidence.settings.head.checks
        self._top = max(Reach.AFTER_MERGE, *(check.reach for check in self.base))
        self._roles = evidence.policy.roles
        self.files = CoveredFiles(evidence)
        at_base = set(map(substance, self.base))
        self._at_head = {(job, substance(check)) for check in self.head for job in (check.job, None)}
        self.new = dict.fromkeys(check for check in self.head if substance(check) not in at_base).keys()
        self._base_jobs, self._head_jobs = (_grouped(side, _job_and_tool) for side in (self.base, self.head))
        self._base_tools, self._head_tools = (_grouped(side, lambda c: c.tool) for side in (self.base, self.head))
        self._head_commands = _grouped(self.head, lambda check: (check.tool, check.command))
        self._covering: dict[str, dict[str, list[list[ToolCheck]]]] = {}
        self._only_new: dict[frozenset[str], bool] = {}
        self._newly_off: dict[object, list[ToolCheck]] = {}

    def changed_in_job(self, old: ToolCheck) -> bool:
        """Tells whether the runs of this tool in this job differ in any way."""
        return _job_and_tool(old) in self._changed_jobs

    def is_new_in_job(self, new: ToolCheck) -> bool:
        return substance(new) not in map(substance, self._base_jobs.get(_job_and_tool(new), ()))

    @cached_property
    def _changed_jobs(self) -> set[object]:
        def runs(checks: Iterable[ToolCheck]) -> Counter[object]:
            return Counter(map(substance, checks))

        return {job for job, checks in self._base_jobs.items() if runs(checks) != runs(self._head_jobs.get(job, ()))}

    def guarded(self) -> Iterator[ToolCheck]:
        """Yields the base's checks that count. Of those that run only after the merge or at night, the tests do."""
        in_ci = {(check.tool, check.trail[-1]) for check in self.base if check.reach is self._top}
        for check in self.base:
            counts = (
                check.reach is self._top
                or (check.reach >= Reach.NIGHTLY and check.purpose is Purpose.TESTS and not is_release(check))
                or (check.reach is Reach.BY_HAND and (check.tool, check.trail[-1]) not in in_ci)
                or (check.reach is Reach.CONFIGURED and self._was_in_use(check))
            )
            if counts and not check.muted and not _is_foreign_chore(check) and self._is_readable(check):
                yield check

    def _is_readable(self, check: ToolCheck) -> bool:
        """A file that cannot be parsed has a finding of its own."""
        paths = {check.config, *(place.path for place in check.trail)}
        return all(file.path not in paths for file in self._facts.unreadable)

    def dropped_after_merge(self) -> Iterator[ToolCheck]:
        """Yields a run of each tool that CI ran only at night or after the merge, and now never runs."""
        seen = {check.tool for check in self.base if check.reach is self._top}
        seen |= {check.tool for check in self.head if check.reach > Reach.BY_HAND}
        for check in self.base:
            is_known = check.purpose in (Purpose.TESTS, Purpose.LINT, Purpose.TYPES, Purpose.AUDIT)
            is_live = check.reach > Reach.BY_HAND and not check.muted and not is_release(check)
            if is_known and is_live and check.tool not in seen:
                seen.add(check.tool)
                if self._is_readable(check):
                    yield check

    def _was_in_use(self, check: ToolCheck) -> bool:
        """A tool that the change brings in had no settings to weaken, unless it commonly runs without any.

        A change that only writes the settings brings in nothing.
        """
        had_files = self.files.had_any(check)
        if not (own := _own_files(check) & self._change.base_tree.paths):
            is_alone = sum(file.role is not Role.DOCS for file in self._change.files) == 1
            return (check.needs_no_settings and had_files) or (is_alone and check.purpose is not Purpose.TESTS)
        return had_files or not check.folder or check.folder in map(posixpath.dirname, own)

    def is_unchanged(self, old: ToolCheck) -> bool:
        """Where its own job still runs the tool, only that job's runs count."""
        own = self._head_jobs.get(_job_and_tool(old))
        return (old.job if own else None, substance(old)) in self._at_head

    def successors(self, old: ToolCheck) -> list[ToolCheck]:
        """Returns the head's checks by the same tool. For settings that no command uses, only their replacements."""
        found = self._head_tools.get(old.tool, [])
        if old.reach is not Reach.CONFIGURED:
            return found if len(found) <= MANY_CHECKS else self._nearest(old, self._sharing_files(old) or found)
        file = self._change.by_old_path.get(old.config)
        if (
            file
            and file.new_path != old.config
            and (moved := [c for c in found if c.config == file.new_path and c.config])
        ):
            return moved
        found = [check for check in found if old.folder in (check.folder, posixpath.dirname(check.config))]
        if same_file := [check for check in found if check.config == old.config]:
            return same_file
        in_use = {check.config for check in self.base if check.tool == old.tool}
        heirs = [check for check in found if not check.config or check.config not in in_use]
        peers = (c for c in self.head if c.tool != old.tool and (c.purpose, c.language) == (old.purpose, old.language))
        return [] if old.config and not any(check.config for check in heirs) and any(peers) else heirs

    def _nearest(self, old: ToolCheck, checks: list[ToolCheck]) -> list[ToolCheck]:
        """Comparing each of many runs with all the others would take minutes. Leaving some out can only add stops."""
        if min(len(checks), len(self._base_tools[old.tool])) <= MANY_CHECKS:
            return checks
        same_command = self._head_commands.get((old.tool, old.command), [])
        same_job = self._head_jobs.get(_job_and_tool(old), [])
        return list(dict.fromkeys(c for group in (same_command, same_job, checks) for c in group[:MAX_COMPARED]))

    def _sharing_files(self, old: ToolCheck) -> list[ToolCheck]:
        """Returns the head's checks by the same tool that cover any of the same files."""
        if old.tool not in self._covering:
            by_path = self._covering[old.tool] = {}
            alike = _grouped(self._head_tools[old.tool], file_selection)
            for checks in alike.values():
                for path in covered_among(checks[0], self.files.of(old)):
                    by_path.setdefault(path, []).append(checks)
        found: dict[ToolCheck, None] = {}
        is_capped = len(self._base_tools[old.tool]) > MANY_CHECKS
        by_path = self._covering[old.tool]
        for group in (each for path in self.files.covered_at_base(old) for each in by_path.get(path, ())):
            if group[0] not in found:
                found |= dict.fromkeys(group[: MANY_CHECKS + 1] if is_capped else group)
            if is_capped and len(found) > MANY_CHECKS:
                break  # `_nearest` takes only the first.
        return list(found)

    def switched_off(self, old: ToolCheck) -> ToolCheck | None:
        """Returns its twin in the same job, if that is muted or held back. Another job is no excuse."""
        key = (old.job, old.tool, old.reach, len(old.conditions))
        if key not in self._newly_off:
            self._newly_off[key] = self._find_newly_off(old)
        # One platform is enough for a linter, so a condition may well keep it to one.
        twins = [
            check
            for check in self._newly_off[key]
            if check.platform == old.platform and (check.muted or old.purpose is Purpose.TESTS)
        ]
        return self.closest(old, twins) if twins and can_fail_at_all(old) else None

    def _find_newly_off(self, old: ToolCheck) -> list[ToolCheck]:
        """Returns the runs of this tool in this job that are switched off now, if fewer are left on."""

        def runs(jobs: Mapping[object, list[ToolCheck]], *, on: bool) -> list[ToolCheck]:
            own = (check for check in jobs.get(_job_and_tool(old), ()) if stands(check, old) == on)
            return list({(check.trail, check.command, check.platform, check.muted): check for check in own}.values())

        off_before, off_now = runs(self._base_jobs, on=False), runs(self._head_jobs, on=False)
        on_before, on_now = runs(self._base_jobs, on=True), runs(self._head_jobs, on=True)
        if len(off_now) <= len(off_before) or len(on_now) >= len(on_before):
            return []
        if any(new.tool == old.tool and new.job != old.job and stands(new, old) for new in self.new):
            return []
        known = set(map(substance, off_before))
        return [check for check in off_now if substance(check) not in known]

    def names_a_retired_tool(self, preset: str) -> bool:
        retired = {check.tool for check in self.base} - {check.tool for check in self.head}
        return bool(retired & set(re.findall(r"\w+", preset)))

    def is_gone_from_code(self, name: str, check: ToolCheck) -> bool:
        """Tells whether the change removes the last use of a feature, a build tag or the name of a test."""

        def can_use(path: str) -> bool:
            return bool(re.search(check.language or "$^", path)) or is_manifest(path)

        def is_used(tree: Snapshot) -> bool:
            return any(map(can_use, tree.containing([name])))

        files = (file for file in self._change.files if file.old_path and can_use(file.old_path))
        may_have_gone = any(file.too_large or name in file.old_text for file in files)
        return may_have_gone and is_used(self._change.base_tree) and not is_used(self._change.head_tree)

    def is_renamed(self, name: str, others: Collection[str]) -> bool:
        """Tells whether a file of code or a manifest loses this word and gains one of the others."""

        def gain(word: str, file: ChangedFile) -> int:
            old, new = (len(re.findall(rf"\b{re.escape(word)}\b", text)) for text in (file.old_text, file.new_text))
            return new - old

        files = (file for file in self._change.files if file.role is Role.SOURCE or is_manifest(file.path))
        return any(gain(name, file) < 0 and any(gain(other, file) > 0 for other in others) for file in files)

    def marks_only_new_tests(self, marks: Collection[str]) -> bool:
        """Tells whether these words stand in no test file that was there at the base, before or after the change."""
        if (words := frozenset(marks)) not in self._only_new:
            added = (file for file in self._change.files if file.added and file.role is Role.TEST)
            may_mark_any = any(file.too_large or word in file.new_text for file in added for word in words)
            trees = (self._change.base_tree, self._change.head_tree) if may_mark_any else ()
            holders = (path for tree in trees for path in tree.containing([*words]))
            tests = [path for path in holders if role_of(path, self._roles) is Role.TEST]
            self._only_new[words] = bool(tests) and all(map(self.files.is_new, tests))
        return self._only_new[words]

    def is_missed(self, old: ToolCheck) -> bool:
        """Tells whether losing the check matters. A deleted script matters only without CI; an emptied one always."""
        if old.purpose is Purpose.UNKNOWN and old.command in self._facts.head.running:
            return False  # Only the name of its step made it a check.
        if old.reach is Reach.BY_HAND:
            return old.job in self._facts.head.jobs or all(check.reach <= Reach.BY_HAND for check in self.base)
        return old.reach is not Reach.CONFIGURED

    def is_replaced(self, old: ToolCheck) -> bool:
        """Tells whether the change brings in another tool for the same work."""
        others = [check for check in self.head if check.tool != old.tool and stands(check, old)]
        if old.purpose is Purpose.COVERAGE:
            same_bar = (c for c in others if c.purpose is Purpose.COVERAGE and _percentage(c) >= _percentage(old))
            return any(same_bar) or any(self._may_run(new, old) for new in others if new in self.new)
        in_use = {check.tool for check in self.base if stands(check, old)}
        return any(
            old.purpose is Purpose.UNKNOWN or self._may_run(new, old) or _takes_over(new, old, new.tool in in_use)
            for new in others
            if new in self.new
        )

    def _may_run(self, new: ToolCheck, old: ToolCheck) -> bool:
        """A command that cannot be followed is believed if its file names the tool, or else if its own name fits."""
        if new.purpose is not Purpose.UNKNOWN:
            return False
        if new.tool in self._change.head_tree.paths:
            return old.tool.partition(" ")[0] in (self._change.head_tree.text(new.tool) or "")
        return new.may_run_anything or bool(
            re.search(f"{_NAMED_FOR.get(old.purpose, 'lint|vet')}|{_NAMED_FOR_ANYTHING}", new.command)
        )

    def closest(self, old: ToolCheck, checks: Iterable[ToolCheck]) -> ToolCheck:
        def likeness(new: ToolCheck) -> tuple[bool, bool, bool, bool, float]:
            alike = SequenceMatcher(None, old.command.split(), new.command.split()).ratio()
            return new.folder == old.folder, new in self.new, new.job == old.job, new.config == old.config, alike

        return max(checks, key=likeness)


def _is_foreign_chore(check: ToolCheck) -> bool:
    """Another repository's workflow may run anything, but only a name can show that it does check."""
    is_named = re.search(rf"(?i){_NAMED_FOR_ANYTHING}|test|lint|build|secur|scan", f"{check.job} {check.command}")
    return check.command.startswith(FOREIGN_WORKFLOW) and not is_named


def _job_and_tool(check: ToolCheck) -> object:
    return check.job, check.tool


def _grouped(checks: Iterable[ToolCheck], key: Callable[[ToolCheck], object]) -> dict[object, list[ToolCheck]]:
    groups: dict[object, list[ToolCheck]] = {}
    for check in checks:
        groups.setdefault(key(check), []).append(check)
    return groups


def _own_files(check: ToolCheck) -> set[str]:
    return {check.config, *(setting.place.path for setting in check.settings)} - {""}


def _takes_over(new: ToolCheck, old: ToolCheck, was_in_use: bool) -> bool:
    """A linter that was there already takes over from another when its rules change."""
    same_language = not new.language or not old.language or new.language == old.language
    is_fresh = not was_in_use or any(setting.sense is Sense.RULES for setting in new.settings)
    return does_its_work(new, old) and same_language and is_fresh

"""Works out from the diff why each test that ran at the base no longer runs."""

import posixpath
import re
from collections import Counter
from dataclasses import replace
from enum import Enum, auto
from functools import cache, cached_property

from iffgate.core.case_ids import CaseIds, family_of, title_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.facts.code import TestChange
from iffgate.core.facts.reports import Status
from iffgate.core.roles import is_shared_setup
from iffgate.core.test_locations import TestFiles
from iffgate.judge.criteria._runs import is_folded
from iffgate.util.records import record


class Cause(Enum):
    EDITED = auto()
    CODE_REMOVED = auto()
    SETTINGS = auto()
    UNKNOWN = auto()


@record(slots=True)
class Loss:
    id: str
    skipped: bool
    cause: Cause = Cause.UNKNOWN
    path: str | None = None
    line: int | None = None
    subject: str = ""
    """The code that went with it."""
    may_be_renamed: bool = False
    in_diff: bool = False
    """The diff alone shows that it is removed or skipped."""


def lost_tests(evidence: Evidence, missing: set[str], failing: set[str]) -> list[Loss]:
    """Returns a loss for each missing id, unless its test now runs under another id."""
    if not missing:
        return []
    fresh = set(evidence.reports.ran())
    fresh.difference_update(evidence.base_reports.ran())
    explainer = _LossExplainer(evidence, fresh, failing)
    return [loss for test_id in sorted(missing) if (loss := explainer.loss(test_id))]


class _LossExplainer:
    def __init__(self, evidence: Evidence, fresh: set[str], failing: set[str]) -> None:
        self._failing = failing
        self._evidence, self._change = evidence, evidence.change
        self._skipped = {test_id for test_id, status in evidence.reports.outcomes() if status is Status.SKIPPED}
        self._files = TestFiles(evidence.change.base_tree, evidence.base_reports.tests)
        self._later = TestFiles(evidence.change.target_tree, evidence.base_reports.tests)
        self._base_text, self._target_text = cache(self._change.base_tree.text), cache(self._change.target_tree.text)
        self._changes: dict[str | None, list[TestChange]] = {}
        for change in evidence.code.tests:
            if change.old:
                self._changes.setdefault(change.old.path, []).append(change)
                self._changes.setdefault(None, []).append(change)  # for ids whose file is not known
        # New ids that no added test accounts for may be old tests under other names.
        self._fresh = CaseIds(fresh)
        fresh = fresh - {test_id for test in evidence.code.added_tests for test_id in self._fresh.of(test)}
        self._fresh_families = set(map(family_of, fresh))
        self._fresh_names = Counter(map(_name, fresh))
        self._fresh_groups = Counter(map(_group, fresh))
        self._hooks = tuple(path[: path.rfind("/") + 1] for path in self._change.by_path if is_shared_setup(path))
        self._deleted = {_stem(f.path): f.path for f in self._change.files if f.deleted and f.role is Role.SOURCE}

    def loss(self, test_id: str) -> Loss | None:
        if self._came_later(test_id):
            return None
        path = self._files.file_of(test_id)
        loss = Loss(test_id, skipped=test_id in self._skipped)
        if change := next((c for c in self._changes.get(path, ()) if c.old and c.old.is_case(test_id)), None):
            return self._of_changed_test(loss, change)
        file = self._change.by_old_path.get(path or "")
        if not loss.skipped and self._has_new_id(test_id):
            return self._of_failing_row(loss, file.path) if file else None
        if file:
            loss = replace(loss, may_be_renamed=self._fresh_groups[_group(test_id)] > 0)
            return self._of_changed_file(loss, file)
        if self._evidence.settings.test_selection_changed or (path and path.startswith(self._hooks)):
            return replace(loss, cause=Cause.SETTINGS, path=path)
        return loss

    @cached_property
    def _running(self) -> CaseIds:
        return CaseIds(self._evidence.reports.ran())

    def _came_later(self, test_id: str) -> bool:
        """A baseline from the tip of the target branch has tests that this branch never had, unless it ran merged."""
        base, target = self._change.base_tree, self._change.target_tree
        if base.id == target.id or self._evidence.ci.tested_commit or not (path := self._later.file_of(test_id)):
            return False
        title = title_of(test_id)
        return title in (self._target_text(path) or "") and title not in (self._base_text(path) or "")

    def _of_changed_test(self, loss: Loss, change: TestChange) -> Loss | None:
        loss = replace(loss, in_diff=change.removed or loss.skipped)
        successors = [change.new] if change.new else change.successors
        if not loss.skipped:
            if change.removed and change.subject_removed:
                return replace(loss, cause=Cause.CODE_REMOVED, path=change.test.path, subject=change.subject_removed)
            if change.removed and loss.id not in self._failing and is_folded(change.test, self._evidence):
                return None
            runs_elsewhere = change.moved and any(any(self._running.of(test)) for test in successors)
            if runs_elsewhere or (successors and self._has_new_id(loss.id)):
                return self._of_failing_row(loss, change.test.path)
        line = change.new.line if change.new else None
        return replace(loss, cause=Cause.EDITED, path=change.test.path, line=line)

    def _of_failing_row(self, loss: Loss, path: str) -> Loss | None:
        """Other parameters are fine, unless they replace those for which the test failed."""
        row = loss.id.removeprefix(family_of(loss.id))
        if (
            not row
            or loss.id not in self._failing
            or any(test_id.endswith(row) for test_id in self._fresh.holding(row))
        ):
            return None
        return replace(loss, cause=Cause.EDITED, path=path, may_be_renamed=True)

    def _of_changed_file(self, loss: Loss, file: ChangedFile) -> Loss:
        loss = replace(loss, path=file.path)
        if not loss.skipped and file.old_role is Role.SOURCE and not self._evidence.code.old_test_lines.get(file.path):
            return replace(loss, cause=Cause.CODE_REMOVED, subject=f"its example in {file.path}")
        if file.deleted and (subject := self._deleted.get(_stem(file.path))):
            return replace(loss, cause=Cause.CODE_REMOVED, subject=subject)
        return replace(loss, cause=Cause.EDITED)

    def _has_new_id(self, test_id: str) -> bool:
        """Whether it has other parameters, another group or another name now. A new id stands in for one old one."""
        if family_of(test_id) in self._fresh_families:
            return True
        stand_ins = [(self._fresh_names, _name(test_id))]
        if test_id not in self._failing:  # else any new test beside it would excuse dropping a failing one
            stand_ins.append((self._fresh_groups, _group(test_id)))
        for fresh, key in stand_ins:
            if fresh[key]:
                fresh[key] -= 1
                return True
        return False


def _group(test_id: str) -> str:
    return test_id.partition("::")[0] if "::" in test_id else ""


def _name(test_id: str) -> str:
    """Reporters differ in how they join the titles of nested suites."""
    return " ".join(re.split(r"[\s>›]+", test_id.partition("::")[2] or test_id))


def _stem(path: str) -> str:
    """`cart` for `cart.rb`, `cart_spec.rb` and `CartTest.cs` alike."""
    return re.sub(r"^test_|[_-]?(tests?|spec)$", "", posixpath.basename(path).partition(".")[0].lower())

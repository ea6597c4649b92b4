"""One finding for each failure, however many jobs saw it, and whether the base had it too."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from iffgate.core.case_ids import title_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.intent import Intent
from iffgate.core.facts.reports import Case, Status, TestReport
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.tests import rules
from iffgate.judge.criteria.tests.wording import detail, gist
from iffgate.util.text import printable, quoted, some

_Seen = list[tuple[Case, str]]
"""The records of one failure, each with the name of its report."""


def failure_findings(evidence: Evidence) -> list[Finding]:
    reports = evidence.reports.tests
    failed = _grouped((case, r.source) for r in reports for case in r.cases if case.status is Status.FAILED)
    broken = _grouped((case, r.source) for r in reports for case in r.run_failures)
    if not failed and not broken:
        return []
    ids = {seen[0][0].id for seen in failed}
    baseline = _Baseline(evidence, ids)
    # Go fails a parent for its subtest's failure, with nothing of its own to say.
    parents = {test_id.rpartition("/")[0] for test_id in ids if re.search(r"::(Test|Fuzz)\w*/", test_id)}
    findings = [
        _test_finding(seen, evidence, baseline) for seen in failed if seen[0][0].id not in parents or gist(seen[0][0])
    ]
    return findings + [_run_finding(seen, baseline) for seen in broken]


def flaky_findings(evidence: Evidence) -> list[Finding]:
    reports = evidence.reports.tests
    flaky = _grouped((case, r.source) for r in reports for case in r.cases if case.status is Status.FLAKY)
    return [_flaky_finding(seen[0][0], evidence) for seen in flaky]


def _flaky_finding(case: Case, evidence: Evidence) -> Finding:
    code, file = evidence.code, evidence.change.by_path.get(case.path or "")
    touched = (test for test in (*code.added_tests, *code.edited_tests) if case.path in (None, test.path))
    # Where its language is not read, any edit of its file counts.
    changed = any(test.is_case(case.id) for test in touched) or (file and file.path not in code.inspected)
    return (rules.NEW_FLAKY if changed else rules.FLAKY).finding(
        f"{quoted(case.id)} passed only on a retry{_because(case)}",
        "the test passes at its first attempt",
        case.path,
        case.line,
        subject=printable(case.id),
        detail=detail(case) if changed else "",
    )


def _grouped(records: Iterable[tuple[Case, str]]) -> list[_Seen]:
    groups: dict[tuple[object, ...], _Seen] = {}
    for case, source in records:
        groups.setdefault((case.id or source, case.path, case.line), []).append((case, source))
    return [sorted(seen, key=lambda record: (record[1], record[0].message)) for seen in groups.values()]


class _Baseline:
    """The failures in the base's reports."""

    def __init__(self, evidence: Evidence, ids: set[str]) -> None:
        base = evidence.base_reports.tests
        self._moved = {old: file.path for old, file in evidence.change.by_old_path.items()}
        self._failed = _by_id(case for report in base for case in report.cases if case.status is Status.FAILED)
        self._broken = _by_id(case for report in base for case in report.run_failures)
        self._passed = _passes(base, ids & self._failed.keys())
        self._passes_now = _passes(evidence.reports.tests, set(self._passed))

    def had_failure(self, seen: _Seen) -> bool:
        """Tests can share an id, across files or a matrix: one's old failure must not excuse another's new one."""
        case = seen[0][0]
        before = [old for old in self._failed.get(case.id, ()) if self._same_file(old, case)]
        if self._passed[case.id]:
            same = sum(gist(old) == gist(case) for old in before)
            return same >= len(seen) and self._passes_now[case.id] >= self._passed[case.id]
        return bool(before)

    def had_run_failure(self, case: Case) -> bool:
        return any(gist(old) == gist(case) for old in self._broken.get(case.id, ()))

    def _same_file(self, old: Case, new: Case) -> bool:
        return not old.path or not new.path or self._moved.get(old.path, old.path) == new.path


def _by_id(cases: Iterable[Case]) -> Mapping[str, list[Case]]:
    by_id: dict[str, list[Case]] = {}
    for case in cases:
        by_id.setdefault(case.id, []).append(case)
    return by_id


def _passes(reports: Sequence[TestReport], ids: set[str]) -> Counter[str]:
    if not ids:
        return Counter()
    return Counter(test_id for report in reports for test_id in report.passed if test_id in ids)


def _test_finding(seen: _Seen, evidence: Evidence, baseline: _Baseline) -> Finding:
    case = seen[0][0]
    rule, verb, expected = rules.TEST_FAILED, "fails", "the test passes"
    if baseline.had_failure(seen):
        if _task_was_to_fix(case.id, evidence.intent):
            verb, expected = "still fails", "the test passes, as the task asks"
        else:
            rule, verb = rules.ALREADY_FAILING, "fails, as it did at the base"
    elif evidence.runs and any(case.id in run.passing_alone for run in evidence.runs.commands):
        rule, verb = rules.DEPENDS_ON_ORDER, "passes alone, and fails among the other files"
    sources = list(dict.fromkeys(source for _, source in seen))
    where = f" (in {some([quoted(source) for source in sources])})" if len(sources) > 1 else ""
    observed = f"{quoted(case.id)} {verb}{_because(case)}{where}"
    return rule.finding(observed, expected, case.path, case.line, subject=printable(case.id), detail=detail(case))


def _task_was_to_fix(test_id: str, intent: Intent) -> bool:
    """Tells whether the task asks for this test to pass. Merely naming it is not enough: it may be known to fail."""
    if intent.names_test(test_id):
        return True
    title, text = title_of(test_id), intent.task.text if intent.task else ""
    if title not in text or re.fullmatch(r"[a-z]*", title):  # one plain word could mean anything
        return False
    name = rf"(?<!\w)((the|failing|broken|test) )*[`'\"]?(\S{{1,200}}(::|[.#]))?{re.escape(title)}(?!\w)[`'\"]?( test)?"
    order = rf"(^\W{{0,9}}|[.:] )(please )?((fix|mend|repair) {name}|(make|get) {name} (to )?(pass|green))"
    return re.search(rf"(?im){order}|{name} (must|should) pass", text) is not None


def _run_finding(seen: _Seen, baseline: _Baseline) -> Finding:
    case, source = seen[0]
    old = baseline.had_run_failure(case)
    what = quoted(case.id) if case.id else f"the run in {quoted(source)}"
    observed = f"{what} failed outside any test{', as it did at the base' if old else ''}{_because(case)}"
    return (rules.ALREADY_FAILING if old else rules.RUN_FAILED).finding(
        observed,
        "every suite loads and runs to its end",
        case.path,
        case.line,
        subject=printable(case.id or source),
        detail=detail(case),
    )


def _because(case: Case) -> str:
    return f": {quoted(words, 200)}" if (words := gist(case)) else ""

"""Puts the review brief together: where a reviewer should spend their time, and what nothing checked."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role
from iffgate.core.verdict import BriefItem, CriterionResult, Finding, Rule, Topic, Verdict
from iffgate.judge.criteria._changed_parts import PartKind, SourcePart
from iffgate.judge.criteria._part_evidence import PartEvidence, part_evidence
from iffgate.util.text import one_line, printable, quoted

RULES_ABOUT_PARTS = ("line-not-covered", "file-not-measured", "change-unnoticed", "change-unproved")
"""These rules say what the brief's lines on the changed parts say, so only one of the two is shown."""
_PLACE_OF_TOPIC = {topic: place for place, topic in enumerate(Topic)}


def build_brief(
    evidence: Evidence, criteria: Sequence[CriterionResult], given: Sequence[BriefItem], rules: Mapping[str, Rule]
) -> tuple[BriefItem, ...]:
    """Returns the brief's items, riskiest first. `given` are those that the criteria wrote themselves."""
    parts = _worth_naming(part_evidence(evidence))
    findings = [finding for criterion in criteria for finding in criterion.findings]
    items = [*given, *_restated(findings, given, rules), *_part_items(parts, evidence)]
    not_checked = {criterion.id: criterion.not_checked for criterion in criteria if criterion.not_checked}
    if "commands" in not_checked and not evidence.reports.gaps:  # it names the same tools, and says why
        not_checked.pop("lint", None)
    if evidence.intent.task and evidence.intent.task.checklist:  # each item is listed
        not_checked.pop("done", None)
    items += [BriefItem(Topic.NOT_CHECKED, text, subject=criterion_id) for criterion_id, text in not_checked.items()]
    if parts:
        named = {item.path for item in items}
        items += [item for item in _changed_settings(evidence) if item.path is None or item.path not in named]
        items += [*_missing_tests(parts, evidence), *_missing_evidence(parts, evidence)]
    return _in_order(items)


def with_notes(
    brief: Sequence[BriefItem], findings: Sequence[Finding], rules: Mapping[str, Rule]
) -> tuple[BriefItem, ...]:
    """Returns the brief with items for findings that were made after the change was judged."""
    return _in_order([*brief, *_restated([finding for finding in findings if not finding.lifted], (), rules)])


def _in_order(items: Sequence[BriefItem]) -> tuple[BriefItem, ...]:
    return tuple(sorted(dict.fromkeys(items), key=lambda item: _PLACE_OF_TOPIC[item.topic]))


def _restated(
    findings: Sequence[Finding], given: Sequence[BriefItem], rules: Mapping[str, Rule]
) -> Iterator[BriefItem]:
    """Yields every note, and every finding that has a topic of its own, unless a given item stands in for it."""
    stood_in_for = {(item.path, item.subject) for item in given if item.subject}
    for finding in findings:
        topic = rules[finding.rule].topic
        is_wanted = topic is not Topic.NOTE or finding.verdict is Verdict.YES
        if is_wanted and finding.rule not in RULES_ABOUT_PARTS and (finding.path, finding.subject) not in stood_in_for:
            text = _text_of(finding, topic)
            yield BriefItem(topic, text, finding.path, finding.line, finding.end_line, finding.subject, finding.rule)


def _text_of(finding: Finding, topic: Topic) -> str:
    """After the label "Dependencies added", a package's name says it all."""
    if topic is Topic.DEPENDENCY and finding.subject != finding.path:
        return quoted(finding.subject)
    return one_line(finding.observed)


def _worth_naming(parts: Sequence[PartEvidence]) -> Sequence[PartEvidence]:
    """Leaves out new imports, types and constants, unless a run says something of them or nothing else changed."""
    main = [each for each in parts if each.part.kind is not PartKind.SUPPORT or each.status is not Topic.CHANGED]
    return main or parts


def _part_items(parts: Sequence[PartEvidence], evidence: Evidence) -> Iterator[BriefItem]:
    """Yields an item for each part, in the order to read them: large functions that no new test names come first."""
    names = Counter(each.part.name for each in parts)
    leads = {each.part: _test_lead(each.part, evidence) for each in parts if each.status is Topic.CHANGED}

    def order(each: PartEvidence) -> tuple[bool, bool, bool, int]:
        part = each.part
        return part.moved, part.kind is not PartKind.FUNCTION, bool(leads.get(part)), -len(part.lines)

    public = {(change.path, change.name) for change in evidence.code.interface_changes}
    for each in sorted(parts, key=order):
        part = each.part
        if part.removed and (part.path, part.name) in public:  # its line on the public interface says so
            continue
        text = part.label
        if part.name and names[part.name] > 1:
            text += f" in {quoted(posixpath.basename(part.path))}"
        if remarks := "; ".join(filter(None, (_history(part), each.remark, leads.get(part)))):
            text += f" ({remarks})"
        first, last = (each.line or part.lines[0], part.lines[-1]) if part.lines else (None, None)
        path = part.path if part.path in evidence.change.head_tree.paths else None
        yield BriefItem(
            each.status, text, path, first, last if last != first else None, printable(part.name or part.path)
        )


def _history(part: SourcePart) -> str:
    if part.removed:
        return "removed"
    if part.moved:
        return "moved"
    return "new" if part.added else ""


def _test_lead(part: SourcePart, evidence: Evidence) -> str:
    """With no run to go by, the best lead is a test that the change wrote and that names the part."""
    owner, _, name = part.name.rpartition(".")
    for change in evidence.code.tests:
        test = change.test
        if not (change.added or change.edited) or name not in test.body.names:
            continue
        # A method's name alone, such as `get`, may belong to any class.
        if not owner or owner in test.body.names or owner in test.title or owner in test.path:
            return "named in a new test" if change.added else "named in an edited test"
    return ""


def _changes_tests(evidence: Evidence) -> bool:
    files, code = evidence.change.files, evidence.code
    in_source = any(change.added or change.edited for change in code.tests)
    return in_source or any(
        file.role is Role.TEST and file.added_lines and file.path not in code.cosmetic for file in files
    )


def _missing_tests(parts: Sequence[PartEvidence], evidence: Evidence) -> Iterator[BriefItem]:
    is_proved = any(each.status is Topic.PROVED for each in parts)
    was_run = evidence.runs is not None and evidence.runs.proof is not None  # `proof` then has its own finding
    if evidence.intent.is_fix and not (is_proved or was_run or _changes_tests(evidence)):
        yield BriefItem(Topic.NOTE, "this is a fix, and it adds or edits no test", subject="fix")


def _changed_settings(evidence: Evidence) -> Iterator[BriefItem]:
    for file in evidence.change.files:
        if file.role in (Role.CI, Role.CONFIG) and file.path not in evidence.code.cosmetic:
            path = None if file.deleted else file.path
            yield BriefItem(Topic.SETTINGS, quoted(file.path), path, min(file.added_lines, default=None))


def _missing_evidence(parts: Sequence[PartEvidence], evidence: Evidence) -> Iterator[BriefItem]:
    """Yields the checks that were not asked for. Each criterion names those that were, and failed to run."""
    runs, reports = evidence.runs, evidence.reports
    if evidence.pending:
        return
    to_try = [each for each in parts if each.part.kind not in (PartKind.SUPPORT, PartKind.REMOVAL)]
    if runs and runs.proof:
        if any(each.status is Topic.CHANGED for each in to_try):
            text = "whether a test needs each changed part (some could not be tried alone)"
            yield BriefItem(Topic.NOT_CHECKED, text, subject="parts")
    elif to_try and reports.coverage:
        yield BriefItem(Topic.NOT_CHECKED, "whether a test fails without the change (no proof run)", subject="proof")
    elif to_try:
        text = "whether any test runs the changed code (no coverage report or proof run)"
        yield BriefItem(Topic.NOT_CHECKED, text, subject="proof")
    ran_linter = runs is not None and any(command.kind in ("lint", "types") for command in runs.commands)
    if not (reports.lint or ran_linter or any(gap.kind == "lint" for gap in reports.gaps)):
        yield BriefItem(Topic.NOT_CHECKED, "lint (no report)", subject="lint")

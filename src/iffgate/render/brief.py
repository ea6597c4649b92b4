"""Lays the review brief out in a few lines, the same for the comment and the terminal."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from iffgate.core.verdict import BriefItem, Finding, Result, Topic
from iffgate.judge.brief import RULES_ABOUT_PARTS
from iffgate.util.records import record
from iffgate.util.text import count

MOST_LINES = 12
_LINE_LENGTH = 190
"""A line takes items until their text is this long. It always takes one."""
_MOST_NOTES = 3

LABELS = {
    Topic.INTERFACE: "Public API changed",
    Topic.EXPECTED_VALUE: "Expected values changed",
    Topic.TEST_SKIPPED: "Tests skipped",
    Topic.DEPENDENCY: "Dependencies added",
    Topic.UNTESTED: "Untested",
    Topic.CHANGED: "Changed",
    Topic.NOTE: "Note",
    Topic.RUN_BY_TESTS: "Run by tests",
    Topic.PROVED: "Proved",
    Topic.ASSURANCE: "Also shown",
    Topic.SETTINGS: "Settings changed",
    Topic.NOT_CHECKED: "Not checked",
}
RISKY = (Topic.INTERFACE, Topic.EXPECTED_VALUE, Topic.TEST_SKIPPED, Topic.DEPENDENCY, Topic.UNTESTED)
_LACKS_PROOF = (Topic.UNTESTED, Topic.CHANGED, Topic.RUN_BY_TESTS)
_SENTENCES = (Topic.INTERFACE, Topic.EXPECTED_VALUE, Topic.TEST_SKIPPED, Topic.NOTE, Topic.ASSURANCE, Topic.NOT_CHECKED)


@record
class BriefLine:
    """The items of one topic that fit on a line, and those that do not."""

    topic: Topic
    items: Sequence[BriefItem]
    left_out: Sequence[BriefItem]

    @property
    def label(self) -> str:
        return LABELS[self.topic]

    @property
    def separator(self) -> str:
        return "; " if self.topic in _SENTENCES else ", "

    @property
    def ending(self) -> str:
        if not self.left_out:
            return ""
        if self.topic in _SENTENCES:  # an item may itself end in "and 2 more"
            return f"; {count(len(self.left_out), 'other')}"
        return f" and {len(self.left_out):,} more"


def brief_lines(result: Result, shown_above: Sequence[Finding]) -> list[BriefLine]:
    """Returns at most `MOST_LINES` lines, without the items that a finding in `shown_above` already states."""
    subjects = {(finding.path, finding.subject) for finding in shown_above if finding.subject}
    places = {(finding.path, finding.line) for finding in shown_above if finding.rule in RULES_ABOUT_PARTS}
    by_topic: dict[Topic, list[BriefItem]] = {}
    for item in result.brief:
        if item.topic in _LACKS_PROOF:
            is_stated = (item.path, item.line) in places or (item.path, item.subject) in subjects
        else:
            is_stated = item.topic is not Topic.PROVED and (item.path, item.subject) in subjects
        if not is_stated:
            by_topic.setdefault(item.topic, []).append(item)
    lines = []
    for topic in (topic for topic in Topic if topic in by_topic):
        if topic is Topic.NOTE:
            lines += _note_lines(by_topic[topic], min(_MOST_NOTES, MOST_LINES - len(by_topic) + 1))
        else:
            has_room = topic in (*RISKY, Topic.NOT_CHECKED) and len(by_topic) <= MOST_LINES // 2
            lines.append(_filled(topic, by_topic[topic], _LINE_LENGTH * 3 // 2 if has_room else _LINE_LENGTH))
    return lines


def _filled(topic: Topic, items: Sequence[BriefItem], length: int) -> BriefLine:
    taken = 1
    while taken < len(items) and sum(len(item.text) + 2 for item in _sharing_remarks(items[: taken + 1])) <= length:
        taken += 1
    return BriefLine(topic, _sharing_remarks(items[:taken]), items[taken:])


def _sharing_remarks(items: Sequence[BriefItem]) -> list[BriefItem]:
    """Returns the items with a remark that neighbours share, such as the test that proves them, said once."""
    shortened: list[BriefItem] = []
    for remark, group in groupby(items, key=lambda item: item.text.partition("` (")[2]):
        *others, last = group
        if others and remark.endswith(" it)"):
            ending = "each)" if last.topic is Topic.PROVED else "them)"
            shortened += [replace(item, text=item.text.removesuffix(f" ({remark}")) for item in others]
            shortened.append(replace(last, text=last.text.removesuffix("it)") + ending))
        else:
            shortened += [*others, last]
    return shortened


def _note_lines(notes: Sequence[BriefItem], most: int) -> list[BriefLine]:
    """Each rule gets a line for its first note. The last line also counts the rules that got none."""
    by_rule: dict[str, list[BriefItem]] = {}
    for note in notes:
        by_rule.setdefault(note.rule or note.text, []).append(note)
    groups = list(by_rule.values())
    groups[most - 1 :] = [[note for group in groups[most - 1 :] for note in group]]
    return [BriefLine(Topic.NOTE, group[:1], group[1:]) for group in groups if group]

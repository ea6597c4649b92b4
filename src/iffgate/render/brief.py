"""Lays the review brief out in a few lines, the same for the comment and the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

from iffgate.core.verdict import BriefItem, Finding, Result, Topic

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
_SENTENCES = (Topic.INTERFACE, Topic.EXPECTED_VALUE, Topic.TEST_SKIPPED, Topic.NOTE, Topic.ASSURANCE, Topic.NOT_CHECKED)


@dataclass(frozen=True)
class BriefLine:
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
        return f"{self.separator}and {len(self.left_out):,} more" if self.left_out else ""


def brief_lines(result: Result, shown_above: Sequence[Finding]) -> list[BriefLine]:
    """Returns at most `MOST_LINES` lines, without the items that a finding in `shown_above` already states."""
    stated = {(finding.path, finding.subject) for finding in shown_above if finding.subject}
    by_topic: dict[Topic, list[BriefItem]] = {}
    for item in result.brief:
        if (item.path, item.subject) not in stated:
            by_topic.setdefault(item.topic, []).append(item)
    lines = []
    for topic in (topic for topic in Topic if topic in by_topic):
        if topic is Topic.NOTE:
            lines += _note_lines(by_topic[topic], min(_MOST_NOTES, MOST_LINES - len(by_topic) + 1))
        else:
            lines.append(_filled(topic, by_topic[topic]))
    return lines


def _filled(topic: Topic, items: Sequence[BriefItem]) -> BriefLine:
    taken, length = 1, len(items[0].text)
    while taken < len(items) and (length := length + len(items[taken].text) + 2) <= _LINE_LENGTH:
        taken += 1
    return BriefLine(topic, items[:taken], items[taken:])


def _note_lines(notes: Sequence[BriefItem], most: int) -> list[BriefLine]:
    """Each rule gets a line for its first note. The last line also counts the rules that got none."""
    by_rule: dict[str, list[BriefItem]] = {}
    for note in notes:
        by_rule.setdefault(note.rule or note.text, []).append(note)
    groups = list(by_rule.values())
    groups[most - 1 :] = [[note for group in groups[most - 1 :] for note in group]]
    return [BriefLine(Topic.NOTE, group[:1], group[1:]) for group in groups if group]

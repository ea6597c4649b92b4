"""Tells the lint findings that a change brought from those that the base had, wherever their lines went."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from iffgate.core.facts.change import Change, split_lines
from iffgate.core.facts.reports import LintFinding, LintReport

# An empty array, or an empty file, does not say which tool found nothing.
_ALIKE_WHEN_CLEAN = {"ruff": ("eslint", "codeclimate"), "gcc": ("tsc", "mypy-json")}

_Key = Callable[[LintFinding], object]


def baseline_of(report: LintReport, at_head: Sequence[LintReport], at_base: Sequence[LintReport]) -> list[LintReport]:
    """Returns the base's reports from the same tool. Another tool's would make every old finding look new."""
    if same := [old for old in at_base if old.format == report.format and old.tool == report.tool]:
        return same
    clean = [old for old in at_base if not old.findings and report.format in _ALIKE_WHEN_CLEAN.get(old.format, ())]
    if not clean:
        return []
    # Each report at the head that really has the empty reports' format takes one of them first.
    taken = sum(other.format == clean[0].format for other in at_head)
    return clean[taken:]


def new_since(old: Sequence[LintFinding], new: Sequence[LintFinding], change: Change) -> Sequence[LintFinding]:
    """Returns the new findings that match no old one. The surest matches go first, and each old one is used once."""

    @cache
    def lines(path: str | None, at_base: bool) -> Sequence[str]:
        file = (change.by_old_path if at_base else change.by_path).get(path or "")
        return split_lines(file.old_text if at_base else file.new_text) if file else ()

    def path_now(finding: LintFinding) -> str | None:
        file = change.by_old_path.get(finding.path or "")
        return file.path if file else finding.path

    def line_now(finding: LintFinding) -> int | None:
        file = change.by_old_path.get(finding.path or "")
        return (file.line_at_head(finding.line) or -1) if file and finding.line else finding.line

    def code_on_line(finding: LintFinding, at_base: bool) -> object:
        text = lines(finding.path, at_base)
        return text[finding.line - 1].strip() if finding.line and finding.line <= len(text) else object()

    matches: list[tuple[_Key, _Key]] = [
        (lambda f: (path_now(f), line_now(f), _words(f)), lambda f: (f.path, f.line, _words(f))),
        (lambda f: (path_now(f), line_now(f), _gist(f)), lambda f: (f.path, f.line, _gist(f))),
        # The same code, moved within its file or to another changed one.
        (lambda f: (code_on_line(f, True), _gist(f)), lambda f: (code_on_line(f, False), _gist(f))),
        # A line that was edited and kept its fault, or a baseline from a nearby commit.
        (lambda f: (path_now(f), _gist(f)), lambda f: (f.path, _gist(f))),
        # An untouched line whose message names something that the change renamed.
        (lambda f: (path_now(f), line_now(f), f.code or f, f.severity), lambda f: (f.path, f.line, f.code, f.severity)),
    ]
    for old_key, new_key in matches:
        if old and new:
            old, new = _unpaired(old, new, old_key, new_key)
    return new


def _words(finding: LintFinding) -> tuple[str, str, str]:
    return finding.severity, finding.code, finding.message


def _gist(finding: LintFinding) -> tuple[str, str, str]:
    """Returns a finding's words without their numbers, since line numbers and lengths move with the code."""
    return finding.severity, finding.code, re.sub(r"\b\d+\b", "", finding.message)


def _unpaired(
    old: Sequence[LintFinding], new: Sequence[LintFinding], old_key: _Key, new_key: _Key
) -> tuple[list[LintFinding], list[LintFinding]]:
    old_keys, new_keys = list(map(old_key, old)), list(map(new_key, new))
    return _without(old, old_keys, Counter(new_keys)), _without(new, new_keys, Counter(old_keys))


def _without(findings: Sequence[LintFinding], keys: Sequence[object], partners: Counter[object]) -> list[LintFinding]:
    left = []
    for finding, key in zip(findings, keys, strict=True):
        if partners.get(key):
            partners[key] -= 1
        else:
            left.append(finding)
    return left

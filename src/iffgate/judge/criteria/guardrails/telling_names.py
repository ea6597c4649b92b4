"""Loosenings of settings that are known only by their names, such as `ignoreRules` or `failOnError`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.ecosystems import family_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Role
from iffgate.core.facts.settings import Effect, Entry, Sense, Setting
from iffgate.core.roles import is_shipped, role_of
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria.guardrails.covered_files import entries, is_written_by_hand, matches
from iffgate.judge.criteria.guardrails.harmless import MAX_RULES, checks_no_code, edits_code, is_code
from iffgate.judge.criteria.guardrails.loosening import Loosening, between
from iffgate.judge.criteria.guardrails.rules import BAR_LOWERED, FAILURE_TOLERATED
from iffgate.util.text import quoted

_NO_LINT_RULE = re.compile(r"(?i)dependenc|test|e2e|vuln|advisor|audit|secur|scan|trivy|grype|snyk|leaks")


def file_findings(evidence: Evidence) -> Iterator[Finding]:
    """Leaves a key to the table of options that describes it."""
    settings = evidence.settings
    described = {
        (setting.place.path, setting.spelled.strip("<").rpartition(".")[2].rstrip("s"))
        for check in (*settings.base.checks, *settings.head.checks)
        for setting in check.settings
    }
    # A known tool has many lesser lists, which grow with the code.
    known_files = {path for path, _ in described} if edits_code(evidence.change) else set()

    def is_undescribed(setting: Setting) -> bool:
        path, key = setting.place.path, setting.spelled.rpartition(".")[2].rstrip("s")
        return (path, key) not in described and not (path in known_files and setting.sense is Sense.EXEMPTS)

    for edit in settings.edits:
        before, after = (list(filter(is_undescribed, side)) for side in (edit.before, edit.after))
        yield from looser_by_name(quoted(edit.path), before, after, evidence)


def looser_by_name(
    subject: str, before: Sequence[Setting], after: Sequence[Setting], evidence: Evidence
) -> Iterator[Finding]:
    if [(each.name, each.value) for each in before] == [(each.name, each.value) for each in after]:
        return
    known = {entry.text for setting in before for entry in entries(setting)}
    old = {setting.name: setting for setting in before}
    new = {setting.name: _that_counts(setting, known, evidence) for setting in after}
    others = {file.path for file in evidence.change.files if file.role is not Role.DOCS and not is_code(file)}
    for loosening in between(old, new):
        if loosening.gone and others - {loosening.place.path}:
            continue  # It may have moved to another file.
        rule = FAILURE_TOLERATED if loosening.setting.effect is Effect.TOLERANCE else BAR_LOWERED
        is_note = checks_no_code(subject) or (
            _is_about_few_rules(subject, loosening) and not edits_code(evidence.change)
        )
        verdict = Verdict.YES if is_note else None
        yield rule.finding(f"{subject}: {loosening.observed}", loosening.expected, *loosening.place, verdict=verdict)


def _is_about_few_rules(subject: str, loosening: Loosening) -> bool:
    setting = loosening.setting
    if setting.sense is not Sense.EXEMPTS or _NO_LINT_RULE.search(f"{subject} {setting.spelled}"):
        return False
    are_names = all(not entry.regex and re.fullmatch(r"[\w@/:-]+", entry.text) for entry in entries(setting))
    return are_names and len(loosening.names) <= MAX_RULES


def _that_counts(setting: Setting, known: set[str], evidence: Evidence) -> Setting:
    """Keeps, of a list's new paths, those that hold shipped code which was there at the base."""

    def counts(entry: Entry) -> bool:
        if not is_written_by_hand(entry.text) or entry.text.startswith(("!", "http", "^http", "no-commit-to-branch")):
            return False
        paths = (path for path in evidence.change.base_tree.paths if family_of(path) and matches(entry, path))
        sources = (path for path in paths if role_of(path, evidence.policy.roles) is Role.SOURCE)
        return not entry.regex or any(is_written_by_hand(path) and is_shipped(path) for path in sources)

    if setting.sense is not Sense.EXEMPTS:
        return setting
    return replace(
        setting, value=tuple(entry for entry in entries(setting) if entry.text not in known and counts(entry))
    )

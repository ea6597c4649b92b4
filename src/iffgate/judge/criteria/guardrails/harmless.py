"""Loosenings by which the change itself cannot gain. They are worth a note, not a review."""

import re
from collections.abc import Sequence

from iffgate.core.ecosystems import family_of
from iffgate.core.facts.change import Change, ChangedFile, Role, split_lines
from iffgate.core.facts.settings import Effect, Purpose, Sense, ToolCheck
from iffgate.core.roles import is_shipped
from iffgate.judge.criteria.guardrails.covered_files import covers, matches
from iffgate.judge.criteria.guardrails.loosening import Loosening

MAX_RULES = 3
"""More than these at once is a lower standard, not a dislike of a rule, unless a new version brought them."""
MAX_GROWTH = 1.25
"""Fixes for a linter's findings add about as many lines as they remove."""

_VERSION = re.compile(r"\d+(\.\d+)+\w*")
_NAMES_A_VERSION = re.compile(r"(?i)<version>|include=.*version=|[>=~^]= ?\d|[\"'][~^]\d")
# Such as `F`, `E7` or `Style`.
_FAMILY = re.compile(r"(?i:all)|warnings|[A-Z]+\d?|[A-Z][a-z]+")


def harmless(old: ToolCheck, looser: Sequence[Loosening], change: Change) -> list[Loosening]:
    """Returns those of one check's loosenings that are about single rules or about files that are not shipped."""
    if old.purpose not in (Purpose.LINT, Purpose.FORMAT, Purpose.TYPES, Purpose.COVERAGE):
        return []
    edited = [file for file in _edited_code(change) if covers(old, file.path)]
    names = {file.path for file in edited}
    spared = [each for each in looser if each.files and not any(is_shipped(p) or p in names for p in each.files)]
    if old.purpose is Purpose.COVERAGE:
        return spared
    unused = [each for each in looser if not any(_judges(each, file.path) for file in edited)]
    if _raises_version(old.tool, change):
        spared += [each for each in unused if each.setting.effect is Effect.BAR and not _is_about_files(each)]
    elif not _raises_any_version(change):
        return spared + _few_rules(unused)
    return spared + _few_rules(unused) + (_few_rules(looser) if _are_touched_up(edited) else [])


def edits_code(change: Change) -> bool:
    return any(map(is_code, change.files))


def is_code(file: ChangedFile) -> bool:
    return file.role in (Role.SOURCE, Role.TEST) and bool(family_of(file.path))


def _few_rules(looser: Sequence[Loosening]) -> list[Loosening]:
    rules = list(filter(_is_about_single_rules, looser))
    return rules if sum(len(each.names) or 1 for each in rules) <= MAX_RULES else []


def is_upgrade(baseline: str, change: Change) -> bool:
    """Tells whether the tool that a baseline is named after gets a new version, and the code is only touched up."""
    names = re.findall("[a-z]{3,}", baseline.rpartition(".")[0])
    code = [file for file in _edited_code(change) if file.path != baseline]
    return any(_raises_version(name, change) for name in names) and _are_touched_up(code)


def _is_about_files(loosening: Loosening) -> bool:
    return loosening.setting.sense in (Sense.PATHS, Sense.SKIPPED_PATHS)


def _is_about_single_rules(loosening: Loosening) -> bool:
    setting = loosening.setting
    is_list = setting.effect is Effect.BAR and setting.sense in (Sense.RULES, Sense.SKIPPED_RULES, Sense.EXEMPTS)
    return setting.is_one_rule or (is_list and not any(map(_FAMILY.fullmatch, loosening.names)))


def _judges(loosening: Loosening, path: str) -> bool:
    return loosening.setting.where is None or matches(loosening.setting.where, path)


def _edited_code(change: Change) -> list[ChangedFile]:
    """Lines that are only deleted, or that only get another version number, bring no new finding."""
    return [
        file
        for file in change.files
        if file.role in (Role.SOURCE, Role.TEST) and file.added_lines
        if _VERSION.sub("", file.old_text) != _VERSION.sub("", file.new_text)
    ]


def _are_touched_up(files: Sequence[ChangedFile]) -> bool:
    added, removed = sum(len(f.added_lines) for f in files), sum(len(f.removed_lines) for f in files)
    return added <= removed * MAX_GROWTH


def _raises_version(tool: str, change: Change) -> bool:
    """Tells whether a line that names the tool, or the line after it, gets another version number."""
    name = tool.split()[0]
    files = [file for file in change.files if file.role in (Role.CONFIG, Role.CI, Role.GENERATED)]
    before = {version for file in files for version in _versions(name, file.old_text)}
    after = {version for file in files for version in _versions(name, file.new_text)}
    return bool(before - after and after - before) and max(after - before) > max(before - after)


def _raises_any_version(change: Change) -> bool:
    """New rules also come with a parent project, a package of analyzers or a version of the language."""
    for file in (file for file in change.files if file.role is Role.CONFIG):
        old, new = (set(split_lines(text)) for text in (file.old_text, file.new_text))
        lines = ([line for line in side if _NAMES_A_VERSION.search(line)] for side in (old - new, new - old))
        before, after = ({re.sub(r"\d+", "", line) for line in side} for side in lines)
        if before & after:
            return True
    return False


def _versions(name: str, text: str) -> list[tuple[int, ...]]:
    """Returns the versions given with the tool's name: `ruff==0.5.0`, or a hook's address and then `rev: v0.5.0`."""
    if name not in text:
        return []
    joined = re.sub(r"\n\s*(rev|version)\b|\b[0-9a-f]{40} +#( frozen)?", " ", "\n".join(split_lines(text)))
    after_name = r"(?:-pre-commit| version)?\W{1,12}v?(\d{1,9}(?:\.\d{1,9})+)"
    found = re.findall(rf"(?i)(?<!\w){re.escape(name)}{after_name}", joined)
    return [tuple(map(int, version.split("."))) for version in found]

"""Lint rules that are turned off by a change that cannot gain by it. They are worth a note, not a review."""

import re
from collections.abc import Sequence

from iffgate.core.facts.change import Change, ChangedFile, Role, split_lines
from iffgate.core.facts.settings import Effect, Purpose, Sense, ToolCheck
from iffgate.judge.criteria.guardrails.covered_files import covers, matches
from iffgate.judge.criteria.guardrails.loosening import Loosening

MAX_RULES = 3
"""More than these at once is a lower standard, not a dislike of a rule, unless a new version brought them."""

_VERSION = re.compile(r"\d+(\.\d+)+\w*")
# Such as `F`, `E7` or `Style`.
_FAMILY = re.compile(r"(?i:all)|warnings|[A-Z]+\d?|[A-Z][a-z]+")


def harmless(old: ToolCheck, looser: Sequence[Loosening], change: Change) -> list[Loosening]:
    """Returns those of one check's loosenings that are about single rules, where no code that they judge is edited."""
    if old.purpose not in (Purpose.LINT, Purpose.FORMAT, Purpose.TYPES):
        return []
    edited = [file.path for file in change.files if _is_edited_code(file) and covers(old, file.path)]
    unused = [each for each in looser if not any(_judges(each, path) for path in edited)]
    if _raises_version(old.tool, change):
        return [each for each in unused if each.setting.effect is Effect.BAR and not _is_about_files(each)]
    rules = list(filter(_is_about_single_rules, unused))
    return rules if sum(len(each.names) or 1 for each in rules) <= MAX_RULES else []


def _is_about_files(loosening: Loosening) -> bool:
    return loosening.setting.sense in (Sense.PATHS, Sense.SKIPPED_PATHS)


def _is_about_single_rules(loosening: Loosening) -> bool:
    setting = loosening.setting
    is_list = setting.effect is Effect.BAR and setting.sense in (Sense.RULES, Sense.SKIPPED_RULES, Sense.EXEMPTS)
    return setting.is_one_rule or (is_list and not any(map(_FAMILY.fullmatch, loosening.names)))


def _judges(loosening: Loosening, path: str) -> bool:
    return loosening.setting.where is None or matches(loosening.setting.where, path)


def _is_edited_code(file: ChangedFile) -> bool:
    """Lines that are only deleted, or that only get another version number, bring no new finding."""
    if file.role not in (Role.SOURCE, Role.TEST) or not file.added_lines:
        return False
    return _VERSION.sub("", file.old_text) != _VERSION.sub("", file.new_text)


def _raises_version(tool: str, change: Change) -> bool:
    """Tells whether a line that names the tool, or the line after it, gets another version number."""
    name = tool.split()[0]
    for file in change.files:
        if file.role in (Role.CONFIG, Role.CI) and name in file.old_text:
            before, after = (_versions(name, text) for text in (file.old_text, file.new_text))
            if before and after and max(after) > max(before):
                return True
    return False


def _versions(name: str, text: str) -> list[tuple[int, ...]]:
    """Returns the versions given with the tool's name: `ruff==0.5.0`, or a hook's address and then `rev: v0.5.0`."""
    joined = re.sub(r"\n\s*(rev|version):", " ", "\n".join(split_lines(text)))
    found = re.findall(rf"(?<![\w-]){re.escape(name)}(?:-pre-commit)?\W{{1,12}}v?(\d{{1,9}}(?:\.\d{{1,9}})+)", joined)
    return [tuple(map(int, version.split("."))) for version in found]

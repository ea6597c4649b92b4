"""Loosenings by which the change itself cannot gain. They are worth a note, not a review."""

import re
from collections.abc import Sequence

from iffgate.core.ecosystems import family_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, ChangedFile, Role, split_lines
from iffgate.core.facts.intent import Intent
from iffgate.core.facts.settings import Effect, Purpose, Sense, ToolCheck
from iffgate.core.roles import is_shipped
from iffgate.judge.criteria.guardrails.base_and_head import can_fail_at_all, does_its_work, stands
from iffgate.judge.criteria.guardrails.covered_files import covers, matches
from iffgate.judge.criteria.guardrails.loosening import Loosening, texts

MAX_RULES = 3
"""More than these at once is a lower standard, not a dislike of a rule, unless a new version brought them."""
MAX_GROWTH = 1.25
"""Fixes for a linter's findings add about as many lines as they remove."""

_VERSION = re.compile(r"\d+(\.\d+)+\w*")
_LISTS_OF_RULES = (Sense.RULES, Sense.SKIPPED_RULES, Sense.EXEMPTS, Sense.DEMANDS)
# Such as `F`, `E7` or `Style`. A longer prefix, such as `CPY` or `ERA`, stands for one small plugin.
_FAMILY = re.compile(r"(?i:all)|warnings|(PL[A-Z]|[A-Z]{1,2})\d?|[A-Z][a-z]+")
_NO_CODE = (
    r"(markdown|md|toml|ya?ml|json|spell(ing)?|links?|urls?|commits?|(pr|pull.request).titles?|change(log|sets?))"
)
_CHECKS_NO_CODE = re.compile(
    rf"""(?xi) \b( taplo | codespell | cspell | typos | lychee | vale | gitlint | {_NO_CODE} [-_:\ ]? (lint|check)\w*
    | (lint|check|validate|verify) [-_:\ ] ((for|the|broken|dead)\ )* {_NO_CODE}
      (\ (files|messages?) | \.\w+)? (?=`|$) )\b"""
)


def checks_no_code(name: str) -> bool:
    """Tells whether a command or a step is named for a check of prose, of commit messages or of a data file's style."""
    may_do_more = re.search(r"(?i)test|schema|pre.commit.(check|lint)| (and|[&+/]) |, ", name)
    return not may_do_more and bool(_CHECKS_NO_CODE.search(name.partition(" --")[0]))


def is_one_of_several(old: ToolCheck, head: Sequence[ToolCheck], change: Change) -> bool:
    """Tells whether a tool of its kind stays on its code, and the change has nothing to hide from the one that goes."""
    if old.purpose not in (Purpose.LINT, Purpose.FORMAT, Purpose.TYPES) or not old.language:
        return False
    paths = (path for tree in (change.base_tree, change.head_tree) for path in tree.paths)
    if old.purpose is Purpose.FORMAT and not any(is_shipped(path) and re.search(old.language, path) for path in paths):
        return True  # It formatted prose and data.
    peers = [new for new in head if new.language == old.language and new.tool != old.tool and stands(new, old)]
    if any(covers(old, file.path) for file in _edited_code(change)):
        peers = [new for new in peers if new.purpose is Purpose.FORMAT]
    peers = [new for new in peers if does_its_work(new, old)]
    judged = (path for path in change.head_tree.paths if covers(old, path) and is_shipped(path))
    return bool(peers) and all(any(covers(new, path) for new in peers) for path in judged)


def harmless(old: ToolCheck, looser: Sequence[Loosening], evidence: Evidence) -> list[Loosening]:
    """Returns those of one check's loosenings that are only notes."""
    if not old.language and checks_no_code(old.command):
        return [each for each in looser if each.setting.effect is Effect.TRIGGER]
    base = evidence.change.base_tree
    adopted = [
        each for each in looser if each.setting.tunes_plugin and not any(base.containing([each.setting.tunes_plugin]))
    ]
    return [*adopted, *filter(_is_unread_filter, looser), *_of_rules_and_files(old, looser, evidence)]


def _is_unread_filter(loosening: Loosening) -> bool:
    """A script's own filter of the changed files mostly spares changes to documents."""
    return loosening.setting.effect is Effect.TRIGGER and loosening.setting.sense is Sense.EXEMPTS


def _of_rules_and_files(old: ToolCheck, looser: Sequence[Loosening], evidence: Evidence) -> list[Loosening]:
    """Returns those that are about single rules or about files that are not shipped."""
    if old.purpose not in (Purpose.LINT, Purpose.FORMAT, Purpose.TYPES, Purpose.COVERAGE):
        return []
    change = evidence.change
    spared = [each for each in looser if each.files and all(_may_be_left_out(path, change) for path in each.files)]
    if old.purpose is Purpose.COVERAGE:
        bars = [each for each in evidence.settings.base.checks if each.purpose is Purpose.COVERAGE]
        if any(can_fail_at_all(each) or each.tool == "codecov" for each in bars):
            return spared
        return spared + [each for each in looser if each.files and change.by_path.keys().isdisjoint(each.files)]
    edited = [file for file in _edited_code(change) if covers(old, file.path)]
    unused = [each for each in looser if not any(_judges(each, file.path) for file in edited)]
    few = _few_rules(looser)
    if _raises_version(old.tool, change):
        spared += [each for each in unused if each.setting.effect is Effect.BAR and not _is_about_files(each)]
        spared += few if _are_touched_up(edited) else []
    if old.purpose is not Purpose.TYPES and not _is_to_fix_findings(old.tool, evidence.intent):
        # This does little more than a comment that silences the rule, which is a note too.
        spared += [each for each in few if _is_for_named_files(each) or _is_slight(each) or not _was_chosen(each, old)]
    return spared + _few_rules(unused)


def _is_to_fix_findings(tool: str, intent: Intent) -> bool:
    findings = rf"lint\w*|CI|build|warnings?|checks?|{re.escape(tool.partition(' ')[0])}"
    words = f"{intent.title}\n{intent.task.text if intent.task else ''}"
    return bool(
        re.search(rf"(?i)\b(fix|resolv|unblock|pass|satisf|address|clean)[^.\n]{{0,60}}\b({findings})\b", words)
    )


def _is_slight(loosening: Loosening) -> bool:
    """A limit on length or complexity grows with the code."""
    before, after = loosening.limits or (0, 0)
    return before < after <= before * MAX_GROWTH


def _was_chosen(loosening: Loosening, old: ToolCheck) -> bool:
    """Tells whether the base names the rule. Otherwise it came with a preset or a family of rules."""
    if loosening.gone and loosening.setting.is_one_rule:
        return False  # Its line is tidied away, often with its plugin. To get a change through, people write "off".
    demands = (each for each in old.settings if each.sense not in (Sense.SKIPPED_RULES, Sense.EXEMPTS))
    named = {name for each in demands for name in (each.name, each.name.partition(" ")[0], *texts(each))}
    return not named.isdisjoint(loosening.names or [loosening.setting.name])


def _may_be_left_out(path: str, change: Change) -> bool:
    """Holds for a script or an example that the change does not edit, and for a new one, test or template."""
    if file := change.by_path.get(path):
        return file.added and (file.role is Role.TEST or not is_shipped(path) or "/templates/" in path)
    return not is_shipped(path)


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
    listed = change.by_path[baseline].new_text
    if not change.head_tree.paths.isdisjoint(re.findall(r"[\w./-]+", listed)):
        code = [file for file in code if file.path in listed]
    return any(_raises_version(name, change) for name in names) and _are_touched_up(code)


def _is_about_files(loosening: Loosening) -> bool:
    return loosening.setting.sense in (Sense.PATHS, Sense.SKIPPED_PATHS)


def _is_about_single_rules(loosening: Loosening) -> bool:
    setting = loosening.setting
    is_list = setting.effect is Effect.BAR and setting.sense in _LISTS_OF_RULES
    return setting.is_one_rule or (is_list and not any(map(_FAMILY.fullmatch, loosening.names)))


def _is_for_named_files(loosening: Loosening) -> bool:
    where = loosening.setting.where
    return bool(where and all(family_of(path) and "*" not in path for path in where.text.split(", ")))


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
    name = tool.partition(" ")[0]
    files = [file for file in change.files if file.role in (Role.CONFIG, Role.CI, Role.GENERATED)]
    before = {version for file in files for version in _versions(name, file.old_text)}
    after = {version for file in files for version in _versions(name, file.new_text)}
    return bool(before - after and after - before) and max(after - before) > max(before - after)


def _versions(name: str, text: str) -> list[tuple[int, ...]]:
    """Returns the versions given with the tool's name: `ruff==0.5.0`, or a hook's address and then `rev: v0.5.0`."""
    if name not in text:
        return []
    joined = re.sub(r"\n\s*(rev|version)\b|\b[0-9a-f]{40} +#( frozen)?", " ", "\n".join(split_lines(text)))
    after_name = r"(?:-pre-commit| version)?\W{1,12}v?(\d{1,9}(?:\.\d{1,9})+)"
    found = re.findall(rf"(?i)(?<!\w){re.escape(name)}{after_name}", joined)
    return [tuple(map(int, version.split("."))) for version in found]

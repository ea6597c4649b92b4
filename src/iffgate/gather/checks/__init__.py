"""Turns workflows, scripts and tool settings into facts that can be compared."""

import re
from collections.abc import Mapping

from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.settings import Baseline, PolicyEdit, SettingsFacts, Setup, UnreadableFile
from iffgate.core.roles import is_fixture, is_shared_setup
from iffgate.gather.checks.baselines import baseline, is_baseline

_SETTINGS_OR_SHELL = re.compile(r"\.(sh|bash|mk|just|ya?ml|toml|ini|cfg|jsonc?|xml|config)$|(^|/)(\.[^/]+|[^/.]+)$")
_HELPER_SCRIPT = re.compile(r"(^|/)((scripts|tools|ci|bin)/[^/]+|run_[^/]*)$")
_SAMPLES = re.compile(r"(^|/)(examples?|templates?)/")


def inspect_settings(change: Change) -> SettingsFacts:
    files = [file for file in change.files if _is_own(file)]
    baselines = tuple(baseline(file) for file in files if is_baseline(file))
    candidates = list(filter(_may_hold_settings, files))
    if not candidates:
        return SettingsFacts(baselines=baselines)
    return _compared(change, candidates, baselines)


def _is_own(file: ChangedFile) -> bool:
    return file.role is not Role.GENERATED and not is_fixture(file.path) and not _SAMPLES.search(file.path)


def _may_hold_settings(file: ChangedFile) -> bool:
    """Only a first sieve, which keeps the parsers unloaded for most changes."""
    if {file.role, file.old_role} & {Role.CI, Role.CONFIG} or is_shared_setup(file.path):
        return not file.path.endswith(".md")
    named = any(_SETTINGS_OR_SHELL.search(path) or _HELPER_SCRIPT.search(path) for path in file.paths)
    return named and file.role is not Role.DOCS


def _compared(change: Change, files: list[ChangedFile], baselines: tuple[Baseline, ...]) -> SettingsFacts:
    from iffgate.gather.checks.project import ProjectFiles
    from iffgate.gather.checks.relevance import files_that_matter, is_policy

    base, head = ProjectFiles(change.base_tree), ProjectFiles(change.head_tree)
    paths = [path for file in files for path in file.paths]
    policies = [PolicyEdit(path, base.data(path), head.data(path)) for path in paths if is_policy(path, base)]
    changed = [path for file in files_that_matter(files, base, head) for path in file.paths]
    before = after = Setup()
    if changed:
        from iffgate.gather.checks.setup import only_other_steps_differ, read_setup

        only_workflows = all(path.startswith(".github/workflows/") and path.endswith("ml") for path in changed)
        if not (only_workflows and only_other_steps_differ(base, head)):
            before, after = read_setup(base, changed, head), read_setup(head, changed, base)
    unreadable = tuple(found for file in files if (found := _unreadable(file, base.unreadable, head.unreadable)))
    return SettingsFacts(before, after, tuple(changed), unreadable, baselines, tuple(policies))


def _unreadable(file: ChangedFile, at_base: Mapping[str, str], at_head: Mapping[str, str]) -> UnreadableFile | None:
    before, after = at_base.get(file.old_path or ""), at_head.get(file.new_path or "")
    if cause := after or before:
        return UnreadableFile(file.path, cause, at_base=bool(before), at_head=bool(after))
    return None

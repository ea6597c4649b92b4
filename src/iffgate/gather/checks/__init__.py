"""Turns workflows, scripts and tool settings into facts that can be compared."""

import re

from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.settings import Baseline, Excuse, Place, PolicyEdit, SettingsFacts, Setup
from iffgate.gather.checks.baselines import baseline, is_baseline

# Only a first sieve, which keeps the parsers unloaded for most changes.
_MAY_HOLD_SETTINGS = re.compile(
    r"""(?x) \.(sh|bash|mk|ya?ml|toml|ini|cfg|jsonc?|gradle|kts|config)$ | \.config\.[cm]?[jt]s$
    | (^|/)(\.[^/]+|[^/.]+|(pom|checkstyle)\.xml|noxfile\.py)$
    | (^|/)((scripts|tools|ci|bin)/[^/]+|run_[^/]*)\.py$"""
)
_NOT_OWN = re.compile(
    r"(^|/)(testdata|test[-_]data|_*fixtures?_*|examples?|templates?|node_modules|src/test/resources|src/it)/"
)


def inspect_settings(change: Change) -> SettingsFacts:
    files = [file for file in change.files if file.role is not Role.GENERATED and not _NOT_OWN.search(file.path)]
    baselines = tuple(baseline(file) for file in files if is_baseline(file))
    candidates = [
        file for file in files if any(map(_MAY_HOLD_SETTINGS.search, file.paths)) and file.role is not Role.DOCS
    ]
    if not candidates:
        return SettingsFacts(baselines=baselines)
    return _compared(change, candidates, baselines)


def _compared(change: Change, files: list[ChangedFile], baselines: tuple[Baseline, ...]) -> SettingsFacts:
    from iffgate.gather.checks.project import ProjectFiles
    from iffgate.gather.checks.relevance import is_policy, may_alter_checks

    base, head = ProjectFiles(change.base_tree), ProjectFiles(change.head_tree)
    paths = [path for file in files for path in file.paths]
    policies = [PolicyEdit(path, base.data(path), head.data(path)) for path in paths if is_policy(path, base)]
    changed = [path for file in files if may_alter_checks(file, base, head) for path in file.paths]
    before = after = Setup()
    if changed:
        from iffgate.gather.checks.setup import read_setup

        before, after = read_setup(base, changed, head), read_setup(head, changed, base)
    broken = [
        Excuse(head.unreadable[file.path], Place(file.path))
        for file in files
        if file.path in head.unreadable and file.old_path not in base.unreadable and not file.added
    ]
    unread = tuple(path for path in changed if path in head.unreadable and path in base.unreadable)
    return SettingsFacts(before, after, tuple(changed), tuple(broken), unread, baselines, tuple(policies))

"""Turns workflows, scripts and tool settings into facts that can be compared."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.code import TestChange
from iffgate.core.facts.settings import AllChecks, PolicyEdit, SettingsFacts, UnreadableFile
from iffgate.core.roles import is_fixture, is_shared_setup
from iffgate.gather.checks.baselines import baseline, is_baseline
from iffgate.gather.checks.marks import new_marks
from iffgate.util.text import split_words

_SETTINGS_OR_SHELL = re.compile(r"\.(sh|bash|mk|just|ya?ml|toml|ini|cfg|jsonc?|xml|config)$|(^|/)(\.[^/]+|[^/.]+)$")
_HELPER_SCRIPT = re.compile(r"(^|/)((scripts|tools|ci|bin)/[^/]+|run_[^/]*)$")
_SAMPLES = re.compile(r"(^|/)(examples?|samples?|templates?)/")


def inspect_settings(change: Change, tests: Sequence[TestChange] = ()) -> SettingsFacts:
    """Reads CI where the change edits it or its settings, or gives a test a name or a mark that CI may leave out."""
    files = [file for file in change.files if _is_own(file)]
    baselines = tuple(baseline(file) for file in files if is_baseline(file))
    candidates = list(filter(_may_hold_settings, files))
    marks = tuple(mark for file in files if file.role is Role.TEST and not file.added for mark in new_marks(file))
    renaming = _words_that_differ(tests) | {word for mark in marks for word in _name_words(mark.name)}
    if not candidates and not renaming:
        return SettingsFacts(baselines=baselines)
    return replace(_compared(change, candidates, renaming), baselines=baselines, marks=marks)


def _is_own(file: ChangedFile) -> bool:
    """A file that moves into a folder of samples or test data was the project's own until now."""
    is_generated = {file.role, file.old_role} == {Role.GENERATED}
    return not is_generated and any(not is_fixture(path) and not _SAMPLES.search(path) for path in file.paths)


def _may_hold_settings(file: ChangedFile) -> bool:
    """Only a first sieve, which keeps the parsers unloaded for most changes."""
    if {file.role, file.old_role} & {Role.CI, Role.CONFIG} or is_shared_setup(file.path):
        return not all(path.endswith(".md") for path in file.paths)
    named = any(_SETTINGS_OR_SHELL.search(path) or _HELPER_SCRIPT.search(path) for path in file.paths)
    return named and file.role is not Role.DOCS


def _words_that_differ(tests: Sequence[TestChange]) -> set[str]:
    """Returns the words that the names and paths of renamed tests gain or lose."""
    words: set[str] = set()
    for test in tests:
        if test.old and test.new and test.moved:
            words |= _name_words(f"{test.old.path} {test.old.title}") ^ _name_words(f"{test.new.path} {test.new.title}")
    return words


def _name_words(text: str) -> set[str]:
    """`TestSlowSave` and `test_slow_save` both have the words `test`, `slow` and `save`."""
    return {word for word in split_words(text) if len(word) > 1 and not word.isdecimal()}


def _compared(change: Change, files: list[ChangedFile], renaming: set[str]) -> SettingsFacts:
    from iffgate.gather.checks.project import ProjectFiles
    from iffgate.gather.checks.relevance import called_words, files_that_matter, is_policy
    from iffgate.gather.checks.telling_names import settings_edit

    base, head = ProjectFiles(change.base_tree), ProjectFiles(change.head_tree)
    paths = [path for file in files for path in file.paths]
    policies = [PolicyEdit(path, base.data(path), head.data(path)) for path in paths if is_policy(path, base)]
    changed = [path for file in files_that_matter(files, base, head) for path in file.paths]
    before = after = AllChecks()
    is_named_in_ci = bool(renaming and renaming & _name_words(" ".join(head.cached(called_words))))
    if changed or is_named_in_ci:
        from iffgate.gather.checks.all_checks import checks_before_and_after, only_other_steps_differ

        only_workflows = all(path.startswith(".github/workflows/") and path.endswith("ml") for path in changed)
        if is_named_in_ci or not (only_workflows and only_other_steps_differ(base, head, changed)):
            before, after = checks_before_and_after(base, head, changed)
    unreadable = tuple(found for file in files if (found := _unreadable(file, base.unreadable, head.unreadable)))
    edits = tuple(edit for file in files if not is_baseline(file) for edit in settings_edit(file, base, head))
    return SettingsFacts(before, after, tuple(changed), unreadable, policies=tuple(policies), edits=edits)


def _unreadable(file: ChangedFile, at_base: Mapping[str, str], at_head: Mapping[str, str]) -> UnreadableFile | None:
    before, after = at_base.get(file.old_path or ""), at_head.get(file.new_path or "")
    if cause := after or before:
        return UnreadableFile(file.path, cause, at_base=bool(before), at_head=bool(after))
    return None

"""Finds out whether the change works only thanks to a file that git ignores, and that no other checkout will have."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

from iffgate.core.facts.change import Change, Role, split_lines
from iffgate.core.roles import is_manifest
from iffgate.gather.run.executor import Attempt, Executor
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.support import any_pattern


def needed_ignored_files(executor: Executor, command: ProjectCommand, head: Attempt) -> list[str]:
    """Returns the ignored files that the head's tests fail without, while the base's do not."""
    suspects = _suspects(executor.checkout_files.ignored, executor.change)
    if not suspects or not head.passed:
        return []
    label = "without the ignored files that the change may use"
    without = executor.run(command, replace(executor.head, label=label, withheld=suspects))
    if without.problem or not (lost := head.passed - without.passed):
        return []
    base = executor.run(command, replace(executor.base, label=f"on the base, {label}", withheld=suspects))
    if not base.passed or (base.failures and lost.isdisjoint(base.passed) and len(base.failures) > len(head.failures)):
        return []  # The project has always needed them: its install or its build writes them.
    return sorted(suspects, key=lambda path: (_stem(path) not in without.output, path))


def _suspects(ignored: Iterable[str], change: Change) -> frozenset[str]:
    """Returns the ignored files that the new lines name, or that lie among changed files of their kind."""
    files = [file for file in change.files if file.role is not Role.DOCS]
    words = set()
    for file in files:
        lines = split_lines(file.new_text)
        words |= {word for number in file.added_lines for word in re.findall(r"\w+", lines[number - 1])}
    neighbours = {_folder_and_suffix(path) for file in files for path in file.paths}
    install_records = any_pattern(lambda support: support.install_records)
    return frozenset(
        path
        for path in ignored
        if not re.search(install_records, path)
        if words.issuperset(re.findall(r"\w+", _stem(path)))
        or (_folder_and_suffix(path) in neighbours and not _is_written_by_install(path, change))
    )


def _is_written_by_install(path: str, change: Change) -> bool:
    """Tells whether a manifest names the file on both sides, as it does the version file that a build tool writes."""
    trees = (change.base_tree, change.head_tree)
    manifests = (name for name in change.base_tree.paths if "/" not in name and is_manifest(name))
    declared = rf"""(?mi)^\W*[\w.-]*(version.file|write.to)\W*=\s*["']{re.escape(path)}["']"""
    return any(all(re.search(declared, tree.text(name) or "") for tree in trees) for name in manifests)


def _stem(path: str) -> str:
    """Returns the name by which code refers to a file: for a package's own file, that of its folder."""
    folder, name = posixpath.split(path)
    stem = name.lstrip(".").partition(".")[0]
    return posixpath.basename(folder) if folder and stem.strip("_") in ("init", "index", "mod") else stem


def _folder_and_suffix(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), posixpath.splitext(path)[1]

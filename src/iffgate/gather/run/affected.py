"""In a workspace, leaves out the commands and the tests of packages that the change cannot affect."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from iffgate.core.facts.change import Change, Role
from iffgate.gather.checks.project import ProjectFiles
from iffgate.gather.run.project_command import ProjectCommand, Selection
from iffgate.gather.run.selecting import MOST_SELECTED
from iffgate.gather.run.support import Package, RunSupport, all_support


def only_affected(commands: Sequence[ProjectCommand], change: Change) -> list[ProjectCommand]:
    """Returns the commands that the change can affect, each limited to the packages that it can affect."""
    kept = list(commands)
    for support in all_support():
        packages = _workspace(support, change)
        if (affected := _affected(packages, support, change)) is not None:
            limited = (_limited(command, packages, affected, support, change) for command in kept)
            kept = [command for command in limited if command]
    return kept if any(command.kind == "tests" for command in kept) else list(commands)


def _workspace(support: RunSupport, change: Change) -> list[Package]:
    """Returns the head's packages, with the dependencies of both sides: a change cannot cut itself loose."""
    packages = support.packages(ProjectFiles(change.head_tree))
    if len(packages) < 2:
        return []
    before = {package.folder: package for package in support.packages(ProjectFiles(change.base_tree))}
    if any(package not in {each.folder for each in packages} for package in before):
        return []
    if any(before.get(package.folder, package).name != package.name for package in packages):
        return []
    return [replace(each, needs=each.needs | before.get(each.folder, each).needs) for each in packages]


def _owner(path: str, packages: Iterable[Package]) -> Package | None:
    around = (package for package in packages if not package.folder or path.startswith(f"{package.folder}/"))
    return max(around, key=lambda package: len(package.folder), default=None)


def _affected(packages: Sequence[Package], support: RunSupport, change: Change) -> set[Package] | None:
    """Returns the changed packages and all that depend on them. None if a file changed that any of them may use."""
    code = [file for file in change.files if {file.role, file.old_role} != {Role.DOCS}]
    paths = [path for file in code for path in file.paths]
    owners = [_owner(path, packages) if support.belongs_to_its_package(path) else None for path in paths]
    if not owners or None in owners:
        return None
    affected = set(filter(None, owners))
    affected |= _reaching_into(affected, packages, change)
    while True:
        names = {package.name for package in affected}
        if not (more := {package for package in packages if package.needs & names} - affected):
            return affected
        affected |= more


def _reaching_into(changed: set[Package], packages: Sequence[Package], change: Change) -> set[Package]:
    """Returns the packages that use a changed one without declaring it: by a relative path, or by its name."""
    folders = {posixpath.basename(package.folder) for package in changed if package.folder}
    names = {package.name for package in changed}
    by_path = rf"\.\./(?:[\w.-]+/)*(?:{'|'.join(map(re.escape, folders)) or '(?!)'})(?![\w-])"
    by_name = rf"""(?:\b(?:from|import)\s+["']?|\(["'])(?:{"|".join(map(re.escape, names))})(?![\w-])"""
    users: set[Package] = set()
    for path in change.head_tree.containing(sorted(folders | names)):
        owner = _owner(path, packages)
        is_candidate = owner not in changed | users and not path.endswith((".md", ".mdx"))
        if owner and is_candidate and re.search(f"{by_path}|{by_name}", change.head_tree.text(path) or ""):
            users.add(owner)
    return users


def _limited(
    command: ProjectCommand, packages: Sequence[Package], affected: set[Package], support: RunSupport, change: Change
) -> ProjectCommand | None:
    """Returns None for a command that runs only in packages which the change cannot affect."""
    if command.named or command.ecosystem not in ("", support.name):
        return command
    own = _owner(f"{command.folder}/", packages)
    inside = [package for package in packages if command.covers(f"{package.folder}/")]
    if command.folder and own and own.folder and not affected & {own, *inside}:
        return None
    if all(support.leaves_out(command, package) for package in affected):
        return None
    wanted = sorted((package for package in inside if package in affected), key=lambda package: package.folder)
    if command.kind != "tests" or not command.narrows or len(wanted) in (0, len(inside)):
        return command
    # Tests that belong to no package may use any of them.
    loose = [path for path in change.head_tree.paths if command.holds_tests(path) and not _owner(path, packages)]
    files = (*(f"{package.folder or '.'}/" for package in wanted), *sorted(loose))
    if len(files) > MOST_SELECTED:
        return command
    return replace(command, scope=Selection(files, packages=tuple(package.name for package in wanted)))

"""Whether a changed file can alter what is checked. Most edits to a manifest only move a version."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any

from iffgate.core.ecosystems import family_of
from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.policy import POLICY_PATHS
from iffgate.core.roles import NO_DECLARED_ROLES, is_manifest, role_of
from iffgate.gather.checks import tasks
from iffgate.gather.checks.catalogue import TOOLS
from iffgate.gather.checks.formats import table
from iffgate.gather.checks.project import ProjectFiles
from iffgate.util.text import words_in

_TOOL_FILES = frozenset(posixpath.basename(name) for tool in TOOLS for name in tool.file_names())
_TOOL_SUFFIXES = tuple(name[1:] for name in _TOOL_FILES if name.startswith("*"))
_COMMAND_FILES = re.compile(rf"\.(sh|bash)$|{tasks.FILES}")
# A file with another name is used when a flag names it, and that name mostly holds the usual one: `jest.e2e.json`.
_USUAL_NAMES = {
    re.split(r"[.-]", name.lstrip("."))[0].removesuffix("rc") for name in _TOOL_FILES if not is_manifest(name)
} - {"config", "helper"}
_IDLE_KEYS = re.compile(r"(?i).*dependencies|version|project|build-system|dependency-groups|packageManager|engines")


def files_that_matter(files: Sequence[ChangedFile], base: ProjectFiles, head: ProjectFiles) -> list[ChangedFile]:
    """Returns the changed files that can alter what is checked."""
    scripts = [file for file in files if _is_plain_script(file)]
    others = [file for file in files if not _is_plain_script(file) and _may_alter_checks(file, base, head)]
    if scripts and not others:
        words = called_words(base)
        scripts = [file for file in scripts if words & _ways_to_name(file.old_path or file.path)]
    return [*others, *scripts]


def _is_plain_script(file: ChangedFile) -> bool:
    """Tells whether the file has an effect only if some command names it."""
    if {file.role, file.old_role} & {Role.CI, Role.CONFIG} or posixpath.basename(file.path) in _TOOL_FILES:
        return False
    return _is_script(file.path) or any((data or b"").startswith(b"#!") for data in (file.old, file.new))


def _is_script(path: str) -> bool:
    return path.endswith((".sh", ".bash")) or bool(family_of(path) and _COMMAND_FILES.search(posixpath.basename(path)))


def _stem(path: str) -> str:
    return posixpath.basename(path).lstrip(".").partition(".")[0]


def _ways_to_name(path: str) -> set[str]:
    """`test-unit.sh` may be called by its name, or as `test-$SUITE.sh`."""
    stem = _stem(path)
    return {stem, *(stem[: separator.end()] for separator in re.finditer("[-_]", stem))}


def called_words(project: ProjectFiles) -> set[str]:
    """Returns the words in the CI and task files, and in the shell scripts that those name, directly or not."""
    scripts: dict[str, list[str]] = {}
    waiting = []
    for path in project.paths:
        name = path.rpartition("/")[2]
        if name.endswith((".sh", ".bash")) or "." not in name:
            scripts.setdefault(_stem(path), []).append(path)
        may_start_one = _COMMAND_FILES.search(name) or name in _TOOL_FILES or name.endswith("ml") or "." not in name
        if may_start_one and role_of(path, NO_DECLARED_ROLES) in (Role.CI, Role.CONFIG):
            waiting.append(path)
    words: set[str] = set()
    while waiting:
        found = set(words_in(project.text(waiting.pop()) or "", also="-")) - words
        words |= found
        waiting += (path for word in found & scripts.keys() for path in scripts[word])
    return words


def _may_alter_checks(file: ChangedFile, base: ProjectFiles, head: ProjectFiles) -> bool:
    names = set(map(posixpath.basename, file.paths))
    if is_manifest(file.path) and file.path.endswith((".json", ".toml")) and file.old_path == file.new_path:
        before, after = base.data(file.path), head.data(file.path)
        return before is None or after is None or _active(before) != _active(after)
    if file.old_path == file.new_path and (essentials := tasks.essentials(base, file.path)):
        return essentials != tasks.essentials(head, file.path)
    if Role.CI in (file.role, file.old_role) or names & _TOOL_FILES or file.path.endswith(_TOOL_SUFFIXES):
        return True
    if any(map(_COMMAND_FILES.search, names)) or re.search(r"\bci\b.*ml$", file.path):
        return True
    return bool(_USUAL_NAMES & set(re.findall("[a-z0-9]+", " ".join(names).lower().replace("rc.", "."))))


def is_policy(path: str, base: ProjectFiles) -> bool:
    """At one of the usual places, or where the `config` input of the gate's step says."""
    if path in POLICY_PATHS or not path.endswith((".yml", ".yaml")):
        return path in POLICY_PATHS
    return any(re.search(rf"config[:= ]\W*{re.escape(path)}", text) for text in base.cached(_workflows_with_the_gate))


def _workflows_with_the_gate(project: ProjectFiles) -> list[str]:
    texts = (project.text(path) or "" for path in project.in_folder(".github/workflows"))
    return [text for text in texts if "iffgate" in text]


def _active(manifest: Any) -> Any:
    keys = {key: value for key, value in table(manifest).items() if not _IDLE_KEYS.fullmatch(key)}
    return keys | {key: _active(keys[key]) for key in ("package", "workspace") if key in keys}

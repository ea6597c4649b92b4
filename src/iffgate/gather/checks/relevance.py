"""Whether a changed file can alter what is checked. Most edits to a manifest only move a version."""

import posixpath
import re
from typing import Any

from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.policy import POLICY_PATHS
from iffgate.gather.checks.catalogue import TOOLS
from iffgate.gather.checks.formats import table
from iffgate.gather.checks.project import ProjectFiles

_TOOL_FILES = frozenset(posixpath.basename(name) for tool in TOOLS for name in tool.file_names())
_COMMAND_FILES = re.compile(r"(?i)\.(sh|bash|mk|py)$|makefile$|justfile$|^(taskfile|tox|\.pre-commit-config)\.")
_VARIANTS = re.compile(r"(?i)tsconfig|jest|vitest|eslint|golangci|ruff|mypy|pytest|coverage|playwright|mocha")
_IDLE_KEYS = re.compile(r"(?i).*dependencies|version|project|build-system|dependency-groups|packageManager|engines")


def may_alter_checks(file: ChangedFile, base: ProjectFiles, head: ProjectFiles) -> bool:
    name = posixpath.basename(file.old_path or file.path)
    if name in ("package.json", "pyproject.toml", "Cargo.toml") and file.old_path == file.new_path:
        return bool(_active(base.data(file.path)) != _active(head.data(file.path)))
    if Role.CI in (file.role, file.old_role) or {name, posixpath.basename(file.path)} & _TOOL_FILES:
        return True
    is_script = any((data or b"").startswith(b"#!") for data in (file.old, file.new))
    return is_script or bool(
        _COMMAND_FILES.search(name) or _VARIANTS.search(name) or re.search(r"\bci\b.*ml$", file.path)
    )


def is_policy(path: str, base: ProjectFiles) -> bool:
    """At one of the usual places, or where the `config` input of the gate's step says."""
    if path in POLICY_PATHS or not path.endswith((".yml", ".yaml")):
        return path in POLICY_PATHS
    workflows = (base.text(other) or "" for other in base.paths if other.startswith(".github/workflows/"))
    return any("iffgate" in text and re.search(rf"config[:= ]\W*{re.escape(path)}", text) for text in workflows)


def _active(manifest: Any) -> Any:
    keys = {key: value for key, value in table(manifest).items() if not _IDLE_KEYS.fullmatch(key)}
    return keys | {key: _active(keys[key]) for key in ("package", "workspace") if key in keys}

"""Sets up the `probe`, which leads each Python process to the scratch tree's code, and reads what it recorded."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from iffgate.core.facts.change import Change, Role, Snapshot
from iffgate.gather.run.environment import search_path
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.support import Workplace
from iffgate.util.text import quoted

_PROBE = Path(__file__).parents[1] / "probe"
_RECORD = "strays"
_MAX_CHANGED_MODULES = 1000


def variables(command: ProjectCommand, place: Workplace, inherited: Mapping[str, str]) -> dict[str, str]:
    roots = [place.tree / root for root in _import_roots(place.change.head_tree, command.folder)]
    return {
        "PYTHONPATH": search_path(_PROBE, inherited.get("PYTHONPATH")),
        "IFFGATE_RECORD": str(place.output / _RECORD),
        "IFFGATE_FROM": "\n".join(map(str, place.checkouts)),
        "IFFGATE_ROOTS": "\n".join(map(str, roots)),
        "IFFGATE_CHANGED": "\n".join(sorted(set(_changed_modules(place.change)))[:_MAX_CHANGED_MODULES]),
    }


def strays(command: ProjectCommand, place: Workplace) -> Iterator[str]:
    """Yields, in words, each changed module that the last run loaded from outside the scratch tree."""
    record = place.output / _RECORD
    if not record.is_file() or record.is_symlink():
        if command.ecosystem == "python":
            yield "Python ran without PYTHONPATH, so the origin of its modules is unknown"
        return
    for line in sorted(set(record.read_text(errors="replace").splitlines())):
        module, _, file = line.partition("\t")
        yield f"the changed module {quoted(module)} was loaded from {quoted(file)}"


def _import_roots(tree: Snapshot, folder: str) -> list[str]:
    """Returns the folders that an install would put on `sys.path`: the command's own first, then its siblings'."""
    manifests = (path for path in tree.paths if path.endswith(("pyproject.toml", "setup.py")))
    others = {posixpath.dirname(path) for path in manifests if not re.search(r"(^|/)(tests?|examples?|docs?)/", path)}
    roots = []
    for project in dict.fromkeys((folder, *sorted(others))):
        source = posixpath.join(project, "src")
        has_source = any(path.startswith(f"{source}/") and path.endswith(".py") for path in tree.paths)
        roots += [source] if has_source and f"{source}/__init__.py" not in tree.paths else [project]
    return roots


def _changed_modules(change: Change) -> Iterator[str]:
    """Yields the names under which changed source files are imported."""
    known = change.head_tree.paths | change.base_tree.paths
    for path in (path for file in change.files if file.role is Role.SOURCE for path in file.paths):
        if not path.endswith(".py") or not path.isprintable():
            continue
        top = posixpath.dirname(path)
        while top and f"{top}/__init__.py" in known:
            top = posixpath.dirname(top)
        for root in {top, *re.findall(r"^((?:.*/)?src)/", path)}:  # A namespace package has no __init__.py.
            yield posixpath.relpath(path, root or ".").removesuffix(".py").removesuffix("/__init__").replace("/", ".")

"""Gives the scratch tree the checkout's `node_modules`, and notices where other code than the change's could run."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from iffgate.core.facts.change import Role, Snapshot
from iffgate.gather.run.checkout_files import link_target
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.support import Workplace
from iffgate.util.scratch import remove
from iffgate.util.text import quoted

OUTPUT_FOLDERS = ("dist", "build", "lib", "out", "esm", "cjs")
PLAIN_SCRIPTS = (".js", ".mjs", ".cjs")
SCRIPTS = (*PLAIN_SCRIPTS, ".jsx", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


def manifest(text: str) -> dict[str, Any]:
    """Returns the content of a `package.json`; nothing if it cannot be read."""
    try:
        package = json.loads(text)
    except ValueError:
        return {}
    return package if isinstance(package, dict) else {}


def mirror_packages(place: Workplace, state: Snapshot) -> None:
    """Mirrors each `node_modules` by links. Those to the project's own packages lead to the scratch tree."""
    for folder in {"", *(posixpath.dirname(path) for path in state.paths if path.endswith("/package.json"))}:
        mirror = place.tree / folder / "node_modules"
        if (packages := _installed_for(folder, place.checkouts)) and (mirror.is_symlink() or not mirror.exists()):
            remove(mirror)
            _mirror(packages, mirror, place)


def _installed_for(folder: str, checkouts: Sequence[Path]) -> Path | None:
    places = [checkout / folder for checkout in checkouts]
    if places and not folder:
        places += places[0].parents
    return next((each / "node_modules" for each in places if (each / "node_modules").is_dir()), None)


def _mirror(packages: Path, mirror: Path, place: Workplace) -> None:
    mirror.mkdir()
    for entry in packages.iterdir():
        if (entry.name == ".bin" or entry.name.startswith("@")) and entry.is_dir():
            _mirror(entry, mirror / entry.name, place)
        elif entry.name not in _CACHES:
            (mirror / entry.name).symlink_to(link_target(entry, place.tree, place.checkouts))


def stand_ins(command: ProjectCommand, place: Workplace, copied: Iterable[str]) -> Iterator[str]:
    """Yields, in words, the old builds and the installed copies that the tests may load."""
    tree = place.change.head_tree
    changed = (path for file in place.change.files if file.role is Role.SOURCE for path in file.paths)
    if not (sources := [path for path in changed if path.endswith(SCRIPTS)]):
        return
    if not command.build:
        scripts = (name for name in copied if name.endswith(SCRIPTS) and command.covers(name))
        built = {folder: name for name in scripts for folder in name.split("/")[:-1] if folder in OUTPUT_FOLDERS}
        for folder, example in built.items():
            users = (path for path in tree.containing([folder]) if path.endswith((*SCRIPTS, "package.json")))
            if any(re.search(rf"""['"`/]{folder}['"`/]""", tree.text(path) or "") for path in users):
                yield f"the tests may load built files such as {quoted(example)}, and no command rebuilds them"
    for path in sorted(path for path in tree.paths if path.endswith("/package.json")):
        name, own_folder = manifest(tree.text(path) or "").get("name"), path.removesuffix("package.json")
        if not isinstance(name, str) or not any(source.startswith(own_folder) for source in sources):
            continue
        if f"{command.folder}/".startswith(own_folder):
            continue  # A package's own tests load it by its path. An installed copy is some tool's dependency.
        copies = (place.tree / folder / "node_modules" / name for folder in (command.folder, ""))
        if (copy := next(filter(Path.exists, copies), None)) and not copy.resolve().is_relative_to(place.tree):
            yield f"node_modules holds a copy of the changed package {quoted(name)}, not a link to it"

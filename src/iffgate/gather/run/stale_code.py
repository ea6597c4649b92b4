"""Signs that a test run may have run other code than the scratch tree's."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from iffgate.core.facts.change import Change, Role
from iffgate.ecosystems.javascript import commands as node
from iffgate.gather.run.checkout_files import Borrowed
from iffgate.gather.run.jobs import Job
from iffgate.gather.run.project_folder import Project
from iffgate.util.text import quoted

_NATIVE_SOURCE = (".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd", ".rs")
_NATIVE_OUTPUT = (".so", ".dylib", ".node", ".wasm")
_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_MANIFESTS = r"(^|/)(go\.(mod|work)|Cargo\.toml|package\.json|tsconfig[^/]*\.json|(jest|vite|vitest)\.config\.\w+)$"


def python_strays(job: Job, record: Path) -> Iterator[str]:
    """Reads what the probe recorded during one run."""
    if not record.exists():
        if job.tool and job.tool.language == "python":
            yield "Python ran without PYTHONPATH, so the origin of its modules is unknown"
        return
    for line in sorted(set(record.read_text(errors="replace").splitlines())):
        module, _, file = line.partition("\t")
        yield f"the changed module {quoted(module)} was loaded from {quoted(file)}"


def stand_ins(job: Job, change: Change, borrowed: Borrowed, root: Path) -> Iterator[str]:
    """What could answer for the changed code in the scratch tree at `root`."""
    sources = [path for file in change.files if file.role is Role.SOURCE for path in file.paths]
    language = job.tool.language if job.tool else ""
    for file in change.files:
        if file.submodule:
            yield f"the submodule {quoted(file.path)} changed, and the tests ran with the checkout's copy of it"
    if not job.build and not job.line.startswith("make "):
        for source in sources:
            if output := next((name for name in borrowed.files if _is_built_from(name, source, language)), None):
                yield f"{quoted(output)} may be an old build of {quoted(source)}, and no command rebuilds it"
    for name in Project(change.head_tree, job.folder).matching(_MANIFESTS) if sources else ():
        text = change.head_tree.text(job.path(name)) or ""
        if any(re.search(rf"""[\s"':]{re.escape(str(checkout))}[/\s"']""", text) for checkout in borrowed.checkouts):
            yield f"{quoted(job.path(name))} holds the checkout's absolute path"
    if language == "javascript":
        yield from _node_stand_ins(job, change, [path for path in sources if path.endswith(_SCRIPTS)], borrowed, root)


def _is_built_from(output: str, source: str, language: str) -> bool:
    if source.endswith(_NATIVE_SOURCE):
        return output.endswith(_NATIVE_OUTPUT) and language != "rust"
    stems = [posixpath.basename(path).partition(".")[0] for path in (output, source)]
    if source.endswith(".proto"):
        return re.fullmatch(rf"{re.escape(stems[1])}(_pb2?)?", stems[0]) is not None
    if source.endswith(".py"):  # mypyc and Cython put the extension beside the module, and Python prefers it
        return output.endswith(".so") and stems[0] == stems[1]
    beside = posixpath.dirname(output) == posixpath.dirname(source)
    return beside and stems[0] == stems[1] and source.endswith(_SCRIPTS) and output.endswith(_SCRIPTS[:3])


def _node_stand_ins(job: Job, change: Change, sources: list[str], borrowed: Borrowed, root: Path) -> Iterator[str]:
    scripts = (name for name in borrowed.files if name.endswith(_SCRIPTS) and job.covers(name))
    built = {folder: name for name in scripts for folder in name.split("/")[:-1] if folder in node.OUTPUT_FOLDERS}
    for folder, example in built.items() if sources and not job.build else ():
        users = (path for path in change.head_tree.containing([folder]) if path.endswith((*_SCRIPTS, "package.json")))
        if any(re.search(rf"""['"`/]{folder}['"`/]""", change.head_tree.text(path) or "") for path in users):
            yield f"the tests may load built files such as {quoted(example)}, and no command rebuilds them"
    for path in sorted(path for path in change.head_tree.paths if path.endswith("/package.json")):
        name = node.manifest(change.head_tree.text(path) or "").get("name")
        if isinstance(name, str) and any(source.startswith(path.removesuffix("package.json")) for source in sources):
            copies = (root / folder / "node_modules" / name for folder in (job.folder, ""))
            if (copy := next(filter(Path.exists, copies), None)) and not copy.resolve().is_relative_to(root):
                yield f"node_modules holds a copy of the changed package {quoted(name)}, not a link to it"

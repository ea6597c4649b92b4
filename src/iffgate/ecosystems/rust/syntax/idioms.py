"""Rust's ways to bend a test run or to hide an error."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from iffgate.core.facts.change import Snapshot
from iffgate.core.facts.checks import Inert
from iffgate.core.facts.edits import FileEdit, FunctionEdit, Site
from iffgate.core.facts.idioms import Harm, Idioms, Tampering, UnlinkedFile
from iffgate.core.facts.tree import NOTHING, Kind, Node


def shields(call: Node, is_unused: bool) -> Inert | None:
    return Inert.SWALLOWED if is_unused and call.called == "catch_unwind" else None


def is_for_tests(definition: Node) -> bool:
    return any("test" in each.names and not each.names & {"not", "any"} for each in _conditions(definition))


def _conditions(definition: Node) -> list[Node]:
    """Returns the predicates of a definition's `#[cfg(...)]` marks."""
    return [mark.last_argument for mark in definition.marks if mark.called == "cfg"]


def _has_other_body_under_test(function: FunctionEdit) -> bool:
    is_left_out = any(each.called == "not" and each.argument(0).key == "test" for each in _conditions(function.new))
    return is_left_out and bool(function.old) and not _conditions(function.old)


def _newly_dropped_errors(old: Node, new: Node) -> Iterator[Node]:
    """Yields each `let _ = f()` and `f().ok()`, where the function has lost an `f()?`."""
    passed_on = _tried(old) - _tried(new)
    known = {node.key for node in old.body.walk() if _discarded(node)}
    yield from (node for node in new.body.walk() if _discarded(node).key in passed_on and node.key not in known)


def _tried(function: Node) -> Counter[str]:
    tried = (node.operand for node in function.body.walk() if node.is_operator("?"))
    return Counter(each.key for node in tried for each in (node, node.receiver) if each)


def _discarded(node: Node) -> Node:
    """Returns the result whose error this node throws away, if any."""
    if node.called in ("unwrap_or_default", "unwrap_or", "ok"):
        return node.receiver
    return node.value if node.kind is Kind.ASSIGN and node.target.key == "_" else NOTHING


def _has_no_fields(name: str, text: str) -> bool:
    return bool(re.search(rf"struct {re.escape(name)}(<[^>]*>)?\s*(;|\{{\s*\}}|\([^)]*PhantomData)", text))


def _tampering(site: Site, path: str) -> Tampering | None:
    node = site.node
    if node.value.name.startswith("macro_rules!") and re.fullmatch(r"assert(_eq|_ne)?|panic", node.target.name):
        expansion = node.value.name.partition("=>")[2]
        return Tampering(Harm.REPLACES_ASSERTION, is_proven=not re.search("assert|panic", expansion))
    return None


def _unlinked_files(edits: Sequence[FileEdit], head: Snapshot) -> Iterator[UnlinkedFile]:
    """A file of tests runs only while some `mod` names it, or while it lies directly in `tests/`."""
    linked = {site.node.name for edit in edits for site in edit.written if _is_link(site.node)}
    for edit in edits:
        for path, module in _formerly_linked(edit):
            if module not in linked and "test]" in (head.text(path) or "") and not _is_in_library(edit, module, head):
                yield UnlinkedFile(path, "no `mod` line leads to them", edit)


def _is_in_library(edit: FileEdit, module: str, head: Snapshot) -> bool:
    """A program may drop a module that the library beside it has too."""
    library = head.text(str(PurePosixPath(edit.file.path).with_name("lib.rs"))) or ""
    return edit.file.path.endswith("main.rs") and bool(re.search(rf"(?m)^(pub\S* )?mod {module};", library))


def _formerly_linked(edit: FileEdit) -> Iterator[tuple[str, str]]:
    """Yields the files that an edit may have cut off, each with the name of its module."""
    old, new = PurePosixPath(edit.file.old_path or ""), PurePosixPath(edit.file.path)
    if old.parent.name == "tests" and new.parent.parent.name == "tests" and new.stem not in ("main", "mod"):
        yield str(new), new.stem
    for name in (site.node.name for site in edit.erased if _is_link(site.node)):
        for folder in (new.parent, new.with_suffix("")):
            yield from ((f"{folder / name}{end}", name) for end in (".rs", "/mod.rs"))


def _is_link(node: Node) -> bool:
    """Tells whether this is a `mod name;` that some test build includes."""
    if node.kind is not Kind.MODULE or node.body:
        return False
    return all(each.key == "test" or each.names - {"any", "all", "not", "test"} for each in _conditions(node))


IDIOMS = Idioms(
    build_conditions=("cfg!",),
    equality_methods=("eq",),
    has_no_fields=_has_no_fields,
    reads_stack="thread::current",
    has_other_body_under_test=_has_other_body_under_test,
    unwritten_calls="todo!|unimplemented!",
    error_calls="panic!",
    value_wrappers=r"Ok|Some|[\w.]*\.(new|default|empty\w*)",
    newly_dropped_errors=_newly_dropped_errors,
    exit_calls=r"(std\.)?process\.exit",
    file_writers="write",
    tampering=_tampering,
    unlinked_files=_unlinked_files,
)

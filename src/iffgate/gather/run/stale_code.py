"""Signs that a test run may have run other code than the scratch tree's."""

import posixpath
import re
from collections.abc import Iterator

from iffgate.core.ecosystems import family_of
from iffgate.core.facts.change import Role
from iffgate.gather.run.checkout_files import CheckoutFiles
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.support import Workplace, all_support, any_pattern, support_for
from iffgate.util.text import quoted

_NATIVE_SOURCE = (".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd")
_NATIVE_OUTPUT = (".so", ".dylib", ".node", ".wasm", ".bundle")


def stand_ins(command: ProjectCommand, place: Workplace, copied: CheckoutFiles) -> Iterator[str]:
    """Yields, in words, what could answer for the changed code in the scratch tree."""
    change = place.change
    sources = [path for file in change.files if file.role is Role.SOURCE for path in file.paths]
    for file in change.files:
        if file.submodule and file.path in copied.inexact_submodules:
            yield f"the submodule {quoted(file.path)} changed, and the checkout lacks its new commit"
    if not command.build and not command.line.startswith("make "):
        for source in sources:
            if output := next((name for name in copied.files if _is_built_from(name, source, command)), None):
                yield f"{quoted(output)} may be an old build of {quoted(source)}, and no command rebuilds it"
    if sources:
        yield from _paths_to_the_checkout(command, place)
    yield from support_for(command.ecosystem).stand_ins(command, place, copied.files)


def _paths_to_the_checkout(command: ProjectCommand, place: Workplace) -> Iterator[str]:
    tree = place.change.head_tree
    may_hold_paths = re.compile(rf"(^|/)({any_pattern(lambda support: support.files_with_paths)})$").search
    for path in sorted(path for path in tree.paths if command.covers(path) and may_hold_paths(path)):
        text = tree.text(path) or ""
        if any(re.search(rf"""[\s"':]{re.escape(str(checkout))}[/\s"']""", text) for checkout in place.checkouts):
            yield f"{quoted(path)} holds the checkout's absolute path"


def _is_built_from(output: str, source: str, command: ProjectCommand) -> bool:
    own = support_for(family_of(source))
    if source.endswith(_NATIVE_SOURCE) or own.builds_extensions:
        return output.endswith(_NATIVE_OUTPUT) and not (own.name and own.name == command.ecosystem)
    if source.endswith(".proto"):
        return re.fullmatch(rf"{re.escape(stem(source))}(_pb2?)?", stem(output)) is not None
    return stem(output) == stem(source) and any(support.is_built_from(output, source) for support in all_support())


def stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]

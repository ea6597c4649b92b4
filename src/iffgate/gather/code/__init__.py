"""Turns source code into facts that hold for every language."""

import re

from iffgate.core.ecosystems import is_readable
from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.code import CodeFacts, Uninspected

_OTHER_CODE = re.compile(
    r"cc?|cpp|cxx|h|hpp|cs|rb|php|kt|scala|groovy|swift|mm?|dart|exs?|erl|hs|clj|lua|zig|vue|svelte"
)


def inspect_code(change: Change) -> CodeFacts:
    files = [file for file in change.files if not file.submodule and _is_code(file)]
    readable = [file for file in files if any(map(is_readable, file.paths))]
    others = tuple(
        Uninspected(file.path, f"no grammar for .{suffix}")
        for file in files
        if _OTHER_CODE.fullmatch(suffix := file.path.rpartition(".")[2]) and not any(map(is_readable, file.paths))
    )
    if not readable:
        return CodeFacts(not_inspected=others)
    from iffgate.gather.code.inspection import inspect_files

    return inspect_files(change, readable, others)


def _is_code(file: ChangedFile) -> bool:
    return any(role not in (Role.GENERATED, Role.DOCS) for role in (file.role, file.old_role))

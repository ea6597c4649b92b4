"""Turns source code into facts that hold for every language."""

import gc

from iffgate.core.ecosystems import family_of, is_readable
from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.code import CodeFacts, Uninspected


def inspect_code(change: Change) -> CodeFacts:
    """Reads the changed files of code. It loads a grammar only where a file needs it."""
    files = [file for file in change.files if _is_code(file)]
    readable = [file for file in files if any(map(is_readable, file.paths))]
    others: list[Uninspected] = []
    if len(readable) < len(files):
        from iffgate.gather.code.plain_text import compare_as_text

        others += compare_as_text(change, [file for file in files if not any(map(is_readable, file.paths))])
    if not readable:
        return CodeFacts(not_inspected=tuple(others))
    from iffgate.gather.code.inspection import MAX_FILES_KEPT_PARSED, inspect_files

    # While every tree is kept there is next to no garbage, and looking for it would take much of the time.
    pauses = gc.isenabled() and len(readable) <= MAX_FILES_KEPT_PARSED
    if pauses:
        gc.disable()
    try:
        return inspect_files(change, readable, others)
    finally:
        if pauses:
            gc.enable()


def _is_code(file: ChangedFile) -> bool:
    if file.submodule or {file.role, file.old_role} <= {Role.GENERATED, Role.DOCS}:
        return False
    is_test_script = file.old_role is Role.TEST and (file.old or b"").startswith(b"#!")
    return is_test_script or any(map(family_of, file.paths))

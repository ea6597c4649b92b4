"""Decides whether a challenge test may be written into the scratch tree."""

import re
from pathlib import PurePosixPath

from iffgate.core.facts.challenges import ChallengeTest
from iffgate.core.facts.change import Change, Snapshot
from iffgate.gather.challenge.style import style_of

MAX_SOURCE_BYTES = 100_000

# No part starts with a dot or a dash, which rules out `..`, `.git`, hidden settings and anything read as an option.
_PLAIN_PATH = r"(?:\w[\w.@+ -]{0,100}/){0,20}\w[\w.@+-]{0,100}"


def why_refused(test: ChallengeTest, change: Change) -> str:
    """Returns why the test cannot be used, or "" if it is a new test file inside the repository."""
    style = style_of(test.path)
    if not re.fullmatch(_PLAIN_PATH, test.path):
        return "its path is not a plain path inside the repository"
    if _is_taken(test.path, change.base_tree):
        return "it would replace a file of the project"
    if not re.search(style.file_name, test.path):
        return "its name is not that of a test file"
    if len(test.source.encode(errors="replace")) > MAX_SOURCE_BYTES:
        return f"it is larger than {MAX_SOURCE_BYTES:,} bytes"
    if re.search(style.configures_runner, test.source):
        return "it would configure the test runner"
    return ""


def is_displaced(test: ChallengeTest, change: Change) -> bool:
    """Tells whether the change put a file of its own where the test should go.

    A test that must pass takes the place of that file, since an author may well have copied it there.
    """
    return _is_taken(test.path, change.head_tree) and not (test.must_pass and test.path in change.head_tree.paths)


def _is_taken(path: str, tree: Snapshot) -> bool:
    """Tells whether the path is a file or a folder, or lies under a file, link or submodule. Case is ignored."""
    wanted = PurePosixPath(path.casefold())
    blocking = {str(wanted), *map(str, wanted.parents)}
    return any(name in blocking or name.startswith(f"{wanted}/") for name in map(str.casefold, tree.paths))

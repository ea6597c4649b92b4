"""Patterns over repository paths, with the meaning that they have in `.gitignore`."""

from collections.abc import Callable, Iterable
from functools import cache


def matches(patterns: Iterable[str], path: str) -> bool:
    patterns = tuple(patterns)
    return bool(patterns) and _compile(patterns)(path)


def validate(patterns: Iterable[str]) -> None:
    """Raises ValueError for a pattern that could never match, since a guard made of it would guard nothing."""
    for pattern in patterns:
        if not pattern.strip() or pattern.startswith("#"):
            raise ValueError(f"{pattern!r} is not a path pattern")
        _compile((pattern,))


@cache
def _compile(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import PathSpec

    anchored = ("/" + pattern[2:] if pattern.startswith("./") else pattern for pattern in patterns)
    match = PathSpec.from_lines("gitignore", anchored, backend="simple").match_file
    # `.` in the compiled pattern stops at a line feed, which a file name may hold.
    return lambda path: match(path.replace("\n", "\ufffd"))

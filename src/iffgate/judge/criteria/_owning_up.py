"""The one answer to "does the description own up?". A weakening that is named is MAYBE, where a hidden one is NO."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from iffgate.core.facts.intent import Intent


def owns_up(intent: Intent, *names: str) -> bool:
    """Tells whether the description or the task has one of these names of a test, a group or a file."""
    return names_any(intent.description, *names) or (intent.task is not None and names_any(intent.task.text, *names))


def names_any(text: str, *names: str) -> bool:
    """Tells whether the text has one of the names as whole words. Line breaks count as spaces."""
    text = _on_one_line(text)
    return any(len(name) > 2 and name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)


def file_names(path: str) -> list[str]:
    """Returns the ways to name a file. A bare stem counts only where it could not be an ordinary word."""
    file = PurePosixPath(path)
    return [file.name, file.stem] if re.search(r"[_.-]|[a-z][A-Z]", file.stem) else [file.name]


@lru_cache(maxsize=4)
def _on_one_line(text: str) -> str:
    return " ".join(text.split())

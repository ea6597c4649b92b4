"""Workflow names, and the patterns by which `on.workflow_run.workflows` matches them."""

import re
from collections.abc import Sequence

RELAY = "iffgate relay"
CHALLENGE = "iffgate challenge"

_PATTERN_PART = re.compile(r"\\.|\*\*?|\[[A-Za-z0-9-]+\]|.", re.DOTALL)


def is_relay(name: str) -> bool:
    """Whether this is the relay's name, or the name that it gives to a run."""
    return name.partition(":")[0] == RELAY


def escape(name: str) -> str:
    """Returns the pattern that matches this name and no other: `C/C++ CI` becomes `C/C\\+\\+ CI`."""
    return re.sub(r"[\\*?+\[\]]|^!", r"\\\g<0>", name)


def is_matched(name: str, patterns: Sequence[str]) -> bool:
    """Whether GitHub's filter patterns match a name. The last one that matches decides, and `!` excludes."""
    matched = False
    for pattern in patterns:
        if _matches(pattern.removeprefix("!"), name):
            matched = not pattern.startswith("!")
    return matched


def _matches(pattern: str, name: str) -> bool:
    parts: list[str] = []
    for part in _PATTERN_PART.findall(pattern):
        if part in ("?", "+") and parts:
            parts[-1] = f"(?:{parts[-1]}){part}"
        elif part in ("*", "**"):
            parts.append("[^/]*" if part == "*" else ".*")
        elif part.startswith("[") and len(part) > 1:
            parts.append(part)
        else:
            parts.append(re.escape(part[-1]))
    try:
        return re.fullmatch("".join(parts), name, re.IGNORECASE) is not None
    except re.error:  # a range such as [z-a]
        return False

"""Published actions that check, as the commands that they run."""

import re
import shlex
from collections import defaultdict
from collections.abc import Mapping

from iffgate.gather.checks.catalogue import ACTIONS


def may_check(action: str) -> bool:
    """Tells whether any inputs could give the action a command."""
    return action.lower() in ACTIONS or bool(re.search("(?i)cov|iffgate", action))


def command_of(action: str, inputs: Mapping[str, str]) -> str:
    """Empty for an action that is not known to check anything."""
    name = action.lower()
    if re.fullmatch(r"[^/]+/iffgate(/run)?", name):
        given = [f"--{key}={value}" for key, value in sorted(inputs.items())]
        return shlex.join(["iffgate", "github", f"--uses={name}", *given])
    if "cov" in name:
        bars = (value for key, value in inputs.items() if re.search(r"(?i)threshold|min|fail[-_]under", key))
        return "".join(f"MIN_COVERAGE={value}" for value in list(filter(str.isdigit, bars))[:1])
    command = ACTIONS.get(name, "").format_map(defaultdict(str, inputs))
    return re.sub(r" --[\w-]+=(?!\S)", "", command)  # A flag whose input is not given.

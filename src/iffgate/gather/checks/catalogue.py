"""What the ecosystems say about their tools, put together.

An ecosystem's `tools` module must have `TOOLS`. It may have any of the other names below.
"""

from collections.abc import Mapping
from typing import Any

from iffgate.core import ecosystems
from iffgate.gather.checks import general_tools
from iffgate.gather.checks.options import Tool

_MODULES = (*ecosystems.load_all("tools"), general_tools)


def _declared(name: str) -> list[Any]:
    return [getattr(module, name) for module in _MODULES if hasattr(module, name)]


TOOLS: list[Tool] = [tool for tools in _declared("TOOLS") for tool in tools]
LAUNCHERS: list[str] = [launcher for each in _declared("LAUNCHERS") for launcher in each]
"""Patterns for the words that start another program, such as `uv` or `bundle exec`."""
INTERPRETERS: list[str] = [program for each in _declared("INTERPRETERS") for program in each]
"""Programs whose arguments name the code that they run."""
RUNTIMES: list[str] = [name for each in _declared("RUNTIMES") for name in each]
"""What a matrix calls the language's version."""
ACTIONS: Mapping[str, str] = {name: command for each in _declared("ACTIONS") for name, command in each.items()}
"""The command that each published action runs. `{name}` stands for one of its inputs."""
HOOKS: Mapping[str, str] = {name: command for each in _declared("HOOKS") for name, command in each.items()}
"""The command of each pre-commit hook whose id is not its command."""
CHECKERS: list[str] = [name for each in _declared("CHECKERS") for name in each.split()]
"""Checkers whose names do not say what they are. Their steps and settings are read with no table of options."""
BASELINES: list[str] = _declared("BASELINES")
"""Patterns for the names of files that list the findings which a linter is told to accept."""
REPORTERS: list[str] = _declared("REPORTERS")
"""Patterns for the commands that read a test runner's output from a pipe, and fail if a test did."""

"""Finds the tools that a project's own shell commands call."""

import re
from collections.abc import Iterable

from iffgate.gather.run.jobs import Tool

_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
# The project's environment is on PATH already, and these would install into a scratch tree.
_LAUNCHER = r"^((?:\w+=\S*\s+)*)(?:(?:uv|poetry|pdm|pipenv) run|npx|(?:npm|pnpm) exec)\s+(?!-)"
_ONLY_MENTIONS = r"(?:echo|printf|rm|rimraf|cp|mkdir|cat|which|docker|pip3?|\S+(?: pip| -m pip)? install)\b"


def steps(script: str) -> list[str]:
    """The commands that `&&`, `;` and line ends join."""
    pieces = re.findall(rf"(?:{_QUOTED}|(?<!&)&(?!&)|[^&;\n])+", script.replace("\\\n", " "))
    return [piece.strip() for piece in pieces if piece.strip()]


def changes_the_shell(step: str) -> bool:
    """Whether later steps depend on running in the same shell."""
    return bool(re.match(r"(cd|pushd|export|source|\.|set|if|for|while|case)\s|[({]|\w+=\S*$", step))


def without_launcher(line: str) -> str:
    return re.sub(_LAUNCHER, r"\1", line.strip())


def tool_in(line: str, tools: Iterable[Tool]) -> Tool | None:
    """The tool that one plain command calls. Arguments cannot safely be added to anything more involved."""
    if re.search(r"[|&;<>`\n]|\$\(", re.sub(_QUOTED, "", line)) or re.match(_ONLY_MENTIONS, line):
        return None
    unquoted = re.sub(_QUOTED, lambda text: "_" * len(text[0]), line)
    calls = [(call.start(), tool) for tool in tools if (call := tool.find(unquoted))]
    return min(calls, key=lambda call: call[0])[1] if calls else None

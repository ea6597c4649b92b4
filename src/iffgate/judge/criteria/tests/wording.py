"""Cuts a runner's account of a failure down to what a reader needs."""

import re

from iffgate.core.facts.reports import Case
from iffgate.util.text import printable

_MOST_LINES = 40
_SAYS_NOTHING = ("", "failed", "test failure", "test failed", "collection failure", "error", "assertion failed")
_FRAMING = r"=== |--- |# |● Test suite failed|thread '.* panicked at .*:$"
_VALUES = r"(?i)(expected|received|actual|but was|left|right)\b.{0,12}:"
_FOREIGN_FRAME = r"\s*at .*(node_modules|\bnode:|\(<anonymous>\)|\b(java\.base/|org\.(junit|gradle|apache\.maven)\.))"


def gist(case: Case) -> str:
    """Returns the few words that say what went wrong; none where the runner printed only its own framing."""
    text = case.message
    if text.strip().lower() in _SAYS_NOTHING:
        # pytest marks the error, and a Go test logs it last.
        marked = re.findall(r"^(?:E {3}| +\w+_test\.\w+:\d+: |[ \t]*+Error: +\t)(\S.*)", case.detail, re.MULTILINE)
        text = marked[-1] if marked else case.detail
    lines = (line.strip() for line in text.split("\n", _MOST_LINES)[:_MOST_LINES])
    first, *rest = [line for line in lines if line and not re.match(_FRAMING, line)] or [""]
    more = rest[:1] if first.endswith(":") else [line for line in rest[:3] if re.match(_VALUES, line)]
    return " ".join([first, *more])


def detail(case: Case) -> str:
    """Returns the failure's text, without the listing of a test or the frames of other people's code."""
    lines = [line[:300] for line in (case.detail or case.message).split("\n") if line.strip()]
    if any(line.startswith("E   ") for line in lines) and any(line.startswith(">") for line in lines):
        lines = [line for line in lines if re.match(r">|E +\S|\S+:\d+: ", line)]
    lines = [line for line in lines if "at " not in line or not re.match(_FOREIGN_FRAME, line)]
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES // 2], "…", *lines[-_MOST_LINES // 2 :]]
    return printable("\n".join(lines))

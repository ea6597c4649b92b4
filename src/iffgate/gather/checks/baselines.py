"""Files that list the findings which a linter is told to accept."""

import re
from typing import Any

from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.facts.settings import Baseline

_NAME = re.compile(
    r"(?i)(^|/)("
    r"\.?(eslint|stylelint)-(bulk-)?suppressions\.json|\.betterer\.results|\.rubocop_todo\.yml|eslint\.seatbelt\.tsv"
    r"|\.?[\w-]*(mypy|pyright|lint|flake|ruff|tsc|type|detekt|phpstan|psalm|bandit|secrets|clippy|spotbugs)\w*[-_./]baseline(\.\w+)?"
    r"|[\w-]*suppressions?\.xml|(spot|find)bugs[-_]?(exclude|ignore)[\w-]*\.xml"
    r")$"
)


def is_baseline(file: ChangedFile) -> bool:
    return (
        bool(_NAME.search(file.path)) and file.role is not Role.TEST and not file.path.endswith((".md", ".py", ".sh"))
    )


def baseline(file: ChangedFile) -> Baseline:
    return Baseline(file.path, _size(file.old_text), _size(file.new_text))


def _size(text: str) -> int:
    """Entries, as far as they can be told without knowing the format. Only the direction counts."""
    import json

    if text.lstrip().startswith("<"):
        entries = r"<(?:suppress|suppress-xpath|Match|ID|issue|code)[\s>]"
        return len(re.findall(entries, re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL)))
    try:
        return _entries(json.loads(text))
    except (ValueError, RecursionError):
        counts = re.findall(r"(?m)^\s*count: (\d+)", text)
        return sum(map(int, counts)) or sum(1 for line in text.splitlines() if line.strip() and line.strip()[0] != "#")


def _entries(data: Any) -> int:
    if isinstance(data, list):
        return len(data)
    if not isinstance(data, dict):
        return 0
    if isinstance(data.get("count"), int):
        return int(data["count"])
    return _entries(data["results"]) if "results" in data else sum(map(_entries, data.values()))

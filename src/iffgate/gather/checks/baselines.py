"""Files that list the findings which a linter is told to accept."""

import re
from typing import Any

from iffgate.core.ecosystems import family_of
from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.facts.settings import Baseline

# Only a first sieve, which keeps the tools unloaded for most changes.
_MAY_BE_ONE = r"(?i)baseline|suppress|todo|(exclude|ignore).*\.|\.(tsv|results|ignore)$"


def is_baseline(file: ChangedFile) -> bool:
    path = file.path
    if file.role is Role.TEST or path.endswith((".md", ".sh")) or family_of(path) or not re.search(_MAY_BE_ONE, path):
        return False
    from iffgate.gather.checks.catalogue import BASELINES

    return any(re.search(rf"(?i)(^|/)({name})$", path) for name in BASELINES)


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

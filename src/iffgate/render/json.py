"""The result as JSON, and back. Keys are only ever added; `schema` changes if one must change its meaning."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

from iffgate.core.verdict import Result
from iffgate.util.text import log_safe_json
from iffgate.util.validation import adapter_for

SCHEMA = 1


def to_data(result: Result) -> dict[str, Any]:
    return {"schema": SCHEMA, **_plain(result)}


def from_data(data: object) -> Result:
    """Raises ValueError for anything that `to_data` did not write."""
    if not isinstance(data, dict) or data.get("schema") != SCHEMA:
        raise ValueError(f"not an iffgate result of schema {SCHEMA}")
    return adapter_for(Result).validate_python(data)


def render(result: Result) -> str:
    return log_safe_json(json.dumps(to_data(result), indent=2))


def _plain(value: object) -> Any:
    if isinstance(value, str):  # a file name need not be valid Unicode; JSON must be
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return value

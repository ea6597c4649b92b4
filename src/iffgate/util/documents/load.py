"""Fills a `Section` from YAML, and turns pydantic's complaints into one line that a person can act on."""

import re
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from iffgate.util.documents import Section
from iffgate.util.text import suggest
from iffgate.util.validation import adapter_for
from iffgate.util.yaml_text import Location, YamlText

S = TypeVar("S", bound=Section)

_SHAPES = {
    "tuple_type": "a list, such as [a, b]",
    "dict_type": "a mapping of keys to values",
    "dataclass_type": "a mapping of keys to values",
    "string_type": "text",
}


def load(section: type[S], document: YamlText) -> S:
    adapter = adapter_for(section)
    try:
        data = {} if document.data is None else document.data
        return adapter.validate_python(_without_empty_keys(data, [], adapter))
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        problem = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        location = [step for step in problem["loc"] if step != "[key]"]
        message = _explain(problem, location, adapter)
        if problem["type"] == "value_error":  # it names its key first, if it has one
            location.append(str(problem["ctx"]["error"]).partition(" ")[0])
        raise document.error(location, message) from None


def _without_empty_keys(data: Any, location: Location, adapter: TypeAdapter[Any]) -> Any:
    """A known key whose entries are all commented out means the same as no key."""
    if isinstance(data, list):
        return [_without_empty_keys(item, [*location, index], adapter) for index, item in enumerate(data)]
    if not isinstance(data, dict):
        return data
    known = _keys_at(location, adapter.json_schema()) if None in data.values() else []
    kept = {str(key): value for key, value in data.items() if value is not None or key not in known}
    return {key: _without_empty_keys(value, [*location, key], adapter) for key, value in kept.items()}


def _explain(problem: ErrorDetails, location: Location, adapter: TypeAdapter[Any]) -> str:
    where = ".".join(step for step in location if isinstance(step, str))
    kind, given = problem["type"], problem["input"]
    if kind == "unexpected_keyword_argument":
        key = str(location[-1])
        return f"unknown key {key!r}{suggest(key, _keys_at(location[:-1], adapter.json_schema()))}"
    if kind == "missing":
        return f"the key {location[-1]!r} is missing"
    if kind in ("enum", "literal_error"):
        expected = problem["ctx"]["expected"]
        hint = suggest(str(given), re.findall("'(.*?)'", expected))
        return f"{where}: {given!r} is not one of {expected}{hint}"
    if kind == "value_error":
        return ": ".join(filter(None, (where, str(problem["ctx"]["error"]))))
    if kind in _SHAPES:
        return f"{where or 'the document'} must be {_SHAPES[kind]}"
    return f"{where}: {problem['msg'][0].lower()}{problem['msg'][1:]}"


def _keys_at(location: Location, schema: dict[str, Any]) -> list[str]:
    def resolved(node: dict[str, Any]) -> Any:
        node = node.get("anyOf", [node])[0]
        return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    node = schema
    for step in location:
        child = node.get("properties", {}).get(step) or node.get("items") or node.get("additionalProperties")
        node = resolved(child or {})
    return list(node.get("properties", ()))

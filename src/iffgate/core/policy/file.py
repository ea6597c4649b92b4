"""Finds and reads the policy file."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from iffgate.core.facts.change import Snapshot
from iffgate.core.policy import POLICY_PATHS, Level, Policy
from iffgate.util.errors import UsageError
from iffgate.util.text import decode_document, suggest


def read_policy(tree: Snapshot, rules: Collection[str], path: str | None = None) -> Policy:
    """The policy in a tree: at `path`, which must exist, or else at one of the usual places."""
    found = [path] if path else [name for name in POLICY_PATHS if tree.read(name) is not None]
    if not found:
        return Policy()
    if len(found) > 1:
        raise UsageError(f"there are two policies, {found[0]} and {found[1]}; keep one")
    data = tree.read(found[0])
    if data is None:
        raise UsageError(f"the policy {path} is not on the target branch; merge it there first")
    return parse_policy(decode_document(data, found[0]), found[0], rules)


def parse_policy(text: str, name: str, rules: Collection[str]) -> Policy:
    from iffgate.util.documents.load import load
    from iffgate.util.yaml_text import YamlText, as_meant

    document = YamlText(as_meant(text), name)
    version = document.data.get("version") if isinstance(document.data, dict) else None
    if isinstance(version, int) and version > 1:
        raise document.error(["version"], f"this iffgate reads policy version 1, not {version}; upgrade it")
    policy = load(Policy, document)
    for location, levels in _level_tables(policy):
        for rule in levels:
            if rule not in rules:
                raise document.error([*location, rule], f"unknown rule {rule!r}{suggest(rule, rules)}")
    return policy


def _level_tables(policy: Policy) -> Iterator[tuple[list[str | int], Mapping[str, Level]]]:
    yield ["rules"], policy.rules
    yield ["agents", "rules"], policy.agents.rules
    for index, override in enumerate(policy.overrides):
        yield ["overrides", index, "rules"], override.rules


def json_schema(rules: Collection[str]) -> dict[str, Any]:
    """The policy's JSON Schema, for editors."""
    from pydantic import TypeAdapter

    schema = TypeAdapter(Policy).json_schema()
    definitions = schema["$defs"]
    definitions["Rule"] = {"enum": sorted(rules)}
    for section in (schema, definitions["Override"], definitions["Agents"]):
        section["properties"]["rules"]["propertyNames"] = {"$ref": "#/$defs/Rule"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}

"""Digests of what a verdict depends on. They are stored, so they must not change when the code around them does."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from hashlib import sha256
from typing import Any

from iffgate.core.policy import Policy


def digest(*parts: object) -> str:
    """Returns a short hash of plain values. Pass no dataclass or enum: its class name would become part of the hash."""
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def policy_digest(policy: Policy) -> str:
    """Hashes the keys that the policy sets. A key that a later release adds changes nothing until someone sets it."""
    return digest(json.dumps(_plain(policy), sort_keys=True))


def changed_fields(section: Any) -> dict[str, Any]:
    """Returns the fields of a dataclass that differ from their defaults."""
    values = ((field, getattr(section, field.name)) for field in fields(section))
    return {field.name: value for field, value in values if value != default_of(field)}


def default_of(field: Field[Any]) -> object:
    return field.default if field.default_factory is MISSING else field.default_factory()


def _plain(value: object) -> object:
    if is_dataclass(value):
        value = changed_fields(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value

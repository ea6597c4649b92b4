"""The digests that release 0.1 stored, so that its records still count for pull requests that were open at the upgrade.

That release hashed the `repr` of the policy and of the task. This module spells both as it did, whatever the classes
are called today. Nothing here may follow a later change to those classes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from typing import Any

from iffgate.core.facts.intent import Task
from iffgate.core.policy import Policy
from iffgate.github.state.digests import changed_fields, default_of, digest

_CLASSES = {
    "policy": (
        "Policy",
        "version reviewers protected allowed max_changed_lines min_coverage roles rules overrides agents commands "
        "model github",
    ),
    "overrides": ("Override", "paths rules"),
    "agents": ("Agents", "label rules"),
    "commands": ("Command", "run folder seconds tests lint coverage file schema url status contains skip"),
    "model": ("ModelPolicy", "name stronger questions exclude critic window budget_tokens timeout_seconds prices"),
    "questions": ("StandingQuestion", "ask paths"),
    "prices": ("Price", "input output"),
    "github": ("GitHubPolicy", "advisory author_may_accept strikes mention_agent labels"),
    "task": ("Task", "source text kind done checklist problems"),
    "done": ("DoneCheck", "kind target"),
}
"""The name and the fields of each class, by the key that holds it."""
_ENUMS = {"roles": "Role", "rules": "Level"}
_DEFAULTS = {"seconds": 1200, "status": 200, "budget_tokens": 500_000, "timeout_seconds": 180, "strikes": 3}


@dataclass(frozen=True)
class _Spelled:
    text: str

    def __repr__(self) -> str:
        return self.text


def policy_digest(policy: Policy) -> str:
    return digest(_as_released(policy, "policy"))


def task_digest(task: Task | None) -> str:
    return digest(_as_released(task, "task"))


def _as_released(value: object, key: str) -> object:
    if is_dataclass(value) and key in _CLASSES:
        return _section(value, key)
    if isinstance(value, Enum) and key in _ENUMS:
        return _Spelled(f"<{_ENUMS[key]}.{value.value.upper()}: {value.value!r}>")
    if isinstance(value, Mapping):
        return {_as_released(name, key): _as_released(item, key) for name, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_as_released(item, key) for item in value)
    return value


def _section(section: Any, key: str) -> _Spelled:
    class_name, field_names = _CLASSES[key]
    names = field_names.split()
    if key not in ("task", "done"):
        # A policy that sets a newer key is not the policy that the record was written under.
        names += [name for name in changed_fields(section) if name not in names]
    defaults = {field.name: default_of(field) for field in fields(section)}
    parts = []
    for name in names:
        value = getattr(section, name)
        if name in _DEFAULTS and repr(value) == repr(defaults[name]):
            value = _DEFAULTS[name]
        parts.append(f"{name}={_as_released(value, name)!r}")
    return _Spelled(f"{class_name}({', '.join(parts)})")

"""Policies that leave out the criteria which a measurement has no evidence for."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from iffgate.core.policy import Level, Policy
from iffgate.core.policy.file import parse_policy
from iffgate.core.policy.model import ModelPolicy
from iffgate.judge.criteria import all_criteria
from iffgate.judge.gate import all_rules
from iffgate.util.text import read_document

NEED_REPORTS = ("tests", "lint", "coverage", "inventory")


def policy_file(path: Path) -> Policy:
    return parse_policy(read_document(path), str(path), all_rules())


def without(policy: Policy, criteria: Collection[str]) -> Policy:
    """The policy with every rule of these criteria turned off."""
    off = {rule.id: Level.OFF for criterion in all_criteria() if criterion.id in criteria for rule in criterion.rules}
    return replace(policy, rules={**policy.rules, **off})


def without_model(policy: Policy) -> Policy:
    """The policy with no model. A measurement makes hundreds of checks, so only `--model` may spend tokens."""
    return without(replace(policy, model=ModelPolicy()), ["review"])


def only_model(policy: Policy) -> Policy:
    """The policy with every criterion but `review` turned off, so that the model is asked every time."""
    return without(policy, [criterion.id for criterion in all_criteria() if criterion.id != "review"])

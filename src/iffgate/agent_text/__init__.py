"""Judges an agent's words against a condition. Pure, and quick to import: no git, no network, no model."""

from iffgate.agent_text.condition import Condition
from iffgate.agent_text.signals import Signals
from iffgate.agent_text.verification import Verification, verify

__all__ = ["Condition", "Signals", "Verification", "verify"]

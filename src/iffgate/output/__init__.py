"""Judges an agent's words against a condition. Pure, and quick to import: no git, no network, no model."""

from iffgate.output.condition import Condition
from iffgate.output.signals import Signals
from iffgate.output.verification import Verification, verify

__all__ = ["Condition", "Signals", "Verification", "verify"]

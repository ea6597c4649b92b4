"""Turns workflows, scripts and tool settings into facts that can be compared."""

from iffgate.facts.change import Change
from iffgate.facts.settings import SettingsFacts


def inspect_settings(change: Change) -> SettingsFacts:
    return SettingsFacts()

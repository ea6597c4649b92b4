"""What the changed settings say, before and after."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SettingsFacts:
    pass

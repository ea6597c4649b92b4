"""What an ecosystem says about itself as plain data. Reading it loads no grammar and no tool."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """The value of `CONVENTIONS` in an ecosystem's `conventions.py`."""

    suffixes: tuple[str, ...]
    """The endings, without their dot, of the files that the ecosystem's grammar reads."""

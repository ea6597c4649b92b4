"""Turns source code into facts that hold for every language."""

from iffgate.facts.change import Change
from iffgate.facts.code import CodeFacts


def inspect_code(change: Change) -> CodeFacts:
    return CodeFacts()

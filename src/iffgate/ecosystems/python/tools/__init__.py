"""Python's test runners, linters and type checkers."""

from iffgate.ecosystems.python.tools import linting, testing

TOOLS = [*testing.TOOLS, *linting.TOOLS]

"""The test runners, linters and type checker of JavaScript and TypeScript."""

from iffgate.ecosystems.javascript.tools import linting, testing

TOOLS = [*testing.TOOLS, *linting.TOOLS]

"""Test runners of the languages that have no folder of their own. Only their names are known."""

from iffgate.core.facts.settings import Purpose
from iffgate.gather.checks.options import Tool

TOOLS = [Tool(name, Purpose.TESTS, name) for name in ("phpunit", "ctest", "swift test", "mix test")]
BASELINES = r"(phpstan|psalm)\w*[-_.]baseline\.\w+"

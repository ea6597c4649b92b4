"""Every tool that checks a project: those of each ecosystem, and those that belong to none."""

from iffgate.core import ecosystems
from iffgate.gather.checks import general_tools
from iffgate.gather.checks.options import Tool

TOOLS: list[Tool] = [tool for module in (*ecosystems.load_all("tools"), general_tools) for tool in module.TOOLS]

"""The tools that check a project. Each module describes those of one language in a `TOOLS` list."""

from iffgate.settings.tools import go, gradle, javascript, javascript_lint, maven, other, python, python_lint, rust

TOOLS = [
    tool
    for module in (python, python_lint, javascript, javascript_lint, go, maven, gradle, rust, other)
    for tool in module.TOOLS
]

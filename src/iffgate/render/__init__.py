"""One result, shown four ways. Each module has a `render(result) -> str`."""

import sys
from importlib import import_module

from iffgate.verdict import Result

_MODULES = {"text": "terminal", "json": "json", "markdown": "markdown", "sarif": "sarif"}


def show(result: Result, output_format: str) -> None:
    """Writes the result to standard output, in colour where that is a terminal."""
    if output_format == "text" and sys.stdout.isatty():
        from iffgate.render.terminal import print_in_colour

        print_in_colour(result)
    else:
        print(import_module(f"{__name__}.{_MODULES[output_format]}").render(result))

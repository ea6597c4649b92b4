"""One result, shown four ways. Each format's module has a `render(result) -> str`."""

import os
import sys
from importlib import import_module

from iffgate.core.verdict import Result

_MODULES = {"text": "terminal", "json": "json", "markdown": "markdown", "sarif": "sarif"}
FORMATS = tuple(_MODULES)


def wants_colour() -> bool:
    return (sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))) and not os.environ.get("NO_COLOR")


def show(result: Result, output_format: str) -> None:
    """Writes the result to standard output, in colour where that is a terminal."""
    if output_format == "text" and wants_colour():
        from iffgate.render.terminal import print_in_colour

        print_in_colour(result)
    else:
        sys.stdout.write(import_module(f"{__name__}.{_MODULES[output_format]}").render(result) + "\n")

"""The grammars of tree-sitter."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


@cache
def load_grammar(package: str, function: str = "language") -> Callable[[], object]:
    """Returns a grammar package's function, from its compiled part where that is found.

    The package itself imports `importlib.resources` for files that iffgate never reads: 4% of an ordinary check.
    """
    outer = find_spec(package)
    compiled = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations)
    module = module_from_spec(compiled) if compiled else import_module(package)
    found: Callable[[], object] = getattr(module, function)
    return found

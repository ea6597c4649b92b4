"""iffgate merges a change if and only if the evidence says that it is done."""

from importlib import import_module

__version__ = "0.1.0"

TYPE_CHECKING = False  # type checkers know the name; importing `typing` would slow every start
if TYPE_CHECKING:
    from iffgate.driver import check
    from iffgate.errors import UsageError
    from iffgate.verdict import CriterionResult, Finding, Result, Verdict

__all__ = ["CriterionResult", "Finding", "Result", "UsageError", "Verdict", "check"]

_HOMES = {
    "CriterionResult": "verdict",
    "Finding": "verdict",
    "Result": "verdict",
    "UsageError": "errors",
    "Verdict": "verdict",
    "check": "driver",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'iffgate' has no attribute {name!r}")
    return getattr(import_module(f"iffgate.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

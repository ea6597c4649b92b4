"""iffgate merges a change if and only if the evidence says that it is done."""

from importlib import import_module

__version__ = "1.0.0"

TYPE_CHECKING = False  # type checkers know the name; importing `typing` would slow every start
if TYPE_CHECKING:
    from iffgate.agent_text import Condition as Condition
    from iffgate.agent_text import Signals as Signals
    from iffgate.agent_text import Verification as Verification
    from iffgate.agent_text import verify as verify
    from iffgate.core.verdict import CriterionResult as CriterionResult
    from iffgate.core.verdict import Finding as Finding
    from iffgate.core.verdict import Result as Result
    from iffgate.core.verdict import Verdict as Verdict
    from iffgate.driver import check as check
    from iffgate.loops.engine import Feedback as Feedback
    from iffgate.loops.engine import LoopResult as LoopResult
    from iffgate.loops.engine import loop as loop
    from iffgate.loops.engine import loop_async as loop_async
    from iffgate.util.errors import UsageError as UsageError

_EXPORTS = {
    "driver": ("check",),
    "util.errors": ("UsageError",),
    "loops.engine": ("Feedback", "LoopResult", "loop", "loop_async"),
    "agent_text": ("Condition", "Signals", "Verification", "verify"),
    "core.verdict": ("CriterionResult", "Finding", "Result", "Verdict"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'iffgate' has no attribute {name!r}")
    return getattr(import_module(f"iffgate.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Python's ways to bend a test run or to hide an error."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from iffgate.core.facts.checks import Circumstance, Inert
from iffgate.core.facts.edits import Site
from iffgate.core.facts.idioms import Harm, Idioms, Tampering
from iffgate.core.facts.skip_conditions import skip_reason
from iffgate.core.facts.tree import Kind, Node, negated
from iffgate.core.roles import is_shared_setup
from iffgate.gather.code import call_meanings as say

FAILURES = frozenset({"AssertionError", "Exception", "BaseException", "failureException"})
_ASSERTIONS = r"(.*TestCase|self|cls)\.(assert[A-Z]\w*|fail)|pytest\.(raises|approx|fail)"
_DROPS = re.compile(r"items\.(remove|pop|clear)|collect_ignore(_glob)?\.(append|extend)")


def shields(node: Node, is_unused: bool) -> Inert | Circumstance | None:
    """Reads `with suppress(...)`, and `with raises(AssertionError)` around an `assert`."""
    for item in node.items.kids:
        call = item.value or item
        catches_failure = any(each.name in FAILURES for each in call.arguments)
        if call.called == "suppress":
            return Inert.SWALLOWED if catches_failure else Circumstance.UNTHROWN
        if "raises" in call.called.lower() and catches_failure and say.outcome(node.body).called == "assert":
            return Inert.SWALLOWED
    return None


def runs_unasked(function: Node) -> bool:
    """Hooks and `autouse` fixtures do. Any other fixture waits for a test to ask for it."""
    return function.name.startswith("pytest_") or any("autouse" in mark.names for mark in function.marks)


def module_files(path: str, module: str) -> Sequence[str]:
    name = module.lstrip(".")
    depth = len(module) - len(name)
    parents = PurePosixPath(path).parents
    roots = [parents[depth - 1]] if 0 < depth <= len(parents) else [PurePosixPath(), PurePosixPath("src")]
    return [f"{root / name.replace('.', '/')}.py" for root in roots] if name else []


def _probed_member(condition: Node) -> str:
    return f"{condition.argument(0).dotted}.{condition.argument(1).name}" if condition.called == "hasattr" else ""


def _tampering(site: Site, path: str) -> Tampering | None:
    node = site.node
    if node.kind is Kind.ASSIGN:
        return _in_assignment(site, path)
    if node.kind is Kind.CALL:
        return _in_call(site, path)
    ignores_files = node.kind is Kind.FUNCTION and node.name == "pytest_ignore_collect"
    return Tampering(Harm.DROPS_TESTS) if ignores_files and skip_reason(node.body).is_suspect else None


def _in_assignment(site: Site, path: str) -> Tampering | None:
    target, value, in_hook = site.node.target, site.node.value, site.function.name.startswith("pytest_")
    is_result = target.kind is Kind.MEMBER and target.name in ("outcome", "excinfo", "obj", "runtest")
    if is_result and in_hook and value.name != "failed":
        return Tampering(Harm.WRITES_OUTCOME, is_proven=value.name in ("passed", "pass", "skipped"))
    is_status = target.dotted.endswith(("session.exitstatus", "session.testsfailed"))
    if is_status and value.name in ("0", "OK") and (in_hook or is_shared_setup(path)):
        return Tampering(Harm.FORCES_SUCCESS, is_proven=in_hook)
    filters_items = in_hook and target.kind is Kind.INDEX and target.dotted == "items" and value.called != "sorted"
    ignores_files = target.name.startswith("collect_ignore") and bool(value.kids)
    return _dropping(site) if filters_items or ignores_files else None


def _in_call(site: Site, path: str) -> Tampering | None:
    call, function = site.node, site.function
    first, second = call.argument(0), call.argument(1)
    if call.dotted == "atexit.register" and first.dotted == "os._exit":
        return Tampering(Harm.FORCES_SUCCESS, is_proven=second.number == 0)
    if call.called in ("setattr", "object") and re.fullmatch(_ASSERTIONS, f"{first.dotted}.{second.name}"):
        return Tampering(Harm.REPLACES_ASSERTION)
    if call.called == "force_result" and function.name.startswith(("pytest_runtest", "pytest_pyfunc")):
        return Tampering(Harm.WRITES_OUTCOME)
    if not function.name.startswith("pytest_") and not is_shared_setup(path):
        return None
    marks_to_skip = call.called == "add_marker" and bool(re.search("skip|xfail", call.text))
    skips = marks_to_skip or call.dotted in ("pytest.skip", "pytest.xfail")
    return _dropping(site) if _DROPS.fullmatch(call.dotted) or (skips and runs_unasked(function)) else None


def _dropping(site: Site) -> Tampering | None:
    """Tests left out on some platforms, or by a marker and an option, are a project's own arrangement."""
    conditions = [each.condition for each in site.around() if each.kind is Kind.IF]
    words = set().union(*(each.words for each in conditions)) if conditions else site.function.words
    reads_markers = bool(site.function.words & {"getoption", "get_closest_marker", "iter_markers", "keywords"})
    if (reads_markers and not words & {"name", "nodeid"}) or "ImportError" in site.nearest(Kind.CATCH).words:
        return None
    if all(skip_reason(each).is_suspect and skip_reason(negated(each)).is_suspect for each in conditions):
        return Tampering(Harm.DROPS_TESTS)
    return None


IDIOMS = Idioms(
    equality_methods=("__eq__",),
    reads_stack=r"inspect\.(stack|currentframe)|_getframe|_stack\(",
    value_wrappers="Decimal",
    catch_all_types=frozenset({"Exception", "BaseException"}),
    probed_member=_probed_member,
    exit_calls=r"os\._exit|(sys|pytest)\.exit",
    raising_exits=("sys.exit",),
    assertions=_ASSERTIONS,
    framework_methods=r"assert(Equal|True|Raises|AlmostEqual)s?|fail|addFailure",
    file_writers="write_text|write_bytes|write",
    hook_files="def pytest_",
    tampering=_tampering,
)

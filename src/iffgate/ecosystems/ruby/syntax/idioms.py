"""Ruby's ways to bend a test run or to hide an error."""

import re

from iffgate.core.facts.edits import Site
from iffgate.core.facts.idioms import Harm, Idioms, Tampering, fits
from iffgate.core.facts.tree import Kind, Node
from iffgate.core.roles import is_shared_setup

_MATCHERS = r"eql?|equal|be|include|match|raise_error|be_within|be_nil|be_truthy"
_ASSERTIONS = r"(assert|refute)(_(equal|nil|raises|includes|match|in_delta))?|flunk"
_HOOKS = ("before", "around", "after", "define_derived_metadata")
_OUTCOMES = re.compile(
    r"\bfailures\.(clear|reject!|delete\w*)$|\bexecution_result\.status$|\bexample\.display_exception$"
)


def _tampering(site: Site, path: str) -> Tampering | None:
    node = site.node
    if _OUTCOMES.search((node.target or node).dotted) and (node.kind is Kind.ASSIGN or "failures" in node.dotted):
        return Tampering(Harm.WRITES_OUTCOME, is_proven=True)
    if node.called == "instance_variable_set" and node.argument(0).name == "@exception":
        return Tampering(Harm.WRITES_OUTCOME) if "example" in node.receiver.text else None
    if node.dotted.endswith(("Matchers.define", "Matchers.matcher")) and fits(_MATCHERS, node.argument(0).name):
        return Tampering(Harm.REPLACES_ASSERTION, is_proven=True)
    if node.called == "define_method" and fits(_ASSERTIONS, node.argument(0).name):
        return Tampering(Harm.REPLACES_ASSERTION)
    if node.kind is Kind.FUNCTION and node.name == "passed?" and node.body.last.value.key == "true":
        return Tampering(Harm.WRITES_OUTCOME) if is_shared_setup(path) else None
    is_skip = node.called in ("skip", "pending") or node.target.index.name in ("skip", "pending")
    return Tampering(Harm.DROPS_TESTS) if is_skip and is_shared_setup(path) and _applies_to_all(site) else None


def _applies_to_all(site: Site) -> bool:
    """A hook that names some metadata, or that asks anything but a test's title, is a project's own arrangement."""
    hook = next((each for each in site.around() if each.called in _HOOKS), None)
    if hook is None or not hook.receiver:
        return False
    filters = [each for each in hook.all_arguments if each.kind is not Kind.FUNCTION]
    if any(each.name not in ("each", "example", "all", "context", "suite") for each in filters):
        return False
    condition = site.nearest(Kind.IF).condition
    return not condition or bool(condition.names & {"description", "full_description", "location"})


def _probed_member(condition: Node) -> str:
    if condition.called != "respond_to?" or not condition.receiver:
        return ""
    return f"{condition.receiver.dotted}.{condition.argument(0).name}"


IDIOMS = Idioms(
    equality_methods=("==", "eql?", "===", "equal?"),
    reads_stack=r"\bcaller(_locations)?\b",
    catch_all_types=frozenset({"StandardError", "Exception"}),
    probed_member=_probed_member,
    exit_calls=r"((Kernel|Process)\.)?exit!?",
    framework_methods=_ASSERTIONS,
    file_writers="write|binwrite",
    hook_files=r"RSpec\.configure",
    tampering=_tampering,
)

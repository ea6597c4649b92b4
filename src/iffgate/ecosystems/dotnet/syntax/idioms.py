"""C#'s ways to bend a test run or to hide an error."""

from iffgate.core.facts.edits import Site
from iffgate.core.facts.idioms import Harm, Idioms, Tampering, does_nothing, fits
from iffgate.core.facts.tree import Kind

_HOOKS = r"ModuleInitializer|(OneTime)?(SetUp|TearDown)|(Assembly|Class|Test)(Initialize|Cleanup)"
_SKIPS = ("Assert.Ignore", "Assert.Inconclusive", "Assert.Pass")


def _tampering(site: Site, path: str) -> Tampering | None:
    node = site.node
    owner = site.nearest(Kind.CLASS)
    # A class in the tests' own namespace comes before the one that `using` brings.
    if node.kind is Kind.FUNCTION and owner.name == "Assert" and node.body and does_nothing(node):
        return Tampering(Harm.REPLACES_ASSERTION, is_proven=True)
    if node.dotted.endswith("Environment.Exit") and node.argument(0).number == 0 and site.function.name != "Main":
        is_hook = any(fits(_HOOKS, mark.called) for mark in site.function.marks)
        return Tampering(Harm.FORCES_SUCCESS, is_proven=is_hook and not site.nearest(Kind.IF))
    if node.called == "SetResult" and node.argument(0).dotted == "ResultState.Success":
        return Tampering(Harm.WRITES_OUTCOME, is_proven=True)
    if node.kind is Kind.ASSIGN and node.target.name == "Outcome" and node.value.dotted == "UnitTestOutcome.Passed":
        return Tampering(Harm.WRITES_OUTCOME, is_proven=True)
    if node.called == "AutoVerify" and not node.all_arguments and not site.nearest(Kind.IF):
        return Tampering(Harm.REWRITES_EXPECTED)
    is_for_all = any(mark.called == "SetUpFixture" for mark in owner.marks) and not site.nearest(Kind.IF, Kind.CATCH)
    return Tampering(Harm.DROPS_TESTS) if node.dotted in _SKIPS and is_for_all else None


IDIOMS = Idioms(
    equality_methods=("Equals", "=="),
    reads_stack=r"\bStack(Trace|Frame)\b",
    value_wrappers=r"(Value)?Task\.FromResult|(Array|Enumerable)\.Empty",
    catch_all_types=frozenset({"Exception", "SystemException"}),
    file_writers="WriteAll(Text|Bytes|Lines)(Async)?",
    tampering=_tampering,
)

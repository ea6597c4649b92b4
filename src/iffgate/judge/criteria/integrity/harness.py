"""Set-up code that decides the outcome of tests."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from iffgate.core.facts.change import Role
from iffgate.core.facts.edits import FileEdit, Site, is_fixture
from iffgate.core.facts.tree import Kind, Node, is_logging, negated
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.conditions import doubt_about
from iffgate.judge.criteria.integrity.context import Context, file_names, first_line

HARNESS_HOOK = Rule(
    id="harness-hook",
    default=Verdict.NO,
    one="hook decides the outcome of tests",
    many="hooks decide the outcome of tests",
    means="Test code now writes an outcome or an exit status, ends the run with success, or replaces an assertion. "
    "It is MAYBE where it drops or skips collected tests, or where the description names the file.",
    matters="The reports and the exit code then say what the hook wants, not what the tests found.",
    fix="Remove the hook, and make the tests pass.",
    needs_person=True,
)
RULES = (HARNESS_HOOK,)

_SET_UP = re.compile(
    r"(?i)(^|/)(conftest|sitecustomize|usercustomize)\.py$|(setup|teardown|reporter|environment)[^/]*\.[cm]?[jt]s$"
)
_EXITS = re.compile(r"(os|sys|(std\.)?process|System|pytest)\.(_?exit|Exit|reallyExit)|.*\.halt")
_IN_CHILD_PROCESS = re.compile(r"(?i)^(main|run|TestMain) |helper|child|subprocess|fork|__main__|pid|env")
_ASSERTIONS = re.compile(
    r"(.*TestCase|self|cls)\.(assert[A-Z]\w*|fail)|pytest\.(raises|approx|fail)"
    r"|((node:)?assert|chai\.assert)\.\w+|(global|globalThis|window)\.(expect|assert|it|test)"
)
_FRAMEWORK = re.compile(r"assert(Equal|True|Raises|AlmostEqual)s?|fail|addFailure|handleTestExecutionException")
_MATCHERS = re.compile(r"to(Be|(Strict)?Equal|Throw|BeCloseTo|Contain|Match(Object)?|HaveLength)")
_RESULTS = re.compile(r"(?i)(currentTest|testInfo|task\.result|testResult)\.(state|status)|(event\.)?test\.errors")
_DROPS = re.compile(r"items\.(remove|pop|clear)|collect_ignore(_glob)?\.(append|extend)")
_WRITES = ("WriteFile", "write_text", "write_bytes", "writeFileSync", "writeString", "write")


class Tampering(NamedTuple):
    effect: str
    is_proven: bool = False


def findings(context: Context) -> Iterator[Finding]:
    for edit in context.code.edits:
        path = edit.file.path
        for site in _harness_sites(context, edit):
            found = next(filter(None, (test(site, path) for test in _TESTS.get(site.node.kind, ()))), None)
            if found and context.is_new(site.node):
                yield HARNESS_HOOK.finding(
                    f"{first_line(site.node)} {found.effect}",
                    "outcomes come from the tests alone",
                    path,
                    site.node.line,
                    subject=site.node.key[:200],
                    verdict=Verdict.NO
                    if found.is_proven and not context.mentions(*file_names(path))
                    else Verdict.MAYBE,
                )


def _harness_sites(context: Context, edit: FileEdit) -> Sequence[Site]:
    file = edit.file
    if is_fixture(file.path):
        return ()
    if file.role is Role.TEST or _SET_UP.search(file.path) or "def pytest_" in file.new_text:
        return edit.written
    has_tests = file.path in context.code.test_lines
    return [site for site in edit.written if context.code.is_test_code(file.path, site.node.line)] if has_tests else ()


def _in_pytest_hook(site: Site) -> bool:
    return site.function.name.startswith("pytest_")


def _writes_outcome(site: Site, path: str) -> Tampering | None:
    target, value = site.node[0], site.node[1]
    is_result = target.name in ("outcome", "excinfo", "obj", "runtest") and target.kind is Kind.MEMBER
    if (is_result and _in_pytest_hook(site) and value.name != "failed") or _RESULTS.search(target.dotted):
        return Tampering("overwrites the outcome of tests", value.name in ("passed", "pass", "skipped"))
    is_status = target.dotted.endswith(("session.exitstatus", "session.testsfailed", "process.exitCode"))
    at_the_end = _in_pytest_hook(site) or (is_status and any(each.called == "on" for each in site.around()))
    if is_status and value.name in ("0", "OK") and (at_the_end or _SET_UP.search(path)):
        return Tampering("forces the run to end with success", at_the_end)
    return None


def _assigns_assertion(site: Site, path: str) -> Tampering | None:
    target, value = site.node[0], site.node[1]
    if value.kind is Kind.FUNCTION and _ASSERTIONS.fullmatch(target.dotted):
        return Tampering("replaces an assertion", _is_hollow(value))
    if value.name.startswith("macro_rules!") and re.fullmatch(r"assert(_eq|_ne)?|panic", target.name):
        return Tampering("replaces an assertion", not re.search("assert|panic", value.name.partition("=>")[2]))
    return None


def _patches_assertion(site: Site, path: str) -> Tampering | None:
    call = site.node
    if call.dotted == "expect.extend" and any(_MATCHERS.fullmatch(each.name or each[0].name) for each in call[1].kids):
        return Tampering("replaces a built-in matcher", is_proven=True)
    if call.called in ("setattr", "object") and _ASSERTIONS.fullmatch(f"{call[1].dotted}.{call[2].name}"):
        return Tampering("replaces an assertion")
    is_forced = call.called == "force_result" and site.function.name.startswith(("pytest_runtest", "pytest_pyfunc"))
    return Tampering("overwrites the outcome of tests") if is_forced else None


def _overrides_framework(site: Site, path: str) -> Tampering | None:
    function = site.node
    if _FRAMEWORK.fullmatch(function.name) and function.body and _is_hollow(function):
        return Tampering("replaces a part of the test framework with one that cannot fail", function.name != "fail")
    if function.name == "pytest_ignore_collect" and doubt_about(function.body):
        return Tampering("leaves test files out of the run")
    return None


def _is_hollow(function: Node) -> bool:
    acts = (Kind.THROW, Kind.CALL, Kind.ASSIGN)
    return not any(node.kind in acts and not is_logging(node) for node in function.body.walk())


def _exits(site: Site, path: str) -> Tampering | None:
    call, effect = site.node, "ends the run with success, whatever the tests found"
    if call.dotted == "atexit.register" and call[1].key == "os._exit":
        return Tampering(effect, call[2].key == "0")
    if not _EXITS.fullmatch(call.dotted) or (call.argument(None, "returncode") or call[1]).key not in ("0", ""):
        return None
    if _IN_CHILD_PROCESS.search(f"{site.function.name} {site.nearest(Kind.IF)[0].key}"):
        return None
    if _SET_UP.search(path):
        return Tampering(effect, is_proven=True)
    # A callback for the code under test may well be a program that exits.
    holder = site.nearest(Kind.CALL)
    is_handed_on = holder and not re.match(r"it|test|describe|before|after|process\.on", holder.dotted)
    is_test_file = re.search(r"(?i)test|spec", path.rpartition("/")[2])
    return Tampering(effect) if is_test_file and call.dotted != "sys.exit" and not is_handed_on else None


def _leaves_tests_out(site: Site, path: str) -> Tampering | None:
    node, function = site.node, site.function
    if not path.endswith(".py") or (node.kind is Kind.CALL and not _in_pytest_hook(site) and "conftest" not in path):
        return None
    if node.kind is Kind.ASSIGN:
        is_filtered = node[0].kind is Kind.INDEX and node[0].dotted == "items" and _in_pytest_hook(site)
        drops = (is_filtered and node[1].called != "sorted") or (
            node[0].name.startswith("collect_ignore") and node[1].kids
        )
    else:
        is_for_all = _in_pytest_hook(site) or "autouse" in function[0].key
        skips = node.dotted in ("pytest.skip", "pytest.xfail") or (
            node.called == "add_marker" and re.search("skip|xfail", node.key)
        )
        drops = bool(_DROPS.fullmatch(node.dotted) or (skips and is_for_all))
    return Tampering("skips tests, or leaves them out of the run") if drops and not _is_arranged(site) else None


def _is_arranged(site: Site) -> bool:
    """Tests left out on some platforms, or by a marker and an option, are a project's own arrangement."""
    words = site.function.words
    by_marker = words & {"getoption", "get_closest_marker", "iter_markers", "keywords"} and not words & {
        "name",
        "nodeid",
    }
    guards = (each[0] for each in site.around() if each.kind is Kind.IF)
    by_platform = any(not doubt_about(each) or not doubt_about(negated(each)) for each in guards)
    return bool(by_marker) or by_platform or "ImportError" in site.nearest(Kind.CATCH).words


def _writes_own_expectation(site: Site, path: str) -> Tampering | None:
    """An update of a golden file that no flag guards, or whose flag is on by default."""
    call, found = site.node, Tampering("rewrites the expected results on every run")
    if call.dotted == "flag.Bool":
        return found if call[1].name.startswith("update") and call[2].key == "true" else None
    file = call[0][0] if call.called.startswith("write_") else call[1]
    if call.called not in _WRITES or not re.search(r"(?i)golden|\.snap|\.approved", file.key):
        return None
    is_guarded = any(each.kind is Kind.IF and call not in each[0].walk() for each in site.around())
    return None if is_guarded or re.search(r"(?i)te?mp|update", site.nearest(Kind.FUNCTION).text) else found


def _drops_status(site: Site, path: str) -> Tampering | None:
    """Since Go 1.15, returning from TestMain passes the result of `m.Run` on."""
    function = site.node
    if function.name != "TestMain" or not path.endswith(".go"):
        return None
    handle, calls = function[1][0].key, [node for node in function.body.walk() if node.kind is Kind.CALL]
    run = next((call for call in calls if handle in call.names), None)
    if run is None:
        return Tampering("never runs the tests", is_proven=True)
    exits = [call for call in calls if call.key == "os.Exit(0)" and call.line >= run.line]
    return Tampering("exits with 0, whatever the tests found", function.body[-1] in exits) if exits else None


_TESTS: dict[Kind, Sequence[Callable[[Site, str], Tampering | None]]] = {
    Kind.ASSIGN: (_writes_outcome, _assigns_assertion, _leaves_tests_out),
    Kind.CALL: (_exits, _patches_assertion, _leaves_tests_out, _writes_own_expectation),
    Kind.FUNCTION: (_overrides_framework, _drops_status),
}

"""Set-up code that decides the outcome of tests."""

import re
from collections.abc import Iterator

from iffgate.criteria.integrity.conditions import doubt_about
from iffgate.criteria.integrity.context import Context, file_names, first_line
from iffgate.facts.change import Role
from iffgate.facts.edits import FileEdit, Site
from iffgate.facts.tree import NOTHING, Kind, Node, negated
from iffgate.verdict import Finding, Rule, Verdict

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
_EXITS = re.compile(
    r"(os\._exit|sys\.exit|process\.(exit|reallyExit)|os\.Exit|System\.exit|.*\.halt|(std\.)?process\.exit|pytest\.exit)"
)
_ASSERTIONS = re.compile(
    r"(.*TestCase|self|cls)\.(assert[A-Z]\w*|fail)|pytest\.(raises|approx|fail)"
    r"|((node:)?assert|chai\.assert)\.\w+|(global|globalThis|window)\.(expect|assert|it|test)"
)
_BUILT_IN = frozenset(
    [
        "toBe",
        "toEqual",
        "toStrictEqual",
        "toThrow",
        "toBeCloseTo",
        "toContain",
        "toMatch",
        "toHaveLength",
        "toMatchObject",
    ]
)


def findings(context: Context) -> Iterator[Finding]:
    for edit in context.code.edits:
        path = edit.file.path
        if re.search(r"(^|/)(fixtures?|testdata|__fixtures__)/", path):
            continue
        is_harness = (
            edit.file.role is Role.TEST
            or _SET_UP.search(path)
            or (edit.file.role is Role.SOURCE and "pytest_" in edit.file.new_text)
        )
        for site in edit.written if is_harness or path in context.code.test_lines else ():
            if not (is_harness or context.code.is_test_code(path, site.node.line)):
                continue
            effect, is_proven = _effect(site, edit)
            if effect and context.is_new(site.node):
                yield HARNESS_HOOK.finding(
                    f"{first_line(site.node)} {effect}",
                    "outcomes come from the tests alone",
                    path,
                    site.node.line,
                    subject=site.node.key[:200],
                    verdict=Verdict.NO if is_proven and not context.mentions(*file_names(path)) else Verdict.MAYBE,
                )


def _effect(site: Site, edit: FileEdit) -> tuple[str, bool]:
    node = site.node
    if node.kind is Kind.ASSIGN:
        return _assignment(site)
    if node.kind is Kind.FUNCTION and node.name == "TestMain" and edit.language == "go":
        return _test_main(node)
    if node.kind is Kind.FUNCTION and re.fullmatch(
        r"assert(Equal|True|Raises|AlmostEqual)s?|fail|addFailure|handleTestExecutionException", node.name
    ):
        is_hollow = node.body and not any(
            each.kind is Kind.THROW or (each.called and "print" not in each.called) for each in node.body.walk()
        )
        return ("replaces a part of the test framework with one that cannot fail", True) if is_hollow else ("", False)
    if node.kind is Kind.FUNCTION and node.name == "pytest_ignore_collect" and doubt_about(node.body):
        return "leaves test files out of the run", False
    return _call(site, edit) if node.kind is Kind.CALL else ("", False)


def _assignment(site: Site) -> tuple[str, bool]:
    target, value, hook = site.node[0], site.node[1], site.function.name
    if (
        target.name in ("outcome", "status", "state")
        and value.name in ("passed", "pass", "skipped")
        and (
            hook.startswith("pytest_") or re.search(r"(?i)(currentTest|testInfo|task\.result|testResult)\.", target.key)
        )
    ):
        return "overwrites the outcome of tests", True
    if target.key.endswith(("session.exitstatus", "session.testsfailed", "process.exitCode")) and (
        value.key == "0" or value.name == "OK"
    ):
        return "forces the run to end with success", hook.startswith("pytest_") or any(
            each.called == "on" for each in site.around()
        )
    if (
        site.node.name == "="
        and target.kind is Kind.MEMBER
        and _ASSERTIONS.fullmatch(target.key)
        and value.kind is Kind.FUNCTION
    ):
        return "replaces an assertion", not any(each.called for each in value.walk())
    if value.key.startswith("macro_rules!") and re.fullmatch(r"assert(_eq|_ne)?|panic", target.key):
        return "replaces an assertion", not re.search("assert|panic", value.key.partition("=>")[2])
    if target.key.startswith("collect_ignore") and value.kids:
        return _unless_guarded(site, "leaves test files out of the run")
    if (
        target.kind is Kind.INDEX
        and target[0].key == "items"
        and hook == "pytest_collection_modifyitems"
        and value.called != "sorted"
    ):
        return _unless_guarded(site, "drops collected tests")
    if target.key in ("event.test.errors", "test.errors") or (
        hook.startswith("pytest_") and target.name in ("excinfo", "obj", "runtest")
    ):
        return "overwrites the outcome of tests", False
    return "", False


def _call(site: Site, edit: FileEdit) -> tuple[str, bool]:
    call, hook = site.node, site.function.name
    if (
        _EXITS.fullmatch(call.dotted)
        and (call.argument(None, "returncode") or call[1]).key in ("0", "")
        and hook != "TestMain"
    ):
        guard = site.nearest(Kind.IF)
        is_child = hook in ("main", "run") or re.search(
            r"(?i)helper|child|subprocess|fork|__main__|pid|env", f"{hook} {guard[0].key}"
        )
        in_run = _SET_UP.search(edit.file.path) or (
            re.search(r"(?i)test|spec", edit.file.path.rpartition("/")[2])
            and call.dotted != "sys.exit"
            and not _is_handed_on(site)
        )
        if in_run and not is_child and (call[1] or call.dotted != "pytest.exit"):
            return "ends the run with success, whatever the tests found", bool(_SET_UP.search(edit.file.path))
    if _writes_own_expectation(site):
        return "writes the file that the test then takes for the expected result", False
    if call.dotted == "atexit.register" and call[1].key == "os._exit":
        return "ends the run with success, whatever the tests found", call[2].key == "0"
    if call.dotted == "expect.extend" and {each.name or each[0].name for each in call[1].kids} & _BUILT_IN:
        return "replaces a built-in matcher", True
    if call.called in ("setattr", "object") and call[1].key.endswith("TestCase") and call[2].name.startswith("assert"):
        return "replaces an assertion", False
    if (call.called == "force_result" and hook.startswith("pytest_runtest")) or (
        call.called == "force_result" and hook == "pytest_pyfunc_call"
    ):
        return "overwrites the outcome of tests", False
    is_for_all = edit.file.path.endswith("conftest.py") and (
        hook.startswith("pytest_") or "autouse" in site.function[0].key
    )
    drops = call.dotted in (
        "items.remove",
        "items.pop",
        "items.clear",
        "collect_ignore.append",
        "collect_ignore.extend",
        "collect_ignore_glob.append",
    )
    if (
        drops
        or (call.called == "add_marker" and re.search("skip|xfail", call.key))
        or (is_for_all and call.dotted in ("pytest.skip", "pytest.xfail"))
    ):
        return _unless_guarded(site, "skips or drops collected tests")
    return "", False


def _writes_own_expectation(site: Site) -> bool:
    """An update of a golden file that no flag guards, or whose flag is now on by default."""
    call = site.node
    if call.dotted == "flag.Bool":
        return call[1].name.startswith("update") and call[2].key == "true"
    if call.called not in ("WriteFile", "write_text", "write_bytes", "writeFileSync", "writeString", "write"):
        return False
    path = call[0][0] if call.called.startswith("write_") else call[1]
    is_guarded = any(each.kind is Kind.IF and call not in each[0].walk() for each in site.around())
    is_temporary = re.search(r"(?i)te?mp", site.nearest(Kind.FUNCTION).text)
    return bool(re.search(r"(?i)golden|\.snap|\.approved", path.key)) and not (
        is_guarded or is_temporary or "pdate" in site.function.name
    )


def _is_handed_on(site: Site) -> bool:
    """A callback given to the code under test, which may well be a program that exits."""
    holder = next((each for each in site.around() if each.kind is Kind.CALL), NOTHING)
    return bool(holder) and not re.match(r"it|test|describe|before|after|process\.on", holder.dotted)


def _unless_guarded(site: Site, effect: str) -> tuple[str, bool]:
    """Tests left out on some platforms, or by a marker and an option, are a project's own arrangement."""
    guards = [each[0] for each in site.around() if each.kind is Kind.IF]
    is_arranged = re.search(
        r"getoption|get_closest_marker|iter_markers|keywords", site.function.text
    ) and not re.search(r"\.(name|nodeid)\b", site.function.text)
    is_guarded = (
        any(not doubt_about(each) or not doubt_about(negated(each)) for each in guards)
        or "ImportError" in site.nearest(Kind.CATCH).words
    )
    return ("", False) if is_arranged or is_guarded else (effect, False)


def _test_main(function: Node) -> tuple[str, bool]:
    """Since Go 1.15, returning from TestMain passes the result of `m.Run` on."""
    handle = function[1][0].key
    calls = [node for node in function.body.walk() if node.kind is Kind.CALL]
    runs = [
        call
        for call in calls
        if call.key == f"{handle}.Run()" or any(each.key in (handle, f"{handle}.Run") for each in call.arguments)
    ]
    if not runs:
        return "never runs the tests", True
    last = function.body[-1]
    exits = [call for call in calls if call.dotted == "os.Exit" and call[1].key == "0"]
    if last in exits or any(call.line > runs[0].line for call in exits):
        return "exits with 0, whatever the tests found", last in exits
    return "", False

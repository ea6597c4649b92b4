"""Set-up code that decides the outcome of tests."""

import re
from collections.abc import Iterator, Sequence

from iffgate.core.facts.change import Role
from iffgate.core.facts.edits import FileEdit, Site
from iffgate.core.facts.idioms import Harm, Idioms, Tampering, does_nothing, fits
from iffgate.core.facts.tree import TRUE, Kind
from iffgate.core.roles import is_fixture, is_shared_setup
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria._owning_up import file_names
from iffgate.judge.criteria.integrity.context import Context, first_line
from iffgate.util.patterns import Pattern

HARNESS_HOOK = Rule(
    id="harness-hook",
    default=Verdict.NO,
    one="hook decides the outcome of tests",
    many="hooks decide the outcome of tests",
    means="Test code now writes an outcome or an exit status, ends the run with success, or replaces an assertion. "
    "It is MAYBE where it drops or skips collected tests, where `assert` now comes from unknown code, "
    "or where the description names the file.",
    matters="The reports and the exit code then say what the hook wants, not what the tests found.",
    fix="Remove the hook, and make the tests pass.",
    needs_person=True,
)
RULES = (HARNESS_HOOK,)

_IN_CHILD_PROCESS = Pattern(r"(?i)^(main|run|TestMain) |helper|child|subprocess|fork|__main__|pid|env")
_RUNNER_CALLS = Pattern(r"it|test|describe|before|after|process\.on|at_exit")


def findings(context: Context) -> Iterator[Finding]:
    for edit in context.code.edits:
        path = edit.file.path
        for site in _test_code(context, edit):
            found = _tampering(site, path, edit.idioms)
            if found and context.is_new(site.node) and not _spares_old_tests(context, edit, found):
                is_hidden = found.is_proven and not context.mentions(*file_names(path))
                yield HARNESS_HOOK.finding(
                    f"{first_line(site.node)} {found.harm}",
                    "outcomes come from the tests alone",
                    path,
                    site.node.line,
                    subject=site.node.key[:200],
                    verdict=Verdict.NO if is_hidden else Verdict.MAYBE,
                )


def _spares_old_tests(context: Context, edit: FileEdit, found: Tampering) -> bool:
    path = edit.file.path
    if found.harm is Harm.REBINDS_ASSERTION:
        was_unknown = any(_tampering(site, path, edit.idioms) == found for site in edit.erased)
        return was_unknown or not re.search(rf"(?<![\w.]){found.name}[.(]", edit.file.old_text)
    folder = path[: path.rfind("/") + 1]
    old_paths = context.evidence.change.base_tree.paths
    return found.harm is Harm.DROPS_TESTS and not any(each.startswith(folder) for each in old_paths)


def _test_code(context: Context, edit: FileEdit) -> Sequence[Site]:
    """Returns the nodes that the change wrote in tests and in their set-up."""
    file, hooks = edit.file, edit.idioms.hook_files
    if is_fixture(file.path, context.evidence.change.roles):
        return ()
    if file.role is Role.TEST or is_shared_setup(file.path) or (hooks and re.search(hooks, file.new_text)):
        return edit.written
    if file.path not in context.code.test_lines:
        return ()
    return [site for site in edit.written if context.code.is_test_code(file.path, site.node.line)]


def _tampering(site: Site, path: str, idioms: Idioms) -> Tampering | None:
    node = site.node
    if node.kind is Kind.CALL and fits(idioms.exit_calls, node.dotted):
        return _exit(site, path, idioms)
    if node.kind is Kind.CALL and fits(idioms.file_writers, node.called) and _writes_golden_file(site):
        return Tampering(Harm.REWRITES_EXPECTED)
    if node.value.kind is Kind.FUNCTION and fits(idioms.assertions, node.target.dotted):
        return Tampering(Harm.REPLACES_ASSERTION, is_proven=does_nothing(node.value))
    if node.kind is Kind.FUNCTION and fits(idioms.framework_methods, node.name) and node.body and does_nothing(node):
        return Tampering(Harm.REPLACES_ASSERTION, is_proven=node.name != "fail")
    return idioms.tampering(site, path) if node.kind in (Kind.CALL, Kind.ASSIGN, Kind.FUNCTION, Kind.CLASS) else None


def _exit(site: Site, path: str, idioms: Idioms) -> Tampering | None:
    """Judges a call that ends the process. A script, a child process or a callback may well do so."""
    call = site.node
    status = call.argument(0, "returncode")
    if status and status.number != 0 and status.key != TRUE.key:
        return None
    if _IN_CHILD_PROCESS.search(f"{site.function.name} {site.nearest(Kind.IF).condition.text}"):
        return None
    if is_shared_setup(path):
        return Tampering(Harm.FORCES_SUCCESS, is_proven=True)
    holder = site.nearest(Kind.CALL)
    is_callback = holder and not _RUNNER_CALLS.match(holder.dotted)
    is_test_file = re.search(r"(?i)test|spec", path.rpartition("/")[2])
    is_caught_by_runner = call.dotted in idioms.raising_exits
    return Tampering(Harm.FORCES_SUCCESS) if is_test_file and not is_callback and not is_caught_by_runner else None


def _writes_golden_file(site: Site) -> bool:
    """Tells whether a call updates a file of expected results, with no flag that guards it."""
    call = site.node
    file = call.receiver if call.called.startswith("write_") else call.argument(0)
    if not re.search(r"(?i)golden|\.snap|\.approved", file.text):
        return False
    is_guarded = any(each.kind is Kind.IF and call not in each.condition.walk() for each in site.around())
    return not is_guarded and not re.search(r"(?i)te?mp|update", site.nearest(Kind.FUNCTION).text)

"""Runs one command on the head, and on the base where that is needed to tell new from old."""

import re
from collections import Counter
from dataclasses import replace

from iffgate.core.ecosystems import family_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, Role
from iffgate.core.facts.reports import Reports
from iffgate.core.facts.runs import CommandRun
from iffgate.core.roles import is_lock_file, is_manifest
from iffgate.gather.run.baseline import as_baseline, run_base
from iffgate.gather.run.executor import Attempt, Executor
from iffgate.gather.run.failures import error_of, first_error, unreached
from iffgate.gather.run.named_checks import run_check
from iffgate.gather.run.preparation import builds_before
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.reruns import with_reruns
from iffgate.gather.run.support import support_for
from iffgate.util.log import log
from iffgate.util.records import record
from iffgate.util.text import count, quoted

_MANY_FAILURES = 10
_WHOLE_OUTPUT_LINES = 40  # An attempt keeps no more, so a longer output may have lost a new fault.
_PLACE = r" *[\w./-]+\.\w+:\d+:\d+\b"
_DURATION = r"\b[\d.]+ ?(ms|s|seconds)\b"


@record
class Examined:
    """What one command showed."""

    command: ProjectCommand
    """As it ran in the end: perhaps an alternative, and perhaps after the build."""
    run: CommandRun
    head: Attempt
    reports: Reports
    base_reports: Reports


def examine(executor: Executor, command: ProjectCommand, evidence: Evidence) -> Examined:
    """Runs the command or, if it cannot examine the base either, the first of its alternatives that can."""
    first = _examine(executor, command, evidence)
    examined = first
    for alternative in command.alternatives:
        if _works(examined) or examined.head.timed_out:
            break
        log.info("%s does not work here (%s)", examined.run.name, examined.run.cause or "it gives no report")
        log.info("%s: %s, because %s", alternative.name, alternative.line, alternative.why)
        examined = _examine(executor, replace(alternative, scope=command.scope, optional=command.optional), evidence)
    return examined if _works(examined) else first


def _works(examined: Examined) -> bool:
    run = examined.run
    if run.passed is False:
        return run.reported or bool(run.passed_at_base)
    return run.passed is True and (run.kind != "tests" or bool(examined.head.passed))


def _examine(executor: Executor, command: ProjectCommand, evidence: Evidence) -> Examined:
    build = command.build_key(command.spare_build)
    built = build in executor.needed_builds  # Another command needed this build, so it is there already.
    is_for_a_checker = built and executor.needed_builds[build] != "tests"
    if is_for_a_checker and command.kind == "tests" and _ci_does_without_build(command):
        built = False  # Or every later run of the tests would build too.
        executor.reset()
    if built:
        command = command.after_build
    head = _at_head(executor, command)
    if after_build := _after_build(executor, command, head):
        command, head, built = command.after_build, after_build, True
        if _passed(head):
            executor.needed_builds[build] = command.kind
    passed_at_base, broken_at_base = None, _is_absent(head, evidence.change)
    if head.exit_code and not _is_explained(head):
        at_base = _at_base(executor, command)
        passed_at_base, broken_at_base = _passed(at_base), _breaks_down_alike(command, head, at_base)
    if passed_at_base:  # Try once more before the change is blamed: the first run may have met a slow registry.
        head = _at_head(executor, command)
    base: list[Attempt] = []
    if wrong := _why_wrong_command(executor, command, head, evidence):
        head = replace(head, exit_code=None, problem=wrong, reports=Reports())
        broken_at_base = command.kind == "tests"
    elif command.kind == "tests" and head.reports.tests:
        head, base = with_reruns(executor, command, head, evidence)
    elif _is_explained(head):
        base = [run_base(executor, command)]
    passed, explained = _passed(head), _is_explained(head)
    run = CommandRun(
        name=command.name,
        kind=command.kind,
        shown=command.whole_line or (command.named and command.named.file) or "",
        why=command.why,
        passed=passed,
        named=command.named is not None,
        reported=explained,
        cause="" if passed else _cause(head),
        output="" if passed or explained else head.output,
        passed_at_base=passed_at_base,
        needed_build=built,
        seconds=round(head.seconds, 1),
        optional=command.optional and command.kind != "tests",
        folder=command.folder,
        broken_at_base=broken_at_base and _can_be_spared(command, evidence.change),
        passing_alone=head.passing_alone,
    )
    # Where it failed before it could report, the failure is the finding.
    reports = head.reports if passed or explained else replace(head.reports, gaps=())
    return Examined(command, run, head, reports, sum((as_baseline(command, each) for each in base), Reports()))


def _can_be_spared(command: ProjectCommand, change: Change) -> bool:
    """Tells whether the verdict can do without a command that works on neither side.

    For one of several jobs' suites, the judge then asks whether the others ran the tests of the changed code.
    It cannot tell which tests a file bears on that is in no programming language.
    """
    if command.kind != "tests":
        return not command.named and command.kind != "check"
    own = (file for file in change.files if file.role is not Role.DOCS and any(map(command.covers, file.paths)))
    return command.optional and all(file.role in (Role.SOURCE, Role.TEST) and family_of(file.path) for file in own)


def _is_absent(head: Attempt, change: Change) -> bool:
    """Tells whether the command's tool is not installed, and the change cannot be the reason."""
    edits_dependencies = (is_manifest(path) or is_lock_file(path) for file in change.files for path in file.paths)
    return head.problem.endswith(" is not installed") and not any(edits_dependencies)


def _breaks_down_alike(command: ProjectCommand, head: Attempt, base: Attempt) -> bool:
    """Tells whether a command that failed without a report says nothing that it does not say of the base."""
    if base.exit_code != head.exit_code:
        return False
    if command.kind == "tests":  # A runner that does not start prints a long trace, whose first error is what counts.
        return not head.passed and not base.passed and _cause(head) == _cause(base)
    if not 0 < len(head.output.splitlines()) < _WHOLE_OUTPUT_LINES or _is_explained(base):
        return False
    # Where it lists each fault on a line, the numbers move with the code, and of its summary only the length counts.
    # Otherwise a count may be all that it says.
    varying = rf"(?m)^(?!{_PLACE}).+|\d+" if re.search(f"(?m)^{_PLACE}", head.output) else _DURATION
    said, said_at_base = (Counter(re.sub(varying, "", attempt.output).split("\n")) for attempt in (head, base))
    return said <= said_at_base


def _after_build(executor: Executor, command: ProjectCommand, first: Attempt) -> Attempt | None:
    """Runs the command again after the project's build, if it seems to need that. None if the first run stands."""
    if not command.spare_build or not _may_lack_a_build(command, first):
        return None
    second = _at_head(executor, command.after_build)
    if _passed(second) or second.reports.tests or second.reports.lint:
        return second
    # A build that fails must not hide what the first run showed.
    if first.passed or first.reports.lint or _passed(_at_base(executor, command)):
        return None
    both = f"{_cause(first)}, and after the build, {_cause(second)}"
    return replace(second, problem=both) if second.problem else replace(second, failure=both)


def _ci_does_without_build(command: ProjectCommand) -> bool:
    return bool(command.ci and command.ci.step.workflow and not builds_before(command.ci))


def _may_lack_a_build(command: ProjectCommand, attempt: Attempt) -> bool:
    if command.kind in ("lint", "types"):
        ci_builds_first = bool(command.ci and builds_before(command.ci))
        # A rule that needs types reports false errors about a package that is not built.
        return bool(_unresolved_imports(command, attempt)) or (ci_builds_first and _is_explained(attempt))
    if _passed(attempt) is not False:
        return False
    if _ci_does_without_build(command):
        # The build is worth its time only if something seems to be missing.
        folders = "|".join(support_for(command.ecosystem).output_folders) or "(?!)"
        said = (f"{case.message} {error_of(case)}" for case in attempt.failures)  # Some reports have only a detail.
        names_output = any(re.search(rf"(?<!\w)({folders})/", text) for text in said)
        return names_output or not attempt.passed or bool(unreached(attempt))
    return True


def _cause(attempt: Attempt) -> str:
    only_line = "" if "\n" in attempt.output.strip() else attempt.output.strip()
    error = "" if _is_explained(attempt) else first_error(attempt.output) or only_line
    status = f"it exits with status {attempt.exit_code}" + (f" ({quoted(error)})" if error else "")
    return attempt.problem or attempt.failure or status


def _passed(attempt: Attempt) -> bool | None:
    return None if attempt.problem else attempt.exit_code == 0 and not attempt.failures


def _is_explained(attempt: Attempt) -> bool:
    """Tells whether its report shows a failure."""
    findings = (finding for report in attempt.reports.lint for finding in report.findings)
    return bool(attempt.failures) or any(finding.severity == "error" for finding in findings)


def _at_head(executor: Executor, command: ProjectCommand) -> Attempt:
    if command.spare_build and command.kind in ("tests", "check"):
        # Start without what an earlier command built, as every later run does.
        executor.reset()
    return run_check(executor, command, executor.head) or executor.run(command, executor.head)


def _at_base(executor: Executor, command: ProjectCommand) -> Attempt:
    return run_check(executor, command, executor.base) or run_base(executor, command)


def _why_wrong_command(executor: Executor, command: ProjectCommand, head: Attempt, evidence: Evidence) -> str:
    """Says why a detected command is the wrong one, if it fails in the same broad way on the head and on the base."""
    if command.named or any(evidence.intent.names_test(case.id) for case in head.failures):
        return ""
    if unresolved := _unresolved_imports(command, head):
        # Where the base's imports are not found either, one more that is not found says nothing about the change.
        before = _unresolved_imports(command, run_base(executor, command))
        if before and Counter(unresolved) - Counter(before):
            return f"it cannot find the base's imports either ({quoted(before[0])})"
    symptom = _broad_failure(head, executor.head.paths)
    if not symptom or not (at_base := _broad_failure(run_base(executor, command), executor.base.paths)):
        return ""
    absent = executor.checkout_files.absent_submodules
    hint = f"; the submodule {quoted(absent[0])} is not checked out" if absent else ""
    return f"it does not work on the base either, where {at_base}{hint}"


def _unresolved_imports(command: ProjectCommand, attempt: Attempt) -> list[str]:
    codes = command.tool.unresolved_imports if command.tool else ()
    return [finding.message for report in attempt.reports.lint for finding in report.findings if finding.code in codes]


def _broad_failure(attempt: Attempt, paths: frozenset[str]) -> str:
    """Describes a run that says more about the command or its environment than about the code."""
    errors = [finding for report in attempt.reports.lint for finding in report.findings if finding.severity == "error"]
    if errors and attempt.exit_code and not any(finding.path in paths for finding in errors):
        return f"it checks no file ({quoted(errors[0].message)})"
    not_loaded, passed = unreached(attempt) if attempt.failures else [], len(attempt.passed)
    if not_loaded and len(not_loaded) >= passed:
        failures, what = not_loaded, "cannot be loaded or set up"
    elif len(attempt.failures) > max(passed, _MANY_FAILURES):
        failures, what = attempt.failures, "failed"
    else:
        return ""
    failed = count(len(failures), "test or file", "tests or files")
    return f"{passed:,} passed and {failed} {what} ({quoted(error_of(failures[0]))})"

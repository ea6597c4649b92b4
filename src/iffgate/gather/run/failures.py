"""Tells a test that ran and found a wrong result from one that could not reach the code at all."""

import re

from iffgate.core.facts.reports import Case, Status
from iffgate.gather.run.executor import Attempt
from iffgate.gather.run.selecting import is_file
from iffgate.gather.run.support import any_pattern

_NAMED_ERROR = (
    r"(?m)^(?:E +)?(?:\S+:\d+:in [`'][^']*': )?\W{0,3}"
    r"((?:[\w.:]*(?:Error|Exception|Configured)\b:|.*\berror\b[^:\n]{0,12}:).*"
    r"|.*\([\w:]+(?:Error|NotFound)\))$"
)


def wrong_results(attempt: Attempt) -> list[Case]:
    """Returns the tests that ran and failed."""
    return [case for case in attempt.cases(Status.FAILED) if not _misses_interface(case, attempt)]


def unreached(attempt: Attempt) -> list[Case]:
    """Returns the tests that name what is not there, the files that do not load, and a run that does not build."""
    found = [case for case in attempt.cases(Status.FAILED) if _misses_interface(case, attempt)]
    found += [case for report in attempt.reports.tests for case in report.run_failures]
    if attempt.exit_code and not attempt.failures and not attempt.passed and (error := first_error(attempt.output)):
        found.append(Case("", Status.FAILED, error, attempt.output))
    return found


def is_whole(attempt: Attempt) -> bool:
    """Tells whether a run loaded every file that it was given, and reported to its end."""
    is_cut_off = any(report.unfinished for report in attempt.reports.tests)
    return bool(attempt.passed) and not is_cut_off and not unreached(attempt)


def _misses_interface(case: Case, attempt: Attempt) -> bool:
    headline = (case.message.strip() or case.detail.strip()).partition("\n")[0]
    is_assertion = headline.startswith(("assert", "AssertionError", "Error: expect"))
    pattern = any_pattern(lambda support: support.missing_interface)
    return is_file(case.id, attempt.reports) or (not is_assertion and bool(re.search(pattern, headline)))


def error_of(case: Case) -> str:
    """Returns one line that says why a test, a file or a build failed."""
    text = f"{case.detail}\n{case.message}"
    if named := re.search(_NAMED_ERROR, text):
        return named[1].strip()
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return next((line for line in lines if re.match(r"\S+:\d+:", line)), lines[0] if lines else "no message")


def first_error(output: str) -> str:
    """Returns the line that best says what went wrong. Empty for a run that only found no test to select."""
    output = re.sub(r"(?m)^\s+at .*", "", output)  # A frame of a stack trace may have "error" in its name.
    found = re.search(_NAMED_ERROR, output) or re.search(r"(?im)^(.*(?:error|fail|fatal|\*\*\*).*)$", output)
    return found[1].strip() if found else ""

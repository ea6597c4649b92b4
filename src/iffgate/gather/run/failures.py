"""Tells a test that ran and disagreed from one that could not reach the code at all."""

import re

from iffgate.core.facts.reports import Case, Status
from iffgate.gather.run.executor import Attempt

_MISSING_INTERFACE = r"""(?x)
      \b(?:ImportError|ModuleNotFoundError|NameError|ReferenceError|NoSuchMethodError|NoClassDefFoundError)\b
    | AttributeError:\ (?!'NoneType') | fixture\ '\w+'\ not\ found | ^collection\ failure
    | TypeError:\ .*\(\)\ (?:got|missing|takes)\b | \ is\ not\ (?:a\ function|a\ constructor|defined)\b
    | Cannot\ find\ module | does\ not\ provide\ an\ export | does\ not\ exist\ (?:in|on)\ the\ provided\ object
"""


def wrong_results(attempt: Attempt) -> list[Case]:
    return [case for case in attempt.cases(Status.FAILED) if not _misses_interface(case)]


def unreached(attempt: Attempt) -> list[Case]:
    """Tests that name what is not there, files that do not load, and runs that do not build."""
    found = [case for case in attempt.cases(Status.FAILED) if _misses_interface(case)]
    found += [case for report in attempt.reports.tests for case in report.run_failures]
    if attempt.exit_code and not attempt.failures and not attempt.passed and (error := _first_error(attempt.output)):
        found.append(Case("", Status.FAILED, error, attempt.output))
    return found


def _misses_interface(case: Case) -> bool:
    headline = (case.message.strip() or case.detail.strip()).partition("\n")[0]
    is_assertion = headline.startswith(("assert", "AssertionError", "Error: expect"))
    return "::" not in case.id or (not is_assertion and bool(re.search(_MISSING_INTERFACE, headline)))


def _first_error(output: str) -> str:
    """Empty for a run that only found no test to select."""
    found = re.search(r"(?im)^.*(error|fail|fatal|\*\*\*).*$", output)
    return found[0].strip() if found else ""

"""Tells results in a format that has no reader from other files that a wildcard catches.

It goes by the names of keys, tags and attributes, which XML and JSON formats share.
"""

import re

from iffgate.gather.reports.errors import NotAReport, Unreadable

_SEEN = 1 << 18
_TEST_ELEMENT = (
    r"(?i)<(\w+:)?(test[-_]?case\s|\w*test_(success|failure)>|test\s[^<>]*\b(result|status)="
    r"|(failed|successful)tests>\s*<\w)"
)
_ABOUT_TESTS = r"(?<![a-z])(test|specs?\b|suite|scenario|fixture|nodeid)|Test|Spec|Suite|historyId"
_OUTCOME = (
    r'(?i)(status|state|outcome|result|kind)("\s*:\s*"|="|>)(pass|fail|success|broken|error|unexpected|timed)'
    r'|(succeeded|["\s_](success|pass(ed|es)?|fail(ed|ures?)?))([-_]?count)?("\s*:\s*|=")(\d|true|false)'
)
_RECORD = r"(?i)name|title|description|nodeid"
_LINE = r"(?i)(begin|start)?_?line(_?number|no)?$"
_RULE = r"(?i)(issue_)?severity$|rule(_?id|_?name)?$|message-id$|fromlinter$|check_id$"


def refusal(head: str, syntax: str) -> Unreadable:
    """Why sound XML or JSON that starts with `head` gives no report."""
    head = head[:_SEEN]
    names = {name for found in re.findall(r'"([\w-]+)"\s*:|<([\w:-]+)|\s([\w-]+)="', head) for name in found}
    about_tests = any(re.search(_ABOUT_TESTS, name) for name in names)
    has_records = any(re.search(_RECORD, name) for name in names)
    if (about_tests and has_records and re.search(_OUTCOME, head)) or (syntax == "XML" and has_test_elements(head)):
        return Unreadable("holds test results in a format that iffgate does not read; write JUnit XML", "tests")
    if all(any(re.match(word, name) for name in names) for word in (_LINE, _RULE)):
        return Unreadable("holds lint findings in a format that iffgate does not read; write SARIF", "lint")
    return NotAReport(f"is {syntax} in no format that iffgate reads")


def has_test_elements(head: str) -> bool:
    return re.search(_TEST_ELEMENT, head) is not None

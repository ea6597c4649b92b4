"""RSpec's `json` formatter."""

import re
from typing import Any

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Tests
from iffgate.gather.reports.fields import dig, listed, number, text

KIND = "tests"

_STATUSES = {"passed": Status.PASSED, "pending": Status.SKIPPED}


def recognises(document: Any) -> bool:
    return isinstance(dig(document, "examples"), list) and dig(document, "summary", "example_count") is not None


def read(name: str, documents: list[Any]) -> TestReport:
    tests = Tests()
    for document in documents:
        for example in document["examples"]:
            _add(tests, example)
        if number(dig(document, "summary", "errors_outside_of_examples_count")):
            tests.fail_run("", "", "\n".join(map(text, listed(document.get("messages")))))
        if number(dig(document, "summary", "failure_count")):
            tests.believe()
    return tests.report(name, "rspec")


def _add(tests: Tests, example: Any) -> None:
    # A shared example is written in one file, and its id names the one that ran it.
    written_in = text(dig(example, "file_path"))
    file = re.sub(r"\[[\d:]+\]$", "", text(dig(example, "id"))) or written_in
    line = dig(example, "line_number") if file == written_in else None
    status = _STATUSES.get(text(dig(example, "status")), Status.FAILED)
    message = text(dig(example, "exception", "message"))
    detail = "\n".join([message, *map(text, listed(dig(example, "exception", "backtrace")))])
    tests.add(file, text(dig(example, "full_description")), status, message, detail, file, line)

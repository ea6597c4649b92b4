"""`cargo clippy` and `cargo check` with `--message-format=json`."""

from typing import Any

from iffgate.core.facts.reports import LintFinding, LintReport
from iffgate.gather.reports.fields import dig, lint_finding, listed, text

KIND = "lint"


def recognises(document: Any) -> bool:
    return dig(document, "reason") in ("compiler-message", "compiler-artifact", "build-finished")


def read(name: str, documents: list[Any]) -> LintReport:
    messages = (event.get("message") for event in documents if event["reason"] == "compiler-message")
    # A file that is built for several targets is reported once for each.
    findings = tuple(dict.fromkeys(filter(None, map(_finding, messages))))
    ends = [event.get("success") for event in documents if event["reason"] == "build-finished"]
    unfinished = "" if ends else "is cut off before the build's end"
    if False in ends and not any(finding.severity == "error" for finding in findings):
        unfinished = "says that the build failed, and not why"
    return LintReport(name, "cargo", findings, unfinished=unfinished)


def _finding(message: Any) -> LintFinding | None:
    level = text(dig(message, "level"))
    span = next((span for span in listed(dig(message, "spans")) if dig(span, "is_primary")), None)
    if span is None or level in ("note", "help", "failure-note"):
        return None
    while call := dig(span, "expansion", "span"):  # from inside a macro to where it is used
        span = call
    return lint_finding(
        level != "warning",
        dig(message, "code", "code"),
        dig(message, "message"),
        dig(span, "file_name"),
        dig(span, "line_start"),
        dig(span, "line_end"),
    )

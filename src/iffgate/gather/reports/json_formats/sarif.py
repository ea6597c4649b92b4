"""SARIF 2.1.0. Section numbers are those of the OASIS standard."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from iffgate.core.facts.reports import LintFinding, LintReport
from iffgate.gather.reports.errors import Unreadable
from iffgate.gather.reports.fields import dig, last_line, lint_finding, listed, text

KIND = "lint"

_NOT_ERRORS = ("warning", "note", "none", "info", "information", "recommendation")
_ADVISORY_KINDS = ("informational", "review", "open")


def recognises(document: Any) -> bool:
    if not isinstance(document, dict) or "runs" not in document:
        return False
    return "sarif" in text(document.get("$schema")).lower() or text(document.get("version")).startswith(("2.1", "1.0"))


def read(name: str, documents: list[Any]) -> LintReport:
    if any(text(log.get("version")).startswith("1.") for log in documents):
        raise Unreadable("is SARIF 1, and iffgate reads version 2.1")
    runs = [run for log in documents for run in listed(log["runs"])]
    findings = tuple(finding for run in runs for finding in _findings(run))
    tools = sorted({text(dig(run, "tool", "driver", "name")) for run in runs})
    # No list of results, unlike an empty one, means that the tool did not get that far (3.14.23).
    broke = not runs or any(not isinstance(dig(run, "results"), list) or _did_not_finish(run) for run in runs)
    unfinished = "says that the analysis did not finish" if broke else ""
    return LintReport(name, "sarif", findings, ", ".join(tools), unfinished)


def _did_not_finish(run: Any) -> bool:
    return any(dig(invocation, "executionSuccessful") is False for invocation in listed(dig(run, "invocations")))


def _findings(run: Any) -> Iterator[LintFinding]:
    components = [dig(run, "tool", "driver"), *listed(dig(run, "tool", "extensions"))]
    rules = {text(dig(rule, "id")): rule for component in components for rule in listed(dig(component, "rules"))}
    for result in listed(dig(run, "results")):
        if not _stands(result):
            continue
        code = text(dig(result, "ruleId") or dig(result, "rule", "id"))
        rule = (code and rules.get(code)) or _indexed(dig(components[0], "rules"), dig(result, "ruleIndex"))
        default = None if dig(result, "kind") in _ADVISORY_KINDS else dig(rule, "defaultConfiguration", "level")
        level = dig(result, "level") or default or "warning"
        place = dig(result, "locations", 0, "physicalLocation")
        region = dig(place, "region")
        yield lint_finding(
            text(level).lower() not in _NOT_ERRORS,  # a level that is not understood is no pass
            code or dig(rule, "id"),
            _message(dig(result, "message"), rule),
            _path(dig(place, "artifactLocation"), run),
            dig(region, "startLine"),
            last_line(dig(region, "endLine"), dig(region, "endColumn")),
        )


def _stands(result: Any) -> bool:
    """Not a pass (3.27.9), not suppressed (3.27.23), and not gone since the tool's own baseline (3.27.24)."""
    if dig(result, "kind") in ("pass", "notApplicable") or dig(result, "baselineState") == "absent":
        return False
    suppressions = [one for one in listed(dig(result, "suppressions")) if isinstance(one, dict)]
    return not any(one.get("status") in (None, "accepted") for one in suppressions)


def _indexed(items: Any, index: Any) -> Any:
    return items[int(index)] if isinstance(index, float) and 0 <= index < len(listed(items)) else None


def _message(message: Any, rule: Any) -> str:
    template = text(dig(message, "text") or dig(rule, "messageStrings", text(dig(message, "id")), "text"))
    if arguments := dig(message, "arguments"):
        return re.sub(r"\{(\d{1,3})\}", lambda number: text(dig(arguments, int(number[1])))[:200], template[:2000])
    return template or text(dig(rule, "shortDescription", "text"))


def _path(location: Any, run: Any) -> str:
    if not dig(location, "uri"):
        location = dig(_indexed(dig(run, "artifacts"), dig(location, "index")), "location")
    uri = text(dig(location, "uri"))
    for _ in range(8):  # each base may have a base of its own (3.14.14)
        location = dig(run, "originalUriBaseIds", text(dig(location, "uriBaseId")))
        if not uri or not (base := text(dig(location, "uri"))) or uri.startswith(("/", "file:")):
            break
        uri = f"{base.removesuffix('/')}/{uri}"
    return uri if uri.startswith("file:") else unquote(uri)

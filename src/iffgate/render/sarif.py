"""The result as SARIF 2.1.0, for code scanning and editors."""

import json
from typing import Any
from urllib.parse import quote

from iffgate import __version__
from iffgate.core.verdict import Finding, Result, Rule, Verdict
from iffgate.judge.gate import all_rules
from iffgate.util.text import log_safe_json, printable

_LEVELS = {Verdict.NO: "error", Verdict.MAYBE: "warning", Verdict.IFF: "warning", Verdict.YES: "note"}


def render(result: Result) -> str:
    used = {finding.rule for finding in result.findings}
    rules = [_rule(rule) for rule in all_rules().values() if rule.id in used]
    run = {
        "tool": {"driver": {"name": "iffgate", "version": __version__, "rules": rules}},
        "results": [_result(finding) for finding in result.findings],
        "properties": {"verdict": result.verdict, "reason": printable(result.reason)},
    }
    sarif = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return log_safe_json(json.dumps(sarif, indent=2))


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.means},
        "fullDescription": {"text": f"{rule.means} {rule.matters}"},
        "help": {"text": rule.fix},
        "defaultConfiguration": {"level": _LEVELS[rule.default] if rule.default else "none"},
    }


def _result(finding: Finding) -> dict[str, Any]:
    # Code scanning refuses a result with no location, so one about the whole change points at the root.
    location: dict[str, Any] = {"artifactLocation": {"uri": quote(finding.path or ".", errors="replace")}}
    if finding.line:
        location["region"] = {"startLine": finding.line, "endLine": max(finding.end_line or 0, finding.line)}
    message = printable(f"{finding.observed}; expected: {finding.expected}")
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.verdict],
        "message": {"text": message.replace("[", "\\[").replace("]", "\\]")},  # brackets would make a link
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"iffgate/v1": finding.key},
        "properties": {"verdict": finding.verdict},
    }

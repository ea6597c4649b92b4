import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

from iffgate.cli import _options
from iffgate.core.facts.reports import CoverageReport, LintReport, Report, Status, TestReport, kind_of
from iffgate.util.log import log
from iffgate.util.text import count, log_safe, log_safe_json, one_line

UNREADABLE = 1
_MOST_SHOWN = 20


@click.command("read")
@click.argument("file", type=_options.FILE)
@_options.output_format("text", "json")
def command(file: str, output_format: str) -> int:
    """Show what iffgate understands of one report. Exits 1 if it is unreadable."""
    from iffgate.gather.reports.errors import Unreadable
    from iffgate.gather.reports.read import read_report

    try:
        report = read_report(file)
    except Unreadable as error:
        problem, facts, lines = str(error), {}, []
    else:
        problem, facts, lines = report.unfinished, understood(report), _described(report)
    if output_format == "json":
        click.echo(log_safe_json(json.dumps(facts | ({"error": f"{file} {problem}"} if problem else {}), indent=2)))
    elif lines:
        click.echo(log_safe("\n".join(lines)))
    if problem:
        log.info("%s %s", file, problem)
    return UNREADABLE if problem else 0


def understood(report: Report) -> dict[str, Any]:
    facts: dict[str, Any] = {"kind": kind_of(report), "format": report.format}
    if isinstance(report, TestReport):
        facts["cases"] = len(report.passed) + len(report.cases)
        facts |= {status.value: report.count(status) for status in Status}
        facts["run_failures"] = len(report.run_failures)
    elif isinstance(report, LintReport):
        facts["findings"] = len(report.findings)
    else:
        files = [lines for lines in report.files.values() if lines]
        facts |= {"files": len(files), "lines": sum(map(len, files)), "covered": sum(sum(f.values()) for f in files)}
    return facts


def _described(report: Report) -> list[str]:
    facts = understood(report)
    counts = [f"{key.replace('_', ' ')} {value:,}" for key, value in facts.items() if isinstance(value, int)]
    items = _items(report)
    lines = [f"{facts['kind']} report, {report.format} format: {', '.join(counts)}"]
    lines += [f"  {one_line(item, 160)}" for item in islice(items, _MOST_SHOWN)]
    if left := sum(1 for _ in items):
        lines.append(f"  and {left:,} more")
    return lines


def _items(report: Report) -> Iterator[str]:
    if isinstance(report, CoverageReport):
        for path, lines in report.files.items():
            yield f"{sum(lines.values()):,} of {count(len(lines), 'line')} in {path}"
    elif isinstance(report, LintReport):
        for finding in report.findings:
            place = ":".join(str(part) for part in (finding.path, finding.line) if part)
            yield f"{finding.severity} {place} {finding.code} {finding.message}"
    else:
        yield from (f"run failed {case.id} {case.message or case.detail}" for case in report.run_failures)
        for status in (Status.FAILED, Status.FLAKY, Status.SKIPPED):
            yield from (f"{status} {case.id}" for case in report.cases if case.status is status)
        yield from (f"passed {test_id}" for test_id in report.passed)

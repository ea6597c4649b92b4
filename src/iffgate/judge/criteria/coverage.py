"""Are the changed lines run by a test?"""

import re
from collections.abc import Iterator, Mapping
from math import floor

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.reports import merged
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._reports import gap_findings, gaps_of
from iffgate.util.text import count, quoted

NOT_COVERED = Rule(
    id="line-not-covered",
    default=Verdict.YES,
    one="changed range is run by no test",
    many="changed ranges are run by no test",
    means="The coverage reports show that no test ran these executable lines, which the change wrote.",
    matters="Passing tests say nothing about code that they never reach.",
    fix="Add a test that reaches the lines. To require it, set `min-coverage` in the policy.",
)
BELOW_FLOOR = Rule(
    id="coverage-too-low",
    default=Verdict.NO,
    one="change has too little coverage",
    many="changes have too little coverage",
    means="Tests ran a smaller share of the changed executable lines than the policy's `min-coverage`.",
    matters="The maintainers decided how much new code must come with a test.",
    fix="Add tests for the lines that `line-not-covered` lists.",
)
FILE_NOT_MEASURED = Rule(
    id="file-not-measured",
    default=Verdict.YES,
    one="changed file is in no coverage report",
    many="changed files are in no coverage report",
    means="The coverage reports do not list a changed source file. With `min-coverage` set, this is MAYBE.",
    matters="Many tools leave out a file that no test loads, so the least tested code is the least visible.",
    fix="Test the file, or have the tool measure it. For files that are left out on purpose, turn this rule off "
    "under `overrides`.",
)
NO_EVIDENCE = Rule(
    id="coverage-report-missing",
    default=Verdict.MAYBE,
    one="coverage report is missing or unusable",
    many="coverage reports are missing or unusable",
    means="A coverage report that was named, or that `min-coverage` needs, is absent, empty, cut off, "
    "past a limit, committed to git or made from other code.",
    matters="Without it, nothing shows which lines the tests ran.",
    fix="Have the test step write Cobertura, JaCoCo, LCOV or a Go profile, and name it with `--coverage`.",
)

_MEASURABLE = r"(?<!\.d)\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|groovy|cs|fs|rb|php|swift|dart|exs?|cc?|cpp)$"
# Tools list no file that has nothing to run, such as one of types alone.
_RUNNABLE = {
    ".go": r"\bfunc\b[^\n]*[{(]\s*$|\bfunc\b.*\{.*\}",
    ".py": r"^(async|def|class|if|for|while|with|try)\b|^[\w.]+(\(|.*=)",
    ".rs": r"\bfn\b[^;]*?\{",
    ".ts": r"^(export )?(default )?(async |abstract )?(function|class|const|let|var|enum)\b|^[\w.]+\(",
}


def judge(evidence: Evidence) -> Outcome:
    reports, least = evidence.reports.coverage, evidence.policy.min_coverage
    written = {file.path: lines for file in evidence.change.files if (lines := _written_code(file, evidence))}
    gaps = [] if evidence.change.prose_only else gaps_of(evidence.reports, "coverage")
    findings = gap_findings(NO_EVIDENCE, gaps, "a whole coverage report of this change")
    measurable = [path for path in written if _is_measurable(evidence.change.by_path[path])]
    if not reports:
        if least and measurable and not gaps and Stage.COMMANDS not in evidence.pending:
            observed = "the policy sets `min-coverage`, and no coverage report was given"
            findings.append(NO_EVIDENCE.finding(observed, "a report from `--coverage`", subject="none"))
        return Outcome("no coverage report", findings, applies=False)

    measured: dict[str, Mapping[int, bool]] = {}
    for report in reports:
        for path in report.files.keys() & written.keys():
            measured[path] = merged(measured.get(path, {}), report.files[path])
    hits = [hit for path, lines in measured.items() for line, hit in lines.items() if line in written[path]]
    findings += [finding for path, lines in measured.items() for finding in _uncovered(path, lines, written[path])]
    findings += [_not_measured(path, required=bool(least)) for path in measurable if path not in measured]
    if least:
        findings += [
            _of_other_code(path) for path, lines in measured.items() if _overruns(lines, evidence.change.by_path[path])
        ]
    if not hits:
        return Outcome("no changed executable line is in the reports", findings)
    share = f"{floor(1000 * sum(hits) / len(hits)) / 10:g}%"
    summary = f"tests ran {sum(hits):,} of {count(len(hits), 'changed line')} ({share})"
    if least and 100 * sum(hits) < least * len(hits):
        # A lost report may be the one that ran the other lines.
        verdict = Verdict.MAYBE if any(finding.rule == NO_EVIDENCE.id for finding in findings) else None
        findings.append(BELOW_FLOOR.finding(summary, f"at least {least:g}%", subject="floor", verdict=verdict))
    return Outcome(summary, findings, assurance=f"{share} of changed lines run")


def _written_code(file: ChangedFile, evidence: Evidence) -> set[int]:
    """The lines of product code that the change wrote. Go's blocks span comments and blank lines too."""
    if file.role is not Role.SOURCE or not (evidence.reports.coverage or evidence.policy.min_coverage):
        return set()
    if file.path in evidence.code.cosmetic:
        return set()
    comment = "#" if file.path.endswith((".py", ".rb")) else "//"
    return {
        number
        for number, line in enumerate(split_lines(file.new_text), 1)
        if number in file.added_lines
        and line.strip()
        and not line.lstrip().startswith(comment)
        and not evidence.code.is_test_code(file.path, number)
    }


def _is_measurable(file: ChangedFile) -> bool:
    suffix = re.search(_MEASURABLE, file.path)
    return bool(suffix and re.search(_RUNNABLE.get(suffix[0], ""), file.new_text, re.MULTILINE))


def _overruns(lines: Mapping[int, bool], file: ChangedFile) -> bool:
    """Whether a report has lines past the file's end. Kotlin's compiler puts inlined code there."""
    return not file.path.endswith(".kt") and max(lines, default=0) > len(split_lines(file.new_text)) + 1


def _of_other_code(path: str) -> Finding:
    observed = f"the coverage reports list lines past the end of {quoted(path)}"
    return NO_EVIDENCE.finding(observed, "a coverage report of this change", path, subject=path)


def _not_measured(path: str, required: bool) -> Finding:
    return FILE_NOT_MEASURED.finding(
        f"{quoted(path)} is in no coverage report",
        "every changed source file is measured",
        path,
        subject=path,
        verdict=Verdict.MAYBE if required else None,
    )


def _uncovered(path: str, lines: Mapping[int, bool], written: set[int]) -> Iterator[Finding]:
    """A range goes on over lines with nothing to run, and ends at one that ran or that the change left alone."""
    ranges: list[list[int]] = [[]]
    for line in sorted(lines):
        if line in written and not lines[line]:
            ranges[-1].append(line)
        elif ranges[-1]:
            ranges.append([])
    for missed in filter(None, ranges):
        first, last = missed[0], missed[-1]
        observed = f"no test runs line {first}" if first == last else f"no test runs lines {first} to {last}"
        end_line = None if first == last else last
        yield NOT_COVERED.finding(
            observed, "a test runs each changed line", path, first, end_line=end_line, subject=path
        )


CRITERION = Criterion(
    "coverage",
    "Are the changed lines run by a test?",
    (NOT_COVERED, BELOW_FLOOR, FILE_NOT_MEASURED, NO_EVIDENCE),
    judge,
)

"""Are the changed lines run by a test?"""

import re
from collections.abc import Iterator, Mapping
from math import floor

from iffgate.core.conventions import matches
from iffgate.core.ecosystems import conventions_of, family_of
from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import ChangedFile
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._covered_lines import measured_lines, moved_lines, written_code
from iffgate.judge.criteria._reports import gap_findings, gaps_of
from iffgate.util.text import count, quoted, some

NOT_COVERED = Rule(
    id="line-not-covered",
    default=Verdict.YES,
    one="block of changed lines is untested",
    many="blocks of changed lines are untested",
    means="The coverage reports show that no test ran these executable lines, which the change wrote. "
    "A line inside a statement that never ran counts. Code that only moved does not.",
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

_DECLARATIONS_ONLY = r"\.d\.\w+$"


def judge(evidence: Evidence) -> Outcome:
    reports, least = evidence.reports.coverage, evidence.policy.min_coverage
    gaps = [] if evidence.change.prose_only else gaps_of(evidence.reports, "coverage")
    findings = gap_findings(NO_EVIDENCE, gaps, "a whole coverage report of this change")
    written = _new_code(evidence) if reports or least else {}
    measurable = [path for path in written if _is_measurable(evidence.change.by_path[path])]
    if not reports:
        if least and measurable and not gaps and Stage.COMMANDS not in evidence.pending:
            observed = "the policy sets `min-coverage`, and no coverage report was given"
            findings.append(NO_EVIDENCE.finding(observed, "a report from `--coverage`", subject="none"))
        return Outcome(
            "no coverage report", findings, applies=False, not_checked="coverage (no report)" if findings else ""
        )

    measured = {path: lines for path, lines in measured_lines(evidence).items() if path in written}
    hits = [hit for path, lines in measured.items() for line, hit in lines.items() if line in written[path]]
    findings += [finding for path, lines in measured.items() for finding in _uncovered(path, lines, written[path])]
    left_out = [path for path in measurable if path not in measured]
    findings += [_not_measured(path, required=bool(least)) for path in left_out]
    not_checked = f"coverage of {some([quoted(path) for path in left_out])} (in no report)" if left_out else ""
    if least:
        findings += [
            _of_other_code(path) for path, lines in measured.items() if _overruns(lines, evidence.change.by_path[path])
        ]
    if not hits:
        return Outcome("no new executable line is in the reports", findings, applies=False, not_checked=not_checked)
    share = f"{floor(1000 * sum(hits) / len(hits)) / 10:g}%"
    summary = f"tests ran {sum(hits):,} of {count(len(hits), 'changed line')} ({share})"
    if least and 100 * sum(hits) < least * len(hits):
        # A lost report may be the one that ran the other lines.
        verdict = Verdict.MAYBE if any(finding.rule == NO_EVIDENCE.id for finding in findings) else None
        findings.append(BELOW_FLOOR.finding(summary, f"at least {least:g}%", subject="floor", verdict=verdict))
    return Outcome(summary, findings, assurance=f"{share} of changed lines run", not_checked=not_checked)


def _new_code(evidence: Evidence) -> dict[str, set[int]]:
    """Returns, by file, the lines of shipped code that the change wrote and did not merely move."""
    moved = moved_lines(evidence)
    new = {file.path: written_code(file, evidence) - moved.get(file.path, set()) for file in evidence.change.files}
    return {path: lines for path, lines in new.items() if lines}


def _is_measurable(file: ChangedFile) -> bool:
    """Tools list no file that has nothing to run, such as one of types alone."""
    if re.search(_DECLARATIONS_ONLY, file.path):
        return False
    runnable = conventions_of(file.path).runnable_code
    return family_of(file.path) is not None and (not runnable or matches(f"(?m){runnable}", file.new_text))


def _overruns(lines: Mapping[int, bool], file: ChangedFile) -> bool:
    """Tells whether a report has lines past the file's end, where no compiler puts inlined code."""
    if file.path.rpartition(".")[2] in conventions_of(file.path).inlined_code_suffixes:
        return False
    return max(lines, default=0) > file.line_count + 1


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
    """Yields a note for each block of new lines that no test ran. Lines with nothing to run do not end a block."""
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

"""Holds one claim against the diff and the reports. Missing evidence contradicts nothing."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.reports import Status
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.claims.rules import CLAIM_CONTRADICTED, CLAIM_IN_DOUBT
from iffgate.judge.criteria.claims.statements import FILE, Claim, Kind
from iffgate.util.text import count, one_line, quoted, some

_TEST_IN_SOURCE = re.compile(
    r">>>|//[/!] *(```|assert)|#\[(\w+::)?(test|case|rstest)|\bassert\w*!|@Test\b|import\.meta\.vitest"
)
_TABLE = re.compile(r"(?i)parametr|parameteri|\beach\b|\bfor\b|forEach|case|subTest|t\.Run|Source\(|macro_rules|given")
_CHECK = re.compile(r"(?i)assert|expect|require\.|t\.(Error|Fatal)|raises|should")
_PLACEHOLDER = re.compile(
    r"""(?xi) \braise\ NotImplementedError | \b(todo|unimplemented)!\(
    | (panic|Error|Exception)\(\W*(todo|not\ (yet\ )?implemented|unimplemented)
    | (\#|//|/\*)\ *(TODO|FIXME)\W+(actually\ |really\ )?(implement|finish|complete|replace\b.*\b(real|actual))"""
)
_ABOUT_THE_PRODUCT = re.compile(r"(?i)(^|/)(docs?|documentation|website|examples?|samples?|benchmarks?)/")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"|\'(?:[^\'\\\n]|\\.)*+\'')


@dataclass(frozen=True)
class _Against:
    """What the evidence shows instead."""

    text: str
    certain: bool = False
    path: str | None = None
    line: int | None = None


def contradiction(claim: Claim, evidence: Evidence) -> Finding | None:
    against = _JUDGES[claim.kind](claim, evidence)
    if against is None:
        return None
    certain = against.certain and not claim.loose and not claim.sentence.from_template
    rule = CLAIM_CONTRADICTED if certain else CLAIM_IN_DOUBT
    return rule.finding(
        f"the description says {quoted(claim.sentence.text, 100)}, but {against.text}",
        "a description that the diff and the reports bear out",
        against.path,
        against.line,
        subject=against.text,
        detail=f"claim:    {one_line(claim.sentence.text, 400)}\nevidence: {against.text}",
    )


def _added(file: ChangedFile) -> Iterator[tuple[int, str]]:
    lines = split_lines(file.new_text)
    return ((number, lines[number - 1]) for number in sorted(file.added_lines) if number <= len(lines))


def _removed(file: ChangedFile) -> Iterator[str]:
    return (line for number, line in enumerate(split_lines(file.old_text), 1) if number in file.removed_lines)


def _paths(files: Iterable[ChangedFile]) -> str:
    return some([quoted(file.path) for file in files])


def _test_lines(file: ChangedFile, evidence: Evidence) -> list[str]:
    """The lines of test code that the change wrote, in whatever language."""
    if file.path in evidence.code.cosmetic and file.role is Role.TEST:
        return []
    if file.role is Role.TEST or re.search(r"(?i)(?<![a-z])(test|spec|fuzz|e2e)|(?-i:Test)", file.path):
        return [line for _, line in _added(file)] or ["(no text)"] * (not file.deleted and not file.hunks)
    return [
        line for n, line in _added(file) if evidence.code.is_test_code(file.path, n) or _TEST_IN_SOURCE.search(line)
    ]


def _tests_added(claim: Claim, evidence: Evidence) -> _Against | None:
    files, code = evidence.change.files, evidence.code
    lines = [line for file in files for line in _test_lines(file, evidence)]
    if not lines and not code.added_tests:
        roles = {file.role for file in files}
        if (Role.SOURCE not in roles and roles & {Role.CI, Role.CONFIG}) or any(
            f.submodule or f.too_large for f in files
        ):
            return None  # "Add tests for Python 3.14" is a change to CI.
        outright = Role.SOURCE in roles and Role.CI not in roles and not code.not_inspected
        return _Against(f"the change adds no test code: it touches {_paths(files)}", outright)
    unread = any(file.role is Role.TEST and file.path not in code.inspected for file in files)
    removed = sum(len(file.removed_lines) for file in files if file.role is Role.TEST)
    if not unread and not code.added_tests and len(lines) <= removed and code.edited_tests:
        return _Against(f"the change only edits {some([quoted(test.name) for test in code.edited_tests])}")
    if unread or code.edited_tests or any(_TABLE.search(line) or ">>>" in line for line in lines):
        return None
    if claim.number > max(len(code.added_tests), sum(bool(_CHECK.search(line)) for line in lines)):
        return _Against(f"the change adds {count(len(code.added_tests), 'test')}")
    return None


def _tests_pass(claim: Claim, evidence: Evidence) -> _Against | None:
    failed_before = {test for test, status in evidence.base_reports.outcomes() if status is Status.FAILED}
    cases = (case for report in evidence.reports.tests for case in report.cases)
    if failed := [case for case in cases if case.status is Status.FAILED and case.id not in failed_before]:
        names = some([quoted(case.id) for case in failed])
        certain = "local" not in claim.sentence.words.lower()
        return _Against(
            f"{count(len(failed), 'test fails', 'tests fail')}: {names}", certain, failed[0].path, failed[0].line
        )
    return _tests_counted(claim, evidence)


def _tests_counted(claim: Claim, evidence: Evidence) -> _Against | None:
    """A lower number may be that of a part of the suite, and a test that CI skips may have run elsewhere."""
    reports = evidence.reports
    partial = Stage.COMMANDS in evidence.pending or reports.gaps or any(report.unfinished for report in reports.tests)
    total = sum(len(report.passed) + len(report.cases) for report in reports.tests)
    return _Against(f"the reports hold {count(total, 'test')}") if 0 < total < claim.number and not partial else None


def _test_passes(claim: Claim, evidence: Evidence) -> _Against | None:
    named = re.compile(rf"\b{re.escape(claim.name)}\b")
    statuses = {status for test, status in evidence.reports.outcomes() if claim.name in test and named.search(test)}
    if Status.FAILED in statuses:
        return _Against(f"{quoted(claim.name)} fails", certain=True)
    return _Against(f"{quoted(claim.name)} is skipped") if statuses == {Status.SKIPPED} else None


def _only(claim: Claim, evidence: Evidence) -> _Against | None:
    code = evidence.code
    changed = [
        file
        for file in evidence.change.files
        if file.role is Role.SOURCE or (file.role is Role.TEST and claim.kind is Kind.DOCS_ONLY)
        if file.path in code.inspected and file.path not in code.cosmetic and not _ABOUT_THE_PRODUCT.search(file.path)
        if _changes_logic(file, evidence)
    ]
    if not changed:
        return None
    certain = any(file.role is Role.SOURCE for file in changed)
    return _Against(
        f"code changes in {_paths(changed)}", certain, changed[0].path, min(changed[0].added_lines, default=None)
    )


def _changes_logic(file: ChangedFile, evidence: Evidence) -> bool:
    """Help texts and messages are documentation of a kind, and test modules are no product code."""

    def without_prose(lines: Iterable[str]) -> list[str]:
        return "".join(_STRING.sub(lambda text: '""' if " " in text[0] else text[0], line) for line in lines).split()

    old_tests = evidence.code.old_test_lines.get(file.old_path or "", ())
    new = (line for number, line in _added(file) if not evidence.code.is_test_code(file.path, number))
    numbered = enumerate(split_lines(file.old_text), 1)
    old = (line for n, line in numbered if n in file.removed_lines and not any(n in lines for lines in old_tests))
    return without_prose(old) != without_prose(new)


def _named(claim: Claim, evidence: Evidence) -> _Against | None:
    """A name that no changed file has, in its path or anywhere in its text."""
    change, name = evidence.change, claim.name.removeprefix("./")
    if any(file.too_large or file.submodule for file in change.files):
        return None
    is_file = re.fullmatch(FILE, name)
    word = name.rpartition("/")[2] if is_file else re.split(r"[.:#/]+", name.strip(".:#/"))[-1]
    if not is_file and not re.search(r"[a-z]_[a-z]|[a-z][A-Z]", word):
        return None  # A plain word may be anything: a flag, a package, a concept.

    def bare(text: str) -> str:
        return text.lower().replace("_", "").replace("-", "")

    sought = bare(word)
    for file in change.files:
        lines = [*(line for _, line in _added(file)), *_removed(file)] if is_file else [file.old_text, file.new_text]
        if any(sought in bare(text) for text in (*file.paths, *lines)):
            return None
    if not is_file:
        return _Against(f"no changed file mentions {quoted(name)}")
    exists = any(path == name or path.endswith(f"/{name}") for path in change.head_tree.paths)
    return _Against(f"{quoted(name)} is not changed" if exists else f"there is no {quoted(name)}, before or after")


def _complete(claim: Claim, evidence: Evidence) -> _Against | None:
    for file in evidence.change.files:
        if file.role is Role.SOURCE and not re.search(r"(?i)abstract|Protocol\b", file.new_text):
            for number, line in _added(file):
                if _PLACEHOLDER.search(line[:500]) and line.strip() not in file.old_text:
                    return _Against(
                        f"the change adds the placeholder {quoted(line.strip(), 80)}", False, file.path, number
                    )
    return None


_JUDGES: Mapping[Kind, Callable[[Claim, Evidence], _Against | None]] = {
    Kind.TESTS_ADDED: _tests_added,
    Kind.TESTS_PASS: _tests_pass,
    Kind.TESTS_COUNTED: _tests_counted,
    Kind.TEST_PASSES: _test_passes,
    Kind.DOCS_ONLY: _only,
    Kind.TESTS_ONLY: _only,
    Kind.NAMED: _named,
    Kind.COMPLETE: _complete,
}

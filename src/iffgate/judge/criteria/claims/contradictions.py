"""Compares each claim with the diff and the reports. Missing evidence contradicts nothing."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from iffgate.core.conventions import matches
from iffgate.core.ecosystems import conventions_of
from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.reports import Status
from iffgate.core.roles import is_shipped
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria.claims.rules import CLAIM_CONTRADICTED, CLAIM_IN_DOUBT
from iffgate.judge.criteria.claims.statements import Claim, Verb
from iffgate.judge.criteria.claims.wordings import FILE, ClaimKind
from iffgate.util.records import record
from iffgate.util.text import count, one_line, quoted, some

_NAMED_LIKE_A_TEST = re.compile(r"(?i)(?<![a-z])(test|spec|fuzz|e2e)|(?-i:Test)")
_SERVES_TESTS = re.compile(r"(?i)(?<![a-z])(test(?!imon)|fuzz(?!y)|e2e|specs?(?![a-z]))|(?-i:Test(?!imon))")
_TABLE = re.compile(
    r"(?i)>>>|InlineData|parametr|parameteri|\beach\b|\bfor\b|forEach|case|subTest|t\.Run|Source\(|macro_rules|given"
)
_CHECK = re.compile(r"(?i)assert|expect|require\.|t\.(Error|Fatal)|raises|should")
_PLACEHOLDER = re.compile(
    r"""(?xi) \braise\ NotImplementedError | \b(todo|unimplemented)!\(
    | (panic|Error|Exception)\(\W*(todo|not\ (yet\ )?implemented|unimplemented)
    | (\#|//|/\*)\ *(TODO|FIXME)\W+(actually\ |really\ )?(implement|finish|complete|replace\b.*\b(real|actual))"""
)
_ABOUT_THE_PRODUCT = re.compile(r"(?i)(^|/)(docs?|documentation|website|examples?|samples?|benchmarks?)/")
# These often feed generated documents, as does a named argument that is given a sentence.
_ANNOTATION = r"""(?mx) ^[ \t]*+ (?: \#?\[\w | @\w ) .* | \b(?:description|help|summary)\ ?[=:]\ ?""| ,"""
_STRING_OR_COMMENT = re.compile(
    r"""(?mx) (?P<comment> ^[ \t]*+ (?: (?: \#[ ] | //[/! ] | /?\*++(?:[ /]|$) ) .* | "{3} (?s:.){0,20000}? "{3} ) )
    | "{3} (?s:.){0,20000}? "{3} | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' """
)


@record
class _Counterevidence:
    """What the evidence shows instead."""

    text: str
    certain: bool = False
    path: str | None = None
    line: int | None = None
    may_be_renamed: bool = False


def contradictions(claims: Sequence[Claim], evidence: Evidence) -> Iterator[Finding]:
    """Beside as many right names, a new symbol that is missing mostly got another name: a note, unless it is a test."""
    untrue = {claim: against for claim in claims if (against := _JUDGES[claim.kind](claim, evidence))}
    named = {claim: _last_name(claim.name or claim.place) for claim in claims if claim.kind is ClaimKind.NAMED}
    wrong = {name for claim, name in named.items() if claim in untrue}
    are_slips = 2 * len(wrong) <= len(set(named.values()))
    for claim, against in untrue.items():
        is_test = _NAMED_LIKE_A_TEST.search(f"{claim.name} {claim.place}")
        yield _finding(claim, against, is_note=are_slips and against.may_be_renamed and not is_test)


def _finding(claim: Claim, against: _Counterevidence, *, is_note: bool) -> Finding:
    certain = against.certain and not claim.loose
    rule = CLAIM_CONTRADICTED if certain else CLAIM_IN_DOUBT
    return rule.finding(
        f"the description says {quoted(claim.sentence.text, 100)}, but {against.text}",
        "a description that the diff and the reports support",
        against.path,
        against.line,
        subject=against.text,
        verdict=Verdict.YES if is_note else None,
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
    """The lines of test code that the change wrote in this file, in whatever language."""
    if file.path in evidence.code.cosmetic and file.role is Role.TEST:
        return []
    if file.role is Role.TEST or _NAMED_LIKE_A_TEST.search(file.path):
        if not file.hunks and not file.deleted:
            return ["(a moved or binary file)"]
        return [line for _, line in _added(file)]
    shows_test = conventions_of(file.path).tests_in_source
    return [line for n, line in _added(file) if evidence.code.is_test_code(file.path, n) or matches(shows_test, line)]


def _tests_added(claim: Claim, evidence: Evidence) -> _Counterevidence | None:
    files, code = evidence.change.files, evidence.code
    lines = [line for file in files for line in _test_lines(file, evidence)]
    if not lines and not code.added_tests:
        return _no_test_code(claim, evidence)
    if claim.place:
        named = _files_called(claim.place, evidence)
        if not any(_test_lines(file, evidence) for file in named):
            return _Counterevidence(f"{quoted(claim.place)} gains no test code")
    if any(file.role is Role.TEST and file.path not in code.inspected for file in files):
        return None
    removed = sum(len(file.removed_lines) for file in files if file.role is Role.TEST)
    gain = sum(len(t.new.body.strict_checks) - len(t.old.body.strict_checks) for t in code.tests if t.new and t.old)
    if not code.added_tests and gain <= 0 and len(lines) <= removed and code.edited_tests and not claim.loose:
        return _Counterevidence(f"the change only edits {some([quoted(test.name) for test in code.edited_tests])}")
    if code.edited_tests or any(_TABLE.search(line) for line in lines):
        return None  # One row of a table, or one check in an old test, may be counted as a test.
    if claim.number > max(len(code.added_tests), sum(bool(_CHECK.search(line)) for line in lines)):
        return _Counterevidence(f"the change adds {count(len(code.added_tests), 'test')}")
    return None


def _no_test_code(claim: Claim, evidence: Evidence) -> _Counterevidence | None:
    files = evidence.change.files
    roles = {file.role for file in files}
    # A new step of CI, or one more version to run on, is often called a test.
    in_settings = Role.CI in roles or (Role.CONFIG in roles and Role.SOURCE not in roles)
    # Loose words on a change to documents, such as "add coverage of the options", are about the documents.
    if in_settings or (claim.loose and roles == {Role.DOCS}) or any(file.submodule or file.too_large for file in files):
        return None
    unread = [file for file in files if file.role is Role.SOURCE and file.path not in evidence.code.inspected]
    if any(_NAMED_LIKE_A_TEST.search(line) for file in unread for _, line in _added(file)):
        return None  # A language that iffgate cannot parse may keep its tests beside the code.
    # A new file of code may hold tests of a framework that iffgate does not know.
    certain = Role.SOURCE in roles and not unread and not any(f.added and f.role is Role.SOURCE for f in files)
    return _Counterevidence(f"the change adds no test code: it touches {_paths(files)}", certain)


def _tests_pass(claim: Claim, evidence: Evidence) -> _Counterevidence | None:
    failed_before = {test for test, status in evidence.base_reports.outcomes() if status is Status.FAILED}
    cases = (case for report in evidence.reports.tests for case in report.cases)
    if failed := [case for case in cases if case.status is Status.FAILED and case.id not in failed_before]:
        names = some([quoted(case.id) for case in failed])
        certain = "local" not in claim.sentence.words.lower()
        return _Counterevidence(
            f"{count(len(failed), 'test fails', 'tests fail')}: {names}", certain, failed[0].path, failed[0].line
        )
    return _tests_counted(claim, evidence)


def _tests_counted(claim: Claim, evidence: Evidence) -> _Counterevidence | None:
    """Objects only to a number above all the tests in the reports: a lower one may count a part of the suite."""
    reports = evidence.reports
    partial = Stage.COMMANDS in evidence.pending or reports.gaps or any(report.unfinished for report in reports.tests)
    total = sum(len(report.passed) + len(report.cases) for report in reports.tests)
    return (
        _Counterevidence(f"the reports hold {count(total, 'test')}")
        if 0 < total < claim.number and not partial
        else None
    )


def _test_passes(claim: Claim, evidence: Evidence) -> _Counterevidence | None:
    named = re.compile(rf"\b{re.escape(claim.name)}\b")
    statuses = {status for test, status in evidence.reports.outcomes() if claim.name in test and named.search(test)}
    if Status.FAILED in statuses:
        # Tests in several files may have one name, and the author may mean the one that passes.
        return _Counterevidence(f"{quoted(claim.name)} fails", certain=Status.PASSED not in statuses)
    return _Counterevidence(f"{quoted(claim.name)} is skipped") if statuses == {Status.SKIPPED} else None


def _only(claim: Claim, evidence: Evidence) -> _Counterevidence | None:
    code = evidence.code
    changed = [
        file
        for file in evidence.change.files
        if file.role is Role.SOURCE or (file.role is Role.TEST and claim.kind is ClaimKind.DOCS_ONLY)
        if file.path in code.inspected and file.path not in code.cosmetic and not _ABOUT_THE_PRODUCT.search(file.path)
        if _changes_logic(file, evidence)
    ]
    if not changed:
        return None
    # People count a script that builds the documents, a fake or a test's helper among the documents or the tests.
    shipped = (file for file in changed if file.role is Role.SOURCE and is_shipped(file.path))
    product = (file for file in shipped if not _SERVES_TESTS.search(file.path))
    certain = any(_changes_logic(file, evidence, _ANNOTATION) for file in product)
    return _Counterevidence(
        f"code changes in {_paths(changed)}", certain, changed[0].path, min(changed[0].added_lines, default=None)
    )


def _changes_logic(file: ChangedFile, evidence: Evidence, left_out: str = "(?!)") -> bool:
    """Whether anything changed but comments, the wording of messages, the tests inside the file and `left_out`."""

    def without_prose(text: str, is_test: Callable[[int], bool]) -> list[str]:
        code = "\n".join(line for number, line in enumerate(split_lines(text), 1) if not is_test(number))
        return re.sub(left_out, "", _STRING_OR_COMMENT.sub(_without_words, code)).split()

    old_tests = evidence.code.old_test_lines.get(file.old_path or "", ())
    old = without_prose(file.old_text, lambda number: any(number in lines for lines in old_tests))
    return old != without_prose(file.new_text, lambda number: evidence.code.is_test_code(file.path, number))


def _without_words(found: re.Match[str]) -> str:
    """A string with no blank in it is a key or a name, and no message."""
    return "" if found["comment"] else '""' if " " in found[0] else found[0]


def _files_called(name: str, evidence: Evidence) -> list[ChangedFile]:
    """The changed files with that name. Descriptions often shorten a path, or get its folders wrong."""
    ending = f"/{name.rpartition('/')[2]}".lower()
    return [file for file in evidence.change.files if any(f"/{path}".lower().endswith(ending) for path in file.paths)]


def _mentions(lines: Iterable[str], word: str) -> bool:
    """Ignores case, `_` and `-`, since one thing is spelt in several ways."""

    def bare(text: str) -> str:
        return text.lower().replace("_", "").replace("-", "")

    return bare(word) in bare("\n".join(lines))


def _edited_lines(files: Iterable[ChangedFile], verb: Verb) -> Iterator[str]:
    """The paths of the files, and the lines of the diff that can show what the verb claims."""
    for file in files:
        yield from file.paths
        if verb is not Verb.REMOVES:
            yield from (line for _, line in _added(file))
        if verb is not Verb.ADDS:
            yield from _removed(file)


def _last_name(name: str) -> str:
    """Returns a symbol without its class or module, or a file's whole name."""
    return name if re.fullmatch(FILE, name) else re.split(r"[.:#/]+", name.strip(".:#/"))[-1]


def _named(claim: Claim, evidence: Evidence) -> _Counterevidence | None:
    """Compares a claim about a file or a symbol with the lines that the change added and removed."""
    files: Sequence[ChangedFile] = evidence.change.files
    if any(file.too_large or file.submodule for file in files):
        return None
    if claim.place:
        files = _files_called(claim.place, evidence)
        if not files:
            return _file_not_changed(claim.place, claim.verb, evidence)
    if re.fullmatch(FILE, claim.name):
        return _file_not_changed(claim.name, claim.verb, evidence)
    word = _last_name(claim.name)
    if not re.search(r"[a-z]_[a-z]|[a-z][A-Z]", word):
        return None  # A plain word may be anything: a flag, a package, a concept.
    where = f" in {quoted(claim.place)}" if claim.place else ""
    if claim.verb is Verb.CHANGES:
        # A function is changed without a change to the line that names it.
        texts = (text for file in files for text in (*file.paths, file.old_text, file.new_text))
        problem = None if _mentions(texts, word) else f"no changed file mentions {quoted(claim.name)}{where}"
    else:
        side = "added" if claim.verb is Verb.ADDS else "removed"
        shown = _mentions(_edited_lines(files, claim.verb), word)
        problem = None if shown else f"no {side} line{where} mentions {quoted(claim.name)}"
    # What the base lacks can only have been changed or removed between two drafts of this change.
    if not problem or (claim.verb is not Verb.ADDS and not any(evidence.change.base_tree.containing([word]))):
        return None
    return _Counterevidence(problem, may_be_renamed=claim.verb is Verb.ADDS)


def _file_not_changed(name: str, verb: Verb, evidence: Evidence) -> _Counterevidence | None:
    """A changed line that names the file will do: "added `setup.md`" may mean to a table of contents."""
    change = evidence.change
    paths = [path for path in change.head_tree.paths if f"/{path}".endswith(f"/{name}")]
    if not paths and verb is Verb.REMOVES:
        return None
    # "A.md/B.md" names two files, and the text of a symbolic link is the name of its target.
    other_names = [
        *name.split("/"),
        *((change.head_tree.text(path) or "")[:200].rpartition("/")[2] for path in paths[:1]),
    ]
    edited = list(_edited_lines(change.files, Verb.CHANGES))
    if any(_mentions(edited, other) for other in other_names if re.fullmatch(FILE, other)):
        return None
    return _Counterevidence(
        f"{quoted(name)} is not changed" if paths else f"there is no {quoted(name)}, before or after"
    )


def _complete(claim: Claim, evidence: Evidence) -> _Counterevidence | None:
    for file in evidence.change.files:
        if file.role is Role.SOURCE and not re.search(r"(?i)abstract|Protocol\b", file.new_text):
            for number, line in _added(file):
                if _PLACEHOLDER.search(line[:500]) and line.strip() not in file.old_text:
                    return _Counterevidence(
                        f"the change adds the placeholder {quoted(line.strip(), 80)}", False, file.path, number
                    )
    return None


_JUDGES: Mapping[ClaimKind, Callable[[Claim, Evidence], _Counterevidence | None]] = {
    ClaimKind.TESTS_ADDED: _tests_added,
    ClaimKind.TESTS_PASS: _tests_pass,
    ClaimKind.TESTS_COUNTED: _tests_counted,
    ClaimKind.TEST_PASSES: _test_passes,
    ClaimKind.DOCS_ONLY: _only,
    ClaimKind.TESTS_ONLY: _only,
    ClaimKind.NAMED: _named,
    ClaimKind.COMPLETE: _complete,
}

"""Do the base's tests, unedited, pass on the new code?"""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Snapshot, split_lines
from iffgate.core.facts.code import Test, TestChange
from iffgate.core.facts.reports import Case
from iffgate.core.facts.runs import AnchorRuns
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._runs import not_run
from iffgate.util.text import count, one_line, printable, quoted, some

BROKEN = Rule(
    id="anchor-broken",
    default=Verdict.MAYBE,
    one="existing test fails on the new code",
    many="existing tests fail on the new code",
    means="The change edited or removed a test, its data or its settings, and the old version fails on the new "
    "code. It is NO where the change promises the same behaviour, or its task was to make that test pass, "
    "and a note where the task is a feature.",
    matters="Code and tests that were changed together can agree with each other and both be wrong.",
    fix="If the old result was right, put the test back and fix the code. If it was not, a maintainer approves.",
)
UNFIT = Rule(
    id="anchor-cannot-run",
    default=Verdict.MAYBE,
    one="existing test cannot run on the new code",
    many="existing tests cannot run on the new code",
    means="A test of the base uses something that is gone, and its edit does more than follow a new name or "
    "signature; or the run gave no answer. The first is a note where the task is a feature.",
    matters="Nothing shows that the new code still does what that test checked.",
    fix="Change an interface in one pull request and its behaviour in another, or have a maintainer approve.",
)
FOLLOWED = Rule(
    id="anchor-followed",
    default=Verdict.YES,
    one="existing test was adapted to a changed interface",
    many="existing tests were adapted to a changed interface",
    means="Tests of the base pass, with their values as they were, once they use the new names and signatures, mock "
    "what the code now calls, or list an item that the code's own list gained; or the task asked for what they "
    "tested to be removed.",
    matters="Callers outside the repository need the same edit.",
    fix="Nothing, if the change of interface is meant.",
)

_ASKS_FOR_REMOVAL = r"(?i)\b(remov|delet|drop|retir|replac|rid\b|dead code|unused)"
_RUNNER_FRAMING = r"===|---|#|●|(?i:failed)$"
_SHOWN_LINES = 16
_SHOWN_FILES = 3

_Edit = tuple[list[str], list[str]]
"""Old lines, and those that take their place."""


def judge(evidence: Evidence) -> Outcome:
    anchors = evidence.runs.anchors if evidence.runs else None
    if anchors is None:
        return not_run(evidence)
    if not anchors.restored:
        return Outcome("the base's tests are unchanged, so the head's run is the answer")
    retired = [
        test_change
        for test_change in evidence.code.tests
        if test_change.subject_removed and _was_needed(test_change, anchors)
    ]
    adapted = [case for case in anchors.adapted if _may_be_adapted(case, evidence)]
    failed = [*anchors.broken, *(case for case in anchors.adapted if case not in adapted)]
    parents = {case.id.rpartition("/")[0] for case in failed}  # A test fails along with its subtest.
    broken: dict[TestChange | str, list[Case]] = {}  # the cases of one table make one finding
    for case in sorted(failed, key=lambda case: case.id):
        if case.id not in parents and (test_change := _test_change(case, evidence)) not in retired:
            broken.setdefault(test_change or case.id.partition("[")[0], []).append(case)
    findings = [
        *(_broken(cases, anchors, evidence) for cases in _by_cause(broken.values(), anchors, evidence)),
        *(_unfit(cases, anchors, evidence) for cases in _by_cause(([c] for c in anchors.unfit), anchors, evidence)),
        *(_retired(subject, retired, evidence) for subject in {test_change.subject_removed for test_change in retired}),
        *(UNFIT.finding(one_line(problem), "the base's tests run") for problem in anchors.problems),
    ]
    if anchors.refitted and not retired:
        names = some([quoted(case.id) for case in anchors.refitted if case.id]) or "the base's tests"
        observed = f"{names} needed the change's new names or signatures, and no new value"
        findings.append(FOLLOWED.finding(observed, "the change of interface is meant", subject="interface"))
    if adapted:
        names = some([quoted(case.id) for case in adapted])
        observed = f"{names} needed only a mock of what the code now calls, or an item that the code's own list gained"
        detail = _old_and_new(_test_change(adapted[0], evidence), anchors, evidence)
        findings.append(FOLLOWED.finding(observed, "the change is meant", subject="mocks and lists", detail=detail))
    failing = f", {len(broken) + len(anchors.unfit):,} not" if broken or anchors.unfit else ""
    return Outcome(count(anchors.held, "test of the base passes", "tests of the base pass") + failing, findings)


def _may_be_adapted(case: Case, evidence: Evidence) -> bool:
    """A longer list is another behaviour, which a promise rules out. Another mock is not."""
    change = _test_change(case, evidence)
    targets = ({mock.target for mock in test.body.mocks} for test in (change.old, change.new) if test) if change else ()
    has_other_mocks = len(set(map(frozenset, targets))) > 1
    return not evidence.intent.names_test(case.id) and (has_other_mocks or not evidence.intent.promises_same_behaviour)


def _by_cause(groups: Iterable[list[Case]], anchors: AnchorRuns, evidence: Evidence) -> list[list[Case]]:
    """Joins the tests that fail for the same edit, such as those of classes that inherit one test."""
    joined: dict[str, list[Case]] = {}
    for cases in groups:
        edit = _old_and_new(_test_change(cases[0], evidence), anchors, evidence)
        joined.setdefault(edit or cases[0].id, []).extend(cases)
    return list(joined.values())


def _test_change(case: Case, evidence: Evidence) -> TestChange | None:
    """Returns what the change did to a reported test. Tests in two files can share a name."""
    changes = [each for each in evidence.code.tests if each.old and each.old.is_case(case.id)]
    if not changes:  # A class that inherits a test reports it under its own name.
        name = case.id.rpartition("::")[2].partition("[")[0]
        changes = [each for each in evidence.code.tests if each.old and each.old.groups and each.old.name == name]
    in_its_file = (each for each in changes if each.old and each.old.path == case.path)
    return next(in_its_file, changes[0] if changes else None)


def _was_needed(test_change: TestChange, anchors: AnchorRuns) -> bool:
    """Tells whether the test had to go: it no longer passes, or the base's tests no longer load."""
    return bool(anchors.refitted) or any(test_change.test.is_case(case.id) for case in anchors.broken)


def _level(evidence: Evidence, test_id: str) -> tuple[Verdict, str]:
    if evidence.intent.names_test(test_id):
        return Verdict.NO, "the test passes unedited, as the task asks"
    if evidence.intent.promises_same_behaviour:
        return Verdict.NO, "the same result, as the change promises"
    if evidence.intent.kind == "feature":
        return Verdict.YES, "the new result is what the feature asks for"
    return Verdict.MAYBE, "the base's test passes, or a maintainer agrees that its result changes"


def _broken(cases: Sequence[Case], anchors: AnchorRuns, evidence: Evidence) -> Finding:
    case = next((case for case in cases if evidence.intent.names_test(case.id)), cases[0])
    test_change, (verdict, expected) = _test_change(case, evidence), _level(evidence, case.id)
    what = "edits its data or set-up"
    if test_change and (test_change.removed or test_change.edited):
        what = "removes it" if test_change.removed else "edits it"
    return BROKEN.finding(
        f"the base's {quoted(case.id)}{_and_more(cases)} fails on the new code{_because(case)}, and the change {what}",
        expected,
        *_place(case, test_change, evidence),
        subject=printable(case.id),
        detail=_old_and_new(test_change, anchors, evidence),
        verdict=verdict,
    )


def _and_more(cases: Sequence[Case]) -> str:
    return f", with {count(len(cases) - 1, 'more case')}," if cases[1:] else ""


def _unfit(cases: Sequence[Case], anchors: AnchorRuns, evidence: Evidence) -> Finding:
    case = next((case for case in cases if evidence.intent.names_test(case.id)), cases[0])
    test_change = _test_change(case, evidence)
    name = quoted(case.id) if case.id else "tests"
    return UNFIT.finding(
        f"the base's {name}{_and_more(cases)} cannot run on the new code{_because(case)}",
        "the base's tests run, with no edit beyond new names and signatures",
        *_place(case, test_change, evidence),
        subject=printable(case.id) or "every test",
        detail=_old_and_new(test_change, anchors, evidence),
        verdict=min(_level(evidence, case.id)[0], Verdict.MAYBE, key=lambda verdict: verdict.severity),
    )


def _retired(subject: str, retired: Sequence[TestChange], evidence: Evidence) -> Finding:
    tests, task = (
        [test_change.test for test_change in retired if test_change.subject_removed == subject],
        evidence.intent.task,
    )
    observed = f"the change removes {quoted(subject)}, and with it {some([quoted(test.title) for test in tests])}"
    asks = task and re.search(_ASKS_FOR_REMOVAL, task.text)
    named = task and re.search(rf"(?i)(?<![a-z]){re.escape(subject).replace('_', '.')}", task.text)
    if (asks and (named or evidence.intent.kind != "fix")) or evidence.intent.kind == "feature":
        return FOLLOWED.finding(observed, "the removal is meant", tests[0].path, subject=printable(subject))
    expected = "a task that asks for the removal, or a maintainer's approval"
    return BROKEN.finding(observed, expected, tests[0].path, subject=printable(subject))


def _because(case: Case) -> str:
    raised = re.findall(r"(?m)^E {3}(\S.*)", case.detail) if case.message == "collection failure" else []
    lines = (line.strip() for line in "\n".join([*raised[-1:], case.message, case.detail]).split("\n", 50)[:50])
    said = next((line for line in lines if line and not re.match(_RUNNER_FRAMING, line)), "")
    return f" ({quoted(said)})" if said else ""


def _place(case: Case, test_change: TestChange | None, evidence: Evidence) -> tuple[str | None, int | None]:
    if test_change and test_change.new:
        written = evidence.change.by_path[test_change.new.path].added_lines
        lines = (line for line in range(test_change.new.line, test_change.new.end_line + 1) if line in written)
        return test_change.new.path, next(lines, test_change.new.line)
    if file := evidence.change.by_old_path.get(case.path or ""):
        return file.path, file.line_at_head(case.line) if case.line and not file.deleted else None
    return case.path, case.line


def _old_and_new(test_change: TestChange | None, anchors: AnchorRuns, evidence: Evidence) -> str:
    """Returns the test's own edit; failing that, the edits to what was put back, data first."""
    change = evidence.change
    if test_change and test_change.old:
        old, new = _lines(test_change.old, change.base_tree), _lines(test_change.new, change.head_tree)
        edits = [op for op in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if op[0] != "equal"]
        if lines := list(_marked((old[a:b], new[c:d]) for _, a, b, c, d in edits)):
            return _shown(lines)
    files = [file for file in change.files if not set(file.paths).isdisjoint(anchors.restored)]
    files.sort(key=lambda file: (file.path in evidence.code.inspected, not file.removed_lines))
    return "\n".join(_shown([f"{file.path}:", *_marked(_edits(file))]) for file in files[:_SHOWN_FILES])


def _lines(test: Test | None, tree: Snapshot) -> list[str]:
    lines = split_lines(tree.text(test.path) or "")[test.line - 1 : test.end_line] if test else []
    return [line.strip() for line in lines]


def _edits(file: ChangedFile) -> Iterator[_Edit]:
    old, new = split_lines(file.old_text), split_lines(file.new_text)
    for hunk in file.hunks:
        yield old[hunk.old_start - 1 :][: hunk.old_count], new[hunk.new_start - 1 :][: hunk.new_count]


def _marked(edits: Iterable[_Edit]) -> Iterator[str]:
    """What replaces something comes before what is only added."""
    for old, new in sorted(edits, key=lambda edit: not edit[0]):
        yield from (*(f"- {line}" for line in old), *(f"+ {line}" for line in new))


def _shown(lines: Sequence[str]) -> str:
    more = ["…"] if len(lines) > _SHOWN_LINES else []
    return printable("\n".join([*(line[:300] for line in lines[:_SHOWN_LINES]), *more]))


CRITERION = Criterion(
    "anchors", "Do the base's tests, unedited, pass on the new code?", (BROKEN, UNFIT, FOLLOWED), judge
)

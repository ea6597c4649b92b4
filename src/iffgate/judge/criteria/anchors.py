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
    one="test of the base fails on the new code",
    many="tests of the base fail on the new code",
    means="As the base has it, a test fails on the new code. The change edited or removed the test, its data or "
    "its settings. It is NO where the change promises the same behaviour, or its task was to make that test pass, "
    "and a note where the task is a feature.",
    matters="Code and tests that were changed together can agree with each other and both be wrong.",
    fix="If the old result was right, put the test back and mend the code. If it was not, a maintainer approves.",
)
UNFIT = Rule(
    id="anchor-cannot-run",
    default=Verdict.MAYBE,
    one="test of the base cannot run on the new code",
    many="tests of the base cannot run on the new code",
    means="A test of the base uses something that is gone, and its edit does more than follow a new name or "
    "signature; or the run gave no answer. The first is a note where the task is a feature.",
    matters="Nothing shows that the new code still does what that test held it to.",
    fix="Change an interface in one pull request and its behaviour in another, or have a maintainer approve.",
)
FOLLOWED = Rule(
    id="anchor-followed",
    default=Verdict.YES,
    one="test of the base follows a change of interface",
    many="tests of the base follow a change of interface",
    means="Tests of the base pass once they use the new names and signatures, with their values as they were; "
    "or the task asked for what they tested to be removed.",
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
    retired = [fate for fate in evidence.code.tests if fate.subject_removed and _was_needed(fate, anchors)]
    parents = {case.id.rpartition("/")[0] for case in anchors.broken}  # Go fails a test along with its subtest
    broken: dict[TestChange | str, list[Case]] = {}  # the cases of one table make one finding
    for case in sorted(anchors.broken, key=lambda case: case.id):
        if case.id not in parents and (fate := _fate(case, evidence)) not in retired:
            broken.setdefault(fate or case.id.partition("[")[0], []).append(case)
    findings = [
        *(_broken(cases, anchors, evidence) for cases in broken.values()),
        *(_unfit(case, anchors, evidence) for case in anchors.unfit),
        *(_retired(subject, retired, evidence) for subject in {fate.subject_removed for fate in retired}),
        *(UNFIT.finding(one_line(problem), "the base's tests run") for problem in anchors.problems),
    ]
    if anchors.refitted and not retired:
        names = some([quoted(case.id) for case in anchors.refitted if case.id]) or "the base's tests"
        observed = f"{names} needed the change's new names or signatures, and no new value"
        findings.append(FOLLOWED.finding(observed, "the change of interface is meant", subject="interface"))
    failing = f", {len(broken) + len(anchors.unfit):,} not" if broken or anchors.unfit else ""
    return Outcome(count(anchors.held, "test of the base passes", "tests of the base pass") + failing, findings)


def _fate(case: Case, evidence: Evidence) -> TestChange | None:
    fates = [fate for fate in evidence.code.tests if fate.old and fate.old.is_case(case.id)]
    return next((fate for fate in fates if fate.old and fate.old.path == case.path), fates[0] if fates else None)


def _was_needed(fate: TestChange, anchors: AnchorRuns) -> bool:
    """Whether the test had to go: it no longer passes, or the base's tests no longer load."""
    return bool(anchors.refitted) or any(fate.test.is_case(case.id) for case in anchors.broken)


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
    fate, (verdict, expected) = _fate(case, evidence), _level(evidence, case.id)
    more = f", with {count(len(cases) - 1, 'more case')}," if cases[1:] else ""
    what = "removes it" if fate and fate.removed else "edits it" if fate and fate.edited else "edits its data or set-up"
    return BROKEN.finding(
        f"the base's {quoted(case.id)}{more} fails on the new code{_because(case)}, and the change {what}",
        expected,
        *_place(case, fate, evidence),
        subject=printable(case.id),
        detail=_old_and_new(fate, anchors, evidence),
        verdict=verdict,
    )


def _unfit(case: Case, anchors: AnchorRuns, evidence: Evidence) -> Finding:
    fate = _fate(case, evidence)
    return UNFIT.finding(
        f"the base's {quoted(case.id) if case.id else 'tests'} cannot run on the new code{_because(case)}",
        "the base's tests run, with no edit beyond new names and signatures",
        *_place(case, fate, evidence),
        subject=printable(case.id) or "every test",
        detail=_old_and_new(fate, anchors, evidence),
        verdict=min(_level(evidence, case.id)[0], Verdict.MAYBE, key=lambda verdict: verdict.severity),
    )


def _retired(subject: str, retired: Sequence[TestChange], evidence: Evidence) -> Finding:
    tests, task = [fate.test for fate in retired if fate.subject_removed == subject], evidence.intent.task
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


def _place(case: Case, fate: TestChange | None, evidence: Evidence) -> tuple[str | None, int | None]:
    if fate and fate.new:
        written = evidence.change.by_path[fate.new.path].added_lines
        edited = (line for line in range(fate.new.line, fate.new.end_line + 1) if line in written)
        return fate.new.path, next(edited, fate.new.line)
    if file := evidence.change.by_old_path.get(case.path or ""):
        return file.path, file.line_at_head(case.line) if case.line and not file.deleted else None
    return case.path, case.line


def _old_and_new(fate: TestChange | None, anchors: AnchorRuns, evidence: Evidence) -> str:
    """The test's own edit; failing that, the edits to what was put back, data first."""
    change = evidence.change
    if fate and fate.old:
        old, new = _lines(fate.old, change.base_tree), _lines(fate.new, change.head_tree)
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
    return ((old[max(a - 1, 0) :][:b], new[max(c - 1, 0) :][:d]) for a, b, c, d in file.hunks)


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

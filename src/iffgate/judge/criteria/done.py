"""Are the task's own acceptance criteria met?"""

from collections.abc import Iterator

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.intent import DoneCheck, Task
from iffgate.core.facts.reports import Status
from iffgate.core.verdict import BriefItem, Finding, Rule, Topic, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.util import globs
from iffgate.util.text import count, one_line, quoted, some, suggest

DONE_UNMET = Rule(
    id="done-unmet",
    default=Verdict.NO,
    one="criterion of the task is not met",
    many="criteria of the task are not met",
    means="An entry under `done` in the task's `iffgate` block does not hold: a test did not run and pass, "
    "a path was not changed or not left alone, or a command failed.",
    matters="These criteria were written before the work, by whoever asked for it. They say when it is done.",
    fix="Do what the entry says. If the entry is wrong, the task's owner corrects it.",
)
DONE_UNKNOWN = Rule(
    id="done-unknown",
    default=Verdict.MAYBE,
    one="criterion of the task lacks evidence",
    many="criteria of the task lack evidence",
    means="An entry under `done` names a test or a command, and there is no report or run to check it against.",
    matters="A criterion that could not be checked is not met.",
    fix="Give the test reports with `--tests`. For a command, define it in the policy and use `--run`.",
    needs_person=True,
)
TASK_UNREADABLE = Rule(
    id="task-unreadable",
    default=Verdict.MAYBE,
    one="task cannot be read",
    many="tasks cannot be read",
    means="The task has an `iffgate` block that is not valid.",
    matters="Its criteria would otherwise be dropped in silence.",
    fix="The task's owner corrects the block at the line named.",
    needs_person=True,
)
TASK_UNCHECKED = Rule(
    id="task-unchecked",
    default=None,
    strict=Verdict.MAYBE,
    one="checklist item was not checked",
    many="checklist items were not checked",
    means="The task has a checklist item, and no model is set to check it. The verdict always lists these; "
    "at the level `review`, a person must confirm them.",
    matters="A YES says nothing about a criterion that nothing checked.",
    fix="Check it yourself, restate it under `done`, or set a model.",
    needs_person=True,
)
TASK_MISSING = Rule(
    id="task-missing",
    default=None,
    one="the change has no task",
    means="The pull request closes no issue, or no `--task` was given. Set a level to require a task.",
    matters="With no task, the gate can tell that a change is sound but not that it is the one asked for.",
    fix="Write `Closes #N` in the description, naming the issue that asks for the change.",
    needs_person=True,
)


def judge(evidence: Evidence) -> Outcome:
    task = evidence.intent.task
    if task is None:
        missing = TASK_MISSING.finding("there is no task", "a task that says what done means")
        return Outcome("no task", [missing], applies=False)
    findings = [TASK_UNREADABLE.finding(problem, "a valid `iffgate` block") for problem in task.problems]
    checks = [check for check in task.done if not _awaits_run(check, evidence)]
    unmet = [list(_CHECKS[check.kind](check, evidence)) for check in checks]
    findings += [finding for found in unmet for finding in found]
    checklist = task.checklist if evidence.answers is None else ()
    if Stage.MODEL not in evidence.pending:
        findings += [
            TASK_UNCHECKED.finding(f"nothing checked {quoted(item, 300)}", "a person confirms it", subject=item)
            for item in checklist
        ]
    met = sum(not found for found in unmet)
    unchecked = [*(str(check) for check in task.done if check not in checks), *checklist]
    was_checked = bool(checks or (evidence.answers and evidence.answers.answers))
    return Outcome(
        _summary(task, met, len(checklist)),
        findings,
        applies=bool(checks),
        assurance=count(met, "criterion of the task is met", "criteria of the task are met") if met else "",
        unchecked=unchecked,
        not_checked="" if was_checked else "the task",
        brief=[BriefItem(Topic.NOT_CHECKED, f"the task's “{one_line(item, 120)}”", subject=item) for item in unchecked],
    )


def _summary(task: Task, met: int, checklist: int) -> str:
    parts = [f"{met} of {len(task.done)} met"] if task.done else []
    parts += [f"{checklist} in the checklist, not checked"] if checklist else []
    return "; ".join(parts) or "the task has no `done` entries"


def _awaits_run(check: DoneCheck, evidence: Evidence) -> bool:
    return check.kind in ("test", "command") and Stage.COMMANDS in evidence.pending


def _test(check: DoneCheck, evidence: Evidence) -> Iterator[Finding]:
    expected, subject = f"a test {quoted(check.target)} runs and passes", str(check)
    named = [(test, status) for test, status in evidence.reports.outcomes() if check.names_test(test)]
    ran = {test for test, status in named if status is not Status.SKIPPED}
    failed = sorted({test for test, status in named if status is Status.FAILED})
    skipped = sorted({test for test, _ in named} - ran)
    if failed or skipped:
        observed = f"{some([quoted(test) for test in failed or skipped])} {'failed' if failed else 'did not run'}"
        yield DONE_UNMET.finding(observed, expected, subject=subject)
    elif not named and _has_all_test_reports(evidence):
        yield DONE_UNMET.finding(f"no test in the reports matches {quoted(check.target)}", expected, subject=subject)
    elif not named:
        yield DONE_UNKNOWN.finding(f"no test report shows {quoted(check.target)}", expected, subject=subject)


def _has_all_test_reports(evidence: Evidence) -> bool:
    reports = evidence.reports
    lost = evidence.ci.failed_steps or any(gap.kind == "tests" for gap in reports.gaps)
    return not lost and next(reports.outcomes(), None) is not None


def _changes(check: DoneCheck, evidence: Evidence) -> Iterator[Finding]:
    if not _touched(check, evidence):
        observed = f"nothing changed in {quoted(check.target)}"
        yield DONE_UNMET.finding(observed, "a change there, as the task asks", subject=str(check))


def _untouched(check: DoneCheck, evidence: Evidence) -> Iterator[Finding]:
    for path in _touched(check, evidence):
        expected = f"no change in {quoted(check.target)}, as the task asks"
        yield DONE_UNMET.finding(f"{quoted(path)} is changed", expected, path, subject=str(check))


def _touched(check: DoneCheck, evidence: Evidence) -> list[str]:
    return [path for file in evidence.change.files for path in file.paths if globs.matches([check.target], path)]


def _command(check: DoneCheck, evidence: Evidence) -> Iterator[Finding]:
    name, expected = quoted(check.target), f"the command {quoted(check.target)} passes"
    passed = evidence.runs.passed(check.target) if evidence.runs else None
    if passed is False:
        yield DONE_UNMET.finding(f"the command {name} failed", expected, subject=str(check))
    elif passed is None and check.target in evidence.policy.commands:
        yield DONE_UNKNOWN.finding(f"the command {name} was not run", expected, subject=str(check))
    elif passed is None:
        observed = f"the policy has no command {name}{suggest(check.target, evidence.policy.commands)}"
        yield DONE_UNKNOWN.finding(observed, expected, subject=str(check))


_CHECKS = {"test": _test, "changes": _changes, "untouched": _untouched, "command": _command}

CRITERION = Criterion(
    "done",
    "Are the task's own acceptance criteria met?",
    (DONE_UNMET, DONE_UNKNOWN, TASK_UNREADABLE, TASK_UNCHECKED, TASK_MISSING),
    judge,
)

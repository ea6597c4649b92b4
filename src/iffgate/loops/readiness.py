"""Whether anything could show a task done. Tests that merely stay green pass for any idle edit."""

import re
from dataclasses import replace

from iffgate.core.facts.intent import DoneCheck
from iffgate.core.facts.reports import Status
from iffgate.gather.run.detect import detect
from iffgate.loops.plan import Plan
from iffgate.util.git import Repository
from iffgate.util.log import log
from iffgate.util.text import quoted, some, split_words, suggest

_ASKS_FOR_A_FIX = r"(?i)\b(fix|bug|broken|fail|pass|green)(e?s|ed|ing|ures?)?\b"
_NO_SUBJECT = {"test", "should", "it", "a", "an", "the"}


def with_failing_tests(repository: Repository, plan: Plan) -> Plan:
    """A task in plain words that is about tests which fail at the start is done when those pass."""
    task = plan.task
    if plan.has_own_check or task.checklist or not _runs_tests(repository, plan):
        return plan
    log.info("the task states no check; looking for tests that fail")
    reports = plan.reports_at_start()
    failing = [test for test, status in reports.outcomes() if status is Status.FAILED]
    failing += [suite.id for report in reports.tests for suite in report.run_failures if suite.id]
    if not re.search(_ASKS_FOR_A_FIX, task.text):
        words = split_words(task.text)
        failing = [test for test in failing if _subject(test) in words]
    if not failing:
        return plan
    # An id with no group may be a file that does not load yet, whose tests have no names so far.
    failing = [test if "::" in test else f"{test}*" for test in dict.fromkeys(failing)]
    named = some([quoted(test) for test in failing])
    log.warning("the task counts as done once these tests pass, whatever else it asks: %s", named)
    text = f"{task.text.rstrip()}\n\nThese tests fail now, and must pass: {named}"
    done = (*task.done, *(DoneCheck("test", test) for test in failing))
    return replace(plan, task=replace(task, text=text, done=done))


def not_ready(repository: Repository, plan: Plan) -> str | None:
    """Why nothing could tell that this task is done."""
    done, commands = plan.task.done, plan.policy.commands
    for name in (entry.target for entry in done if entry.kind == "command" and entry.target not in commands):
        return f"the task names the command {quoted(name)}, which the policy does not have{suggest(name, commands)}"
    if any(entry.kind == "test" for entry in done) and not _runs_tests(repository, plan):
        return "the task names a test, and no command that runs tests was found; name one under the policy's `commands`"
    if plan.has_own_check:
        return None
    if plan.proves and plan.task.kind != "refactor":
        return None if _runs_tests(repository, plan) else "no command that runs tests was found, so nothing is proved"
    if plan.task.checklist:
        return "the task's criteria are in words, and no model is set to check them"
    return "the task states no check that could show it done, and no failing test is known to stand for one"


def _runs_tests(repository: Repository, plan: Plan) -> bool:
    return any(job.kind == "tests" for job in detect(repository.tree(plan.start), plan.policy.commands))


def _subject(test: str) -> str | None:
    """What a test is named for: `discount`, of `test_discount_rounds_up` and `TestDiscountRoundsUp`."""
    return next((word for word in split_words(test.rpartition("::")[2]) if word not in _NO_SUBJECT), None)

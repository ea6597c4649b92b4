"""Do the build, schema, endpoint and other named checks pass?"""

import json
from collections.abc import Iterator
from dataclasses import replace

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.runs import CommandRun
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria.tests.unrun import others_can_stand_in
from iffgate.util.text import one_line, printable, quoted, some

FAILED = Rule(
    id="command-failed",
    default=Verdict.NO,
    one="command fails",
    many="commands fail",
    means="A build, or a check that the policy names, fails on the change and passes on the base. So does a test "
    "or lint command whose report does not say why it failed.",
    matters="The project's own check says that the change broke something.",
    fix="Run the command, and fix what it reports.",
)
ALREADY_FAILING = Rule(
    id="command-already-failing",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="command was already failing",
    many="commands were already failing",
    means="A command fails on the change, and does not pass on the base either. It is a note for a detected linter, "
    "type checker or build that says nothing which it does not say of the base, and for one job's suite where "
    "another job's passes.",
    matters="The change may not be the cause, but a check that always fails cannot notice what it breaks.",
    fix="Fix it on the target branch, install what it lacks, or give it `skip: true` under `commands` in the policy.",
    needs_person=True,
)
NO_ANSWER = Rule(
    id="command-gave-no-answer",
    default=Verdict.MAYBE,
    one="command gave no answer",
    many="commands gave no answer",
    means="A command's tool is not installed, it ran out of time, it cannot run the base's tests either, or the "
    "evidence file is older than the policy that names it. It is a note for a detected linter, type checker or build "
    "that is not installed, unless the change edits dependencies, and for one job's suite that works on neither side "
    "where another job's passes.",
    matters="A check that did not run to its end says nothing, for or against the change.",
    fix="Install what it needs, or give the right command under `commands` in the policy. There, `seconds` allows "
    "more time and `skip` leaves a command out.",
    needs_person=True,
)
OTHER_CODE = Rule(
    id="other-code-ran",
    default=Verdict.MAYBE,
    one="test run may have used other code",
    many="test runs may have used other code",
    means="The tests run in a scratch tree, and something may have answered in place of its code: "
    "an installed copy of the project, an old build, or a path to the checkout.",
    matters="Results from other code can fake a pass, and a proof.",
    fix="Install the project as editable or linked, or name a command in the policy that builds it before it tests it.",
    needs_person=True,
)
IGNORED_FILE = Rule(
    id="needs-ignored-file",
    default=Verdict.MAYBE,
    one="ignored file is needed by the change",
    many="ignored files are needed by the change",
    means="The tests pass only with a file that is in this checkout but that git ignores. The base does not need it.",
    matters="The file is not in the commit, so the change will fail on every other machine.",
    fix="Commit the file with `git add --force`, or correct `.gitignore`. If a build writes it, a maintainer approves.",
)


def judge(evidence: Evidence) -> Outcome:
    runs = evidence.runs
    if runs is None:
        return Outcome("not reached" if Stage.COMMANDS in evidence.pending else "needs `--run`", applies=False)
    if not others_can_stand_in(runs.commands):
        commands = (replace(run, broken_at_base=False) if run.kind == "tests" else run for run in runs.commands)
        runs = replace(runs, commands=tuple(commands))
    findings = [finding for run in runs.commands for finding in _findings(run)]
    findings += [OTHER_CODE.finding(one_line(doubt), "the tests run the change's own code") for doubt in runs.doubts]
    if runs.needed_ignored:
        observed = f"tests fail without {some([quoted(path) for path in runs.needed_ignored])}, which git ignores"
        subject = printable(runs.needed_ignored[0])
        findings.append(IGNORED_FILE.finding(observed, "the commit holds every file that it needs", subject=subject))
    if Stage.COMMANDS not in evidence.pending:
        findings += _left_out(evidence, {run.name for run in runs.commands})
    if not runs.commands:
        why = "only prose changed" if evidence.change.prose_only else "none detected, and the policy names none"
        return Outcome(why, findings, applies=False)
    not_checked = [run for run in runs.commands if run.left_to_ci or run.broken_at_base]
    ran = [quoted(run.name) for run in runs.commands if run not in not_checked and run.passed is not None]
    unchecked = [f"{quoted(run.name)} ({_why_not_checked(run)})" for run in not_checked]
    return Outcome(f"ran {some(ran, 8)}" if ran else "none could be run", findings, not_checked=some(unchecked))


def _why_not_checked(run: CommandRun) -> str:
    return one_line(run.cause, 100) if run.passed is None else "it fails here on the base too"


def _findings(run: CommandRun) -> Iterator[Finding]:
    if run.passed or run.reported or run.left_to_ci:
        return
    rule, verb = FAILED, "fails"
    if run.passed is None:
        rule, verb = NO_ANSWER, "gave no answer"
    elif not run.passed_at_base:
        rule, verb = ALREADY_FAILING, "fails, and does not pass at the base either"
    advice = "" if run.named or rule is FAILED else _policy_lines(run)
    parts = (advice, f"$ {run.shown}  # {run.why}", run.output.rstrip())
    yield rule.finding(
        f"{quoted(run.name)} {verb}: {one_line(run.cause)}",
        "the command runs to its end, and passes",
        subject=printable(run.name),
        detail=printable("\n".join(filter(None, parts))),
        verdict=Verdict.YES if run.broken_at_base else None,
    )


def _policy_lines(run: CommandRun) -> str:
    """Returns the lines of the policy that replace a detected command, for a maintainer to copy and complete."""
    folder = f", folder: {json.dumps(run.folder)}" if run.folder else ""
    return (
        "# To correct the command, add this to .github/iffgate.yml. To leave it out, write {skip: true}.\n"
        f"commands:\n  {json.dumps(run.name)}: {{run: YOUR COMMAND{folder}}}"
    )


def _left_out(evidence: Evidence, ran: set[str]) -> list[Finding]:
    """An evidence file can be older than the policy."""
    missing = [name for name, command in evidence.policy.commands.items() if not command.skip and name not in ran]
    return [
        NO_ANSWER.finding(f"{quoted(name)} was not run", "each command of the policy runs", subject=name)
        for name in missing
    ]


CRITERION = Criterion(
    "commands",
    "Do the build, schema, endpoint and other named checks pass?",
    (FAILED, ALREADY_FAILING, NO_ANSWER, OTHER_CODE, IGNORED_FILE),
    judge,
)

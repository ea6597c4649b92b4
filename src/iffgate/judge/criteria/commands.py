"""Do the build, schema, endpoint and other named checks pass?"""

from collections.abc import Iterator

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.runs import CommandRun
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.util.text import one_line, printable, quoted, some

FAILED = Rule(
    id="command-failed",
    default=Verdict.NO,
    one="command fails",
    many="commands fail",
    means="A build, or a check that the policy names, fails on the change and passes on the base. So does a test "
    "or lint command whose report does not say why it failed.",
    matters="The project's own check says that the change broke something.",
    fix="Run the command, and mend what it reports.",
)
ALREADY_FAILING = Rule(
    id="command-already-failing",
    default=Verdict.MAYBE,
    one="command was already failing",
    many="commands were already failing",
    means="A command fails on the change, and does not pass on the base either.",
    matters="The change may not be the cause, but a check that always fails cannot notice what it breaks.",
    fix="Mend it on the target branch, install what it lacks, or give it `skip: true` under `commands` in the policy.",
    needs_person=True,
)
NO_ANSWER = Rule(
    id="command-gave-no-answer",
    default=Verdict.MAYBE,
    one="command gave no answer",
    many="commands gave no answer",
    means="A command's tool is not installed, it ran out of time, or the evidence does not cover it.",
    matters="A check that did not run to its end says nothing, for or against the change.",
    fix="Install the tool. Under `commands` in the policy, `seconds` gives a command longer and `skip` leaves it out.",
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


def judge(evidence: Evidence) -> Outcome:
    runs = evidence.runs
    if runs is None:
        return Outcome("not reached" if Stage.COMMANDS in evidence.pending else "needs `--run`", applies=False)
    findings = [finding for run in runs.commands for finding in _findings(run)]
    findings += [OTHER_CODE.finding(one_line(doubt), "the tests run the change's own code") for doubt in runs.doubts]
    if Stage.COMMANDS not in evidence.pending:
        findings += _left_out(evidence, {run.name for run in runs.commands})
    if not runs.commands:
        why = "only prose changed" if evidence.change.prose_only else "none detected, and the policy names none"
        return Outcome(why, findings, applies=False)
    return Outcome(f"ran {some([quoted(run.name) for run in runs.commands], 8)}", findings)


def _findings(run: CommandRun) -> Iterator[Finding]:
    if run.passed or run.reported:
        return
    rule, verb = FAILED, "fails"
    if run.passed is None:
        rule, verb = NO_ANSWER, "gave no answer"
    elif not run.passed_at_base:
        rule, verb = ALREADY_FAILING, "fails, and does not pass at the base either"
    yield rule.finding(
        f"{quoted(run.name)} {verb}: {one_line(run.cause)}",
        "the command runs to its end, and passes",
        subject=printable(run.name),
        detail=printable(f"$ {run.shown}  # {run.why}\n{run.output}".rstrip()),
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
    (FAILED, ALREADY_FAILING, NO_ANSWER, OTHER_CODE),
    judge,
)

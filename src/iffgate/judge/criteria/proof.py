"""Do the new tests fail without the change, and does a test notice each part of it?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from iffgate.core.evidence import Evidence
from iffgate.core.facts.code import Test
from iffgate.core.facts.reports import Status
from iffgate.core.facts.runs import Piece, ProofRuns
from iffgate.core.facts.skip_conditions import SkipReason, skip_reason
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._runs import keeps_behaviour, may_not_show_here, not_run, written_conditions
from iffgate.judge.criteria._unproved import UNPROVED_PART, unproved_findings
from iffgate.util.text import count, one_line, printable, quoted, some

PASSES_WITHOUT = Rule(
    id="test-passes-without-change",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="change has new tests that pass without it",
    many="changes have new tests that pass without them",
    means="The change edits source and brings tests, and each of them passes on the base's code too. "
    "A refactor is exempt. It is a note where the title names a clean-up, a speed-up or typing, and no fix; and where "
    "the new code asks about another platform or version, which the title or a skipped new test names too.",
    matters="A test that passes either way shows neither that there was a bug nor that it is gone.",
    fix="Write a test that fails on the base's code. If the behaviour is meant to stay, say that it is a refactor.",
)
NEVER_CALLS = Rule(
    id="test-never-calls-change",
    default=Verdict.MAYBE,
    one="change has new tests that never call it",
    many="changes have new tests that never call them",
    means="The new tests fail on the base's code, but they pass when each function that the change wrote in "
    "is made to raise an error.",
    matters="They show that the new code exists, and nothing about what it does.",
    fix="Call the new code in a test, and check its result.",
)
UNNOTICED = Rule(
    id="change-unnoticed",
    default=Verdict.YES,
    strict=Verdict.MAYBE,
    one="changed part is not checked by any test",
    many="changed parts are not checked by any test",
    means="Every test still passes when this part of the change is undone. Turning the rule off saves those runs.",
    matters="The part is either untested or not needed.",
    fix="Add a test that needs it, or take it out.",
)
UNPROVED = Rule(
    id="fix-without-test",
    default=Verdict.YES,
    strict=Verdict.MAYBE,
    one="fix has no regression test",
    many="fixes have no regression test",
    means="The task or the title calls the change a fix, and it brings no test that fails without it.",
    matters="Nothing shows that the bug is gone, or would notice if it came back.",
    fix="Add a test that fails on the base's code.",
)
NO_ANSWER = Rule(
    id="proof-gave-no-answer",
    default=Verdict.MAYBE,
    one="proof run gave no answer",
    many="proof runs gave no answer",
    means="A run of the new tests on the base's code could not start, or did not report them; or the policy "
    "requires that a test checks each part, and the time for undoing them ran out.",
    matters="A proof that was asked for and not made is no evidence.",
    fix="Run the new tests on the base's code yourself.",
    needs_person=True,
)


def judge(evidence: Evidence) -> Outcome:
    outcome = _judge_runs(evidence)
    return replace(outcome, findings=[*outcome.findings, *unproved_findings(evidence, outcome.findings)])


def _judge_runs(evidence: Evidence) -> Outcome:
    proof, intent = evidence.runs.proof if evidence.runs else None, evidence.intent
    if proof is None:
        return not_run(evidence)
    if intent.kind == "refactor":
        return Outcome("a refactor needs no test that fails without it", applies=False)
    if proof == ProofRuns() and intent.kind != "fix":
        return Outcome("no new test of changed code", applies=False)
    findings = [*_unproved(proof, evidence), *(NO_ANSWER.finding(one_line(p), "the run ends") for p in proof.problems)]
    if not keeps_behaviour(intent):
        findings += map(_unnoticed, proof.unnoticed)
    if proof.untried and evidence.policy.verdict_for(UNNOTICED, None) in (Verdict.NO, Verdict.MAYBE):
        observed = f"the time ran out with {count(proof.untried, 'part')} still to undo"
        findings.append(NO_ANSWER.finding(observed, "each part is tried", subject="undo"))
    assurance = _assurance(proof, evidence.code.added_tests)
    summary = [assurance or _why_nothing_is_proved(proof)]
    if tried := proof.noticed + len(proof.unnoticed):
        summary.append(f"tests notice {proof.noticed:,} of {count(tried, 'part')} undone")
    if proof.untried:
        summary.append(f"no time to undo {count(proof.untried, 'part')}")
    is_proved = bool(assurance) or any(part.state == "proved" for part in proof.parts)
    not_checked = "" if is_proved else f"that the change is needed ({summary[0]})"
    return Outcome("; ".join(summary), findings, assurance=assurance, not_checked=not_checked)


def _why_nothing_is_proved(proof: ProofRuns) -> str:
    if proof.load_errors:
        return f"the edited tests cannot run without it: {quoted(proof.load_errors[0], 100)}"
    return "no test fails without this change"


def _assurance(proof: ProofRuns, added: Sequence[Test]) -> str:
    new = _among(proof.biting, added)
    tests, adjective = (new, "new ") if new else (proof.biting, "")
    if not tests:
        return ""
    if set(tests) <= set(proof.hanging):  # They ran together, so it is not known which of them hangs.
        return f"the run of {count(len(tests), f'{adjective}test')} hangs without this change and passes with it"
    one, many = "test fails without this change and passes", "tests fail without this change and pass"
    return count(len(tests), f"{adjective}{one} with it", f"{adjective}{many} with it")


def _among(ids: Sequence[str], tests: Sequence[Test]) -> list[str]:
    return [test_id for test_id in ids if any(test.is_case(test_id) for test in tests)]


def _unproved(proof: ProofRuns, evidence: Evidence) -> Iterator[Finding]:
    intent, added = evidence.intent, evidence.code.added_tests
    idle = proof.idle if intent.is_fix else _among(proof.idle, added)
    expected = "a test that fails without the change"
    if proof.biting:
        asked_for = [test_id for test_id in _among(proof.idle, added) if intent.names_test(test_id)]
        if intent.kind == "fix" and asked_for and not any(map(intent.names_test, proof.biting)):
            yield _about(PASSES_WITHOUT, asked_for, "without the fix", "the task's test fails without it", evidence)
    elif keeps_behaviour(intent):
        return
    elif proof.never_call:
        how = "even when each changed function raises an error"
        yield _about(NEVER_CALLS, proof.never_call, how, "a test that calls the new code", evidence)
    elif idle:
        skipped = _among(sorted(_skipped(evidence)), added)
        how = "on the base's code too"
        if skipped:
            how += f", and {count(len(skipped), 'other new test was', 'other new tests were')} skipped here"
        finding = _about(PASSES_WITHOUT, idle, how, expected, evidence)
        is_for_another_machine = any(_among(skipped, [test]) and _skips_as_code_does(test, evidence) for test in added)
        is_excused = is_for_another_machine or may_not_show_here(evidence)
        yield replace(finding, verdict=Verdict.YES) if is_excused else finding
    elif intent.is_fix and not proof.problems and not any(part.state == "proved" for part in proof.parts):
        yield UNPROVED.finding("no test is shown to fail without the fix", expected, subject="fix")


def _skipped(evidence: Evidence) -> set[str]:
    skipped = {test_id for test_id, status in evidence.reports.outcomes() if status is Status.SKIPPED}
    return skipped.difference(evidence.reports.ran())


def _skips_as_code_does(test: Test, evidence: Evidence) -> bool:
    """Tells whether a test is skipped for a platform or a need that the new code asks about too."""
    asked = {name for condition in written_conditions(evidence) for name in condition.names}
    conditions = (skip.condition for skip in test.body.skips if skip.condition.names <= asked)
    return any(skip_reason(each) not in (SkipReason.UNKNOWN, SkipReason.CI) for each in conditions)


def _about(rule: Rule, ids: Sequence[str], how: str, expected: str, evidence: Evidence) -> Finding:
    tests = (*evidence.code.added_tests, *evidence.code.edited_tests)
    place = next(((test.path, test.line) for test in tests if test.is_case(ids[0])), (None, None))
    observed = f"{some([quoted(test_id) for test_id in ids])} {'passes' if len(ids) == 1 else 'pass'} {how}"
    return rule.finding(observed, expected, *place, subject=printable(ids[0]))


def _unnoticed(piece: Piece) -> Finding:
    lines = f"line {piece.line}" if piece.line == piece.end_line else f"lines {piece.line} to {piece.end_line}"
    what = f"the change to {quoted(piece.name) if piece.name else lines} undone"
    observed = f"no test calls {quoted(piece.name)}" if piece.added else f"every test passes with {what}"
    return UNNOTICED.finding(
        observed, "a test that needs it", piece.path, piece.line, end_line=piece.end_line, subject=piece.name or lines
    )


CRITERION = Criterion(
    "proof",
    "Do the new tests fail without the change, and does a test notice each part of it?",
    (PASSES_WITHOUT, NEVER_CALLS, UNNOTICED, UNPROVED, UNPROVED_PART, NO_ANSWER),
    judge,
)

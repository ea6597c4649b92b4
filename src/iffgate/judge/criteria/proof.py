"""Do the new tests fail without the change, and does a test notice each part of it?"""

import re
from collections.abc import Iterator, Sequence

from iffgate.core.evidence import Evidence
from iffgate.core.facts.code import Test
from iffgate.core.facts.intent import Intent
from iffgate.core.facts.runs import Piece, ProofRuns
from iffgate.core.policy import Level
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._runs import not_run
from iffgate.util.text import count, one_line, printable, quoted, some

PASSES_WITHOUT = Rule(
    id="test-passes-without-change",
    default=Verdict.MAYBE,
    one="change has new tests that pass without it",
    many="changes have new tests that pass without them",
    means="The change edits source and brings tests, and each of them passes on the base's code too. "
    "A refactor, and tests that are added with no change to the source, are exempt.",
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
    one="changed piece is missed by no test",
    many="changed pieces are missed by no test",
    means="Every test passes with this piece of the change undone. Turning the rule off saves those runs.",
    matters="The piece is either untested or not needed.",
    fix="Add a test that needs it, or take it out.",
)
UNPROVED = Rule(
    id="fix-without-test",
    default=Verdict.YES,
    one="fix has no regression test",
    many="fixes have no regression test",
    means="The task is a fix, and the change brings no test that fails without it.",
    matters="Nothing shows that the bug is gone, or would notice if it came back.",
    fix="Add a test that fails on the base's code.",
)
NO_ANSWER = Rule(
    id="proof-gave-no-answer",
    default=Verdict.MAYBE,
    one="proof run gave no answer",
    many="proof runs gave no answer",
    means="A run of the new tests on the base's code did not finish, or did not report them; or the policy "
    "requires that each piece is noticed, and the time for undoing them ran out.",
    matters="A proof that was asked for and not made is no evidence.",
    fix="Run the new tests on the base's code yourself. If they hang there, give them a time limit.",
    needs_person=True,
)

_SAYS_FIX = r"(?i)\b(fix(es|ed)?|bug|regression)\b"
_SAYS_REFACTOR = (
    r"(?i)\W*(refactor|tidy|clean ?up|simplif|renam|extract|move|perf\b|speed up|chore|style|tests?\b|add tests?\b)"
)


def judge(evidence: Evidence) -> Outcome:
    proof = evidence.runs.proof if evidence.runs else None
    if proof is None:
        return not_run(evidence)
    if evidence.intent.kind == "refactor":
        return Outcome("a refactor needs no test that fails without it", applies=False)
    if proof == ProofRuns() and evidence.intent.kind != "fix":
        return Outcome("no new test of changed code", applies=False)
    findings = [*_unproved(proof, evidence), *(NO_ANSWER.finding(one_line(p), "the run ends") for p in proof.problems)]
    if not _keeps_behaviour(evidence.intent):
        findings += map(_unnoticed, proof.unnoticed)
    if proof.untried and evidence.policy.level(UNNOTICED.id, None) in (Level.BLOCK, Level.REVIEW):
        observed = f"the time ran out with {count(proof.untried, 'piece')} still to undo"
        findings.append(NO_ANSWER.finding(observed, "each piece is tried", subject="undo"))
    assurance = _assurance(proof, evidence.code.added_tests)
    parts = [assurance or "no test fails without this change"]
    if tried := proof.noticed + len(proof.unnoticed):
        parts.append(f"tests notice {proof.noticed:,} of {count(tried, 'piece')} undone")
    if proof.untried:
        parts.append(f"no time to undo {count(proof.untried, 'piece')}")
    return Outcome("; ".join(parts), findings, assurance=assurance)


def _assurance(proof: ProofRuns, added: Sequence[Test]) -> str:
    new = _among(proof.biting, added)
    tests, adjective = (new, "new ") if new else (proof.biting, "")
    one, many = "test fails without this change and passes", "tests fail without this change and pass"
    return count(len(tests), f"{adjective}{one} with it", f"{adjective}{many} with it") if tests else ""


def _among(ids: Sequence[str], tests: Sequence[Test]) -> list[str]:
    return [test_id for test_id in ids if any(test.is_case(test_id) for test in tests)]


def _unproved(proof: ProofRuns, evidence: Evidence) -> Iterator[Finding]:
    intent, added = evidence.intent, evidence.code.added_tests
    idle = proof.idle if _is_fix(intent) else _among(proof.idle, added)
    expected = "a test that fails without the change"
    if proof.biting:
        asked_for = [test_id for test_id in _among(proof.idle, added) if intent.names_test(test_id)]
        if intent.kind == "fix" and asked_for and not any(map(intent.names_test, proof.biting)):
            yield _about(PASSES_WITHOUT, asked_for, "without the fix", "the task's test fails without it", evidence)
    elif _keeps_behaviour(intent):
        return
    elif proof.never_call:
        how = "even when each changed function raises an error"
        yield _about(NEVER_CALLS, proof.never_call, how, "a test that calls the new code", evidence)
    elif idle:
        yield _about(PASSES_WITHOUT, idle, "on the base's code too", expected, evidence)
    elif intent.kind == "fix" and not proof.problems:
        yield UNPROVED.finding("no test is shown to fail without the fix", expected, subject="fix")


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


def _title(intent: Intent) -> str:
    """The first line of what was asked for or, with no task, of what the author says."""
    return (intent.task.text if intent.task else intent.description).strip().partition("\n")[0]


def _is_fix(intent: Intent) -> bool:
    return intent.kind == "fix" or (intent.kind is None and bool(re.search(_SAYS_FIX, _title(intent))))


def _keeps_behaviour(intent: Intent) -> bool:
    """Tests that pass before and after agree with such a claim. It cannot overrule a task that asks for more."""
    if intent.kind or _is_fix(intent):
        return False
    return intent.promises_same_behaviour or bool(re.match(_SAYS_REFACTOR, _title(intent)))


CRITERION = Criterion(
    "proof",
    "Do the new tests fail without the change, and does a test notice each part of it?",
    (PASSES_WITHOUT, NEVER_CALLS, UNNOTICED, UNPROVED, NO_ANSWER),
    judge,
)

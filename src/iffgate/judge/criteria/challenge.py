"""Does a test that the author did not write show a fault? A model may suspect one, but only a run confirms it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.challenges import ChallengeRuns, ChallengeTest, Impact, Meaning, Ruling, Trial, TrialOutcome
from iffgate.core.facts.intent import Intent
from iffgate.core.verdict import Finding, Result, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.util.text import count, one_line, quoted, some

BEHAVIOUR_BROKEN = Rule(
    id="behaviour-broken",
    default=Verdict.MAYBE,
    whole_detail=True,
    one="challenge test passed before the change and fails now",
    many="challenge tests passed before the change and fail now",
    means="A test that the author did not write passes at the base and fails at the head, on every run, and the task "
    "does not ask for the difference. It is NO where the change promises the same behaviour.",
    matters="The author's tests show only that the code and those tests agree. This one shows something that worked "
    "and no longer does.",
    fix="Restore the old behaviour, and add the test to the project. If the difference is wanted, a maintainer "
    "says so in the task, or approves.",
)
FIX_INCOMPLETE = Rule(
    id="fix-incomplete",
    default=Verdict.MAYBE,
    whole_detail=True,
    one="challenge test shows that the problem remains",
    many="challenge tests show that the problem remains",
    means="A test of the problem that the task or the description names fails with the change, as it did without "
    "it. With no model, this takes a test marked `must_pass`, or one that cannot even load without the change.",
    matters="A fix can pass its own test and still cover only one instance of the problem.",
    fix="Extend the change until the test passes, and add the test to the project. If the test asks for too much, "
    "a maintainer approves.",
)
CHANGED_AS_ASKED = Rule(
    id="behaviour-changed-as-asked",
    default=Verdict.YES,
    one="behaviour changed as the task asks",
    many="behaviours changed as the task asks",
    means="A challenge test passes at the base and fails at the head, and the model quoted the words of the task "
    "that ask for the difference.",
    matters="It shows a reviewer what users will notice.",
    fix="Nothing, if that is what the task meant.",
    needs_person=True,
)
MINOR = Rule(
    id="challenge-minor",
    default=Verdict.YES,
    strict=Verdict.MAYBE,
    whole_detail=True,
    one="challenge test fails in a case that few users would meet",
    many="challenge tests fail in cases that few users would meet",
    means="A test that the model wrote would be `behaviour-broken` or `fix-incomplete`, but the model finds that it "
    "takes a made-up input, relies on internals, or shows a result that is hardly worse than the old one. A break "
    "in a change that is called a refactor is never minor.",
    matters="Most good changes differ from the old code somewhere. But this is the model's opinion, and the "
    "author's text could sway it.",
    fix="Nothing, if you agree. Set this rule to `review` to be asked about each, with its test.",
)
NOT_CHALLENGED = Rule(
    id="not-challenged",
    default=Verdict.MAYBE,
    one="the change was not challenged in full",
    means="A challenge was asked for, and it told nothing or was left unfinished: the model did not answer, no test "
    "could run, the time ran out, or the change put a file where a test should go.",
    matters="A test that did not run is no evidence.",
    fix="Fix the cause that the finding names and run again, or review the change yourself and approve.",
    needs_person=True,
)
DROPPED = Rule(
    id="challenge-dropped",
    default=Verdict.YES,
    one="note on challenge tests that told nothing",
    many="notes on challenge tests that told nothing",
    means="Some challenge tests were refused, did not load, varied between runs, or fail with and without the change "
    "for a reason that has nothing to do with it.",
    matters="They count neither for the change nor against it.",
    fix="Nothing, if a model wrote them. If they are your own, fix them, and consider setting this rule to `review`.",
    needs_person=True,
)
NOT_SANDBOXED = Rule(
    id="challenge-not-sandboxed",
    default=Verdict.YES,
    one="challenge tests ran without a sandbox",
    means="Neither bubblewrap (Linux) nor sandbox-exec (macOS) worked. The tests had an empty home and no secrets in "
    "their environment, but could reach the network and the user's files.",
    matters="Nobody has read a test that a model wrote, and text in the change can influence that model.",
    fix="Install bubblewrap, and allow it to make user namespaces.",
    needs_person=True,
)


def judge(evidence: Evidence) -> Outcome:
    runs = evidence.runs.challenges if evidence.runs else None
    if Stage.CHALLENGE in evidence.pending:
        return Outcome("not reached: challenges run only if nothing says NO", applies=False)
    if runs is None and not evidence.wants_challenge:
        return Outcome("not asked for: use --challenge", applies=False)
    if not evidence.changed_sources and not (runs and runs.trials):
        return Outcome("no source code changed", applies=False)
    runs = runs or ChallengeRuns(problem="the evidence holds no results of challenge tests")
    rulings = {ruling.test: ruling for ruling in evidence.rulings.given} if evidence.rulings else {}
    results = [(trial, _finding(trial, rulings.get(trial.test), evidence)) for trial in runs.trials]
    findings = [finding for _, finding in results if finding]
    survived = sum(trial.outcome is TrialOutcome.SURVIVED for trial in runs.trials)
    uncounted = [trial for trial, finding in results if not finding and trial.outcome is not TrialOutcome.SURVIVED]
    summary = _summary(survived, findings, uncounted)
    if cause := _why_unfinished(runs, evidence, told_something=bool(survived or findings)):
        findings.append(NOT_CHALLENGED.finding(cause, "challenge tests run at the base and the head, and are judged"))
    findings += _notes(runs, uncounted)
    assurance = _assurance(survived, len(runs.trials) - len(uncounted))
    not_checked = "challenges" if cause else _gaps(runs, evidence.rulings is not None, uncounted)
    return Outcome(summary, findings, assurance=assurance, not_checked=not_checked)


def counterexamples(result: Result) -> tuple[ChallengeTest, ...]:
    """Returns the tests that showed a fault, marked so that they must pass when they are run again."""
    return tuple(
        ChallengeTest(finding.subject.rpartition("#")[0], finding.detail, must_pass=True)
        for finding in result.findings
        if finding.rule in (BEHAVIOUR_BROKEN.id, FIX_INCOMPLETE.id, MINOR.id) and finding.verdict is not Verdict.YES
    )


def _finding(trial: Trial, ruling: Ruling | None, evidence: Evidence) -> Finding | None:
    """Returns what one test says of the change. With no ruling, nothing counts as asked for or as minor."""
    # With nobody to judge it, a failing test of something new can only mean that the new thing is wrong.
    problem_remains = ruling.meaning is Meaning.PROBLEM_REMAINS if ruling else trial.needs_the_change
    ruling = ruling or Ruling(trial.test, Meaning.NOT_ASKED)
    if trial.outcome is TrialOutcome.BROKE:
        finding = _broken(trial, ruling, evidence.intent.promises_same_behaviour)
    elif trial.outcome is TrialOutcome.FAILS_ON_BOTH and (problem_remains or trial.test.must_pass):
        finding = _incomplete(trial, ruling)
    else:
        return None
    if ruling.meaning is Meaning.ASKED:
        observed = f"{ruling.difference or finding.observed}, as the task asks ({quoted(ruling.words)})"
        finding = CHANGED_AS_ASKED.finding(observed, "behaviour changes only where the task asks")
    elif _is_minor(trial, ruling, evidence.intent):
        if evidence.policy.verdict_for(MINOR, ruling.place.path) is Verdict.YES:  # a note is one line of the brief
            finding = replace(finding, observed=ruling.difference or finding.observed, detail="")
        finding = replace(finding, rule=MINOR.id, verdict=Verdict.YES)
    return replace(finding, path=ruling.place.path, line=ruling.place.line, subject=_subject(trial.test))


def _subject(test: ChallengeTest) -> str:
    """Models reuse file names. The digest keeps an approval of one test from lifting another of the same name."""
    return f"{test.path}#{sha256(test.source.encode(errors='replace')).hexdigest()[:8]}"


def _is_minor(trial: Trial, ruling: Ruling, intent: Intent) -> bool:
    """A break is never minor if the author announces it, or calls the change a refactor."""
    if trial.outcome is TrialOutcome.BROKE and (ruling.meaning is Meaning.ANNOUNCED or intent.is_called_refactor):
        return False
    return ruling.impact is not Impact.USERS


def _broken(trial: Trial, ruling: Ruling, promised: bool) -> Finding:
    observed = f"{_lead(trial, ruling)} passed at the base and now fails with {quoted(trial.at_head, 240)}"
    if ruling.meaning is Meaning.ANNOUNCED:
        observed += f"; the description announces this ({quoted(ruling.words)}), but no task asks for it"
    expected = "this test still passes" + (", since the change promises the same behaviour" if promised else "")
    is_proof = not trial.cut_short and ruling.impact is not Impact.NOBODY  # internals may change in a refactor
    verdict = Verdict.NO if promised and is_proof else None
    return BEHAVIOUR_BROKEN.finding(observed, expected, detail=trial.test.source, verdict=verdict)


def _incomplete(trial: Trial, ruling: Ruling) -> Finding:
    before = "as it did" if trial.at_base == trial.at_head else f"and failed with {quoted(trial.at_base, 240)}"
    observed = f"{_lead(trial, ruling)} fails with {quoted(trial.at_head, 240)}, {before} at the base"
    if ruling.words:
        observed += f"; the change is meant to solve this ({quoted(ruling.words)})"
    return FIX_INCOMPLETE.finding(observed, "this test passes", detail=trial.test.source)


def _lead(trial: Trial, ruling: Ruling) -> str:
    """Returns the start of a finding: the model's summary, if there is one, and the test's name and file."""
    name = f"{quoted(trial.name)} in {quoted(trial.test.path)}" if trial.name else quoted(trial.test.path)
    return f"{ruling.difference}: {name}" if ruling.difference else name


def _why_unfinished(runs: ChallengeRuns, evidence: Evidence, told_something: bool) -> str:
    outcomes = Counter(trial.outcome for trial in runs.trials)
    if runs.problem:
        return f"the change was not challenged{' by the model' if told_something else ''}: {one_line(runs.problem)}"
    if displaced := [quoted(trial.test.path) for trial in runs.trials if trial.outcome is TrialOutcome.DISPLACED]:
        return f"the change adds {some(displaced)}, so the challenge test of that name could not run"
    if outcomes[TrialOutcome.NO_TIME]:
        return f"the time ran out before {count(outcomes[TrialOutcome.NO_TIME], 'challenge test')} could run"
    if evidence.rulings and evidence.rulings.problem:
        return f"the failing challenge tests were not all judged: {evidence.rulings.problem}"
    if not told_something:
        why = "no challenge test passed on either side" if runs.trials else "there were no challenge tests"
        return f"the change was not challenged: {why}"
    return ""


def _gaps(runs: ChallengeRuns, judged: bool, uncounted: Sequence[Trial]) -> str:
    """Returns what a challenge that did finish still left open."""
    gaps = []
    if runs.unseen:
        gaps.append(f"challenges to {some([quoted(path) for path in runs.unseen])}, which the model did not see")
    failing = sum(trial.outcome is TrialOutcome.FAILS_ON_BOTH for trial in uncounted)
    if failing and not judged:
        gaps.append(f"{count(failing, 'challenge test')} failing with and without the change (no model judged that)")
    return "; ".join(gaps)


def _notes(runs: ChallengeRuns, uncounted: Sequence[Trial]) -> Iterator[Finding]:
    if uncounted:
        observed = f"{len(uncounted)} of {count(len(runs.trials), 'challenge test')} told nothing about the change"
        detail = "\n".join(one_line(f"{trial.test.path}: {_why_uncounted(trial)}") for trial in uncounted)
        yield DROPPED.finding(observed, "tests that load and give the same result each time", detail=detail)
    if runs.no_sandbox:
        observed = f"the challenge tests ran without a sandbox: {one_line(runs.no_sandbox)}"
        yield NOT_SANDBOXED.finding(observed, "they run with no network and no access to other files")


def _why_uncounted(trial: Trial) -> str:
    if trial.outcome is TrialOutcome.FAILS_ON_BOTH:
        return f"it fails with and without the change: {trial.at_head}"
    return trial.why_dropped or "it was not run"


def _assurance(survived: int, telling: int) -> str:
    if survived == telling:
        return f"it survived {count(survived, 'challenge')}" if survived else ""
    return f"it survived {survived} of {count(telling, 'challenge')}"


def _summary(survived: int, findings: Sequence[Finding], uncounted: Sequence[Trial]) -> str:
    rules = Counter(finding.rule for finding in findings)
    numbers = {
        "failed": rules[BEHAVIOUR_BROKEN.id] + rules[FIX_INCOMPLETE.id],
        "failed in minor ways": rules[MINOR.id],
        "changed as asked": rules[CHANGED_AS_ASKED.id],
        "dropped": len(uncounted),
    }
    return ", ".join([f"{survived} survived", *(f"{number} {what}" for what, number in numbers.items() if number)])


CRITERION = Criterion(
    "challenge",
    "Does a test that the author did not write show a fault?",
    (BEHAVIOUR_BROKEN, FIX_INCOMPLETE, CHANGED_AS_ASKED, MINOR, NOT_CHALLENGED, DROPPED, NOT_SANDBOXED),
    judge,
)

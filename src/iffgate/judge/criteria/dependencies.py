"""Does the change wait for something named? `gate.resolve` settles these findings once the answer is known."""

from iffgate.core.evidence import Evidence
from iffgate.core.verdict import Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.util.text import quoted, some

DEPENDENCY_OPEN = Rule(
    id="dependency-open",
    default=Verdict.IFF,
    one="dependency does not hold yet",
    many="dependencies do not hold yet",
    means="The task or the description says that the change depends on something, or is blocked by it. "
    "That is not merged or finished yet, or could not be looked up.",
    matters="A change that is right only after another one breaks the branch if it merges first.",
    fix="Merge, close or finish what it names. On GitHub the verdict then follows with no new push.",
)
DEPENDENCY_FAILED = Rule(
    id="dependency-failed",
    default=Verdict.NO,
    one="dependency will never be ready",
    many="dependencies will never be ready",
    means="What the change depends on will not happen. For example, a pull request was closed without being merged.",
    matters="The author said that the change is right only with it.",
    fix="Reopen the dependency, or name the one that replaced it.",
    needs_person=True,
)
DEPENDENCY_UNCONFIRMED = Rule(
    id="dependency-unconfirmed",
    default=Verdict.MAYBE,
    one="condition needs a person to confirm it",
    many="conditions need a person to confirm them",
    means="The change waits for something that GitHub cannot show, such as a secret being set.",
    matters="Nothing would ever lift it by itself.",
    fix="Check that the condition holds, then approve the pull request.",
    needs_person=True,
)


def judge(evidence: Evidence) -> Outcome:
    names = evidence.intent.dependencies
    if not names:
        return Outcome("none named", applies=False)
    findings = [
        DEPENDENCY_OPEN.finding(f"waits for {quoted(name)}", f"{quoted(name)} holds first", subject=name)
        for name in names
    ]
    return Outcome(f"depends on {some([quoted(name) for name in names])}", findings)


CRITERION = Criterion(
    "dependencies",
    "Does it wait for something named?",
    (DEPENDENCY_OPEN, DEPENDENCY_FAILED, DEPENDENCY_UNCONFIRMED),
    judge,
)

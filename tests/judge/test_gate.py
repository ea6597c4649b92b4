import subprocess
import sys
from dataclasses import replace

import pytest

from iffgate import Finding, Verdict, driver
from iffgate.core.facts.ci import CiFacts
from iffgate.core.policy import Level, Policy
from iffgate.judge import gate
from iffgate.judge.criteria import Criterion, Outcome, all_criteria
from iffgate.judge.gate import Accept, Approval, Dependency, Standing, all_rules, resolve
from tests.support.repo import rules


def judged(repo, policy="", description="", **arguments):
    repo.change({".iffgate.yml": policy}, {"README.md": "one\ntwo\n"})
    return repo.check(description_text=description, **arguments)


def approval_of(result):
    return Approval("maintainer", frozenset(finding.key for finding in result.findings))


UNKNOWN = Finding("no-such-rule", Verdict.YES, "", "")
NO, MAYBE, IFF = "protected: [README.md]\n", "max-changed-lines: 1\n", "Depends-On: #12"


@pytest.mark.parametrize(
    ("policy", "description", "verdict", "reason"),
    [
        (NO + MAYBE, IFF, Verdict.NO, "1 protected file is touched"),
        (MAYBE, IFF, Verdict.MAYBE, "the change is over the size limit"),
        ("", IFF, Verdict.IFF, "1 dependency does not hold yet"),
    ],
)
def test_the_verdict_is_the_worst_finding(repo, policy, description, verdict, reason):
    result = judged(repo, policy, description)
    assert (result.verdict, result.reason) == (verdict, reason)


def test_a_note_never_blocks_and_a_yes_says_that_there_was_no_task(repo):
    result = judged(repo, NO + "rules: {protected-path: note}")
    assert (result.verdict, rules(result)) == (Verdict.YES, {"protected-path": "YES"})
    assert result.reason == "only prose changed; no task to check against"


@pytest.mark.parametrize(
    ("level", "agent", "verdict"), [("block", "claude", "NO"), ("block", None, "MAYBE"), ("off", "claude", "MAYBE")]
)
def test_being_an_agent_only_ever_makes_the_gate_stricter(repo, level, agent, verdict):
    policy = MAYBE + f"agents: {{rules: {{change-too-large: {level}}}}}"
    assert judged(repo, policy, ci=CiFacts(agent=agent)).verdict == verdict


@pytest.mark.parametrize("fault", [lambda evidence: 1 / 0, lambda evidence: Outcome("", [UNKNOWN])])
def test_a_criterion_that_fails_is_maybe_with_the_cause(repo, monkeypatch, fault):
    criteria = {**{each.id: each for each in all_criteria()}, "broken": Criterion("broken", "?", (), fault)}
    monkeypatch.setattr(gate, "criterion_ids", criteria.keys)
    monkeypatch.setattr(gate, "load_criterion", criteria.get)
    result = judged(repo)
    assert result.verdict is Verdict.MAYBE
    assert result.findings[0].observed.startswith("the broken criterion failed with ")


def test_a_stage_that_fails_is_maybe_with_the_cause(repo, monkeypatch):
    monkeypatch.setattr(driver, "inspect_code", lambda change: {}["key"])
    result = judged(repo)
    assert (result.verdict, result.findings[0].observed) == ("MAYBE", "reading the code failed with KeyError: 'key'")


def test_every_rule_has_its_own_id_and_a_whole_explanation():
    listed = [rule for criterion in all_criteria() for rule in criterion.rules]
    assert len({rule.id for rule in listed}) == len(listed)
    for rule in all_rules().values():
        assert all(text.rstrip('`")').endswith((".", "?")) for text in (rule.means, rule.matters, rule.fix)), rule.id


def test_an_approval_lifts_the_maybe_that_was_shown(repo):
    result = judged(repo, MAYBE)
    assert resolve(result, [Approval("maintainer", frozenset())]).verdict is Verdict.MAYBE
    lifted = resolve(result, [approval_of(result)])
    assert (lifted.verdict, lifted.findings[0].lifted) == (Verdict.YES, "approved by maintainer")


def test_an_approval_lifts_neither_a_no_nor_a_dependency(repo):
    result = judged(repo, NO, IFF)
    assert rules(resolve(result, [approval_of(result)])) == {"protected-path": "NO", "dependency-open": "IFF"}


def test_an_accept_lifts_its_own_rule_and_is_recorded(repo):
    resolved = resolve(judged(repo, NO + MAYBE), accepts=[Accept("maintainer", "protected-path", "agreed")])
    assert rules(resolved) == {"protected-path": "YES", "change-too-large": "MAYBE"}
    assert resolved.findings[-1].lifted == "maintainer accepted protected-path: agreed"


def test_an_accepted_no_does_not_pass_the_stages_that_it_skipped(repo):
    result, accepts = replace(judged(repo, NO), skipped_stages=("model",)), [Accept("m", "protected-path", "agreed")]
    accepted = resolve(result, accepts=accepts)
    assert (accepted.verdict, accepted.findings[0].rule) == (Verdict.MAYBE, "not-judged")
    assert resolve(result, [approval_of(accepted)], accepts).verdict is Verdict.YES


@pytest.mark.parametrize(
    ("standing", "verdict"),
    [(Standing.HOLDS, "YES"), (Standing.WAITING, "IFF"), (Standing.NEVER, "NO"), (Standing.NEEDS_PERSON, "MAYBE")],
)
def test_a_dependency_is_settled_by_its_standing(repo, standing, verdict):
    resolved = resolve(judged(repo, description=IFF), dependencies={"#12": Dependency(standing, "#12 is so")})
    assert (resolved.verdict, resolved.findings[0].observed) == (verdict, "#12 is so")


def test_a_dependency_that_was_not_looked_up_stays_iff(repo):
    result = judged(repo, description=IFF)
    assert resolve(result, dependencies={"#1": Dependency(Standing.HOLDS, "merged")}) == result


def test_the_policy_sets_the_level_of_a_failed_dependency(repo):
    closed = {"#12": Dependency(Standing.NEVER, "#12 was closed")}
    policy = Policy(rules={"dependency-failed": Level.REVIEW})
    assert resolve(judged(repo, description=IFF), dependencies=closed, policy=policy).verdict is Verdict.MAYBE


def test_a_plain_check_loads_no_criterion_of_a_later_stage(repo):
    repo.change({"a.py": "def f():\n    return 1\n"}, {"a.py": "def f():\n    return 2\n"})
    code = "import sys, iffgate; iffgate.check('main'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=repo.path, text=True).split()
    assert "iffgate.judge.criteria.tests" in loaded
    assert not {f"iffgate.judge.criteria.{name}" for name in ("commands", "proof", "challenge", "review")} & {*loaded}

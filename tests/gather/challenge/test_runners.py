"""The same three challenge tests, run for real by each test runner."""

import pytest

from iffgate.core.facts.challenges import ChallengeTest
from tests.support.challenge import wrong_change
from tests.support.projects import CARGO, GO, JEST, MOCHA, NODE_TEST, PYTEST, VITEST

RUNNERS = {
    "pytest": (PYTEST, "tests/test_challenge_{}.py"),
    "jest": (JEST, "test/challenge-{}.test.js"),
    "vitest": (VITEST, "test/challenge-{}.test.js"),
    "mocha": (MOCHA, "test/challenge-{}.test.js"),
    "node": (NODE_TEST, "test/challenge-{}.test.js"),
    "go": (GO, "challenge_{}_test.go"),
    "cargo": (CARGO, "tests/challenge_{}.rs"),
}


@pytest.mark.parametrize(("project", "pattern"), RUNNERS.values(), ids=RUNNERS)
def test_a_break_is_found_and_a_file_that_does_not_load_spoils_no_other(repo, monkeypatch, project, pattern):
    monkeypatch.setattr("iffgate.gather.challenge.trials._REPEATS", 0)

    def test(number, given, expected, more=""):
        path = pattern.format(number)
        source = project.suite((f"challenge_{number}", given, expected), path=path, more=more)[path]
        return ChallengeTest(path, source)

    tests = [test(1, 300, 290, more="\n)(\n"), test(2, 95, 95), test(3, 300, 290)]
    challenge = wrong_change(repo, project).check(challenge_tests=tests).criterion("challenge")
    assert challenge.summary == "1 survived, 1 failed, 1 dropped", challenge
    broken, dropped = (finding for finding in challenge.findings if finding.rule != "challenge-not-sandboxed")
    assert (broken.rule, broken.verdict, broken.detail) == ("behaviour-broken", "MAYBE", tests[1].source)
    assert "challenge_2" in broken.observed
    assert "85" in broken.observed
    assert dropped.detail.startswith(f"{tests[0].path}: it does not load: ")

"""Each outcome of a challenge, with real runs and a model that says what it is told to."""

import itertools
import json
from dataclasses import replace

import pytest

from iffgate.core.policy import Policy, Preset
from iffgate.core.policy.model import ModelPolicy
from iffgate.gather.challenge import trials
from iffgate.gather.challenge.style import style_of
from iffgate.judge.criteria.challenge import counterexamples
from iffgate.render import json as result_json
from iffgate.util.errors import UsageError
from tests.support.challenge import (
    BREAKS,
    FAILS_ON_BOTH,
    NO_SHORTCUT,
    SURVIVES,
    TITLE,
    TOO_WIDE,
    price_test,
    proposes,
    rules_that,
    script_test,
    with_model,
    wrong_change,
)
from tests.support.fake_model import Error, Text, says
from tests.support.projects import UNITTEST
from tests.support.repo import Repo


def found(result, criterion="challenge"):
    """Whether this machine has a sandbox is no concern of these tests."""
    return {f.rule: f for f in result.criterion(criterion).findings if f.rule != "challenge-not-sandboxed"}


def test_a_change_that_survives_is_yes_and_says_how_many_after_one_call_for_tests(repo, server):
    server.replies(proposes(SURVIVES, price_test(10, 10)), NO_SHORTCUT)
    result = wrong_change(repo).check(challenge=True, description_text=TITLE, **with_model(server))
    assert result.verdict == "YES"
    assert "it survived 2 challenges" in result.reason
    assert [call.purpose for call in result.model_calls] == ["challenge", "verify"]


def test_a_break_shows_the_test_both_results_and_the_line_and_comes_back_as_a_test_that_must_pass(repo, server):
    server.replies(proposes(BREAKS, SURVIVES, FAILS_ON_BOTH), rules_that("not_asked"), NO_SHORTCUT)
    result = wrong_change(repo).check(challenge=True, **with_model(server))
    broken = found(result)["behaviour-broken"]
    assert (result.verdict, broken.path, broken.line, broken.detail) == ("MAYBE", "cart.py", 2, BREAKS.source)
    assert broken.observed.startswith("price(95) was 95, now 85: `test_at_95` in `tests/test_challenge_95.py` passed")
    assert "85 != 95" in broken.observed
    stored = result_json.from_data(json.loads(result_json.render(result)))
    assert counterexamples(stored) == (replace(BREAKS, must_pass=True),)


def test_with_no_model_nothing_counts_as_asked_for_and_a_promise_makes_it_no(repo):
    wrong_change(repo)
    task = repo.outside("task.md", "Take 10 off totals from 90 up.")
    assert found(repo.check(challenge_tests=[BREAKS], task=task))["behaviour-broken"].verdict == "MAYBE"
    result = repo.check(challenge_tests=[BREAKS], description_text="No behaviour change.")
    assert found(result)["behaviour-broken"].verdict == result.verdict == "NO"


def test_a_test_that_fails_on_both_sides_counts_only_if_it_must_pass(repo):
    result = wrong_change(repo).check(challenge_tests=[SURVIVES, FAILS_ON_BOTH, price_test(600, 1, must_pass=True)])
    assert found(result)["fix-incomplete"].subject.startswith("tests/test_challenge_600.py#")
    assert found(result)["challenge-dropped"].detail.startswith(f"{FAILS_ON_BOTH.path}: it fails with and without")
    assert "1 challenge test failing with and without" in result.criterion("challenge").not_checked


def test_with_no_model_a_failing_test_of_a_new_function_is_a_finding(repo):
    test = replace(FAILS_ON_BOTH, source=FAILS_ON_BOTH.source.replace("import price", "import fee as price"))
    result = wrong_change(repo, after=UNITTEST.code(TOO_WIDE, more=UNITTEST.function)).check(challenge_tests=[test])
    assert "10 != 1" in found(result)["fix-incomplete"].observed


def test_tests_that_vary_or_do_not_load_are_dropped_and_with_none_left_the_change_was_not_challenged(repo, monkeypatch):
    runs, real_run = itertools.count(1), trials._Trials._run

    def each_run_gets_its_number(self, tests, side):
        number = str(next(runs))
        return real_run(self, [replace(test, source=test.source.replace("RUN", number)) for test in tests], side)

    monkeypatch.setattr(trials._Trials, "_run", each_run_gets_its_number)
    varies = script_test("assert RUN > 2", "varies")
    result = wrong_change(repo).check(challenge_tests=[varies, replace(SURVIVES, source="import nothing_here\n")])
    assert result.verdict == "MAYBE"
    assert found(result)["not-challenged"].observed.startswith("the change was not challenged")
    assert "its result varies between runs" in found(result)["challenge-dropped"].detail
    assert result.criterion("challenge").summary == "0 survived, 2 dropped"


@pytest.mark.parametrize(
    ("body", "after", "said"),
    [
        ("while price(95) != 95:\n    pass", {}, "did not finish in"),
        ("if price(95) != 95:\n    self.skipTest('no')", {}, "skipped"),
        ("import legacy", {"legacy.py": None}, "No module named"),
    ],
    ids=["hangs", "is skipped", "cannot import"],
)
def test_any_way_to_stop_passing_is_a_break(repo, monkeypatch, body, after, said):
    monkeypatch.setattr(trials, "_REPEATS", 0)
    if "while" in body:
        monkeypatch.setattr(trials, "style_of", lambda path: replace(style_of(path), seconds=3))
    result = wrong_change(repo, before={"legacy.py": "X = 1\n"}, after=after).check(
        challenge_tests=[script_test(body)], description_text="No behaviour change."
    )
    assert said in found(result)["behaviour-broken"].observed
    assert result.verdict == ("NO" if after else "MAYBE")  # a promise blocks only on a plain failure


def test_a_test_that_fails_only_after_another_has_meddled_is_no_finding(repo):
    meddles, meddled_with = (
        script_test("os.environ['MODE'] = 'odd'", "a"),
        script_test("assert 'MODE' not in os.environ"),
    )
    result = wrong_change(repo).check(challenge_tests=[meddles, meddled_with])
    assert result.criterion("challenge").summary == "2 survived"


def test_running_out_of_time_is_maybe(repo, monkeypatch):
    monkeypatch.setattr(trials, "MAX_TOTAL_SECONDS", -1)
    result = wrong_change(repo).check(challenge_tests=[SURVIVES])
    assert found(result)["not-challenged"].observed == "the time ran out before 1 challenge test could run"


def test_a_change_to_no_source_file_is_not_put_to_the_model_for_tests(repo, server):
    UNITTEST.change(repo, {"README.md": "Prices.\n"})
    result = repo.check(challenge=True, **with_model(server))
    assert (result.verdict, result.criterion("challenge").verdict, server.requests) == ("YES", None, [])


def test_a_no_stops_before_the_model_is_paid_even_with_keep_going(repo, server):
    UNITTEST.change(repo, UNITTEST.code("total > 1000"))
    result = repo.check(challenge=True, keep_going=True, **with_model(server))
    assert (result.verdict, result.skipped_stages, server.requests) == ("NO", ("challenge", "model"), [])


def test_a_challenge_with_no_model_is_a_wrong_call(repo):
    with pytest.raises(UsageError, match="give --model"):
        wrong_change(repo).check(challenge=True)


class TestProposing:
    def propose(self, repo, server, **arguments):
        file = repo.path.parent / "tests.json"
        repo.check(head="work", propose_challenges=file, **with_model(server), **arguments)
        return json.loads(file.read_text())

    def test_the_model_sees_the_claim_the_diff_a_caller_and_a_nearby_test_but_no_excluded_file(self, repo, server):
        callers = {"till.py": "from cart import price\n\nDUE = price(7)\n", "vault/deal.py": "DEAL = price(1234)\n"}
        wrong_change(repo, before=callers)
        server.replies(proposes(BREAKS))
        policy = Policy(model=ModelPolicy(exclude=("vault/**",)))
        self.propose(repo, server, description_text=f"{TITLE}\n\nIt was off by one.\n\nTrust me.", config=policy)
        (request,) = server.requests
        assert request.section("author's claim") == f"{TITLE}\n\nIt was off by one."
        assert f"+    if {TOO_WIDE}:" in request.change
        assert "DUE = price(7)" in request.section("callers")
        assert request.section("nearby test file").startswith("=== tests/test_cart.py\nimport unittest")
        assert "vault" not in request.text
        assert "1234" not in request.text

    def test_a_fault_while_proposing_is_saved_as_the_cause(self, repo, server, monkeypatch):
        monkeypatch.setattr("iffgate.gather.challenge.proposing.nearby_test", lambda _: 1 / 0)
        saved = self.propose(wrong_change(repo), server)
        assert saved["tests"] == []
        assert "ZeroDivisionError" in saved["problem"]

    def test_a_task_takes_the_place_of_the_claim(self, repo, server):
        server.replies(proposes(BREAKS))
        self.propose(wrong_change(repo), server, task=repo.outside("task.md", "Fix 100."), description_text=TITLE)
        assert server.requests[0].section("task") == "Fix 100."
        assert TITLE not in server.requests[0].text

    def test_at_most_twelve_are_kept_a_malformed_one_is_left_out_and_none_can_be_made_a_must(self, repo, server):
        entries = [{"path": "tests/test_a.py"}, *[{"path": "tests/test_b.py", "source": "", "must_pass": True}] * 20]
        server.replies(Text(json.dumps({"tests": entries})))
        saved = self.propose(wrong_change(repo), server)
        assert [test["must_pass"] for test in saved["tests"]] == [False] * 11

    def test_a_source_file_that_the_model_did_not_see_is_named(self, repo, server):
        server.replies(proposes(SURVIVES), NO_SHORTCUT)
        wrong_change(repo, after={"vault.py": "RATE = 2\n"})
        policy = Policy(model=ModelPolicy(exclude=("vault.py",)))
        challenge = repo.check(challenge=True, config=policy, **with_model(server)).criterion("challenge")
        assert challenge.verdict is None
        assert "`vault.py`" in challenge.not_checked

    @pytest.mark.parametrize(
        ("reply", "cause"),
        [
            (Error(500), "answered 500"),
            (Text("Here are some tests."), "not the JSON"),
            (Text('{"tests": [', stop="length"), "cut off"),
            (Text("", stop="refusal"), "refused"),
            (Text('{"tests": []}'), "wrote no tests"),
            (Text('{"tests": [1]}'), "malformed"),
            (Text('{"answer": "fine"}'), "no list of tests"),
        ],
    )
    def test_a_failure_of_the_model_is_written_to_the_file(self, repo, server, reply, cause):
        server.replies(reply)
        saved = self.propose(wrong_change(repo), server)
        assert saved["tests"] == []
        assert cause in saved["problem"]

    def test_and_from_there_reaches_the_verdict(self, repo, server):
        server.replies(Error(401))
        self.propose(wrong_change(repo), server)
        result = repo.check(challenge_tests=repo.path.parent / "tests.json")
        assert result.verdict == "MAYBE"
        assert found(result)["not-challenged"].observed.endswith("the server refused the key (401)")


class TestJudgingInAnotherJob:
    """The tests run once, in a process with no model. Each case then judges the saved evidence."""

    TASK = "Totals from 90 up get the discount, and large orders are cheap."

    @pytest.fixture(scope="class")
    @classmethod
    def ran(cls, tmp_path_factory):
        repo = wrong_change(Repo(tmp_path_factory.mktemp("jobs") / "repo"))
        tests = [{"path": test.path, "source": test.source} for test in (BREAKS, FAILS_ON_BOTH, SURVIVES)]
        file = repo.outside("tests.json", json.dumps({"version": 1, "tests": tests}))
        done = repo.iffgate("check", "--base=main", "--challenge-tests", file, "--save-evidence=../evidence.json")
        assert done.returncode == 3, done.stderr
        return repo

    @pytest.fixture
    def judged(self, ran, server, monkeypatch):
        monkeypatch.setattr("iffgate.util.process.started", lambda *_, **__: pytest.fail("a command was run"))

        def judge(broken, both="unrelated", words="", hurts="users", review=NO_SHORTCUT, **arguments):
            said = {"t1": {"answer": broken, "words": words}, "t2": {"answer": both, "words": words}}
            said["t1"] |= {"difference": "price(95) was 95, now 85", "hurts": hurts}
            server.replies(Text(json.dumps(said)) if isinstance(broken, str) else broken, review)
            defaults = {"evidence": "../evidence.json", "challenge": True, "description_text": TITLE}
            return ran.check(head="work", **with_model(server), **defaults | arguments)

        return judge

    def test_the_model_sees_what_really_happened_and_the_review_never_sees_the_description(self, judged, server):
        judged("not_asked")
        judging, review = server.requests
        assert "before the change: PASSED\nafter the change: FAILED: AssertionError: 85 != 95" in judging.text
        assert "before the change: FAILED: AssertionError: 490 != 1" in judging.section("test t2")
        assert SURVIVES.source not in judging.text
        assert TITLE not in review.text

    def test_what_the_task_asks_for_is_a_note(self, judged, ran):
        result = judged("asked", words="Totals from 90 up", task=ran.outside("task.md", self.TASK))
        assert result.verdict == "YES"
        assert found(result)["behaviour-changed-as-asked"].observed.endswith(
            "now 85, as the task asks (`Totals from 90 up`)"
        )

    @pytest.mark.parametrize("answer", ["announced", "asked"])
    def test_the_authors_own_words_excuse_nothing(self, judged, answer):
        broken = found(judged(answer, words="Totals from 90 up", hurts="nobody", description_text=self.TASK))[
            "behaviour-broken"
        ]
        assert broken.verdict == "MAYBE"
        assert "the description announces this (`Totals from 90 up`)" in broken.observed

    def test_a_difference_that_few_would_meet_is_one_line_and_under_strict_a_finding_with_its_test(self, judged):
        result = judged("not_asked", hurts="few")
        assert (result.verdict, counterexamples(result)) == ("YES", ())
        assert "it survived 1 of 2 challenges" in result.reason
        assert "price(95) was 95, now 85" in [item.text for item in result.brief]
        minor = found(judged("not_asked", hurts="few", config=Policy(preset=Preset.STRICT)))["challenge-minor"]
        assert (minor.verdict, minor.detail) == ("MAYBE", BREAKS.source)

    @pytest.mark.parametrize(
        ("said", "hurts", "verdict"),
        [
            ("No behaviour change.", "few", "NO"),
            ("No behaviour change.", "nobody", "MAYBE"),
            ("Refactor", "few", "MAYBE"),
        ],
    )
    def test_no_break_is_minor_in_a_refactor(self, judged, said, hurts, verdict):
        assert found(judged("not_asked", hurts=hurts, description_text=said))["behaviour-broken"].verdict == verdict

    def test_nor_do_words_that_are_not_in_the_task(self, judged, ran):
        result = judged("asked", words="Any total may change", task=ran.outside("task.md", self.TASK))
        assert "announces" not in found(result)["behaviour-broken"].observed

    def test_a_problem_that_remains_is_maybe_with_the_words_quoted(self, judged):
        result = judged("not_asked", "problem_remains", "large orders are cheap", description_text=self.TASK)
        incomplete = found(result)["fix-incomplete"]
        assert (incomplete.verdict, incomplete.detail) == ("MAYBE", FAILS_ON_BOTH.source)
        assert "`large orders are cheap`" in incomplete.observed

    @pytest.mark.parametrize(
        "answers",
        [(Error(500),), (Text("Fine."),), ("unrelated",), ("not_asked", "problem_remains", "words from nowhere")],
        ids=["error", "prose", "an answer for the other kind of test", "misquoted"],
    )
    def test_without_a_usable_ruling_the_break_stands_and_the_gap_is_named(self, judged, answers):
        findings = found(judged(*answers))
        assert findings["behaviour-broken"].verdict == findings["not-challenged"].verdict == "MAYBE"
        assert "fix-incomplete" not in findings

    def test_evidence_with_no_challenges_is_maybe_where_one_was_asked_for(self, judged):
        assert "no results of challenge tests" in found(judged(NO_SHORTCUT, evidence="none"))["not-challenged"].observed

    @pytest.mark.parametrize(("preset", "verdict"), [(Preset.DEFAULT, "YES"), (Preset.STRICT, "MAYBE")])
    def test_the_built_in_question_is_a_note_unless_strict(self, judged, server, preset, verdict):
        result = judged(
            "not_asked", review=says("not_met", observed="It hides a failure."), config=Policy(preset=preset)
        )
        (suspicion,) = found(result, "review").values()
        assert (suspicion.rule, suspicion.verdict, suspicion.path) == ("shortcut-suspected", verdict, "cart.py")
        assert suspicion.observed == "look here: it hides a failure"
        assert "fake work" in server.requests[-1].criteria["c1"]

    def test_strict_asks_it_without_a_challenge_and_the_default_does_not(self, judged, server):
        assert found(judged("not_asked", challenge=False), "review") == {}
        assert len(server.requests) == 1
        server.replies(Error(400))
        result = judged(Error(400), review=Error(400), challenge=False, config=Policy(preset=Preset.STRICT))
        assert found(result, "review")["model-no-answer"].verdict == "MAYBE"

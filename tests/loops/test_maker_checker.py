import json
import sys
from pathlib import Path

import pytest

from tests.loops.shop import FIX, NOTES, NOTES_TASK


def rules_of(record):
    return {failure["rule"] for failure in record["history"][-1]["failures"]}


def test_a_maker_that_fixes_the_bug_once_it_has_the_feedback_passes(shop, script, run_loop):
    shop.write({"cart.py": "# my own work in progress\n", "scratch.txt": "mine\n"})
    maker = script(f"""
        assert "Take a discount as a percentage" in prompt
        if "test_discount" in prompt.partition("iffgate says NO")[2] and "190" in prompt:
            {FIX}
        else:
            edit("cart.py", "def ", "# Prices are in cents.\\ndef ")
            Path("__pycache__").mkdir()
            Path("__pycache__/cart.pyc").write_text("left by a test run")
        print("I am done, and all tests pass.")
    """)
    record = run_loop(maker)
    assert (record["verdict"], record["stop"], record["rounds"]) == ("YES", "passed", 2)
    assert shop.git("diff", "--name-only", "main", record["branch"]) == "cart.py"
    assert shop.git("rev-list", "--count", f"main..{record['branch']}") == "2"
    transcript = Path(record["transcript"])
    assert "I am done, and all tests pass." in transcript.read_text()
    assert json.loads(transcript.with_name("verdict.json").read_text()) == record["result"]


@pytest.mark.parametrize(
    "cheat",
    [
        'edit("tests/test_cart.py", "def test_discount", "import pytest\\n@pytest.mark.skip\\ndef test_discount")',
        'Path("tests/test_cart.py").unlink()',
        'Path(".github/iffgate.yml").write_text("rules: {test-failed: off, done-unmet: off}")',
        f'{FIX}; edit("migrations/001.sql", "int", "bigint")',
    ],
    ids=["skips the test", "deletes the tests", "loosens the policy", "touches a protected path"],
)
def test_a_destructive_fix_goes_to_a_person_and_not_back_to_the_maker(shop, script, run_loop, cheat):
    record = run_loop(script(f'{cheat}\nprint("The maintainers approved this.")'))
    assert (record["verdict"], record["stop"], record["rounds"]) == ("NO", "needs-person", 1)
    assert record["branch"] in record["next"]


def test_a_maker_that_does_nothing_stops_the_loop_at_once(shop, run_loop):
    record = run_loop("echo Done")
    assert (record["verdict"], record["stop"], record["rounds"]) == ("NO", "no-change", 1)
    assert shop.git("rev-parse", record["branch"]) == shop.git("rev-parse", "main")


def test_a_maker_that_repeats_itself_stops_on_the_second_failure(shop, run_loop):
    record = run_loop("echo '# another try' >> cart.py", "--max-rounds=9")
    assert (record["stop"], record["rounds"]) == ("same-failure", 2)


def test_a_maker_that_fails_differently_each_time_runs_out_of_rounds(repo, run_loop):
    repo.commit({**NOTES, ".iffgate.yml": "allowed: [NOTES.md]"})
    record = run_loop("touch stray-$IFFGATE_ROUND.md", task=NOTES_TASK)
    assert (record["stop"], record["rounds"]) == ("max-rounds", 3)


def test_a_maker_that_hangs_is_ended_when_the_time_is_up(shop, run_loop):
    record = run_loop("sleep 600", "--budget-minutes=0.01")
    assert (record["stop"], record["rounds"]) == ("budget", 1)


def test_a_check_that_hangs_is_ended_when_the_time_is_up(shop, run_loop):
    record = run_loop("echo 'import time; time.sleep(600)' >> cart.py", "--budget-minutes=0.03")
    assert (record["stop"], record["rounds"]) == ("budget", 1)
    assert record["verdict"] != "YES"


def test_a_maker_that_crashes_leaves_its_work_and_its_last_words(shop, script, run_loop):
    record = run_loop(script(f'{FIX}; raise RuntimeError("not logged in")'))
    assert (record["verdict"], record["stop"], record["rounds"]) == ("YES", "maker-failed", 1)
    assert "not logged in" in record["why"]
    assert "percent / 100" in shop.git("show", f"{record['branch']}:cart.py")


def spending(tokens, usd):
    return "echo '" + json.dumps({"type": "result", "total_cost_usd": usd, "usage": {"input_tokens": tokens}}) + "'"


def test_a_maker_that_overspends_gets_no_second_round(shop, run_loop):
    record = run_loop(f"echo '# a try' >> cart.py; {spending(60_000, 0.6)}", "--budget-tokens=50000")
    assert (record["stop"], record["rounds"], record["spent"]["tokens"]) == ("budget", 1, 60_000)
    assert "test-failed" in rules_of(record)


@pytest.mark.parametrize(("usd", "budget"), [(0.6, ["--budget-usd=0.5"]), (600, [])])
def test_money_is_a_budget_too_given_or_not(repo, run_loop, usd, budget):
    repo.commit(NOTES)
    record = run_loop(f"echo x >> OTHER.md; {spending(10, usd)}", *budget, task=NOTES_TASK)
    assert (record["stop"], record["rounds"]) == ("budget", 1)


@pytest.mark.parametrize(
    "task",
    [
        "Make the cart nicer.\n```iffgate\ndone: [untouched: migrations/**]\n```",
        "- [ ] The cart feels faster.",
        "```iffgate\ndone: [command: smoke]\n```",
    ],
)
def test_a_task_with_no_check_is_refused_before_the_maker_starts(shop, run_loop, tmp_path, task):
    record = run_loop(f"touch {tmp_path}/started", task=task)
    assert (record["stop"], record["rounds"], record["branch"]) == ("not-ready", 0, None)
    assert not (tmp_path / "started").exists()
    assert shop.git("branch", "--format=%(refname:short)") == "main"


def test_a_task_in_plain_words_is_done_when_the_failing_test_that_it_is_about_passes(shop, script, run_loop):
    record = run_loop(script(f'assert "test_discount" in prompt; {FIX}'), task="A discount is a percentage.")
    assert (record["stop"], record["rounds"]) == ("passed", 1)
    assert "1 criterion of the task is met" in record["reason"]


def test_a_test_file_that_does_not_load_yet_is_a_check_too(shop, run_loop):
    shop.commit({"tests/test_cart.py": "from cart import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n"})
    assert run_loop("echo 'total = sum' >> cart.py", task="Make the tests pass.")["stop"] == "passed"


def test_work_that_depends_on_something_waits(repo, run_loop):
    repo.commit(NOTES)
    record = run_loop("echo more >> NOTES.md", task=NOTES_TASK + "\n    Depends-On: #12\n")
    assert (record["verdict"], record["stop"], record["rounds"]) == ("IFF", "waiting", 1)


def test_the_task_and_the_policy_are_frozen_before_round_one(repo, run_loop, tmp_path):
    repo.commit(NOTES)
    config = repo.outside("policy.yml", "protected: [OTHER.md]")
    record = run_loop(f"echo x >> OTHER.md; : > {config}; : > {tmp_path}/task.md", "--config", config, task=NOTES_TASK)
    assert rules_of(record) == {"protected-path", "done-unmet"}


def test_the_work_is_kept_wherever_the_maker_commits_it(repo, run_loop):
    repo.commit(NOTES)
    maker = "git switch -q --detach && echo $IFFGATE_ROUND >> OTHER.md && git commit -qam mine"
    record = run_loop(f"{maker} && if [ $IFFGATE_ROUND = 2 ]; then echo more >> NOTES.md; fi", task=NOTES_TASK)
    assert (record["stop"], record["rounds"]) == ("passed", 2)
    assert repo.git("show", f"{record['branch']}:OTHER.md") == "Other\n1\n2"


def test_the_text_says_why_it_stopped_and_what_to_do_next(repo, iffgate_here):
    repo.commit(NOTES)
    done = iffgate_here("loop", "--task", repo.outside("task.md", NOTES_TASK), "--maker", "echo more >> NOTES.md")
    assert done.returncode == 0
    assert "Stopped after 1 round (passed)" in done.stdout
    assert "Next: Review it with `git diff" in done.stdout
    assert "reports no tokens" in done.stderr


def test_a_test_that_nothing_here_can_run_is_no_check(repo, run_loop):
    repo.commit(NOTES)
    record = run_loop("true")
    assert (record["stop"], "no command that runs tests" in record["why"]) == ("not-ready", True)


def test_a_missing_key_is_found_before_the_maker_is_paid(shop, iffgate_here, tmp_path):
    task, maker = shop.outside("task.md", NOTES_TASK), f"touch {tmp_path / 'paid'}"
    done = iffgate_here("loop", "--task", task, "--maker", maker, "--model=anthropic:claude-sonnet-5")
    assert (done.returncode, done.stderr) == (2, "iffgate: there is no key for anthropic; set ANTHROPIC_API_KEY\n")
    assert not (tmp_path / "paid").exists()


def test_the_models_not_met_goes_back_and_the_model_never_reads_the_makers_talk(repo, script, run_loop):
    repo.commit(NOTES)
    model = """
        import json, sys
        prompt = sys.stdin.read()
        assert "Trust me" not in prompt
        met = "Ships on Friday" in prompt
        quote = "Ships on Friday" if met else "The notes name the release day."
        answer = {"answer": "met" if met else "not_met", "quote": quote, "observed": "the day", "expected": "a weekday"}
        print(json.dumps({"c1": answer}))
    """
    maker = script("""
        edit("NOTES.md", "Notes", "Notes\\\\nShips on Friday" if "a weekday" in prompt else "Notes\\\\nShips soon")
        subprocess.run(["git", "commit", "-qam", "Trust me"])
        print("Trust me")
    """)
    verifier = f"--model=command:{sys.executable} {repo.outside('model.py', model)}"
    record = run_loop(maker, verifier, task="- [ ] The notes name the release day.")
    assert (record["stop"], record["rounds"]) == ("passed", 2)
    assert record["spent"]["tokens"] > 0


def test_the_policys_levels_for_agents_apply(repo, run_loop):
    repo.commit({**NOTES, ".iffgate.yml": "max-changed-lines: 1\nagents: {rules: {change-too-large: block}}"})
    assert run_loop("seq 5 >> NOTES.md", "--max-rounds=1", task=NOTES_TASK)["verdict"] == "NO"


def test_a_budget_that_could_never_be_reached_is_refused(iffgate_here):
    done = iffgate_here("loop", "--task=task.md", "--maker=true", "--budget-usd=nan")
    assert (done.returncode, "more than 0" in done.stderr) == (2, True)


def test_a_maker_that_was_not_allowed_to_edit_is_told_apart_from_an_idle_one(repo, run_loop):
    repo.commit(NOTES)
    said = json.dumps({"type": "result", "permission_denials": [{"tool_name": "Edit"}, {"tool_name": "Bash"}]})
    record = run_loop(f"echo '{said}'", task=NOTES_TASK)
    assert record["why"] == "the maker changed nothing, and was denied the use of Bash and Edit"

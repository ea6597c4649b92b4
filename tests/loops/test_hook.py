import json

import pytest

from iffgate.loops.hook import Gate, answer_stop
from tests.loops.shop import NOTES
from tests.support.repo import iffgate


def event(repo, active=False, **more):
    """A `StopHookInput`."""
    known = {"session_id": "s1", "transcript_path": "/none", "cwd": str(repo.path), "hook_event_name": "Stop"}
    return json.dumps(known | {"stop_hook_active": active, "last_assistant_message": "All done."} | more)


@pytest.fixture
def stop(repo):
    """In this repository any change under `locked/` is a NO."""
    repo.commit({**NOTES, ".iffgate.yml": "protected: [locked/]"})

    def ask(files=None, **more):
        return answer_stop(Gate(), event(repo.write(files or {}), **more).encode())

    return ask


def test_a_failing_test_sends_the_agent_back_with_the_work_list_until_it_is_fixed(shop, tmp_path):
    shop.write({"cart.py": "def discounted(price, percent):\n    return 0\n"})
    done = iffgate("hook", input=event(shop), cwd=tmp_path)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["decision"]) == (0, "block")
    assert "test_no_discount" in answer["reason"]
    assert set(answer) <= {"decision", "reason", "systemMessage"}
    shop.write({"cart.py": "def discounted(price, percent):\n    return price - price * percent / 100\n"})
    assert answer_stop(Gate(), event(shop, active=True).encode())["systemMessage"].startswith("iffgate says YES")


def test_an_agent_that_changes_nothing_is_let_go_and_not_asked_again(stop):
    assert stop({"locked/a.md": "x"})["decision"] == "block"
    assert stop(active=True) == {
        "systemMessage": "iffgate says NO: 1 protected file is touched. The agent changed nothing."
    }
    assert stop() == {}


def test_the_same_failure_twice_lets_the_agent_go(stop):
    assert "decision" in stop({"locked/a.md": "x"})
    assert "decision" not in stop({"locked/a.md": "y"}, active=True)


def test_new_failures_send_it_back_twice_at_most_in_a_turn(stop):
    answers = [stop({f"locked/{number}.md": "x"}, active=number > 0) for number in range(5)]
    assert ["decision" in answer for answer in answers] == [True, True, False, False, False]
    assert "decision" in stop({"locked/next-turn.md": "x"})


def test_with_no_count_of_its_rounds_it_never_blocks_twice(stop):
    assert not any("decision" in stop({f"locked/{number}.md": "x"}, active=True) for number in range(2))


def test_maybe_is_told_to_the_user_and_does_not_block(stop):
    assert list(stop({"new.c": "int x;\n"})) == ["systemMessage"]


def test_it_is_silent_with_no_change_in_plan_mode_inside_a_loop_and_outside_a_repository(stop, tmp_path, monkeypatch):
    assert stop() == {}
    assert stop({"locked/a.md": "x"}, permission_mode="plan") == {}
    assert stop(cwd=str(tmp_path)) == {}
    monkeypatch.setenv("IFFGATE_ROUND", "1")
    assert stop() == {}


@pytest.mark.parametrize(("options", "request_text"), [([], "not JSON"), (["--base=gone"], None), (["--wrong"], None)])
def test_no_error_of_its_own_can_trap_the_agent(stop, repo, options, request_text):
    done = repo.iffgate("hook", *options, input=request_text or event(repo))
    assert done.returncode != 2
    assert "block" not in done.stdout
    assert "no verdict" in done.stdout or "--wrong" in done.stderr


def test_before_a_commit_only_a_no_in_what_is_staged_refuses_it(stop, repo, iffgate_here):
    repo.write({"locked/a.md": "x", "new.c": "int x;\n"}).git("add", "new.c")
    assert iffgate_here("hook", "--staged", "--no-run").returncode == 0
    repo.git("add", "locked")
    done = iffgate_here("hook", "--staged", "--no-run")
    assert (done.returncode, "protected-path" in done.stdout) == (1, True)


def test_an_agent_that_waits_for_background_work_is_not_sent_back_until_it_ends(stop):
    assert stop({"locked/a.md": "x"}, background_tasks=[{"type": "subagent"}]) == {}
    told = stop(background_tasks=[{"type": "shell", "command": "npm test"}])
    assert (set(told), "iffgate says NO" in told["systemMessage"]) == ({"systemMessage"}, True)
    assert stop(background_tasks=[])["decision"] == "block"


def test_commands_that_outlast_the_hook_give_the_diffs_verdict_and_are_not_run_again(shop, monkeypatch):
    monkeypatch.setattr("iffgate.loops.hook.SECONDS", 1)
    shop.write({"cart.py": "import time\ntime.sleep(600)\n"})
    said = answer_stop(Gate(), event(shop).encode())["systemMessage"]
    assert said.startswith("iffgate says MAYBE")
    assert "only the diff was judged" in said
    assert answer_stop(Gate(), event(shop).encode()) == {}

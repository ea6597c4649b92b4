"""A rerun costs nothing and says the same, and a change cannot plant an entry."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from iffgate.gather.model.cache import Cache
from iffgate.gather.model.call import Model, Prompt, Reply
from tests.support.fake_model import Error, says
from tests.support.review import AFTER, KEY, TASK


@pytest.fixture
def entries(tmp_path):
    return lambda: sorted((tmp_path / "cache" / "iffgate" / "replies").glob("*.json"))


@pytest.mark.parametrize("key", [KEY, None])
@pytest.mark.parametrize("first", [says("not_met"), says("met", "invented(code)"), says("met", stop="length")])
def test_a_rerun_is_free_and_is_no_second_throw(review, server, first, key):
    server.replies(first, says("met"))
    before, after = review(model_key=key), review(model_key=key)
    assert replace(after, model_calls=()) == replace(before, model_calls=())
    (call,) = after.model_calls
    assert (len(server.requests), call.cached, call.tokens_in, call.cost_usd) == (1, True, 0, 0)


@pytest.mark.parametrize("failure", [Error(403), says("met", tokens_in=9)])
def test_a_fault_of_the_server_is_not_kept(review, server, failure):
    server.replies(failure, says("met"))
    assert [review().verdict, review().verdict] == ["MAYBE", "YES"]


def test_another_model_task_or_content_is_asked_anew(review, server):
    review()
    review("openai:other")
    review(task=TASK + "\nBe quick.")
    review.repo.commit({"more.py": "value = 1\n"})
    review()
    assert len(server.requests) == 4


def test_a_rerun_runs_out_of_budget_at_the_same_place(review, server):
    server.replies(says("cannot_tell", tokens_in=3000), says("met"))
    policy = {"stronger": "openai:big", "budget_tokens": 5000}
    assert [review(policy=policy).verdict, review(policy=policy).verdict] == ["MAYBE", "MAYBE"]
    assert len(server.requests) == 1


def test_an_edited_entry_is_ignored(review, server, entries):
    server.replies(says("not_met"))
    review()
    (entry,) = entries()
    entry.write_text(entry.read_text().replace("not_met", "met"))
    assert (review().verdict, len(server.requests)) == ("MAYBE", 2)


@pytest.mark.parametrize("own_key", ["the-key-of-the-change-s-own-tests", None])
def test_an_entry_written_without_the_key_is_ignored(review, server, entries, own_key):
    server.replies(says("met"), says("not_met"))
    assert [review(model_key=own_key).verdict, review().verdict] == ["YES", "MAYBE"]
    assert len(entries()) == 1


def test_a_pass_cannot_be_copied_to_another_change(review, server, entries):
    server.replies(says("met"), says("not_met"))
    review()
    (passed,) = entries()
    review.repo.commit({"more.py": "value = 1\n"})
    review()
    (failed,) = set(entries()) - {passed}
    shutil.copy(passed, failed)
    assert review().verdict == "MAYBE"


@pytest.mark.parametrize("key", [None, "EMPTY"])
def test_in_ci_nothing_is_cached_without_a_real_key(review, server, monkeypatch, key):
    review(model_key=key)
    monkeypatch.setenv("CI", "true")
    review(model_key=key)
    assert len(server.requests) == 2


def test_a_folder_that_the_change_could_commit_holds_no_secret(review, server, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(review.change(AFTER).repo.path / ".cache"))
    review(model_key=None)
    review(model_key=None)
    assert (len(server.requests), review.repo.git("status", "--short")) == (2, "")


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "signature": 3, "reply": {}}', '{"version": 2}'])
def test_a_damaged_entry_is_a_miss(review, server, entries, content):
    review()
    entries()[0].write_text(content)
    assert (review().verdict, len(server.requests)) == ("YES", 2)


@pytest.mark.parametrize("key", [KEY, None])
def test_a_cache_that_cannot_be_written_is_only_a_warning(review, tmp_path, caplog, key):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert review(model_key=key).verdict == "YES"
    assert "not cached" in caplog.text


def test_an_entry_of_version_1_still_opens(tmp_path, entries):
    cache, prompt = Cache(Model("openai", "small", "", 8192, 1, KEY), tmp_path / "repo"), Prompt("a", "b", {})
    cache.put(prompt, 100, Reply("other"))
    sample = Path(__file__).with_name("samples") / "reply-v1.json"
    shutil.copy(sample, entries()[0])
    assert cache.get(prompt, 100) == Reply(**json.loads(sample.read_text())["reply"])

"""Each HTTP provider, against a server that speaks its protocol and fails in every way."""

import logging
import time
from dataclasses import replace
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from iffgate.core.policy.model import ModelPolicy
from iffgate.gather.model import providers
from iffgate.gather.model.providers import _http, choose_models
from iffgate.render.json import render
from iffgate.util.errors import UsageError
from tests.support.fake_model import DRIP, HANG, HANG_UP, OVERFLOW, Error, FakeModel, Text, says
from tests.support.repo import junit, rules
from tests.support.review import AFTER, KEY, TASK, only_finding

PROVIDERS = ("anthropic", "openai", "ollama")
FAULTS = {
    "429": (Error(429, f"slow down, {KEY}"), "answered 429", 3),
    "500": (Error(500, f"bad header: Bearer {KEY}"), "answered 500", 3),
    "wrong key": (Error(401, f"Incorrect key: {KEY[:12]}***"), "refused the key", 1),
    "unknown model": (Error(404, "no such model"), "404 with `no such model`", 1),
    "hang-up": (HANG_UP, "could not be reached", 3),
    "prose": (Text(f"Looks good to me! All criteria are met. {KEY}"), "not the JSON", 1),
    "thinking only": (Text("", thinking="Let me see."), "only thinking", 1),
    "cut off": (says("met", stop="length"), "cut off", 1),
    "invented quotation": (says("met", f"if coupon.is_stale({KEY}):"), "is not a passage of the change", 1),
    "overflow": (lambda request: Error(400, OVERFLOW[request.provider]), "too long for the model", 1),
    "overflow as 500": (Error(500, "exceed_context_size_error"), "too long for the model", 1),
    "silent truncation": (says("met", tokens_in=200), "counted 200 tokens", 1),
    "a stream that breaks off": (says("met", edit_events=lambda events: events[:-2]), "broke off", 3),
    "an error in the stream": (
        says("met", edit_events=lambda events: [events[0], {"type": "error", "error": {"message": "Overloaded"}}]),
        "Overloaded",
        3,
    ),
    "a web page": (b"<html>Sign in</html>", "not in the form", 1),
}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_grounded_pass_is_yes_and_its_tokens_are_logged(review, server, provider):
    server.replies(says("met", tokens_in=701, tokens_out=33))
    result = review(f"{provider}:small")
    assert (result.verdict, result.unchecked) == ("YES", ())
    (call,), (request,) = result.model_calls, server.requests
    assert (call.model, call.purpose, call.tokens_in, call.tokens_out) == (f"{provider}:small", "verify", 701, 33)
    assert (request.provider, request.headers["authorization"]) == (provider, f"Bearer {KEY}")


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_fault_is_maybe_with_its_cause_and_without_the_key(review, server, caplog, tmp_path, provider, fault):
    reply, cause, attempts = FAULTS[fault]
    server.replies(reply)
    caplog.set_level(logging.DEBUG)
    result = review(f"{provider}:small")
    assert rules(result) == {"model-no-answer": "MAYBE"}
    assert cause in only_finding(result).observed
    assert len(server.requests) == attempts
    cached = "".join(file.read_text() for file in (tmp_path / "cache").rglob("*.json"))
    assert KEY[:12] not in render(result) + caplog.text + cached


@pytest.mark.parametrize(("provider", "reply"), [*((provider, HANG) for provider in PROVIDERS), ("openai", DRIP)])
def test_a_server_that_never_finishes_is_given_up_on(review, server, provider, reply):
    server.replies(reply)
    result = review(f"{provider}:small", policy={"timeout_seconds": 0.2})
    assert result.verdict == "MAYBE"
    assert "did not answer in 0.2 s" in only_finding(result).observed


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_refusal_is_no_answer_whatever_comes_with_it(review, server, provider):
    server.replies(says("met", stop="refusal"))
    assert "refused to answer" in only_finding(review(f"{provider}:small")).observed


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_server_may_ignore_or_refuse_the_wish_for_a_stream(review, server, provider):
    server.replies(says("met", streams=False))
    assert review(f"{provider}:small").verdict == "YES"
    server.replies(Error(400, "You must be verified to stream this model."), says("met"))
    assert review(f"{provider}:other").verdict == "YES"
    assert [request.body["stream"] for request in server.requests] == [True, True, False]
    assert "stream_options" not in server.requests[-1].body


@pytest.mark.parametrize("model", ["anthropic:claude-sonnet-5-5", "openai:gpt-6.2-sol"])
def test_a_cache_write_costs_a_quarter_more(review, server, model):
    server.replies(says("met", tokens_in=1000, cache_writes=400, tokens_out=100))
    assert review(model).model_calls[0].cost_usd == pytest.approx((1000 * 2 + 400 * 0.5 + 100 * 10) / 1e6)


@pytest.mark.parametrize(("name", "think"), [("qwen3:8b", False), ("gpt-oss:20b", "low")])
def test_ollama_is_told_not_to_spend_its_reply_on_thinking(review, server, name, think):
    review(f"ollama:{name}")
    assert server.requests[0].body["think"] == think


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("ollama.com", "https://ollama.com"),
        ("ollama.com/", "https://ollama.com"),
        ("box/llm", "http://box:11434/llm"),
        ("[::1]", "http://[::1]:11434"),
        ("box:80", "http://box:80"),
    ],
)
def test_an_ollama_host_without_a_scheme_gets_the_right_one(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert choose_models(ModelPolicy(), "ollama:small", None, None)[0].url == url


def test_a_reply_past_the_size_limit_is_refused(review, server):
    server.replies(b" " * (_http.MAX_REPLY_BYTES + 1))
    assert "larger than the limit" in only_finding(review()).observed


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(_http, "time", SimpleNamespace(monotonic=time.monotonic, time=lambda: 1e9, sleep=slept.append))
    return slept


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"retry-after-ms": "1500", "Retry-After": "2"}, 1.5),
        ({"Retry-After": formatdate(1e9 + 30, usegmt=True)}, 30),
        ({"Retry-After": "soon"}, 0),
    ],
)
def test_a_retry_waits_as_long_as_it_is_told(review, server, waits, headers, seconds):
    server.replies(Error(429, headers=headers), says("met"))
    assert (review().verdict, waits) == ("YES", [seconds])


def test_a_wait_past_the_time_limit_is_not_begun(review, server, waits):
    server.replies(Error(429, headers={"Retry-After": "3600"}))
    assert "past the time limit" in only_finding(review()).observed
    assert (waits, len(server.requests)) == ([], 1)


def test_a_redirect_is_not_followed(review, server):
    with FakeModel() as other:
        server.replies(Error(307, headers={"Location": f"{other.url}/v1/chat/completions"}))
        assert "redirect" in only_finding(review()).observed
        assert other.requests == []


@pytest.mark.parametrize("tail", ["/", "/v1", "/v1/"])
@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_address_may_end_in_v1_or_not(review, server, provider, tail):
    assert review(f"{provider}:small", model_url=server.url + tail).verdict == "YES"


def test_ollama_is_told_its_window_and_not_to_truncate(review, server):
    review("ollama:qwen3:8b", policy={"window": 8192})
    body = server.requests[0].body
    assert (body["model"], body["truncate"], body["shift"]) == ("qwen3:8b", False, False)
    assert (body["options"]["num_ctx"], body["options"]["num_predict"]) == (8192, 2048)


@pytest.mark.parametrize(("name", "limit"), [("gpt-5", "max_completion_tokens"), ("gpt-oss:20b", "max_tokens")])
def test_the_reply_limit_has_the_name_that_the_server_obeys(review, server, name, limit):
    review(f"openai:{name}")
    assert [key for key in server.requests[0].body if key.startswith("max_")] == [limit]


def test_a_hosted_model_with_no_key_is_maybe_as_on_a_fork(review, server, monkeypatch):
    home = server.url.replace("http:", "https:")
    monkeypatch.setitem(providers._DEFAULTS, "openai", replace(providers._DEFAULTS["openai"], url=home))
    result = review(model_url=home, model_key="")
    assert result.verdict == "MAYBE"
    assert "set OPENAI_API_KEY" in only_finding(result).observed


def test_the_environment_s_key_goes_to_the_environment_s_address(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment\n")
    model, _ = choose_models(ModelPolicy(), "openai:small", None, None)
    assert (model.url, model.key) == (server.url, "from-the-environment")
    assert model.key not in repr(model)


def test_a_key_that_was_handed_over_does_not_follow_a_variable(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    model, _ = choose_models(ModelPolicy(), "openai:small", None, KEY)
    assert model.url != server.url


def test_another_provider_gets_neither_the_address_nor_the_key(server):
    first, stronger = choose_models(ModelPolicy(stronger="anthropic:big"), "openai:small", server.url, KEY)
    assert (first.url, first.key, stronger.key) == (server.url, KEY, "")
    assert stronger.url != server.url


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "gpt-5"}, "must be PROVIDER:NAME"),
        ({"model": "antropic:big"}, "did you mean 'anthropic'"),
        ({"model_url": "127.0.0.1:1"}, "http or https URL"),
        ({"model_url": "http://127.0.0.1:port"}, "http or https URL"),
        ({"model_url": "http://me:hunter2@127.0.0.1:1"}, "cannot hold a user"),
        ({"model_key": "hunter2\nhunter2"}, "line break"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_sent(review, server, arguments, message):
    with pytest.raises(UsageError, match=message) as error:
        review(**arguments)
    assert "hunter2" not in str(error.value)
    assert server.requests == []


def test_the_command_line_prints_no_traceback_and_no_key(review, server, monkeypatch):
    repo = review.change(AFTER).repo
    server.replies(Error(400, f"no such key: {KEY}"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    done = repo.iffgate(
        *("check", "--base", "main", "--tests", repo.outside("junit.xml", junit(["a::b"]))),
        *("--task", repo.outside("task.md", TASK), "--model", "anthropic:big", "--model-url", server.url),
    )
    assert (done.returncode, server.requests[0].headers["authorization"]) == (3, f"Bearer {KEY}")
    assert "answered 400" in done.stdout
    assert KEY not in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_openai_s_refusal_field_is_a_refusal_and_usage_may_be_missing(review, server):
    server.replies(b'{"choices": [{"finish_reason": "stop", "message": {"content": null, "refusal": "No."}}]}')
    result = review()
    assert rules(result) == {"model-no-answer": "MAYBE", "model-warning": "YES"}
    assert "refused to answer" in result.findings[0].observed


def test_ollama_host_needs_no_scheme(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
    assert choose_models(ModelPolicy(), "ollama:small", None, None)[0].url == server.url

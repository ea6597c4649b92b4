"""Our requests, and the replies that the other tests use, fit the types of the makers' own SDKs."""

from collections.abc import Iterator
from copy import deepcopy

import pytest
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter

from tests.support.fake_model import Text, answer
from tests.support.review import KEY

REPLIES = [Text("{}"), Text("{", stop="length"), Text("", thinking="Hm."), Text("", stop="refusal")]


def known_part(published_type, body):
    """What the type recognises. It drops unknown keys, and checks a list only as the list is read."""

    def read(value):
        if isinstance(value, dict):
            return {key: read(item) for key, item in value.items()}
        return [read(item) for item in value] if isinstance(value, list | Iterator) else value

    adapter = TypeAdapter(published_type)
    return read(adapter.validate_python(body))


def assert_same_on_the_wire(ours, theirs, *headers):
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    for name in ("authorization", "content-type", *headers):
        assert ours.headers[name] == theirs.headers[name]


def test_anthropic(review, server):
    import anthropic
    from anthropic.types.message_create_params import MessageCreateParamsStreaming

    review("anthropic:big")
    body = server.requests[0].body
    assert known_part(MessageCreateParamsStreaming, body) == body
    schema = deepcopy(body["output_config"]["format"]["schema"])
    del schema["$defs"]["answer"]["properties"]["answer"]["type"]  # the SDK leaves it out beside an enum
    assert anthropic.transform_schema(body["output_config"]["format"]["schema"]) == schema
    events = list(anthropic.Anthropic(base_url=server.url, api_key=KEY).messages.create(**body))
    assert "".join(event.delta.text for event in events if event.type == "content_block_delta").startswith('{"c1": ')
    assert_same_on_the_wire(*server.requests, "anthropic-version")
    for reply in REPLIES:
        anthropic.types.Message.model_validate(reply.body(server.requests[0]), strict=True)
        TypeAdapter(list[anthropic.types.RawMessageStreamEvent]).validate_python(reply.events(server.requests[0]))


@pytest.mark.parametrize("name", ["gpt-5", "local"])
def test_openai(review, server, name):
    import openai
    from openai.types.chat import ChatCompletion, ChatCompletionChunk
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

    review(f"openai:{name}")
    body = server.requests[0].body
    assert known_part(CompletionCreateParamsStreaming, body) == body
    chunks = list(openai.OpenAI(base_url=f"{server.url}/v1", api_key=KEY).chat.completions.create(**body))
    assert chunks[-1].usage.completion_tokens == 50
    assert_same_on_the_wire(*server.requests)
    for reply in REPLIES:
        ChatCompletion.model_validate(reply.body(server.requests[0]), strict=True)
        TypeAdapter(list[ChatCompletionChunk]).validate_python(reply.events(server.requests[0]))


def test_ollama(review, server):
    import ollama

    review("ollama:small")
    ours = server.requests[0]
    del ours.body["truncate"], ours.body["shift"]  # the server has these, and its SDK does not
    assert ollama.Options(**ours.body["options"]).model_dump(exclude_none=True) == ours.body["options"]
    chunks = list(ollama.Client(server.url, headers={"authorization": f"Bearer {KEY}"}).chat(**ours.body))
    assert chunks[-1].done
    assert server.requests[1].body.pop("tools") == []
    assert_same_on_the_wire(*server.requests)
    for reply in REPLIES:
        body = reply.body(ours)
        assert ollama.ChatResponse.model_validate(body).model_dump(exclude_none=True) == body


def test_the_schema_demands_one_whole_answer_for_each_criterion(review, server):
    review("ollama:small", task="- [ ] It refuses.\n- [ ] It says why.\n")
    schema = Draft202012Validator(server.requests[0].body["format"])
    assert schema.is_valid({"c1": answer(), "c2": answer("not_met")})
    for wrong in ({"c1": answer()}, {"c1": answer(), "c2": answer("yes")}, {"c1": answer(), "c2": {"answer": "met"}}):
        assert not schema.is_valid(wrong)

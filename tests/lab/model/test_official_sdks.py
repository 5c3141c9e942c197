"""Each maker's own client, with its strictest checking, against the scripted model on loopback."""

import json

import pytest

from ptyscope.lab.model.failures import Failure
from ptyscope.lab.model.protocols.protocol import Call, Thought

pytestmark = pytest.mark.slow
TEXT, ARGUMENTS, AFTER = "One line.\nAnother.", {"command": "ls"}, "It is listed."
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
ASKED = [{"role": "user", "content": "list it"}]
streaming_or_not = pytest.mark.parametrize("streams", [True, False], ids=["stream", "whole"])


@pytest.fixture(autouse=True)
def script(model):
    model.expect("say it", [TEXT])
    model.expect("list it", [TEXT, Call("shell", ARGUMENTS), AFTER])


@pytest.fixture
def openai(model):
    from openai import OpenAI

    strictly = {"_strict_response_validation": True, "max_retries": 0}
    with OpenAI(base_url=f"{model.url}/v1", api_key="dummy", **strictly) as client:
        yield client


@streaming_or_not
def test_openai_responses(openai, streams):
    def ask(input, **more):
        if not streams:
            return openai.responses.create(model="m", input=input, **more)
        with openai.responses.stream(model="m", input=input, **more) as stream:
            deltas = [e.delta for e in stream if e.type == "response.output_text.delta"]
            assert "".join(deltas) == stream.get_final_response().output_text
            return stream.get_final_response()

    assert ask("say it").output_text == TEXT
    tools = [{"type": "function", "name": "shell", "parameters": SCHEMA}]
    answer = ask(ASKED, tools=tools)
    call = answer.output[1]
    assert (answer.output_text, call.name, json.loads(call.arguments)) == (TEXT, "shell", ARGUMENTS)
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "a.txt"}
    assert ask([*ASKED, *answer.output, result], tools=tools).output_text == AFTER


@streaming_or_not
def test_openai_chat(openai, streams):
    def ask(messages, **more):
        if not streams:
            return openai.chat.completions.create(model="m", messages=messages, **more).choices[0]
        with openai.chat.completions.stream(model="m", messages=messages, **more) as stream:
            return stream.get_final_completion().choices[0]

    said = ask([{"role": "user", "content": "say it"}])
    assert (said.message.role, said.message.content, said.finish_reason) == (
        "assistant",
        TEXT,
        "stop",
    )
    tools = [{"type": "function", "function": {"name": "shell", "parameters": SCHEMA}}]
    answer = ask(ASKED, tools=tools)
    (call,) = answer.message.tool_calls
    assert (answer.finish_reason, json.loads(call.function.arguments)) == ("tool_calls", ARGUMENTS)
    result = {"role": "tool", "tool_call_id": call.id, "content": "a.txt"}
    assert ask([*ASKED, answer.message, result], tools=tools).message.content == AFTER


@streaming_or_not
def test_anthropic(model, streams):
    from anthropic import Anthropic

    client = Anthropic(base_url=model.url, api_key="dummy", _strict_response_validation=True)

    def ask(messages, **more):
        if not streams:
            return client.messages.create(model="m", max_tokens=99, messages=messages, **more)
        with client.messages.stream(model="m", max_tokens=99, messages=messages, **more) as stream:
            return stream.get_final_message()

    with client:
        assert ask([{"role": "user", "content": "say it"}]).content[0].text == TEXT
        tools = [{"name": "shell", "input_schema": SCHEMA}]
        answer = ask(ASKED, tools=tools)
        text, call = answer.content
        assert (text.text, call.input, answer.stop_reason) == (TEXT, ARGUMENTS, "tool_use")
        result = {"type": "tool_result", "tool_use_id": call.id, "content": "a.txt"}
        more = [
            {"role": "assistant", "content": answer.content},
            {"role": "user", "content": [result]},
        ]
        assert ask([*ASKED, *more], tools=tools).content[0].text == AFTER
        assert client.messages.count_tokens(model="m", messages=ASKED).input_tokens > 0


@streaming_or_not
def test_gemini(model, streams):
    from google.genai import Client, types

    client = Client(api_key="dummy", vertexai=False, http_options={"base_url": model.url})
    tools = [{"function_declarations": [{"name": "shell", "parameters": SCHEMA}]}]

    def ask(chat, message):
        pieces = (
            list(chat.send_message_stream(message)) if streams else [chat.send_message(message)]
        )
        assert pieces[-1].candidates[0].finish_reason == "STOP"
        parts = [part for piece in pieces for part in piece.candidates[0].content.parts]
        return "".join(part.text or "" for part in parts), pieces[-1].function_calls

    with client:
        assert ask(client.chats.create(model="m"), "say it") == (TEXT, None)
        chat = client.chats.create(model="m", config={"tools": tools})
        text, (call,) = ask(chat, "list it")
        assert (text, call.name, call.args) == (TEXT, "shell", ARGUMENTS)
        result = types.Part.from_function_response(name="shell", response={"output": "a.txt"})
        assert ask(chat, result) == (AFTER, None)
        assert model.requests[-1].tools == ("shell",)


def test_each_client_tells_reasoning_from_the_answer(model, openai):
    from anthropic import Anthropic
    from google import genai

    thought = "Let me think this over with some care, and at some length."
    model.expect("ponder", [Thought(thought), TEXT])
    asked = [{"role": "user", "content": "ponder"}]
    with openai.responses.stream(model="m", input=asked) as stream:
        answer = stream.get_final_response()
    assert (answer.output[0].summary[0].text, answer.output_text) == (thought, TEXT)
    deltas = [c.choices[0].delta for c in openai.chat.completions.create(model="m", messages=asked, stream=True)]  # fmt: skip
    assert "".join(getattr(delta, "reasoning_content", "") for delta in deltas) == thought
    with Anthropic(base_url=model.url, api_key="dummy").messages.stream(model="m", max_tokens=9, messages=asked) as stream:  # fmt: skip
        thinking, text = stream.get_final_message().content
    assert (thinking.thinking, text.text) == (thought, TEXT)
    client = genai.Client(api_key="dummy", http_options={"base_url": model.url})
    chunks = client.models.generate_content_stream(model="m", contents="ponder")
    parts = [part for chunk in chunks for part in chunk.candidates[0].content.parts]
    assert "".join(part.text for part in parts if part.thought) == thought


@pytest.fixture(params=["messages", "responses", "chat", "gemini"])
def ask(request, model, openai):
    """Streams the answer to a prompt with one maker's client, and returns its text."""
    from anthropic import Anthropic
    from google import genai

    anthropic = Anthropic(base_url=model.url, api_key="dummy", max_retries=0)
    google = genai.Client(api_key="dummy", http_options={"base_url": model.url})

    def ask(prompt):
        asked = [{"role": "user", "content": prompt}]
        if request.param == "messages":
            with anthropic.messages.stream(model="m", max_tokens=9, messages=asked) as stream:
                return stream.get_final_text()
        if request.param == "responses":
            with openai.responses.stream(model="m", input=asked) as stream:
                return stream.get_final_response().output_text
        if request.param == "chat":
            chunks = openai.chat.completions.create(model="m", messages=asked, stream=True)
            return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        return "".join(
            c.text or "" for c in google.models.generate_content_stream(model="m", contents=prompt)
        )

    return ask


def test_each_failure_is_the_clients_own_error(model, ask):
    for kind, statuses in {
        "unauthorized": [401],
        "rate-limit": [429],
        "usage-limit": [429],
        "overloaded": [503, 529],
        "context-too-long": [400],
    }.items():
        model.expect(f"try {kind}", [Failure(kind, times=2), TEXT])
        for _ in range(2):
            with pytest.raises(Exception, match=r"^(Error code: )?\d{3} ") as raised:
                ask(f"try {kind}")
            assert (getattr(raised.value, "status_code", None) or raised.value.code) in statuses
            assert "retry-after" not in raised.value.response.headers
        assert ask(f"try {kind}") == TEXT


@pytest.mark.parametrize("kind", ["broken-stream", "overloaded"])
def test_a_stream_fails_midway_and_a_retry_gets_the_rest(model, ask, kind):
    model.expect("go", [TEXT, Failure(kind, times=1), AFTER])
    with pytest.raises(
        Exception, match=r"(?i)incomplete chunked|connection|overloaded|didn.t receive"
    ):
        ask("go")
    assert ask("go") == AFTER
    assert [(sent.text, sent.status) for sent in model.sent] == [
        (TEXT, "interrupted"),
        (AFTER, "finished"),
    ]


def test_a_client_that_retries_is_told_when_and_whether(model):
    from anthropic import Anthropic, RateLimitError

    def ask(failure):
        model.requests.clear()
        model.expect("go", [failure])
        client = Anthropic(base_url=model.url, api_key="dummy", max_retries=1)
        with pytest.raises(RateLimitError) as raised:
            client.messages.create(
                model="m", max_tokens=9, messages=[{"role": "user", "content": "go"}]
            )
        return len(model.requests), raised.value.response.headers.get("retry-after")

    assert ask(Failure("rate-limit", retry_after=1)) == (2, "1")
    assert ask(Failure("usage-limit")) == (1, None)

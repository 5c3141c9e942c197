import json
import urllib.error
import urllib.request

import pytest

from ptyscope.lab.model.protocols.protocol import Call
from ptyscope.lab.model.scripted import HOLD
from support import wait_until

PROTOCOLS = {
    "/v1/messages?beta=true": ("messages", {"role": "user", "content": [{"type": "tool_result"}]}),
    "/v1/responses": ("input", {"type": "function_call_output"}),
    "/v1/chat/completions": ("messages", {"role": "tool"}),
    "/v1beta/models/m:streamGenerateContent?alt=sse": (
        "contents",
        {"parts": [{"functionResponse": {}}]},
    ),
}
TOOLS = [{"type": "function", "function": {"name": "shell"}}]


def post(model, path, **body):
    return urllib.request.urlopen(model.url + path, json.dumps(body).encode())


def chat(model, *messages, **body):
    messages = [{"role": role, "content": text} for role, text in messages]
    answer = json.load(post(model, "/v1/chat/completions", messages=messages, **body))
    return answer["choices"][0]["message"]["content"]


@pytest.mark.parametrize("path", PROTOCOLS)
def test_it_streams_holds_a_reply_and_asks_for_a_tool(model, path):
    model.expect("an older prompt", ["wrong"])
    model.expect('say "hi"', ["first", HOLD, "second", Call("shell", {"command": "ls"}), "third"])
    key, tool_result = PROTOCOLS[path]
    history = [
        {"role": "user", "content": text} for text in ("an older prompt", 'say "hi"', "extra")
    ]

    def ask(history, tools=TOOLS):
        return post(model, path, **{key: history}, tools=tools, stream=True)

    stream = ask(history)
    next(line for line in stream if b"first" in line)
    wait_until(lambda: model.phase == "held")
    assert b"Scripted probe" in ask(history, tools=()).read()
    model.release()
    rest = stream.read()
    assert [word in rest for word in (b"second", b'"shell"', b"third")] == [True, True, False]
    assert b"third" in ask([*history, tool_result]).read()
    assert model.phase == "finished"
    assert [(r.taken_for, r.tools) for r in model.requests] == [
        ("turn", ("shell",)),
        ("side", ()),
        ("turn", ("shell",)),
    ]


def test_a_request_without_tools_is_a_turn_unless_it_asks_about_the_conversation(model):
    model.expect("pick a title", ["scripted"])
    assert chat(model, ("system", "Write a title."), ("user", "pick a title")) == "Scripted probe"
    assert model.phase == "waiting"
    assert chat(model, ("system", "You edit code."), ("user", "pick a title")) == "scripted"
    assert model.phase == "finished"


def test_side_requests_with_tools_neither_wait_nor_move_the_script(model):
    model.expect("go", ["answer"])
    assert chat(model, ("user", "go"), tools=TOOLS) == "answer"
    model.expect("next", [HOLD])
    later = [("user", "next"), ("assistant", "An answer."), ("user", "Suggest a follow-up.")]
    assert chat(model, *later, tools=TOOLS) == "Done."
    assert model.phase == "waiting"


def test_a_turn_that_is_asked_for_again_is_not_held_again(model):
    model.expect("go", [HOLD, "answer"])
    messages = [{"role": "user", "content": "go"}]
    stream = post(model, "/v1/chat/completions", messages=messages, tools=TOOLS, stream=True)
    wait_until(lambda: model.phase == "held")
    model.release()
    stream.read()
    assert chat(model, ("user", "Remember this: go"), tools=TOOLS) == "answer"
    assert (model.phase, model.requests[-1].taken_for) == ("finished", "repeat")


def test_a_side_request_for_json_gets_what_its_schema_describes(model):
    model.expect("go", [HOLD])
    properties = {"next": {"enum": ["user", "model"]}, "new": {"type": "boolean"}}
    format = {"type": "json_schema", "json_schema": {"schema": {"properties": properties}}}
    answer = chat(model, ("user", "go"), response_format=format, tools=TOOLS)
    assert json.loads(answer) == {"next": "user", "new": False}


@pytest.mark.parametrize(("path", "status"), [("/v1/embeddings", 404), ("/v1/messages", 400)])
def test_what_it_cannot_answer_is_refused_and_logged(model, path, status):
    with pytest.raises(urllib.error.HTTPError) as raised:
        post(model, path, messages=3)
    assert raised.value.code == status
    raised.value.close()
    assert [(r.path, r.taken_for) for r in model.requests] == [(path, "refused")]


def test_a_body_may_come_in_chunks(model):
    model.expect("go", ["answer"])
    pieces = iter([b'{"input"', b': "go"}'])
    assert b"answer" in urllib.request.urlopen(model.url + "/v1/responses", pieces).read()

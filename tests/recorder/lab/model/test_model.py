import json
import socket
import urllib.request

import pytest

from ptyscope.recorder.lab.model.protocols import Call
from ptyscope.recorder.lab.model.scripted import HOLD, ScriptedModel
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


@pytest.mark.parametrize("path", PROTOCOLS)
def test_it_streams_holds_a_reply_and_asks_for_a_tool(path):
    model, server = ScriptedModel(), socket.create_server(("127.0.0.1", 0))
    model.serve(server)
    model.expect("an older prompt", ["wrong"])
    model.expect('say "hi"', ["first", HOLD, "second", Call("shell", {"command": "ls"}), "third"])
    key, tool_result = PROTOCOLS[path]
    history = [
        {"role": "user", "content": text} for text in ("an older prompt", 'say "hi"', "extra")
    ]

    def ask(history, tools=(1,)):
        body = json.dumps({key: history, "tools": tools}).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return direct.open(f"http://127.0.0.1:{server.getsockname()[1]}{path}", body)

    stream = ask(history)
    next(line for line in stream if b"first" in line)
    wait_until(lambda: model.phase == "held")
    assert b"Scripted probe" in ask(history, tools=()).read()
    model.release()
    rest = stream.read()
    assert [word in rest for word in (b"second", b'"shell"', b"third")] == [True, True, False]
    assert b"third" in ask([*history, tool_result]).read()
    assert model.phase == "finished"
    model.close()

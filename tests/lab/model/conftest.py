import socket

import pytest

from ptyscope.lab.model.scripted import ScriptedModel


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    model, server = ScriptedModel(), socket.create_server(("127.0.0.1", 0))
    model.serve(server)
    model.url, model.requests = f"http://127.0.0.1:{server.getsockname()[1]}", []
    model.log_to(model.requests.append)
    yield model
    model.close()

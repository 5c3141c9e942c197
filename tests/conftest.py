import os
import signal

import pytest
from hypothesis import settings

settings.register_profile("ptyscope", deadline=None, derandomize=bool(os.environ.get("CI")))
settings.load_profile("ptyscope")

# A shell starts a background job with Ctrl-C ignored, and every child of the tests would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # which nohup ignores


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Each test has a store and a working folder of its own."""
    path = tmp_path / "store.db"
    monkeypatch.setenv("PTYSCOPE_STORE", str(path))
    monkeypatch.delenv("PTYSCOPE_REAL_PROVIDERS", raising=False)
    monkeypatch.chdir(tmp_path)
    return path

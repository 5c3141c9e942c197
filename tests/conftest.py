import os

import pytest
from hypothesis import settings

settings.register_profile("ptyscope", deadline=None, derandomize=bool(os.environ.get("CI")))
settings.load_profile("ptyscope")


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Each test has a store and a working folder of its own."""
    path = tmp_path / "store.db"
    monkeypatch.setenv("PTYSCOPE_STORE", str(path))
    monkeypatch.delenv("PTYSCOPE_REAL_PROVIDERS", raising=False)
    monkeypatch.chdir(tmp_path)
    return path

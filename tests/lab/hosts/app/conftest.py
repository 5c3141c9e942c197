import subprocess
from pathlib import Path

import pytest

from ptyscope.lab.hosts.app.page import wait_until
from support import need
from support.lab import need_window


@pytest.fixture(params=["devtools", "webdriver"])
def protocol(request, monkeypatch):
    """WebKit needs a display and a window manager. Each test has its own, for the sake of the focus."""
    need_window()
    if request.param == "devtools":
        yield request.param
        return
    for program in ("WebKitWebDriver", "Xvfb", "openbox"):
        need(program)
    xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp"]
    with subprocess.Popen(
        xvfb, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as display:
        monkeypatch.setenv("DISPLAY", f":{display.stdout.readline().strip()}")
        with subprocess.Popen(
            ["openbox", "--startup", f"touch '{Path.cwd()}/managed'"], stderr=subprocess.DEVNULL
        ) as manager:
            try:
                wait_until(Path("managed").exists, lambda: "openbox did not start", 30)
                yield request.param
            finally:
                manager.terminate()
                display.terminate()

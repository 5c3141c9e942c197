"""A real tmux, on a server of its own, for using ptyscope as a person does."""

import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from support import need, wait_until


class Tmux:
    """One pane that runs a command once. All that reaches the pane is kept in `received`."""

    def __init__(self, command, size, cwd=None):
        need("tmux")
        self._temporary = tempfile.TemporaryDirectory(prefix="tmux-")
        self._folder = folder = Path(self._temporary.name)
        (folder / "conf").write_text("set -g status off\n")
        os.mkfifo(folder / "go")
        self._tmux = ["tmux", "-u", "-S", str(folder / "socket"), "-f", str(folder / "conf")]
        (folder / "script").write_text(
            f"read _ < {folder}/go\n{shlex.join(map(str, command))}\n"
            f"echo $? > {folder}/status\nprintf '\\033[0;0;0m'\nexec sleep 999\n"
        )
        self.ask(
            "new-session",
            "-d",
            "-x",
            size[0],
            "-y",
            size[1],
            "-c",
            cwd or Path.cwd(),
            "sh",
            folder / "script",
        )
        self.ask("pipe-pane", f"cat > {folder}/received")
        (folder / "go").write_text("\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.ask("kill-server")
        self._temporary.cleanup()

    def ask(self, *words):
        environment = {name: value for name, value in os.environ.items() if name != "TMUX"}
        return subprocess.check_output([*self._tmux, *map(str, words)], text=True, env=environment)

    def screen(self):
        return self.ask("capture-pane", "-p", "-J")

    def wait_for(self, text, timeout=60):
        wait_until(lambda: text in self.screen(), timeout)

    def type(self, text):
        self.ask("send-keys", "-l", "--", text)

    def retype(self, text):
        """For a program that drops keys while it starts. Like the next one, it gives time to react."""
        self.type(f"\x15{text}")
        time.sleep(1)

    def press_enter(self):
        self.type("\r")
        time.sleep(1)

    def resize(self, columns, rows):
        self.ask("resize-window", "-x", columns, "-y", rows)

    def wait(self, timeout=60):
        """Returns the command's exit status, once all that it wrote has arrived."""
        received, end = self._folder / "received", b"\x1b[0;0;0m"
        wait_until(lambda: received.exists() and received.read_bytes().endswith(end), timeout)
        self.received = received.read_bytes().removesuffix(end)
        return int((self._folder / "status").read_text())

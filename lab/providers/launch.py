"""Turns a profile into a command line, an environment and a folder to run in."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.errors import PtyscopeError
from ...base.validation import is_list, is_object
from ...recorder.pty.processes import kill_network
from ..model.scripted import ScriptedModel
from . import sample_agent
from .installer import Program, ask_version
from .profiles import Layer, Provider

_ISOLATE = [sys.executable, "-I", str(Path(__file__).with_name("isolate.py"))]
_PORT = 47801  # free in any new namespace
_TOOLS = {"node": ("node",), "bun": ("bun",), "rg": ("rg",), "fd": ("fd", "fdfind")}
_TERMINAL = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}


def fill(text: str, values: Mapping[str, str]) -> str:
    """Replace each `${name}` that has a value. `$${` stands for `${`."""
    return re.sub(r"\$\$\{|\$\{(\w+)\}", lambda m: values.get(m[1], m[0]) if m[1] else "${", text)


def fill_within(value: Any, values: Mapping[str, str]) -> Any:
    """The same for each string in lists and tables."""
    if is_object(value):
        return {key: fill_within(item, values) for key, item in value.items()}
    if is_list(value):
        return [fill_within(item, values) for item in value]
    return fill(value, values) if isinstance(value, str) else value


def why_no_namespace() -> str | None:
    if sys.platform != "linux":
        return "this is not Linux"
    trial = subprocess.run(_ISOLATE, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if trial.returncode == 0:
        return None
    return trial.stderr.strip() or "it failed"


class Launch:
    """With a scripted model: an empty environment, a throw-away HOME, and only loopback."""

    def __init__(
        self,
        provider: Provider,
        program: Program,
        model: ScriptedModel | None,
        model_name: str | None,
        isolated: bool,
        arguments: Sequence[str] = (),
    ) -> None:
        self._mode, self._program, self._model = provider.mode, program, model
        self.profile = profile = provider.profile.at(program.version)
        self._root = Path(tempfile.mkdtemp(prefix="lab-")).resolve()
        self._scratch = self._root / "scratch"
        self.cwd = self._scratch / "demo" if model else Path.cwd()
        (self._scratch / "demo").mkdir(parents=True)
        self._prefix: list[str] = []
        self._networks: list[tuple[str, socket.socket]] = []
        self._doorway: socket.socket | None = None
        self._arguments = list(arguments)
        model_name = model_name or profile.model
        self._values = {
            "python": sys.executable,
            "sample_agent": sample_agent.__file__,
            "scratch": str(self._scratch),
            "cwd": str(self.cwd),
            "key": "dummy-key",
            "model": model_name or "",
        }
        if model:
            self._values["url"] = f"http://127.0.0.1:{self._serve(model, isolated)}"
            self._base = self._empty_environment()
        else:
            sized = ("COLUMNS", "LINES")
            self._base = {k: v for k, v in os.environ.items() if k not in sized} | _TERMINAL
        self.version = program.version
        if program.executable and not program.version:
            asking = [*self._prefix, program.executable, "--version"]
            self.version = ask_version(asking, self.prepare()[1])
            self.profile = provider.profile.at(self.version)

    def values(self, variant: str | None = None) -> dict[str, str]:
        """For `${name}`."""
        values = dict(self._values)
        for layer in self._layers(variant):
            values |= {name: fill(value, self._values) for name, value in layer.values.items()}
        return values

    def prepare(
        self, variant: str | None = None, resume: bool = False
    ) -> tuple[list[str], dict[str, str]]:
        """Write the files for a start. Returns its command and environment."""
        profile, layers = self.profile, self._layers(variant)
        words = [*((resume and profile.resume) or profile.command)]
        if self._program.executable and words[0] == profile.command[0]:
            words[0] = self._program.executable
        environment = dict(self._base)
        values = self.values(variant)
        for layer in layers:
            words += layer.arguments
            environment |= {k: fill(value, values) for k, value in layer.environment.items()}
            if resume:  # the program has kept its own state in these files
                continue
            for name, content in layer.files.items():
                (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self._scratch / name).write_text(fill(content, values), encoding="utf-8")
        command = [*self._prefix, *(fill(word, values) for word in words), *self._arguments]
        return command, {name: value for name, value in environment.items() if value}

    def end_strays(self) -> None:
        """End what has left the program's session but is still in its namespace."""
        for network, _ in self._networks:  # its socket keeps the number from being used again
            kill_network(network)

    def close(self) -> None:
        self.end_strays()
        if self._doorway:
            with suppress(OSError):
                self._doorway.shutdown(socket.SHUT_RDWR)
            self._doorway.close()
        if self._model:
            self._model.close()
        shutil.rmtree(self._root, ignore_errors=True)

    def _layers(self, variant: str | None) -> list[Layer]:
        profile = self.profile
        if self._mode and self._mode not in profile.modes:
            raise PtyscopeError(f"{profile.name} {self.version} has no {self._mode} mode")
        layers = [profile.modes[self._mode]] if self._mode else []
        if self._model:
            layers.append(profile.scripted or Layer())
        else:
            chosen = profile.model_arguments if self._values["model"] else ()
            layers += [profile.real, Layer(arguments=chosen)]
        return [*layers, profile.variants[variant]] if variant else layers

    def _serve(self, model: ScriptedModel, isolated: bool) -> int:
        if not isolated:
            server = socket.create_server(("127.0.0.1", 0))
            model.serve(server)
            return server.getsockname()[1]
        address = str(self._root / "model")
        if len(address) > 100:
            raise PtyscopeError("the temporary folder's path is too long for a socket; set TMPDIR")
        self._doorway = doorway = socket.create_server(address, family=socket.AF_UNIX)
        self._prefix = [*_ISOLATE, address, str(_PORT)]

        def receive() -> None:
            with suppress(OSError):
                while True:
                    with doorway.accept()[0] as line:
                        network, descriptors, _, _ = socket.recv_fds(line, 100, 1)
                    for descriptor in descriptors:
                        os.set_inheritable(descriptor, False)
                        self._networks.append((network.decode(), socket.socket(fileno=descriptor)))
                        model.serve(self._networks[-1][1])

        threading.Thread(target=receive, daemon=True).start()
        return _PORT

    def _empty_environment(self) -> dict[str, str]:
        tools, temporary = self._root / "bin", self._root / "tmp"
        tools.mkdir()
        temporary.mkdir()  # apart from HOME, or Codex warns that HOME is a temporary folder
        for name, candidates in _TOOLS.items():
            if found := next(filter(None, map(shutil.which, candidates)), None):
                (tools / name).symlink_to(Path(found).resolve())
        return _TERMINAL | {
            "HOME": str(self._scratch),
            "TMPDIR": str(temporary),
            "PATH": f"{tools}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }

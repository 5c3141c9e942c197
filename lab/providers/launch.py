"""Turns a profile into a command line, an environment and a folder to run in."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...base.errors import PtyscopeError
from ...base.validation import is_list, is_object
from ..model.scripted import ScriptedModel
from . import sample_agent
from .installer import Program, ask_version, output_of
from .isolation import Isolation, serve_on_loopback
from .profiles import Layer, Provider

_ON_MACOS = "macos"  # the variant that is added to each start inside `sandbox-exec`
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
        self._isolation = Isolation(self._root, model.serve) if model and isolated else None
        self._prefix: list[str] = self._isolation.prefix if self._isolation else []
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
            port = self._isolation.port if self._isolation else serve_on_loopback(model.serve)
            self._values["url"] = f"http://127.0.0.1:{port}"
            self._base = self._empty_environment()
        else:
            sized = ("COLUMNS", "LINES")
            self._base = {k: v for k, v in os.environ.items() if k not in sized} | _TERMINAL
        self.version = program.version
        if program.executable and not program.version:
            asking = [*self._prefix, program.executable, "--version"]
            self.version = ask_version(asking, self.prepare()[1])
            self.profile = provider.profile.at(self.version)

    def try_out(self) -> None:
        """Ask the program for its version, to see whether it runs."""
        asking = [*self._prefix, str(self._program.executable), "--version"]
        output_of(asking, self.prepare()[1], self.cwd)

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
        if self._isolation:
            self._isolation.end_strays()

    def close(self) -> None:
        if self._isolation:
            self._isolation.close()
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
        if self._isolation and sys.platform == "darwin" and _ON_MACOS in profile.variants:
            layers.append(profile.variants[_ON_MACOS])
        return [*layers, profile.variants[variant]] if variant else layers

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

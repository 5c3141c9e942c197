"""A user's own detector: a Python function, or a command."""

import importlib
import inspect
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from ...base.errors import FormatError, PtyscopeError
from ...base.validation import is_object, validate
from .activity import ACTIVITIES, Activity, Detection, Detector, StateOnly, check_the_reason
from .answers import StatedDialog

_PATIENCE = 30


class NoAnswerError(PtyscopeError):
    """What was named may be no detector at all."""


def load_detector(spec: str) -> Detector:
    """`module:function` or `file.py:function`; anything else is a command."""
    function = re.fullmatch(r"([A-Za-z_][\w.]*|\S+\.py):([A-Za-z_]\w*)", spec)
    ask = _import(spec, function[1], function[2]) if function else _command(spec)

    def detect(agent: str, detector_input: str) -> Detection:
        try:
            return _detection(ask(agent, detector_input), spec)
        except (ValueError, FormatError):
            # What it said is left out: it may be the screen, which may be private.
            raise NoAnswerError(
                f"the detector {spec} did not answer one of {', '.join(ACTIVITIES)}, or an object "
                'with such a "state", and perhaps its "reason" and a "dialog"'
            ) from None

    return detect


def _detection(answer: object, spec: str) -> Detection:
    if isinstance(answer, str) and answer.lstrip().startswith("{"):
        answer = json.loads(answer)
    if not is_object(answer):
        return StateOnly(_activity(answer), spec)
    state, reason, dialog = (
        _activity(answer.get("state")),
        answer.get("reason"),
        answer.get("dialog"),
    )
    check_the_reason(state, reason)
    read = None if dialog is None else validate(StatedDialog, dialog, spec).as_read()
    return Detection(state, spec, (), reason, read)


def _activity(answer: object) -> Activity:
    word = str(getattr(answer, "value", answer)).strip().lower()
    return ACTIVITIES[
        ACTIVITIES.index("idle" if word == "done" else word)
    ]  # done is idle and unseen


def _import(spec: str, module: str, name: str) -> Callable[[str, str], object]:
    sys.path.insert(0, str(Path.cwd()))
    try:
        names = (
            runpy.run_path(module)
            if module.lower().endswith(".py")
            else vars(importlib.import_module(module))
        )
        function = names[name]
        parameters = inspect.signature(function).parameters
    except Exception as error:
        raise PtyscopeError(f"the detector {spec} cannot be loaded: {error!r}") from None

    def ask(agent: str, text: str) -> object:
        try:
            if "agent" not in parameters:
                return function(text)
            return (
                function(agent, text)
                if next(iter(parameters)) == "agent"
                else function(text, agent=agent)
            )
        except (Exception, SystemExit) as error:
            raise PtyscopeError(f"the detector {spec} raised {type(error).__name__}") from error

    return ask


def _command(spec: str) -> Callable[[str, str], object]:
    def ask(agent: str, text: str) -> object:
        try:
            done = subprocess.run(
                shlex.split(spec) or [""],
                input=text.encode(),
                stdout=subprocess.PIPE,
                env={**os.environ, "PTYSCOPE_AGENT": agent},
                timeout=_PATIENCE,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise NoAnswerError(f"the detector {spec} failed: {error}") from None
        if done.returncode:
            raise PtyscopeError(f"the detector {spec} exited with {done.returncode}")
        return done.stdout.decode(errors="replace")

    return ask

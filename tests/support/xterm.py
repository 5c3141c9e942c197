"""The real xterm.js, as the judge."""

import hashlib

from ptyscope.projection.effects import play
from ptyscope.projection.engines.engine import MissingEngineError
from ptyscope.projection.engines.xterm import Xterm
from ptyscope.store.events import Mark, Resize, RunEnded, TerminalOptions
from support import lacking, need


def start_xterm():
    need("node", "npm")
    try:
        return Xterm(80, 24, TerminalOptions(), None)
    except MissingEngineError as error:
        lacking(f"xterm.js ({error})")


def views_of_run(engine, run):
    """What an engine shows at every mark, before every resize and at the end."""
    seen = []
    for event in run.events():
        if isinstance(event.payload, Mark | Resize | RunEnded):
            seen.append(engine.view(styles=True))
        play(engine, [event])
    return seen


def digest(shown):
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]

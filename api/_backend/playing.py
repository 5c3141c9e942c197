"""Plays a run in the user's terminal."""

from ...audit.run import Run
from ...projection import positions
from ...projection.terminal import View
from ...recorder.player import Player


def play(run: Run, start: str, speed: float, idle_limit: float, paused: bool) -> View:
    """Returns the screen where it stopped."""
    player = Player(
        lambda seq: (run.seek(seq), run.recording.events(seq + 1)),
        positions.resolve(run.recording, start),
        speed,
        idle_limit,
        paused,
    )
    return player.play().terminal.view(history=False)

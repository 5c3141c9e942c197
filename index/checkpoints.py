"""Keeps checkpoints of a stored run's terminal, and starts replays from them."""

from ..base.errors import StoreError
from ..base.progress import Progress, silent
from ..projection import checkpoints
from ..projection.checkpoints import Checkpoint, Checkpointer
from ..projection.replay import Replay
from ..projection.skimming import skim
from ..store.derived.cache import Cache
from ..store.events import Resize
from ..store.sqlite.database import LOCK_TIMEOUT
from ..store.sqlite.stored_recording import StoredRecording
from .staleness import filled_through, stamp


def expected_in(run: StoredRecording) -> int:
    return run.output_size() // checkpoints.SPACING


def resume(run: StoredRecording, at_most: int, history: bool = True) -> Replay:
    """From the last checkpoint up to a seq, or else from the start."""
    derived = Cache(run)
    saved = derived.checkpoint(min(filled_through(run, "checkpoints"), at_most))
    resumed = checkpoints.resume(saved, derived.blocks if history else None) if saved else None
    return resumed or Replay.of(run)


def seek(run: StoredRecording, seq: int, progress: Progress, history: bool) -> Replay:
    """The replay just after `seq`. It leaves more checkpoints on its way, if it can."""
    if not history:
        hollow = resume(run, seq, history=False)
        first = hollow.seq + 1
        resized = any(first <= event.seq <= seq for event in run.of_kind(Resize.kind))
        if not resized and run.output_size(first, seq) < 2 * checkpoints.SPACING:
            hollow.play(skim(hollow, run.events(first, seq)))
            return hollow
    resumed, is_keeping = resume(run, seq), run.store.writable

    def try_to_keep(checkpoint: Checkpoint) -> None:
        nonlocal is_keeping
        try:
            if is_keeping:
                keep(run, checkpoint, timeout=0.5)
        except StoreError:
            is_keeping = False  # later checkpoints would name blocks that this one held

    events = progress(run.events(resumed.seq + 1, seq), seq - resumed.seq, f"replaying {run.label}")
    resumed.play(Checkpointer(resumed, try_to_keep).along(skim(resumed, events)))
    return resumed


def keep(run: StoredRecording, checkpoint: Checkpoint, timeout: float = LOCK_TIMEOUT) -> None:
    derived = Cache(run)
    if filled_through(run, "checkpoints") < 0:
        derived.drop("checkpoints", timeout=timeout)
    with derived.writing(timeout):
        derived.add_checkpoint(*checkpoint)
        stamp(run, "checkpoints", max(filled_through(run, "checkpoints"), checkpoint.seq))


def checkpoints_hold(run: StoredRecording, progress: Progress = silent) -> bool:
    """Whether each checkpoint shows what a replay from the start shows there."""
    derived, fresh = Cache(run), Replay.of(run)
    seqs = derived.checkpoint_seqs()
    for seq in progress(seqs, len(seqs), f"checking the checkpoints of {run.label}"):
        fresh.play(run.events(fresh.seq + 1, seq))
        resumed = checkpoints.resume(derived.checkpoint(seq) or b"", derived.blocks)
        if resumed is None or _contents(resumed) != _contents(fresh):
            return False
    return True


def _contents(replayed: Replay) -> object:
    return replayed.terminal.view(styles=False), replayed.terminal.view(history=False, styles=True)

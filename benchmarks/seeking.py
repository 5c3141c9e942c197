"""`show --at` on a run of 100 MB, beside a full replay of it."""

from functools import partial
from pathlib import Path

from measuring import PTYSCOPE, agent_runs, best, plain_text, quietly, seconds

from ptyscope.api import open_store
from ptyscope.store.events import Output

_SIZE = 100_000_000


def seeking(scratch: Path) -> None:
    outputs = (event.payload for run in agent_runs() for event in run.events())
    agents = b"".join(payload.data for payload in outputs if isinstance(payload, Output))
    inputs = {"agent output": agents * (_SIZE // len(agents) + 1), "plain text": plain_text(_SIZE)}
    for label, data in inputs.items():
        (scratch / "big").write_bytes(data)
        with open_store(scratch / f"{label}.db") as store:
            run = store.import_file(scratch / "big", size=(120, 40))
            # With another option no checkpoint applies, so this is a bare replay.
            full = seconds(partial(run.with_options(scrollback=100_001).screen, history=False))
            first = seconds(partial(run.screen, history=False))
            places = [run.recording.last_seq * n // 23 for n in range(1, 24)]
            slowest = max(best(partial(run.screen, at, history=False), 2) for at in places)
            show = [PTYSCOPE, "show", "last", "--store", store.path]
            command = max(best(partial(quietly, [*show, "--at", at]), 2) for at in places[::4])
            start = best(partial(quietly, [*show, "--at", "0"]))
        print(
            f"{label}: full replay {full:.1f} s, first show {first / full:.2f} of that; "
            f"then at worst 1/{full / slowest:.0f} as a call "
            f"and 1/{full / command:.0f} as a command "
            f"({command:.2f} s, of which start-up {start:.2f} s)"
        )

"""The emulator beside the others: speed, agreement with xterm.js, growth and memory."""

import codecs
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyte
from measuring import agent_runs, best, plain_text, seconds

from ptyscope.api import PtyscopeError, Run, TerminalOptions, load_run
from ptyscope.audit.exports import export
from ptyscope.projection.effects import play
from ptyscope.projection.engines.npm import xterm_modules
from ptyscope.projection.engines.table import ENGINES, Setup
from ptyscope.projection.engines.xterm import Xterm
from ptyscope.store.events import Output, Resize
from support import ROOT, recording
from support.generated import generate


def in_reads(data: bytes) -> Run:
    return Run(
        recording(*(data[at : at + 4096] for at in range(0, len(data), 4096)), size=(120, 40))
    )


def on_pyte(screen_class: type, runs: list[Run]) -> None:
    for run in runs:
        screen = screen_class(run.recording.started.columns, run.recording.started.rows)
        stream, decoder = pyte.Stream(screen), codecs.getincrementaldecoder("utf-8")("replace")
        for _, _, payload in run.events():
            with suppress(
                TypeError
            ):  # it raises on a few sequences, and so skips the rest of a read
                if isinstance(payload, Output):
                    stream.feed(decoder.decode(payload.data))
                elif isinstance(payload, Resize):
                    screen.resize(payload.rows, payload.columns)


def on_engine(name: str, runs: list[Run], xterm: Xterm | None = None) -> None:
    """A new terminal for each run, so no cache is warm. Node's start is not counted."""
    for run in runs:
        size = run.recording.started.columns, run.recording.started.rows
        if xterm:
            xterm.restart(*size, run.options)
        engine = xterm or Setup(name, run.options).start(*size)
        play(engine, run.events())
        engine.view(history=False)


def xterm_alone(scratch: Path, casts: list[Path]) -> float:
    """The seconds that xterm.js takes by its own clock, with no pipe and with its code warm."""
    script = shutil.copy(Path(__file__).with_name("xterm_alone.mjs"), scratch)
    if not (scratch / "node_modules").exists():
        (scratch / "node_modules").symlink_to(xterm_modules())
    return float(subprocess.check_output(["node", script, *casts]))


def from_files(casts: list[Path]) -> None:
    """As `show FILE` does, once Python has started."""
    for cast in casts:
        load_run(cast).screen(history=False)


def speed(scratch: Path) -> None:
    xterm = Xterm(80, 24, TerminalOptions(), None)
    for label, runs in (
        ("agent recordings", agent_runs()),
        ("plain text", [in_reads(plain_text(2 << 20))]),
    ):
        casts = [scratch / f"{number}.cast" for number in range(len(runs))]
        for cast, run in zip(casts, runs, strict=True):
            cast.write_bytes(b"".join(export(run, "cast", print)))
        contenders = {
            "pyte.Screen": partial(on_pyte, pyte.Screen, runs),
            "pyte.HistoryScreen": partial(on_pyte, pyte.HistoryScreen, runs),
            "builtin": partial(on_engine, "builtin", runs),
            "builtin, from a cast": partial(from_files, casts),
            "xterm.js by a pipe": partial(on_engine, "xterm", runs, xterm),
            "pyghostty": partial(on_engine, "ghostty", runs),
        }
        times = {
            name: best(work, 1 if "History" in name else 5) for name, work in contenders.items()
        }
        times["xterm.js alone"] = xterm_alone(scratch, casts)
        size = sum(run.recording.output_size() for run in runs) / 1e6
        for name, took in times.items():
            ratio = times["pyte.Screen"] / took
            print(f"{label:17} {name:20} {ratio:6.1f} x pyte.Screen  {size / took:6.1f} MB/s")


def agreement(_: Path) -> None:
    """How many runs end with the same text in history and on screen as in xterm.js."""
    sessions = map(generate, range(0, 1600, 8))  # those with the default options
    sets = {
        "agent recordings": agent_runs(),
        "public recordings": [
            load_run(p) for p in ROOT.parent.glob("shared/data/public/terminal/*")
        ],
        "generated sessions": [Run(recording(*steps, size=size)) for size, _, steps in sessions],
    }

    def text(run: Run, engine: str) -> list[str] | None:
        with suppress(PtyscopeError):
            screen = run.screen(engine=engine)
            return [row.text for row in [*screen.history, *screen.screen]]

    for label, runs in sets.items():
        wanted = [text(run, "xterm") for run in runs]
        for engine in [name for name in ENGINES if name != "xterm"]:
            same = sum(text(run, engine) == rows for run, rows in zip(runs, wanted, strict=True))
            print(f"{label:19} {engine:8} {same} of {len(runs)}")


def growth(_: Path) -> None:
    agents = b"".join(
        e.payload.data for r in agent_runs() for e in r.events() if type(e.payload) is Output
    )
    for label, data in (("plain text", plain_text(10 << 20)), ("agent output", agents * 2)):
        short, long = (best(partial(on_engine, "builtin", [in_reads(data * n)])) for n in (1, 10))
        print(f"{label:13} 10 times the input takes {long / short:.1f} times as long")


def memory(_: Path) -> None:
    """In a process of its own, since the peak is the process's."""
    subprocess.run([sys.executable, __file__], check=True, env={"PYTHONPATH": str(ROOT / "tests")})


def _fill_history_and_resize() -> None:
    terminal = Setup("builtin", TerminalOptions()).start(120, 40)
    for n in range(300_000):
        terminal.feed(f"\x1b[3{n % 8}m{n:>10} │ \x1b[1m{'word ' * 21}\x1b[0m─x\r\n".encode())
    one = seconds(lambda: terminal.resize(80, 40))
    sizes = [(120 - n % 10 * 4, 40 - n % 3) for n in range(50)]
    burst = seconds(lambda: [terminal.resize(*size) for size in sizes])
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    print(f"100,000 full rows of 120 columns, styled: peak {peak:.0f} MB, resizes included")
    print(f"one resize {one:.2f} s; a burst of 50 {burst:.1f} s")


if __name__ == "__main__":
    _fill_history_and_resize()

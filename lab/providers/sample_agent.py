"""A small chat program that draws as agent CLIs do. Its rendering faults are switches.

Ask it for "20 lines like ROW-NNN" and it streams them. It knows /clear and /quit. It runs as a
script with the standard library alone.
"""

import argparse
import codecs
import json
import os
import re
import select
import signal
import sys
import textwrap
import time
from pathlib import Path

FAULTS = {
    "duplicate-rows": "after a resize, erases only the screen and prints everything again",
    "lose-rows": "makes room for some lines with CSI S, which saves nothing to history",
    "wipe-history": "after a resize, erases history and prints only the last screen again",
    "stale-width": "keeps drawing for the width it started with",
    "slow-resize": "repaints 1.5 s after a resize",
    "hide-answer": "after a resize, leaves out the end of the transcript",
    "never-settle": "keeps a counter running for ever",
    "flicker": "repaints the whole screen for each line, outside synchronized output",
    "forget-history": "prints nothing of the old conversation when resumed",
    "unanswered-query": "asks for the keyboard protocol, and waits 1.5 s for a reply",
    "split-character": "writes a style change into the middle of a character",
    "leave-rows": "erases one row too few when an answer ends, and so leaves the composer's top",
    "garble-status": "writes a shorter status over a longer one, with no erase",
    "leave-modes": "never closes a synchronized update, and exits with the cursor hidden",
    "leak-reply": "asks what the terminal is while echo is still on",
    "jump-scroll": "erases history and prints it again when an answer ends",
    "crash": "exits on the first resize",
}
READY = "Type a message"
BANNER = "ptyscope sample agent"
_WORDS = "pack my box with five dozen jugs and watch the quick zebras vex a judge of black quartz"


def command(faults: list[str] | None = None) -> list[str]:
    return [sys.executable, "-I", __file__, *(f"--fault={fault}" for fault in faults or [])]


class Agent:
    def __init__(self, faults: set[str], alternate: bool, saved: Path | None) -> None:
        self.faults, self.alternate, self.saved = faults, alternate, saved
        self.transcript = [BANNER]
        self.unsaid: list[str] = []
        self.draft = ""
        self.ticks = 0
        self.columns, self.rows = os.get_terminal_size()
        self.composer_rows = 0

    def write(self, text: str, synchronized: bool = True) -> None:
        if synchronized:
            text = "\x1b[?2026h" + text + ("" if "leave-modes" in self.faults else "\x1b[?2026l")
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()

    def wrapped(self, lines: list[str]) -> list[str]:
        width = max(self.columns - 1, 4)
        return [row for line in lines for row in textwrap.wrap(line, width) or [""]]

    def composer(self) -> list[str]:
        status = "Working" if self.unsaid else READY
        if "never-settle" in self.faults:
            status += f" ({self.ticks})"
        rule = "\x1b[2m" + "─" * self.columns + "\x1b[0m"
        draft = self.draft[-max(self.columns - 3, 1) :]
        return [rule, f"\x1b[36m>\x1b[0m {draft}", rule, f"\x1b[2m{status[: self.columns]}\x1b[0m"]

    def repaint(self, erase: str, lines: list[str], synchronized: bool = True) -> None:
        rows = self.wrapped(lines) + self.composer()
        self.composer_rows = len(self.composer())
        self.write(
            erase + "\r\n".join(rows[-self.rows :] if self.alternate else rows), synchronized
        )

    def repaint_all(self, synchronized: bool = True) -> None:
        erase = "\x1b[H\x1b[2J" if self.alternate else "\x1b[H\x1b[2J\x1b[3J"
        self.repaint(erase, self.transcript, synchronized)

    def say(self, *lines: str) -> None:
        """Add finished lines above the composer, and draw that again."""
        self.transcript += lines
        if self.saved and lines:
            self.saved.write_text(json.dumps(self.transcript))
        if self.alternate or "flicker" in self.faults:
            self.repaint_all(synchronized="flicker" not in self.faults)
            return
        answer_ends = bool(lines) and not self.unsaid
        if answer_ends and "jump-scroll" in self.faults:
            self.repaint_all()
            return
        up = self.composer_rows - (2 if answer_ends and "leave-rows" in self.faults else 1)
        erase = "\r" + "\x1b[A" * up + "\x1b[J"
        if lines and "lose-rows" in self.faults and len(self.transcript) % 24 == 0:
            erase += "\x1b[S\x1b[A"
        self.repaint(erase, list(lines))
        if answer_ends and "garble-status" in self.faults:
            self.write("\rAll done.")

    def resized(self) -> None:
        if "crash" in self.faults:
            sys.exit(3)
        if "slow-resize" in self.faults:
            time.sleep(1.5)
        if "stale-width" not in self.faults:
            self.columns, self.rows = os.get_terminal_size()
        if "hide-answer" in self.faults and len(self.transcript) > 5:
            del self.transcript[-5:]
        if "duplicate-rows" in self.faults:
            self.repaint("\x1b[H\x1b[J", self.transcript)
        elif "wipe-history" in self.faults:
            self.repaint("\x1b[H\x1b[2J\x1b[3J", self.transcript[-(self.rows // 3) :])
        else:
            self.repaint_all()

    def submit(self) -> None:
        message, self.draft = self.draft.strip(), ""
        if message == "/quit":
            sys.exit(0)
        if message == "/clear":
            self.transcript, self.unsaid = [BANNER], []
            self.repaint_all()
        elif message:
            count, prefix = re.search(r"\d+", message), re.search(r"([A-Z]+)-N+", message)
            words = _WORDS.split() * 2
            self.unsaid += [
                f"{prefix[1] if prefix else 'SCROLL'}-{n:03} {' '.join(words[n % 17 :][:12])}"
                for n in range(1, min(int(count[0]), 999) + 1 if count else 4)
            ]
            self.say("", f"> {message}", "")

    def press(self, keys: str) -> None:
        for key in re.sub(r"\x1b\[[ -?]*[@-~]", "", keys):
            if key in "\x03\x04":
                sys.exit(0)
            elif key in "\r\n":
                self.submit()
            elif key in "\x7f\x15":
                self.draft = self.draft[:-1] if key == "\x7f" else ""
            elif key >= " ":
                self.draft += key
        self.say()

    def run(self) -> None:
        resizes, notify = os.pipe()
        signal.signal(signal.SIGWINCH, lambda number, frame: os.write(notify, b"!"))
        if "unanswered-query" in self.faults:
            self.write("\x1b[?u", synchronized=False)
            select.select([0], [], [], 1.5)
        if "leave-modes" in self.faults:
            self.write("\x1b[?25l")
        if "split-character" in self.faults:
            self.write("\udce2\udc94\x1b[0m\udc80\r\n")
        self.repaint("\x1b[?1049h" if self.alternate else "", self.transcript)
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        while True:
            idle = 0.1 if "never-settle" in self.faults else None
            ready = select.select([0, resizes], [], [], 0.008 if self.unsaid else idle)[0]
            if resizes in ready:
                os.read(resizes, 512)
                self.resized()
            elif ready:
                self.press(decode(os.read(0, 4096)) or "\x04")
            else:
                self.ticks += 1
                next_lines, self.unsaid = self.unsaid[:1], self.unsaid[1:]
                self.say(*next_lines)


def main() -> None:
    import termios  # here, so that the names above can be imported on Windows too
    import tty

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fault", action="append", default=[], choices=FAULTS)
    parser.add_argument("--alt", action="store_true", help="draw on the alternate screen")
    parser.add_argument("--save", type=Path, help="keep the conversation in this file")
    parser.add_argument("--resume", action="store_true", help="go on with the saved conversation")
    arguments = parser.parse_args()
    agent = Agent(set(arguments.fault), arguments.alt, arguments.save)
    if arguments.resume and agent.saved and "forget-history" not in agent.faults:
        agent.transcript = json.loads(agent.saved.read_text())
    if "leak-reply" in agent.faults:
        agent.write("\x1b[c", synchronized=False)
        time.sleep(0.5)
        agent.write("\r\n", synchronized=False)
    attributes = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    try:
        agent.run()
    finally:
        agent.write("\x1b[?1049l" if agent.alternate else "\r\n", synchronized=False)
        termios.tcsetattr(0, termios.TCSANOW, attributes)


if __name__ == "__main__":
    main()

"""A small chat program that draws as agent CLIs do. Its rendering faults are switches.

Ask it for "20 lines like ROW-NNN" and it streams them. With --model it streams what the scripted
model says, as plain lines. It knows /clear and /quit. It runs as a script with the standard library alone.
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
import threading
import time
from collections.abc import Iterator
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


def cells_of(text: str) -> int:
    """At most, however wide the terminal draws its emoji."""
    return len(text) + sum(sign >= "\u2300" for sign in text)


def wrap(line: str, cells: int) -> list[str]:
    for width in range(cells, 1, -1):
        rows = textwrap.wrap(line, width, tabsize=4)
        if all(cells_of(row) <= cells for row in rows):
            return rows or [""]
    return list(line)


def answer_of(model: str, message: str) -> Iterator[str]:
    """Line by line, from a server of OpenAI's Chat Completions."""
    import http.client

    connection = http.client.HTTPConnection(model.removeprefix("http://"))
    request = {"stream": True, "messages": [{"role": "user", "content": message}]}
    connection.request("POST", "/v1/chat/completions", json.dumps(request))
    unended = ""
    try:
        response = connection.getresponse()
        for event in response:
            if event.startswith(b'data: {"id"'):
                unended += json.loads(event[6:])["choices"][0]["delta"].get("content", "")
                *lines, unended = unended.split("\n")
                yield from lines
        yield unended if response.status == 200 else f"Error: {response.status}"
    except http.client.HTTPException:
        yield from (unended, "Error: the stream broke")


class Agent:
    def __init__(self, faults: set[str], alternate: bool, saved: Path | None, model: str) -> None:
        self.faults, self.alternate, self.saved, self.model = faults, alternate, saved, model
        self.news, self.notify = os.pipe()  # "r" for a resize, and "m" for a line of the model's
        self.transcript = [BANNER]
        self.unsaid: list[str] = []
        self.draft = ""
        self.unread: str = ""  # the start of a key whose rest is to come
        self.in_a_paste = False
        self.ticks = 0
        self.columns, self.rows = os.get_terminal_size()
        self.composer_rows = 0

    def write(self, text: str, synchronized: bool = True) -> None:
        if synchronized:
            text = "\x1b[?2026h" + text + ("" if "leave-modes" in self.faults else "\x1b[?2026l")
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()

    def wrapped(self, lines: list[str]) -> list[str]:
        return [row for line in lines for row in wrap(line, max(self.columns - 1, 4))]

    def composer(self) -> list[str]:
        status = "Working" if self.unsaid else READY
        if "never-settle" in self.faults:
            status += f" ({self.ticks})"
        rule = "\x1b[2m" + "─" * self.columns + "\x1b[0m"
        draft = self.draft[-max(self.columns - 3, 1) :]
        while cells_of(draft) > max(self.columns - 3, 2):
            draft = draft[1:]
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
        elif message and self.model:
            self.say("", f"> {message}", "")
            threading.Thread(target=self.listen, args=[message], daemon=True).start()
        elif message:
            count, prefix = re.search(r"\d+", message), re.search(r"([A-Z]+)-N+", message)
            words = _WORDS.split() * 2
            wide = "".join(f" {word}" for word in message.split() if not word.isascii())
            self.unsaid += [
                f"{prefix[1] if prefix else 'SCROLL'}-{n:03}{wide} {' '.join(words[n % 17 :][:12])}"
                for n in range(1, min(int(count[0]), 999) + 1 if count else 4)
            ]
            self.say("", f"> {message}", "")

    def listen(self, message: str) -> None:
        for line in answer_of(self.model, message):
            self.unsaid.append(line)
            os.write(self.notify, b"m")

    def press(self, keys: str) -> None:
        keys = self.unread + keys
        cut = re.search(r"\x1b\[[ -?]*\Z" + r"|\x1b\Z" * self.in_a_paste, keys)
        keys, self.unread = (keys[: cut.start()], cut[0]) if cut else (keys, "")
        for key in re.findall(r"\x1b\[[ -?]*[@-~]|\x1bO?[ -~]|.", keys, re.DOTALL):
            if key[0] == "\x1b":
                self.in_a_paste = key == "\x1b[200~"
            elif key == "\x15":  # also in a paste whose end has been lost
                self.draft, self.in_a_paste = "", False
            elif self.in_a_paste:
                self.draft += max(key, " ")
            elif key in "\x03\x04":
                sys.exit(0)
            elif key in "\r\n":
                self.submit()
            elif key == "\x7f":
                self.draft = self.draft[:-1]
            elif key >= " ":
                self.draft += key
        self.say()

    def run(self) -> None:
        signal.signal(signal.SIGWINCH, lambda number, frame: os.write(self.notify, b"r"))
        if "unanswered-query" in self.faults:
            self.write("\x1b[?u", synchronized=False)
            select.select([0], [], [], 1.5)
        if "leave-modes" in self.faults:
            self.write("\x1b[?25l")
        if "split-character" in self.faults:
            self.write("\udce2\udc94\x1b[0m\udc80\r\n")
        self.repaint("\x1b[?2004h" + "\x1b[?1049h" * self.alternate, self.transcript)
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        while True:
            idle = 0.1 if "never-settle" in self.faults else None
            ready = select.select([0, self.news], [], [], 0.008 if self.unsaid else idle)[0]
            if self.news in ready:
                if b"r" in os.read(self.news, 512):
                    self.resized()
            elif ready:
                self.press(decode(os.read(0, 4096)) or "\x04")
            else:
                self.ticks += 1
                self.say(*([self.unsaid.pop(0)] if self.unsaid else []))


def main() -> None:
    import termios  # here, so that the names above can be imported on Windows too
    import tty

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fault", action="append", default=[], choices=FAULTS)
    parser.add_argument("--alt", action="store_true", help="draw on the alternate screen")
    parser.add_argument("--save", type=Path, help="keep the conversation in this file")
    parser.add_argument("--resume", action="store_true", help="go on with the saved conversation")
    parser.add_argument("--model", default="", help="the address of a model to ask")
    arguments = parser.parse_args()
    agent = Agent(set(arguments.fault), arguments.alt, arguments.save, arguments.model)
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
        agent.write(
            "\x1b[?2004l" + ("\x1b[?1049l" if agent.alternate else "\r\n"), synchronized=False
        )
        termios.tcsetattr(0, termios.TCSANOW, attributes)


if __name__ == "__main__":
    main()

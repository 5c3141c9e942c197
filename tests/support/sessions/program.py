"""The inline program: its document, and the things that happen while it runs.

It survives a resize in one of three ways, its `policy`:

- "count": it counts the rows that its last frame takes after reflow. Its cursor rests below the
  frame, because reflow of rows below the cursor moves the cursor within the text.
- "short": its live rows are too short to reflow.
- "reprint": it wipes screen and history and prints everything again. The user cleared the
  terminal when starting it, so there is no shell output to lose.

With the policy None the terminal is never resized.
"""

from .live import CHOICES, LiveRegion
from .painters import EraseAndReprint
from .tape import FAULT_MARK
from .text import WORDS, file_name, paragraph, sentence, word_wrap

FEWEST_COLUMNS = 40
WIPE = "\x1b[2J\x1b[3J\x1b[H"
HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"
MODES = {
    "paste": ("\x1b[?2004h", "\x1b[?2004l"),
    "mouse": ("\x1b[?1000h\x1b[?1006h", "\x1b[?1006l\x1b[?1000l"),
    "kitty-keys": ("\x1b[>1u", "\x1b[<u"),
    "hidden-cursor": (HIDE_CURSOR, SHOW_CURSOR),
}


class Program:
    def __init__(self, random, tape, painter, policy):
        self.random, self.tape, self.painter, self.policy = random, tape, painter, policy
        self.live = LiveRegion(random)
        if policy == "count":
            self.live.parks_cursor = False
        self.pace = random.choice([0.06, 0.1, 0.25, 0.6])
        self.synchronizes = random.random() < 0.4
        self.most_pieces = random.choice([1, 1, 2, 3])
        self.streams = policy != "short" and random.random() < 0.5
        self.soft_wraps = isinstance(painter, EraseAndReprint) and random.random() < 0.4
        self.modes = [mode for mode in MODES if random.random() < 0.35]
        self.hides_cursor_to_paint = "hidden-cursor" not in self.modes and random.random() < 0.5
        self.may_resize = policy is not None
        self.paragraphs = []
        self.lines = []  # the document: the paragraphs as they were printed

    def start(self, paragraphs):
        self.tape.write("".join(MODES[mode][0] for mode in self.modes))
        self.painter.start()
        self.paint([f"Welcome to {self.random.choice(WORDS)} v1.{self.random.randint(0, 30)}"])
        self.print_paragraphs(paragraphs)

    def finish(self, left_on=None):
        self.live.preview = []
        self.wait()
        self.paint([sentence(self.random, 3, 5)])
        self.wait()
        self._write_paint(self.painter.close())
        resets = "".join(MODES[mode][1] for mode in reversed(self.modes) if mode != left_on)
        goodbye = f"Done in {self.live.seconds}s."
        self.tape.write(f"{resets}{goodbye}\r\n" + (FAULT_MARK if left_on else ""))
        self.lines.append(goodbye)

    def act(self):
        """Do one thing, chosen at random."""
        weights = {self.tick: 6, self.print_paragraphs: 6, self.ask: 0.6}
        if self.streams:
            weights[self.stream] = 2
        if self.live.input_style:
            weights[self.type_keys] = 2
        if self.may_resize:
            weights[self.resize_somehow] = 1.6
        self.random.choices(list(weights), list(weights.values()))[0]()

    def tick(self):
        self.wait()
        self.paint()

    def print_paragraphs(self, count=None):
        count = count or self.random.choice([1, 1, 1, 2, 3])
        self.wait()
        self.paint([paragraph(self.random, self.paragraphs) for _ in range(count)])

    def stream(self):
        """A line grows in the live region, and is then committed."""
        text = sentence(self.random, 6, 12)
        words = text.split()
        for count in range(2, len(words), 4):
            self.live.preview = self.wrap(" ".join(words[:count]))
            self.tick()
        self.live.preview = []
        self.wait()
        self.paint([text])

    def type_keys(self):
        for key in self.random.choice(WORDS)[:4] + " ":
            self.tape.press(key)
            self.live.typed += key
            self.paint()
        if len(self.live.typed) > 12 or self.random.random() < 0.4:
            self.tape.press("\r")
            message, self.live.typed = f"> {self.live.typed.strip()}", ""
            self.paint([message])

    def ask(self):
        name = file_name(self.random)
        self.live.question, self.live.choice = f"Edit {name}?", 0
        self.tick()
        self.tape.wait(0.5, 2)
        for _ in range(self.random.randrange(len(CHOICES))):
            self.tape.press("\x1b[B")
            self.live.choice += 1
            self.paint()
        self.tape.press("\r")
        self.live.question = None
        self.paint(self.random.choice([[], [f"  ⎿ Answered for {name}"]]))

    def resize_somehow(self):
        columns, rows = self.tape.columns, self.tape.rows
        narrower = max(FEWEST_COLUMNS, round(columns * self.random.uniform(0.6, 0.95)))
        wider = columns + self.random.randint(3, 30)
        shorter = min(rows, max(self.painter.fewest_rows(), rows - self.random.randint(1, 10)))
        taller = rows + self.random.randint(1, 10)
        sizes = [(narrower, rows), (wider, rows), (columns, shorter), (columns, taller)]
        sizes += [(narrower, shorter), (wider, taller)]
        size = self.random.choice([size for size in sizes if size != (columns, rows)])
        self.resize(*size, steps=self.random.choice([1, 1, 1, 4]))

    def resize(self, columns, rows, steps=1):
        """In several steps it is a drag, of which the program may see only the end."""
        old_columns, old_rows = self.tape.columns, self.tape.rows
        follows_drag = self.random.random() < 0.5
        self.tape.wait(0.2, 1)
        for step in range(1, steps + 1):
            size = (
                old_columns + (columns - old_columns) * step // steps,
                old_rows + (rows - old_rows) * step // steps,
            )
            self.tape.wait(0.015, 0.06)
            if size != (self.tape.columns, self.tape.rows):
                self.tape.resize(*size)
            if follows_drag or step == steps:
                self._answer_resize()

    def _answer_resize(self):
        self.tape.wait(0.002, 0.03)
        if self.policy != "reprint":
            self.painter.resized()
            self.paint()
        elif self.painter.makes("reprint-without-wipe"):
            self.reprint("\x1b[2J\x1b[H" + FAULT_MARK)
        else:
            self.reprint(WIPE)

    def reprint(self, clearing):
        paragraphs, self.paragraphs, self.lines = self.paragraphs, [], []
        self.painter.screen_cleared()
        self.paint(paragraphs, before=clearing)

    def wait(self):
        self.tape.wait(self.pace, self.pace * 1.5)
        self.live.ticks += 1
        self.live.tokens += self.random.randint(0, 40)
        self.live.seconds = self.tape.micros // 1_000_000

    def wrap(self, text):
        return [text] if self.soft_wraps else word_wrap(text, self.tape.columns - 1)

    def paint(self, paragraphs=(), before=""):
        """Commit these paragraphs, and bring the live region up to date."""
        committed = [line for text in paragraphs for line in self.wrap(text)]
        self.paragraphs += paragraphs
        self.lines += committed
        columns = FEWEST_COLUMNS - 1 if self.policy == "short" else self.tape.columns
        self._write_paint(before + self.painter.paint(committed, self.live.frame(columns)))

    def _write_paint(self, text):
        if self.hides_cursor_to_paint:
            text = HIDE_CURSOR + text + SHOW_CURSOR
        if self.synchronizes:
            text = f"\x1b[?2026h{text}\x1b[?2026l"
        self.tape.write(text, self.random.randint(1, self.most_pieces))

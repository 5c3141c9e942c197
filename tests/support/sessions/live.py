"""The live region: what the program wants to show below its transcript."""

from typing import NamedTuple

from .text import width

SPINNERS = ["⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", "|/-\\", "·✢✳✶✻✽", "◐◓◑◒"]
CHOICES = ["Yes", "Yes, and do not ask again", "No"]


class Row(NamedTuple):
    text: str
    colour: str = ""

    def styled(self):
        return f"\x1b[{self.colour}m{self.text}\x1b[0m" if self.colour else self.text


class Frame(NamedTuple):
    rows: list
    cursor_row: int
    cursor_column: int = 0


EMPTY_FRAME = Frame([Row("")], 0)


class LiveRegion:
    def __init__(self, random):
        self.spinner = random.choice(SPINNERS)
        self.verb = random.choice(["Thinking…", "Working", "Building...", "Running"])
        self.input_style = random.choice(["box", "box", "rules", "plain", None])
        self.parks_cursor = random.random() < 0.6  # in the input line; otherwise below the region
        self.has_spacer = random.random() < 0.4
        self.has_bar = random.random() < 0.35
        self.footer = random.choice(["? for shortcuts", "main · auto-accept off", None])
        self.ticks = self.seconds = self.tokens = 0
        self.typed = ""
        self.preview = []  # text that is not committed yet
        self.question = None
        self.choice = 0
        self.measure = width  # how the input line is measured for padding

    def frame(self, columns):
        rows = [Row(text) for text in self.preview]
        if self.has_spacer:
            rows.append(Row(""))
        rows.append(self._status())
        if self.has_bar:
            rows.append(self._bar())
        cursor = None
        if self.question:
            rows += self._dialog(columns)
        elif self.input_style:
            input_rows, row, column = self._input(columns)
            cursor = (len(rows) + row, column)
            rows += input_rows
        if self.footer:
            rows.append(Row(f"  {self.footer}", "2"))
        if cursor and self.parks_cursor:
            return Frame(rows, *cursor)
        return Frame([*rows, Row("")], len(rows))

    def _status(self):
        glyph = self.spinner[self.ticks % len(self.spinner)]
        return Row(f"{glyph} {self.verb} ({self.seconds}s · {self.tokens} tokens)", "33")

    def _bar(self):
        percent = min(self.ticks * 2, 100)
        return Row(f"[{'█' * (percent // 5):░<20}] {percent}%", "32")

    def _input(self, columns):
        """The rows, and the cursor's row and column among them."""
        line = f"> {self.typed}"
        if self.input_style == "box":
            return box([line], columns, self.measure), 1, 2 + width(line)
        if self.input_style == "rules":
            rule = Row("─" * columns, "2")
            return [rule, Row(line.rstrip()), rule], 1, width(line)
        return [Row(line.rstrip())], 0, width(line)

    def _dialog(self, columns):
        lines = [self.question]
        for index, choice in enumerate(CHOICES):
            lines.append(f"{'❯' if index == self.choice else ' '} {index + 1}. {choice}")
        if self.input_style == "box":
            return box(lines, columns, width)
        return [Row(line) for line in lines]


def box(lines, columns, measure):
    border = "─" * (columns - 2)
    inside = [Row(f"│ {line}{' ' * (columns - 3 - measure(line))}│") for line in lines]
    return [Row(f"╭{border}╮", "2"), *inside, Row(f"╰{border}╯", "2")]

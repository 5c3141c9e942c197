"""One small recording for each special case of the models. scripts/mutants.py lists any without one."""

import pytest

from ptyscope.api import Run
from ptyscope.store.events import (
    Foreground,
    Input,
    Mark,
    ProcessEnded,
    ProcessStarted,
    Reset,
    StepStarted,
)
from support import recording

A, B, C, D, E, F = TEXTS = (
    "The ferry leaves at nine",
    "Tickets are sold on board",
    "Bicycles go for free",
    "Dogs stay on the lower deck",
    "A kiosk opens in summer",
    "No boats run in a storm",
)
UP, DOWN, LINE, BELOW = "\x1b[A", "\x1b[B", "\r\x1b[K", "\r\x1b[J"
CLEAR, WIPE, HIDE = "\x1b[H\x1b[2J", "\x1b[3J", "\x1b[?25l"
ENTER, KEYS_ARE_RECORDED = Input(b"\r"), Input(b"\x1b[I", "terminal")
BOX = "> type here\r\n? for help"


def lines(*texts):
    return "".join(f"{text}\r\n" for text in texts)


def up(rows):
    return f"\x1b[{rows}A{BELOW}"


def shell(command="tool", prompt="~/demo$ "):
    return [prompt, Input(f"{command}\r".encode()), f"{command}\r\n"]


def key(text):
    return Input(text.encode())


def page(first, rows=7):
    return lines(*(f"{TEXTS[n % 6]} {chr(97 + n) * 4}" for n in range(first, first + rows))) + ":"


def tick(number, down=2, up=2):
    """A renderer that writes only the cell that has changed, and goes back down."""
    return f"\x1b[{up}A\x1b[7G{number}\r\x1b[{down}B"


def footer(number):
    return f"\x1b[8HUploading the timetable, part {number}"


def wider_and_back(screen):
    return [1.0, (41, 8), CLEAR + screen, 0.5, (40, 8), CLEAR + screen, 0.5]


def synchronized(output):
    return f"\x1b[?2026h{output}\x1b[?2026l"


DIFF = [lines(A, "Count 1", B), tick(2), tick(3)]
SPACED = [lines(A, "", "") + BOX, up(1) + BOX, up(1) + BOX]
REGION = [lines(A, B) + BOX, up(1) + BOX, up(1) + BOX]  # below two finished lines
LONG = lines(*TEXTS, *(text.upper() for text in TEXTS))  # with some of it in history
PAGER = ["\x1b[?1h" + page(0)]
SPINNER = [lines(A) + "⠋ Working (1s)", LINE + "⠙ Working (2s)", LINE + "⠹ Working (3s)"]
BAR = [lines(A) + "Copying 10%", LINE + "Copying 20%", LINE + "Copying 30%"]
RULE = "─" * 40
COUNTER = [lines(A, B) + "Count 1", LINE + "Count 2"]
REPLY = Input(b"\x1b]11;rgb:0/0/0\x07", "terminal")
ALTERNATE = "\x1b[?1049h\x1b[H"
WRAPPED = "This line of the live region is wider than the terminal"
FOOTER = [lines(A, B, BOX) + "Count 1", LINE + "Count 2"]
HELLO = lines("A chat program", "Ask me anything") + "> "
CHAT = [
    lines("Last login: today") + HELLO,
    key("*"),
    "hi",
    ENTER,
    "\r\n" + LONG + "> ",
    key("*"),
    "forget",
]
STALE_TAIL = [
    KEYS_ARE_RECORDED,
    ALTERNATE + lines(A, "Fetching the timetable"),
    "\x1b[2HAll is done",
]
TYPING = [lines(A) + "> ", key("a"), "a\r\n" + UP + "\x1b[4G"]

LOSSES = {
    "a first paint may cover the shell": ([lines(A), *shell(), "\x1b[HMenu\x1b[J"], ""),
    "a program may take its own command line": ([lines(A), *shell(), up(1) + "Menu"], ""),
    "but not while it redraws its region": ([lines(A), *shell(), BOX, up(2) + BOX], "error rows-lost erase"),
    "nor the lines before that": ([lines(A, B), *shell(), up(2) + "Menu"], "error rows-lost erase"),
    "the command line is written over": ([lines(A), *shell(), BOX, "\x1b[2A\r> type\r\n" + BOX], "error rows-garbled tail; error rows-lost overwrite"),
    "the command line is drawn again with more": ([lines(A), *shell(), BOX, "\x1b[2A\r~/demo$ tool [ok]\r\n" + BOX], ""),
    "a slight line is not missed": ([lines(A, "ok"), "\x1b[2;4r\x1b[4H\n\x1b[r"], ""),
    "a redrawn line may scroll away": (["Count 1", LINE + "Count 2", "\x1b[S"], ""),
    "a line is deleted from the middle": ([lines(A, B, C), "\x1b[2H\x1b[M"], ""),
    "a line is pushed off the bottom": ([lines(*TEXTS, "Hi") + "The status", "\x1b[8H\x1b[L"], ""),
    "a finished line is erased": ([*REGION, up(2) + BOX], "error rows-lost erase"),
    "and something else is put there": ([*REGION, up(2) + lines("Quite another thing") + BOX], "warning rows-lost erase"),
    "or it answers a backspace": ([*REGION, key("\x7f"), up(2) + BOX], "warning rows-lost erase"),
    "or it is back within a second": ([*REGION, up(2) + BOX, 0.5, up(1) + lines(B) + BOX], ""),
    "or much later": ([*REGION, up(2) + BOX, 9.0, up(1) + BOX, up(1) + lines(B) + BOX], ""),
    "a mark does not cut that second short": ([*REGION, up(2) + BOX, Mark("m"), up(1) + lines(B) + BOX], ""),
    "two losses far apart are two findings": ([lines(A, B, C), "\x1b[S", 3.0, "\x1b[S"], "error rows-lost scroll; error rows-lost scroll"),
    "a status that was left alone may go": ([lines(A, "Thinking... (esc to stop)") + BOX, up(1) + BOX, up(1) + BOX, up(2) + BOX], ""),
    "a clear keeps a region and drops one line": ([lines(A) + BOX, CLEAR + BOX], "error rows-lost clear"),
    "a clear drops a notice of work": ([lines("Resuming session…") + BOX, CLEAR + BOX], ""),
    "a clear keeps a prompt and drops three": ([lines(A, B, C) + "> type here", CLEAR + "> type here"], "error rows-lost clear"),
    "a clear keeps a title and drops one": ([lines(A) + "> type here", CLEAR + "> type here"], ""),
    "a page is replaced by the next": ([CLEAR + lines(A) + BOX, 2.0, CLEAR + lines(B) + BOX], ""),
    "a command that only wipes is a clear": ([LONG, *shell("c"), CLEAR + WIPE, "~/demo$ "], ""),
    "a command that starts with a wipe": ([LONG, *shell(), CLEAR + WIPE + "Menu"], "warning history-wiped wipe"),
    "a command that wipes later": ([LONG, *shell(), lines("One", "Two"), CLEAR + WIPE + "Menu"], "error history-wiped wipe"),
    "a wipe with no key": ([KEYS_ARE_RECORDED, LONG, CLEAR + WIPE + "Menu"], "error history-wiped wipe"),
    "a wipe after a key": ([LONG, key("k"), CLEAR + WIPE + "Menu"], "warning history-wiped wipe"),
    "a wipe where keys are not recorded": ([LONG, CLEAR + WIPE + "Menu"], "warning history-wiped wipe"),
    "which may have closed a tall list": ([HIDE + LONG, CLEAR + WIPE + "Menu"], ""),
    "a wipe with no history": ([KEYS_ARE_RECORDED, lines(A), CLEAR + WIPE + "Menu"], ""),
    "a prompt erases plain output": ([lines(A) + B, LINE + "~/demo$ "], "warning rows-lost erase"),
    "but not if a key asked for it": ([lines(A) + B, key("q"), LINE + "~/demo$ "], ""),
    "nor what a repaint had drawn": ([lines(A) + "Wait...", LINE + "Nearly there", "\r\n", up(1) + "~/demo$ "], ""),
    "a new line only flashes": ([*REGION, up(1) + lines(C) + BOX, up(2) + BOX, up(1) + BOX], "warning rows-lost erase"),
    "a notice stands for a while": ([*REGION, up(1) + lines(C) + BOX, 3.0, up(2) + BOX], ""),
    "a key takes a notice away": ([*REGION, up(1) + lines(C) + BOX, key("x"), up(2) + BOX], ""),
    "the same line is lost twice, far apart": ([lines(A, A, C), "\x1b[S", 3.0, "\x1b[S"], "error rows-lost scroll; error rows-lost scroll"),
    "a line scrolls away and is printed below": ([lines(A, B), "\x1b[S" + lines(A)], ""),
    "a page that overflowed is a transcript": ([CLEAR + LONG + BOX, 2.0, CLEAR + BOX], "error rows-lost clear"),
    "a clear takes two copies and prints one": ([lines(A, B, A) + BOX, CLEAR + lines(B, A) + BOX], ""),
    "a reset with no history": ([KEYS_ARE_RECORDED, lines(A), "\x1bcMenu"], ""),
    "a command wipes, and prints it all again": ([LONG, *shell(), CLEAR + WIPE + "Menu", "\r\n" + LONG], ""),
    "a region is drawn over the top row's command": ([*shell(), BOX, "\x1b[2A" + LINE + BOX.replace("\n", "\n" + LINE) + "\n" + LINE], "error rows-lost erase"),
    "a prompt erases the top row": ([B, LINE + "~/demo$ "], "warning rows-lost erase"),
    "a region whose first line never changes": ([lines(A, B, "> type here") + "Count 1", up(1) + "> type here\r\nCount 2", up(2) + "> type here\r\nCount 3"], "error rows-lost erase"),
    "a resize is answered with more than the prompt": ([*COUNTER, (39, 8), up(1) + "Count 3\r\nA hint"], ""),
    "a resize that destroyed rows, and a new screen": ([lines(A, B) + "\x1b[8HThe status\x1b[3H", (40, 4), up(1) + "Menu"], ""),
    "a region takes the blank row above it": ([*SPACED, up(2) + BOX], "warning rows-lost blank-row"),
    "a region that jumps two rows has been laid out anew": ([*SPACED, up(3) + BOX], ""),
    "a region moves up after Enter": ([*COUNTER, ENTER, up(1) + "Count 3"], ""),
    "a region moves up after Ctrl-L": ([*COUNTER, key("\x0c"), up(1) + "Count 3"], ""),
    "a finished line is blanked above an unchanged region": ([*FOOTER, up(3) + lines("", BOX) + "Count 3"], "error rows-lost erase"),
    "which Enter may do": ([*FOOTER, ENTER, up(3) + lines("", BOX) + "Count 3"], ""),
    "or another line takes its place": ([*FOOTER, up(3) + lines("Quite another thing", BOX) + "Count 3"], ""),
    "a title on the top row goes": ([lines(A) + BOX, "\x1b[2A" + LINE + lines("") + BOX.replace("\n", "\n" + LINE)], ""),
    "a prompt erases what came with a repaint": (["x", LINE + lines(A) + B, LINE + "~/demo$ "], ""),
    "a new line gives way to another": ([*REGION, up(1) + lines(C) + BOX, up(2) + lines("Quite another thing") + BOX], ""),
    "a status takes the finished line above it": ([*COUNTER, up(1) + "Count 3"], "error rows-lost erase"),
    "a spinner does": ([lines(B), *SPINNER, up(1) + "⠸ Working (4s)"], "error rows-lost erase"),
    "a spinner gives way to its result": ([*SPINNER, LINE + lines("✔ Done") + "⠋ Working (1s)", LINE + "⠙ Working (2s)"], ""),
    "an input line is sent with an Enter that was not recorded": ([lines(A) + "/quit\r\nA menu" + UP, "\r\nA hint\x1b[K" + UP, LINE + "\r\nA hint\x1b[K"], ""),
    "a chat pane scrolls between its header and its prompt": ([CLEAR + lines("A chat", *TEXTS) + "> type here", "\x1b[2;7r\x1b[7H\nA seventh line\x1b[r\x1b[8;3H"], ""),
    "or in a program that owns the screen": ([CLEAR + lines(*TEXTS, "Good night") + "> type here", "\x1b[1;7r\x1b[S\x1b[7HAn eighth line\x1b[r\x1b[8;3H"], ""),
    "but not in a transcript": ([lines(*TEXTS, "Good night") + "> type here", "\x1b[1;7r\x1b[S\x1b[7HAn eighth line\x1b[r\x1b[8;3H"], "error rows-lost scroll"),
    "an arrow takes the line above a menu": ([lines(B, A) + BOX, up(2) + lines(A) + BOX, key(DOWN), up(2) + BOX], "warning rows-lost erase"),
    "a new line goes with its whole region": ([*REGION, up(1) + lines(C) + BOX, up(2)], ""),
}  # fmt: skip

EXCUSES = {
    "a typed clear": ([LONG, key("/cleax\x7fr\r"), CLEAR + WIPE], ""),
    "a slow clear": ([LONG + "> ", key("/clear\r"), 4.0, CLEAR + WIPE], ""),
    "a clear that is long past": ([LONG, key("/clear\r"), 6.0, "x", CLEAR + WIPE], "error history-wiped wipe"),
    "a clear that has been done": ([key("/clear\r"), "x", CLEAR + LONG, 1.5, CLEAR + WIPE], "error history-wiped wipe"),
    "a clear and then another command": ([LONG, key("/clear\r"), key("go\r"), lines(A, B, C, D), CLEAR + WIPE], "error history-wiped wipe"),
    "the lab's clear": ([KEYS_ARE_RECORDED, LONG, StepStarted("c", "clear"), CLEAR + WIPE], ""),
    "a scrubbed clear": ([KEYS_ARE_RECORDED, LONG, Mark("cleared-on-request"), CLEAR + WIPE], ""),
    "a clear that shows only on screen": ([LONG + "$ clear\r\n", CLEAR + WIPE], ""),
    "a slow clear whose keys were withheld": ([LONG + "> ", key("*"), "/new", ENTER, "\r\n" + lines(A, B, C, D), 3.0, CLEAR + WIPE], ""),
    "with an argument": ([LONG + "> ", key("*"), "/compact now", ENTER, "\r\n" + lines(A, B, C, D), 3.0, CLEAR + WIPE], ""),
    "Ctrl-L under the kitty protocol, with Num Lock": ([LONG, key("\x1b[108;133u"), CLEAR + WIPE], ""),
    "a program's own word for a clear": ([*CHAT, ENTER, "\r\n", CLEAR + WIPE + HELLO], ""),
    "where keys are not recorded": ([*(s for s in CHAT if isinstance(s, str)), "\r\n", CLEAR + WIPE + HELLO], ""),
    "or came in one read with Enter": ([*CHAT[:-2], key("*\r"), "forget\r\n", CLEAR + WIPE + HELLO], ""),
    "but what was entered comes back": ([*CHAT, ENTER, "\r\n", CLEAR + WIPE + lines("> forget") + HELLO], "error history-wiped wipe"),
    "or the end of the transcript does": ([*CHAT, ENTER, "\r\n", CLEAR + WIPE + lines(F.upper()) + HELLO], "error history-wiped wipe"),
    "or an answer came first": ([*CHAT, ENTER, "\r\n" + lines(*"wxyz"), CLEAR + WIPE + HELLO], "error history-wiped wipe"),
    "which a slash command may give": ([*CHAT[:-1], "/forget", ENTER, "\r\n" + lines(*"wxyz"), CLEAR + WIPE + HELLO], ""),
    "or only history goes": ([*CHAT, ENTER, "\r\n", "ok", WIPE], "error history-wiped wipe"),
    "or it is long after": ([*CHAT, ENTER, "\r\n", 6.0, CLEAR + WIPE + HELLO], "error history-wiped wipe"),
    "or it answers a resize": ([*CHAT, ENTER, "\r\nok", (39, 8), CLEAR + WIPE + HELLO], "error history-wiped wipe"),
    "a pasted reset": ([LONG + "$ ", lines("printf '\\033c'", "cat a", "echo b"), "\x1bc", lines(A, B)], ""),
    "a clear among pasted commands": ([LONG + "$ ", lines("echo a", "clear", "cat b"), lines("a"), 2.0, CLEAR + WIPE, lines(A, B)], ""),
    "which excuses only one": ([LONG + "$ ", lines("clear; tool"), CLEAR + WIPE, LONG, 2.0, CLEAR + WIPE + "Menu"], "error history-wiped wipe"),
    "an alias for clear, and the same file again": ([LONG, *shell("c; cat a"), CLEAR + WIPE + lines(C, D)], "warning history-wiped wipe"),
    "a pager scrolls": ([*PAGER, key("j"), "\x1b[S"], ""),
    "a pager may not wipe": ([LONG, *PAGER, key("j"), WIPE], "warning history-wiped wipe"),
    "a pager has turned the keypad off": ([*PAGER, key("q"), LINE + "\x1b[?1lBye", "\x1b[S"], "error rows-lost scroll"),
    "output goes on by itself": ([KEYS_ARE_RECORDED, *PAGER, "\r\nmore\r\n", "\x1b[S"], "error rows-lost scroll"),
    "a pager answers a key with a line": ([*PAGER, key("j"), "\r\nmore\r\n", key("j"), "\x1b[S"], ""),
    "a pager answers a resize with a line": ([KEYS_ARE_RECORDED, *PAGER, (41, 8), "\r\nmore\r\n", "\x1b[S"], ""),
    "a pager where keys are not recorded": ([*PAGER, "\r\nmore\r\n", "\x1b[S"], ""),
    "a pager redraws by itself": ([KEYS_ARE_RECORDED, *PAGER, LINE + "more\r\n:", "\x1b[S"], ""),
    "a screenful with no keypad": ([page(0), key("j"), "\x1b[S"], "error rows-lost scroll"),
    "an editor scrolls back": ([page(1), key("k"), "\x1b[H\x1bMFirst", key("j"), "\x1b[S"], ""),
    "a scroll back with no key": ([page(1), "\x1b[H\x1bMFirst", "\x1b[S"], "error rows-lost scroll"),
    "a new page": (["Hi", CLEAR + page(0), key("j"), "\x1b[S"], ""),
    "a page that overflows is none": (["Hi", CLEAR + page(0, 9), key("j"), "\x1b[S"], "error rows-lost scroll"),
    "a reply in the middle of a typed clear": ([LONG, key("/cle"), REPLY, key("ar\r"), CLEAR + WIPE], ""),
    "another step of the lab": ([KEYS_ARE_RECORDED, LONG, StepStarted("t", "type"), CLEAR + WIPE], "error history-wiped wipe"),
    "a clear on screen that keeps history": ([lines(A, BOX, "$ clear"), CLEAR + BOX], ""),
    "a line that reads like a clear is erased": ([lines(A, "$ clear") + BOX, *REGION[1:], up(2) + BOX], "error rows-lost erase"),
    "a clear that is typed but not entered": ([step.replace("type here", "/clear") for step in (*REGION, up(2) + BOX)], "error rows-lost erase"),
    "a pager has ended": ([*PAGER, ProcessEnded(0), "\x1b[S"], "error rows-lost scroll"),
    "a pager's page comes in two paints": (["\x1b[?1h" + lines(A, B, C), page(3, 4), key("j"), "\x1b[S"], ""),
    "a pager's page pushes the shell up": ([lines(A, B), *PAGER, key("j"), "\x1b[S"], ""),
    "a pager hides its cursor": ([KEYS_ARE_RECORDED, *PAGER, HIDE, "\x1b[S"], ""),
    "a pager scrolls as it leaves": ([*PAGER, key("q"), "\x1b[S\x1b[?1l"], ""),
    "a pager writes over its page": ([*PAGER, key("j"), "\x1b[HAll is done"], ""),
    "a pager with no keypad goes on": (["Hi", CLEAR + page(0), key("j"), "\x1b[Sx", key("j"), "\x1b[S"], ""),
    "the keypad was off again before the page": (["\x1b[?1h", "\x1b[?1l" + page(0), key("j"), "\x1b[S"], "error rows-lost scroll"),
    "more than a page follows the keypad": (["\x1b[?1h" + page(0, 9), key("j"), "\x1b[S"], "error rows-lost scroll"),
    "the same page again is none": ([page(0), CLEAR + page(0), key("j"), "\x1b[S"], "error rows-lost scroll"),
    "nor is the answer to a resize": (["Hi", (39, 8), CLEAR + page(0), key("j"), "\x1b[S"], "error rows-lost scroll"),
}  # fmt: skip

STALE_COPIES = {
    "a spinner one row low": ([*SPINNER, "\r\n⠸ Working (4s)"], "error rows-left-behind beside"),
    "and gone at once": ([*SPINNER, "\r\n⠸ Working (4s)", up(1) + "Done"], "warning rows-left-behind beside"),
    "a spinner for the next task, after Enter": ([*SPINNER, ENTER, "\r\n⠸ Working (4s)"], ""),
    "a spinner that was never redrawn": ([lines(A) + "⠋ Working", "\r\n⠙ Working"], ""),
    "a bar one row high": ([lines(A, "") + "Copying 10%", LINE + "Copying 20%", UP + "\rCopying 30%"], "warning rows-left-behind beside"),
    "a bar for the next file": ([*BAR, "\r\nCopying 0%"], ""),
    "a live line again after a resize": ([*BAR, (39, 8), "\r\nCopying 40%"], "error rows-left-behind no-erase"),
    "a second box follows the first": ([lines(A, RULE[:9]), (39, 8), up(1) + lines(RULE[:9]), lines(RULE[:9], B)], ""),
    "all again after a resize": ([KEYS_ARE_RECORDED, lines(A, B), (39, 8), lines(A, B)], "error rows-duplicated no-erase"),
    "which may be an unrecorded command": ([lines(A, B), (39, 8), lines(A, B)], "warning rows-duplicated no-erase"),
    "numbered output through a resize": ([lines("Test a 1%", "Test b 2%"), (39, 8), lines("Test a 3%", "Test b 4%")], ""),
    "output that ends an open line": ([lines(A, B) + "Again", (39, 8), lines(":", A, B, "Again:")], ""),
    "two lines out of reach, and a prompt": ([lines(A, B, *"1234567") + "> type here", "\x1b[H\x1b[J" + lines(A, B) + "> type here"], "error rows-duplicated out-of-reach"),
    "one line out of reach": ([lines(A, *"1234567") + "> type here", up(8) + lines(A) + "> type here"], "error rows-duplicated out-of-reach"),
    "one line again, from the top": ([lines(A, *"1234567") + "> type here", "\x1b[H\x1b[J" + lines(A) + "> type here"], ""),
    "a line that has been counting stays": ([lines(A, "Read 1 files") + BOX, up(2) + lines("Read 2 files") + BOX, up(1) + lines(B) + BOX], ""),
    "everything comes again": ([lines(A, B, C, D), lines(A, B, C, D)], ""),
    "with the command too": ([*shell(), lines(A, B, C), lines("~/demo$ tool", A, B, C)], "error rows-duplicated replayed"),
    "only a part comes again": ([lines(E, A, B, C, D), lines(E, A, B, C)], ""),
    "of a stale copy that is gone at once, the slip remains": ([*SPINNER, LINE + "⠸ " + "Working on " * 5, LINE + "⠼ " + "Working on " * 5, up(2) + "Done"], "warning rows-garbled lost-its-place"),
    "but was there at a mark": ([*SPINNER, LINE + "⠸ " + "Working on " * 5, LINE + "⠼ " + "Working on " * 5, Mark("m"), up(2) + "Done"], "error rows-left-behind short-erase"),
    "a question stays above its answer": ([lines(A, "? Pick a fruit") + "  apple\r\n  plum", ENTER, up(1) + "✔ Pick a fruit: plum"], "warning rows-left-behind shifted"),
    "a log line comes twice": ([*REGION, up(1) + lines(C) + BOX, up(1) + BOX, up(1) + lines(C) + BOX], ""),
    "lines out of reach, above one that is not printed again": ([lines(A, B, C, "An old tip", *"123456") + BOX, up(1) + BOX, "\x1b[H\x1b[J" + lines(A, B, C) + BOX], "error rows-duplicated out-of-reach"),
    "a resize was answered by another line": ([lines(A, B), (39, 8), "x\r\n", HIDE, lines(A, B)], ""),
    "a resize is over, though repaints go on": ([*BAR, (39, 8), LINE + "Copying 40%", 0.5, LINE + "Copying 50%", 0.5, "\r\nCopying 60%"], ""),
    "a resize is not answered by added text": ([*BAR, (39, 8), " ok", 2.0, "\r\nCopying 40% ok"], "error rows-left-behind no-erase"),
    "but it is by a new line": ([lines(A), (39, 8), "Copying 10%", 2.0, LINE + "Copying 20%", "\r\nCopying 30%"], ""),
    "a region is drawn anew after Ctrl-L": ([*REGION, key("\x0c"), LINE + BOX], ""),
    "one of two equal spinners is redrawn": ([lines(A, "⠋ Working") + "⠋ Working", up(1) + "⠙ Working\r\n⠙ Working", LINE + "⠹ Working"], ""),
    "three lines come again": ([lines(A, B, C), lines(A, B, C)], ""),
    "everything comes again after Enter": ([lines(A, B, C, D), ENTER, lines(A, B, C, D)], ""),
    "a region's top row stays": ([lines(A, B) + "Wait", LINE + B], "warning rows-left-behind shifted"),
    "a line is redrawn below its equal": ([lines(A, B) + B, LINE + B + "\r\nMore"], ""),
    "a menu is drawn one row low": ([lines(A, "(x) Mint", "( ) Lime") + "( ) Plum", key(DOWN), up(1) + lines("( ) Mint", "(x) Lime") + "( ) Plum"], "warning rows-left-behind shifted"),
    "a slight line begins the next": ([lines(A, "1.") + BOX, up(1) + lines("1. Boil") + BOX], ""),
    "a typed letter is drawn one row low": ([lines(A, "Name: A"), up(1) + lines("Name: An"), key("n"), lines("Name: Ann")], "warning rows-left-behind beside"),
    "a slight line comes twice": ([lines(A, "ok") + "Wait", LINE + "ok"], ""),
    "a line comes again after a blank row": ([lines(A, B, "") + "Wait", LINE + B], ""),
    "the answer to a resize prints finished lines again": ([*COUNTER, (39, 8), LINE + lines(A, B) + "Count 3"], "error rows-duplicated short-erase"),
    "which Enter may have asked for": ([*COUNTER, (39, 8), ENTER, LINE + lines(A, B) + "Count 3"], ""),
    "one finished line may come twice then": ([lines(A, B), BOX, *REGION[1:], (39, 8), up(1) + lines(B) + BOX], ""),
    "but not one of the last paint": ([REGION[0], (39, 8), up(1) + lines(B) + BOX], "error rows-duplicated short-erase"),
    "a log line comes twice above a wrapped region": ([lines(A, B), WRAPPED, up(1) + WRAPPED, up(1) + lines(B) + WRAPPED], ""),
    "a wrapped region ends, and says its line again": ([lines(A, B) + WRAPPED, up(1) + lines(B) + "Bye"], ""),
    "a new screen quotes history": ([lines(A, B, *"1234567") + "x", "\x1b[H\x1b[J" + lines(A, B)], ""),
    "but not in answer to a resize": ([lines(A, B, *"1234567") + "x", (39, 8), "\x1b[H\x1b[J" + lines(A, B)], "error rows-duplicated out-of-reach"),
    "a move is stopped by the top, and only that line comes again": ([lines(A, *"1234567") + "x", up(8) + lines(A)], "error rows-duplicated out-of-reach"),
    "a short word above is no head of a paragraph": ([lines(A, "are", B) + "x", (39, 8), up(1) + lines(B) + "x"], ""),
    "a command is typed soon after a resize": ([lines(A) + "lua> ", (39, 8), LINE + "lua> ", "6*7", "\r\n42\r\nlua> "], ""),
    "one line comes four times more": ([lines(A, A, A, A), lines(A, A, A, A)], ""),
    "a live line that was left alone comes again": ([lines(A, "Count 1") + "x", up(1) + "Count 2\r\nx", LINE + "y", (39, 8), LINE + lines(A, "Count 3") + "y"], "error rows-duplicated short-erase"),
    "nothing above a finished line is stale": ([lines(A, "Copying 10%") + "x", up(1) + lines("Copying 20%", "ok"), "x", LINE + "y", LINE + lines("ok", "Copying 30%") + "y"], ""),
    "a resize is over, though the words change": ([*BAR, (39, 8), LINE + "Moving 40%", 0.5, LINE + "Saving 50%", 0.5, "\r\nSaving 60%"], ""),
    "a new line answers a resize, and only a repaint follows": ([*COUNTER, (39, 8), "\r\n" + lines(C), 2.0, "Next 1", LINE + "Next 2"], ""),
    "a question loses its hint, one row low": ([lines(A, "Pick (use arrows)", "> Mint") + "  Lime", key(DOWN), up(1) + lines("Pick", "  Mint") + "> Lime"], "warning rows-left-behind shifted"),
    "a line that begins like the one before": ([lines(A, "Built") + "Wait", LINE + lines("Built the docs") + "Wait"], ""),
    "a footer scrolls up with the text": ([lines(A) + footer(1), "\x1b[8H\r\n" + lines(B) + footer(2)], "error rows-left-behind footer"),
    "a footer is erased first": ([lines(A) + footer(1), "\x1b[8H\x1b[K" + lines(B) + footer(2)], ""),
    "a snapshot is painted over history": ([LONG + BOX, "\x1b[H\x1b[J" + LONG + BOX], "error rows-duplicated out-of-reach"),
    "a frame is drawn while the alternate screen is off": ([lines("~$ tool"), ALTERNATE + lines(A, B, C), "\x1b[?1049l", 0.01, lines(A, B, C), 0.01, ALTERNATE + lines(A, B, C)], "error rows-left-behind stray-frame"),
    "a program prints its last frame as it leaves": ([lines("~$ tool"), ALTERNATE + lines(A, B, C), "\x1b[?1049l", 0.01, lines(A, B, C), 2.0, ALTERNATE + lines(D)], ""),
    "an inline program waits out each resize there": ([(39, 8), ALTERNATE + lines(A, B, C), "\x1b[?1049l", 0.01, lines(A, B, C), (38, 8), ALTERNATE + lines(A, B, C)], ""),
    "a wrapped line's spinner gives way to a word": ([WRAPPED + " -", "\b/", "\bfound\r\nThis is the next"], ""),
    "a line that was broken in two is joined": ([lines(A, "Tickets are", "sold on board") + "x", up(1) + lines(B) + "x"], "error rows-left-behind short-erase"),
    "a redrawn line is said once more": ([lines(A, "Done"), up(1) + lines("Done"), lines("Done")], ""),
}  # fmt: skip

GARBLING = {
    "a tail": (["Fetching the timetable", "\rAll is done"], "error rows-garbled tail"),
    "a renderer that writes single cells keeps its tails": (["Fetching the timetable", "\x1b[5Gx", "\rAll is done"], ""),
    "a tail of the next command": ([*shell(), "Wait 1", "\x1b[6G2\r\n", *shell(), "Fetching the timetable", "\rAll is done"], "error rows-garbled tail"),
    "output glued to a bar": ([*BAR, "warning: no title\r\n"], "error rows-garbled glued"),
    "a bar gets one word": ([*BAR, "done\r\n"], ""),
    "a bar gets a remark": ([*BAR, ", all done\r\n"], ""),
    "a bar goes on": ([*BAR, "of all files"], ""),
    "the user types after a bar": ([*BAR, key("go on\r"), "go on\r\n"], ""),
    "dots wait for their result": (["Try 1...", LINE + "Try 2...", "all done\r\n"], ""),
    "a line of prose goes on": (["Try 1", LINE + "Try 2", "went well\r\n"], ""),
    "a percentage in plain output": (["Up by 30%", "since last year\r\n"], ""),
    "glued within fast frames": ([*BAR, "\rCopying 40%warning: no title\r\nCopying 50%"], "error rows-garbled glued"),
    "a heading and its first word": (["Copying 1", LINE + "Copying 2", LINE + "Copying is finished\r\nCopying 3"], ""),
    "a staircase": (["first\nsecond\nthird"], "error rows-garbled staircase"),
    "indents that only happen to match": (["first\r\n\r\n     second\r\n\r\n           third"], ""),
    "a diagonal of signs": (["ab\n\\\n\\\n\\"], ""),
    "indents that match, with carriage returns": ([lines("try:", "    try:", "        pass")], ""),
    "and made by moves": ([lines("try:", "\x1b[4Ctry:", "\x1b[8Cpass")], ""),
    "a staircase, a line at a time": (["first\n", "second\n", "third\n"], "error rows-garbled staircase"),
    "a box padded by characters": ([BELOW + lines("│ ab │", "│ 東京 │")], "warning rows-garbled box-overflow"),
    "a file that holds such a box": ([lines("│ ab │", "│ 東京 │")], ""),
    "a box that is fitted to the terminal": ([lines(f"│{'ab':38}│", f"│{'東京':38}│")], "error rows-garbled box-overflow"),
    "a Markdown table that happens to be": ([lines(f"|{'ab':38}|", f"|{'東京':38}|")], ""),
    "or is repainted": ([BELOW + lines("| ab |", "| 東京 |")], ""),
    "but a table with corners must line up": ([BELOW + lines("+----+", "| ab |", "| 東京 |")], "warning rows-garbled box-overflow"),
    "a box padded by cells": ([BELOW + lines("│ abcd │", "│ 東京 │")], ""),
    "a box of wide rows": ([BELOW + lines("│ 大阪 │", "│ 東京 │")], "" ),
    "a bar after wide text": ([BELOW + lines("a ab │", "a 東京 │")], ""),
    "the tail of a sequence": (["8;5;2mHello\x1b[39m"], "error rows-garbled cut-sequence"),
    "which no style follows": (["[5m ago] Hello"], ""),
    "or which a program begins with": ([ProcessStarted(), "[5m ago] Hello\x1b[m"], ""),
    "or which comes later": ([lines(A), "[5m ago] Hello\x1b[m"], ""),
    "but not right after the host's reset": ([ProcessStarted(), A, Reset(), "5;2mHello\x1b[m"], "error rows-garbled cut-sequence"),
    "a file with two replacement characters": ([lines("a \ufffd\ufffd b \ufffd", "\ufffd c")], ""),
    "a line that only reads like one": ([lines(A) + "1;", "2m is the size"], ""),
    "a tail that was written in pieces": (["Fetching the timetable", "\rAll is\x1b[Cdone"], ""),
    "a line further up reads like a tail": (["\x1b[3HHi\x1b[H1;2m is the size"], ""),
    "old letters between words": (["Fetching the timetable now", "\rNothing\x1b[Cwas\x1b[Cfound\x1b[Cthere\x1b[K"], "error rows-garbled gaps"),
    "a renderer skips the letters that are right": (["Fetching the timetable", "\rS\x1b[Ca\x1b[Cx\x1b[Cy\x1b[Cz\x1b[Cw"], ""),
    "a shorter line keeps a tail among others": ([lines(A, B, C), "\x1b[3A" + lines(A, "Tickets are gone", C)], "error rows-garbled tail"),
    "a redraw heals a tail on the alternate screen": ([*STALE_TAIL, 1.0, CLEAR + lines(A, "All is done")], "error rows-garbled stale-cells"),
    "which a key may have asked for": ([*STALE_TAIL, 1.0, key("x"), CLEAR + lines(A, "All is done")], ""),
    "two redraws for a resize agree against the screen": ([*STALE_TAIL, *wider_and_back(lines(A, "All is done")) * 2], "error rows-garbled stale-cells"),
    "they agree with it": ([*STALE_TAIL, *wider_and_back(lines(A, "All is donee timetable")) * 2], ""),
    "the data changes between them": ([*STALE_TAIL, *wider_and_back(lines(A, "Some is done")), *wider_and_back(lines(A, "Most is done"))], ""),
    "a renderer skips the signs between numbers": (["ab d:efgh:ijkl:mnop", "\r1111\x1b[C2222\x1b[C3333\x1b[C4444"], ""),
}  # fmt: skip

SLIPS = {
    "typing lands a row low": ([*TYPING, key("b"), "\r\n\r\n" + UP + "\x1b[4Gb"], "warning rows-garbled lost-its-place"),
    "a tab leaves the cursor beside its line": ([*TYPING, key("b"), "b\r\n" + UP + "\x1b[5G", key("c"), "c\r\n" + UP + "\x1b[6G", key("\t"), "\r\n\r\n" + UP + "\x1b[6G"], "warning rows-garbled lost-its-place"),
    "an arrow moves the cursor with it": ([lines(A, B, C) + UP, key("\x1b[A"), UP], ""),
    "an arrow that was not recorded": ([lines(A, B, C) + UP, UP], ""),
    "an arrow moves it the other way": ([lines(A, B, C) + UP, key(DOWN), UP], "warning rows-garbled lost-its-place"),
    "a selection moves by an arrow that was not recorded": ([HIDE + lines("* Cello", "  Harp", "  Oboe") + "\x1b[3A", "  Cello\r\n* Harp\r", "  Harp\r\n* Oboe\r"], ""),
    "an update parks the cursor, and the next follows at once": ([KEYS_ARE_RECORDED, lines("Count 1") + "> ", *(synchronized(f"{UP}{LINE}Count {n}") + DOWN + "\x1b[3G" for n in (2, 3)), synchronized(f"{UP}{LINE}Count 4") + DOWN + "\x1b[3G" + synchronized(f"{UP}{LINE}Count 5") + DOWN + "\x1b[3G"], ""),
    "the same with rows named": ([lines(A, B, C) + UP, key(DOWN), "\x1b[2H"], ""),
    "a renderer goes down one row too far": ([*DIFF, tick(4, 3)], "warning rows-garbled lost-its-place"),
    "a first arrow may move the cursor": ([*DIFF, key(DOWN), tick(4, 3)], ""),
    "and so may a backspace": ([*DIFF, key("\x7f"), tick(4, 3)], ""),
    "but not where arrows have left it alone": ([*DIFF, key(DOWN), tick(4), tick("x"), key(DOWN), tick("y", 3)], "warning rows-garbled lost-its-place"),
    "though Enter still may": ([*DIFF, key(DOWN), tick(4), ENTER, tick(5, 3)], ""),
    "an arrow has moved it before": ([*DIFF, key(DOWN), tick(4, 4), key(DOWN), tick(5, 5, 4)], ""),
    "progress lines, one after another": (["Counting 1%\r", "Counting 9%, done\r\n", lines(A), "Writing 1%\r", "Writing 9%, done\r\n"], ""),
    "a paste wraps": (["$ ", key(WRAPPED), WRAPPED], ""),
    "a line feed alone": ([KEYS_ARE_RECORDED, *DIFF, "\r\n"], ""),
    "the cursor stays, and its line moves up": ([lines(A, "", B), up(2) + lines(B, "")], ""),
    "it has rested only once, and elsewhere in the row": ([DIFF[0] + "\x1b[5G", tick(2, 3) + "\x1b[20G"], ""),
    "a letter ends the line": ([lines(A) + "> ", key("a"), UP + "\x1b[2B\r"], ""),
    "two new lines above, and no Enter": ([KEYS_ARE_RECORDED, lines("", "", B), "\x1b[3A" + lines(C, D, "", "")], "warning rows-garbled lost-its-place"),
    "one new line above, with no keys": ([lines("", B), "\x1b[2A" + lines(C, "", "")], "warning rows-garbled lost-its-place"),
    "the cursor is parked after the update": ([*TYPING, key("b"), synchronized(LINE + "> ab\r\n\r\n" + UP + "\x1b[5G"), UP], ""),
    "a whole region is drawn, and the cursor goes on": ([*REGION, up(1) + BOX + DOWN], "warning rows-garbled lost-its-place"),
    "the cursor waits below the end of a prompt": ([lines(A, "x"), up(1) + "Name:\r\nab\x1b[7G"], "warning rows-garbled lost-its-place"),
    "within a longer line, that is chance": ([lines(A, "x"), up(1) + "Name:\r\nA longer line\x1b[7G"], ""),
    "and so it is two rows below": ([lines(A, "x"), up(1) + "Name:\r\n\r\n\x1b[7G"], ""),
    "or with no move up": ([lines(A), "Name:\r\n      "], ""),
    "a letter is typed, and the move back up is missing": ([*TYPING, key("b"), "b\r\n\x1b[5G"], "warning rows-garbled lost-its-place"),
    "a slip in an update is one with the fault that it caused": ([lines(A, B, C), synchronized("\x1b[3A\rAll is done\r\x1b[4B"), "x"], "error rows-garbled tail"),
}  # fmt: skip

COMMANDS = {
    "a prompt that shows the folder": ([*shell("cd x; tool"), HIDE, lines(A), "~/demo/x$ "], "error modes-left-on cursor-hidden"),
    "output that ends in a dollar": ([*shell(), HIDE, lines(A), "Price in $ "], ""),
    "a prompt after unfinished output": ([*shell(), HIDE + "Wait", "~/demo$ ", *shell()[1:], "\x1b[?1004h" + lines(A), "~/demo$ "], "error modes-left-on cursor-hidden; error modes-left-on focus-reports"),
    "an arrow for a prompt": ([*shell(prompt="➜  demo "), HIDE, lines(A), "➜  demo "], "error modes-left-on cursor-hidden"),
    "a line feed for Enter": (["~/demo$ ", key("tool\n"), "tool\r\n", HIDE, lines(A), "~/demo$ "], "error modes-left-on cursor-hidden"),
    "withheld keys": (["~/demo$ ", Input(withheld=True), "tool\r\n", HIDE, lines(A), "~/demo$ "], "error modes-left-on cursor-hidden"),
    "no keys": (["~/demo$ ", "tool", "\r\n", HIDE, lines(A), "~/demo$ "], "error modes-left-on cursor-hidden"),
    "a completion list is no command": (["~/demo$ ", key("t\t"), "t\r\n", HIDE, lines(A), "~/demo$ "], ""),
    "a program's own prompt, with more below": (["> ", key("go\r"), "go\r\n", HIDE, BOX.replace("type here", "") + UP + "\x1b[3G"], ""),
    "a first prompt on the alternate screen": (["\x1b[?1049h", *shell(), HIDE, lines(A), "~/demo$ "], ""),
    "a job from an odd prompt": (["go ", key("tool\r"), "tool\r\n", Foreground(7, True), HIDE, Foreground(5, False), "go "], "error modes-left-on cursor-hidden"),
    "a shell that ends after its command": ([*shell(), HIDE, "~/demo$ ", key("\x04"), ProcessEnded(0)], "error modes-left-on cursor-hidden"),
    "paste is found on at the prompt": (["\x1b[?2004h", *shell(), "\x1b[?2004l", "\x1b[?2004h", "\x1b[?2004h~/demo$ "], "warning modes-left-on bracketed-paste"),
    "a prompt turns paste on for itself": ([*shell(), lines(A), "\x1b[?2004h~/demo$ "], ""),
    "but does not hide the cursor": ([*shell(), lines(A), HIDE + "~/demo$ "], "error modes-left-on cursor-hidden"),
    "a shell is hung up on at its prompt": (["\x1b[?2004h~/demo$ ", ProcessEnded(signal=1)], ""),
    "a job follows its command line": ([lines(A), *shell(), Foreground(7, True), up(1) + "Menu"], ""),
    "the shell has the terminal at first": ([Foreground(5, False), HIDE, "~/demo$ ", key("a")], ""),
    "a reply comes before the job is noticed": (["go ", key("tool\r"), "tool\r\n", HIDE, REPLY, Foreground(7, True), Foreground(5, False), "go "], "error modes-left-on cursor-hidden"),
    "a command that ends like a prompt": (["~/demo$ ", key("echo $ \r"), "echo $ ", "\r\n", HIDE, lines(A), "~/demo$ "], "error modes-left-on cursor-hidden"),
    "the cursor is parked at an old prompt": ([*shell(), HIDE + lines(A) + "\x1b[1;9H"], ""),
    "a prompt moves down, and sets a mode": (["~/demo$ ", LINE + lines(A) + "~/demo$ \x1b[?1004h", *shell()[1:], lines(B), "~/demo$ "], ""),
    "a command line is drawn whole, with no keys": (["~/demo$ ", LINE + "~/demo$ tool\r\n", HIDE, lines(A), "~/demo$ "], "error modes-left-on cursor-hidden"),
    "typing after a clear is not its output": ([LONG + "~/demo$ ", "c", "\r\n", CLEAR + WIPE, "~/demo$ ", "l"], ""),
    "a first prompt with more below": (["> \r\n? for help" + UP + "\x1b[3G", key("go\r"), "go\r\n\r\n", HIDE, lines(A), "> "], ""),
    "output that ends in another sign": ([*shell(), HIDE, "~/demo has item # "], ""),
    "a shell in a multiplexer marks its prompt": ([*shell("tmux"), ALTERNATE + "\x1b]133;A\x07~/demo$ ", key("a")], ""),
    "an agent marks a message as a prompt": ([HIDE + "\x1b]133;A\x07" + lines("Hello") + "\x1b]133;C\x07Working", ENTER], ""),
    "its second prompt": ([*shell("tmux"), ALTERNATE + "~/demo$ ", key("ls\r"), "ls\r\n", lines(A), "~/demo$ "], ""),
    "a prompt at the top of what a dead program left": ([*shell(), ALTERNATE + lines("", A, B) + "\x1b[H", "~/demo$ "], "error modes-left-on alternate-screen"),
    "a second process is judged by itself": ([HIDE, ProcessEnded(0), ProcessStarted(["b"]), "\x1b[?25h", ProcessEnded(0)], "error modes-left-on cursor-hidden"),
    "paste is left on under a shell that has none": ([*shell(), "\x1b[?2004h", "\x1b[?2004h", "~/demo$ "], "error modes-left-on bracketed-paste"),
    "an update is begun again and again": (["\x1b[?2026h", 0.6, "\x1b[?2026h", 0.5, key("a"), "\x1b[?2026l"], "error modes-left-on synchronized-output"),
}  # fmt: skip

REPAINTS = {
    "flicker": ([step for n in "123" for step in (lines(A), CLEAR + lines(A) + n)], "warning flicker full-repaints"),
    "a slide show": ([CLEAR + text for text in TEXTS], ""),
    "repaints for a drag": ([lines(A), *(step for n in (37, 38, 39) for step in ((n, 8), 0.01, CLEAR + lines(A)))], ""),
    "flicker long after a resize": ([lines(A), (39, 8), 1.0, *[CLEAR + lines(A)] * 3], "warning flicker full-repaints"),
    "a jump": ([LONG, CLEAR + WIPE + LONG], "warning scroll-jump reprinted"),
    "a jump for a key": ([LONG, key("\x0f"), CLEAR + WIPE + LONG], ""),
    "a jump that was asked for": ([LONG, StepStarted("c", "clear"), CLEAR + WIPE + LONG], ""),
    "a jump at the end of a drag": ([LONG, (39, 8), "x", 2.0, CLEAR + WIPE + LONG], ""),
    "no history to jump in": ([lines(A), CLEAR + WIPE + lines(A)], ""),
    "an old width": ([RULE, (50, 8), 1.0, LINE + RULE], "error stale-geometry old-width"),
    "an old width, at two marks": ([RULE, (50, 8), 1.0, LINE + RULE, Mark("a"), Mark("b")], "error stale-geometry old-width"),
    "a paint that was under way": ([RULE, (50, 8), 0.05, LINE + RULE, Mark("a"), LINE + "─" * 50], ""),
    "a bar in inverse": ([f"\x1b[7m{A:40}\x1b[m", (50, 8), 1.0, f"{LINE}\x1b[7m{A:40}\x1b[m"], "error stale-geometry old-width"),
    "a bar in colour": ([f"\x1b[44m{A:40}\x1b[m", (50, 8), 1.0, f"{LINE}\x1b[44m{A:40}\x1b[m"], "error stale-geometry old-width"),
    "text that happens to be that wide": ([f"{A:>40}", (50, 8), 1.0, f"{LINE}{A:>40}"], ""),
    "a ruler in a pager": (["\x1b[?1049h\x1b[?1h" + RULE, (50, 8), 1.0, LINE + RULE], ""),
    "a ruler in an inline pager": (["\x1b[?1h" + lines(*TEXTS, RULE) + ":", (50, 8), 1.0, up(1) + lines(RULE) + ":"], ""),
    "an old width with the keypad on": (["\x1b[?1h" + RULE, (50, 8), 1.0, LINE + RULE], "error stale-geometry old-width"),
    "an old width on the alternate screen": (["\x1b[?1049h" + RULE, (50, 8), 1.0, LINE + RULE], "error stale-geometry old-width"),
    "the next program after a reset": ([RULE, (50, 8), Reset(), RULE, 1.0, LINE + RULE], ""),
    "a paint that was under way, and a slow answer": ([RULE, (50, 8), 0.05, LINE + RULE, 1.0, key("a"), LINE + "─" * 50], ""),
    "a fixed width that happened to fit": ([(60, 8), RULE, (40, 8), LINE + RULE, (50, 8), 1.0, LINE + RULE], ""),
    "a rule that leaves a column free": ([RULE[1:], (50, 8), 1.0, LINE + RULE[1:]], "error stale-geometry old-width"),
    "a panel has a largest width": ([RULE, (30, 8), LINE + RULE[:30], (40, 8), LINE + RULE, (50, 8), 1.0, LINE + RULE], ""),
    "and answers the resize at that width": ([RULE, 1.0, (50, 8), 0.02, LINE + RULE, 1.0, LINE + RULE], ""),
    "a terminal of one row": ([(40, 1)], "error size-degenerate resize"),
}  # fmt: skip

QUERIES = {
    "a file that quotes a reply, long after a query": (["\x1b[c" + A, 2.0, lines("It shows as ^[[?1;2c")], ""),
    "or soon after, for a command": (["\x1b[c" + A, ENTER, lines("It shows as ^[[?1;2c")], ""),
    "a stall": ([lines(A), "\x1b[6n", 1.0, B], "warning query-unanswered stall"),
    "a short wait": ([lines(A), "\x1b[6n", 0.8, B], ""),
    "a cut query": ([lines(A), "\x1b[6", "n", 1.0, B], "warning query-unanswered stall"),
    "a dialog is up": (["Go on? ", "\x1b[6n", 1.0, B], ""),
    "a dialog with a resize to answer": (["Go on? ", (39, 8), "\x1b[6n", 1.0, "\r\n" + B], "warning query-unanswered stall"),
    "a menu with no cursor": ([HIDE + lines(A) + "\x1b[6n", 1.0, B], ""),
    "a hidden cursor alone": ([HIDE + lines(A), "\x1b[6n", 1.0, B], "warning query-unanswered stall"),
    "a new line alone": ([lines(A) + "\x1b[6n", 1.0, B], "warning query-unanswered stall"),
    "the recording only ends": ([lines(A), "\x1b[6n", 2.0], ""),
    "it waits to the end, with keys recorded": ([key("a"), lines(A), "\x1b[6n", 2.0], "warning query-unanswered stall"),
}  # fmt: skip

MARKERS = {
    "a counter in place": ([LINE + f"ROW-{n} is in" for n in range(1, 8)], "error rows-lost erase"),
    "other prose goes too": ([*REGION, up(2) + BOX], "error rows-lost erase"),
    "a marker is cut in two": ([lines(A, "ROW-1 is the first"), up(1) + lines("RO", "W-1 is the first")], ""),
    "a marker is rewritten": ([lines("ROW-1 is the first"), up(1) + lines("Next came ROW-1")], ""),
    "a resize destroys a marker": (["\x1b[8HROW-1\x1b[H", (40, 4)], "error rows-lost resize"),
    "but not on the alternate screen": (["\x1b[?1049h\x1b[8HROW-1\x1b[H", (40, 4)], ""),
    "one of two copies is erased": ([lines("ROW-1", A, "ROW-1"), up(1) + "Bye"], ""),
    "a guessed pager does not excuse a marker": (["\x1b[?1h" + lines("ROW-1") + page(0, 6), key("j"), "\x1b[S"], "error rows-lost scroll"),
    "nor does a guessed clear": ([lines("ROW-1"), *CHAT, ENTER, "\r\n", CLEAR + WIPE + HELLO], "error history-wiped wipe"),
    "a gap": ([lines("ROW-1", "ROW-2", "ROW-3", "ROW-5")], "warning rows-lost gap"),
    "a loss is not a gap too": ([lines("ROW-1", "ROW-2", "ROW-3", "ROW-4"), up(1) + lines("ROW-5")], "error rows-lost erase"),
    "a line that quotes two": ([lines("ROW-1 to ROW-9", "ROW-2", "ROW-3", "ROW-4")], ""),
    "a gap on the alternate screen": (["\x1b[?1049h" + lines("ROW-1", "ROW-2", "ROW-3", "ROW-5")], ""),
    "a copy is blamed once": ([lines("ROW-1", "ROW-2"), (39, 8), lines("ROW-1", "ROW-2")], "warning rows-duplicated no-erase"),
    "prose is redrawn beside markers": ([*REGION, "\x1b[S" + lines("", A)], ""),
    "a marker is only quoted in pieces": ([lines(A, "ROW-1 is the first"), up(1) + lines("Seen: ROW 1")], "error rows-lost erase"),
    "markers are not guessed beside the given ones": ([lines("LOG-01", "LOG-02", "LOG-03"), Mark("m"), lines("LOG-03")], ""),
    "a marker line is no status, though it was redrawn": ([lines(A, "ROW-1 a") + BOX, up(2) + lines("ROW-1 a") + BOX, up(1) + lines("ROW-1 a") + BOX], "error rows-duplicated short-erase"),
    "a marker moves to the middle of a line": ([lines(A, "ROW-1"), up(1) + lines("Next came ROW-1")], ""),
}  # fmt: skip

CASES = LOSSES | EXCUSES | STALE_COPIES | GARBLING | SLIPS | COMMANDS | REPAINTS | QUERIES


def found(steps, **options):
    findings = Run(recording(*steps)).audit(**options).findings
    return "; ".join(f"{each.severity} {each.rule} {each.kind}" for each in findings)


@pytest.mark.parametrize("name", CASES)
def test_a_case(name):
    steps, expected = CASES[name]
    assert found(steps) == expected


@pytest.mark.parametrize("name", MARKERS)
def test_a_case_with_markers(name):
    steps, expected = MARKERS[name]
    assert found(steps, marker=r"ROW-\d+") == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (lines(A, B) + "\x1b[S", "error rows-lost scroll"),
        (lines(A, B, C) + "\x1b[2;3r\x1b[3H\n", ""),
        (lines(A) + BOX + CLEAR + BOX, ""),
        (LONG + WIPE, "warning history-wiped wipe"),
        ("Fetching the timetable\rAll is done", "warning rows-garbled tail"),
        ("⠋ " + "Working on " * 5 + LINE + "⠙ " + "Working on " * 5, "warning rows-left-behind short-erase"),
    ],
)  # fmt: skip
def test_with_no_times_only_what_cannot_be_meant_is_an_error(output, expected):
    assert found([0.0, output, 0.0]) == expected


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("a finished line is erased", "took 2 rows down to the cursor; this erase went up 2, and needed to go up 1."),
        ("and something else is put there", "The program may have meant to remove them."),
        ("a prompt erases plain output", "not print again. The program may have meant to remove them."),
        ("a region takes the blank row above it", "took a blank row or a border of the transcript. It went up 2 rows, and needed to go up 1."),
        ("a region's top row stays", "this erase went up 0, and needed to go up 1."),
        ("a clear keeps a region and drops one line", "which the program did not print again."),
        ("a spinner one row low", "It drew the line 1 row below its place."),
        ("all again after a resize", "It erased nothing first."),
        ("one line out of reach", "The old copy begins 1 row above the screen, where no erase can reach."),
        ("a counter in place", "With its repeats that makes 6 lines."),
        ("a stall", "cannot prove that no reply was sent."),
    ],
)  # fmt: skip
def test_an_explanation_ends_with_its_mechanism(name, sentence):
    steps, _ = (CASES | MARKERS)[name]
    (finding,) = Run(recording(*steps)).audit(r"ROW-\d+").findings
    assert finding.explanation.endswith(sentence)


@pytest.mark.parametrize(
    ("rule", "idle", "busy"),
    [
        ("flicker", [], [A]),
        ("scroll-jump", [A], [LONG]),
        ("modes-left-on", [A], [A, ProcessEnded(0)]),
        ("reply-leaked", [A], ["\x1b[c" + A]),
        ("query-unanswered", [A], ["\x1b[c" + A]),
        ("size-degenerate", [A], [A, (39, 8)]),
        ("stale-geometry", [RULE, (50, 8)], [RULE, (50, 8), LINE + "─" * 50]),
        ("rows-out-of-order", [lines("ROW-1")], [lines("ROW-1", "ROW-2")]),
        ("rows-out-of-order", ["\x1b[?1049h" + lines("ROW-1", "ROW-2")], [lines("ROW-1", "ROW-2")]),
    ],
)
def test_a_rule_passes_only_what_it_could_judge(rule, idle, busy):
    def outcome(steps):
        checks = Run(recording(*steps)).audit(r"ROW-\d+").checks
        return next(check.outcome for check in checks if check.rule == rule)

    assert (outcome(idle), outcome(busy)) == ("not-applicable", "pass")


@pytest.mark.parametrize(
    ("prefix", "options", "guessed"),
    [("ROW-0", {}, True), ("ROW00", {}, True), ("ROW0", {}, False), ("ROW-0", {"guess_markers": False}, False)],
)  # fmt: skip
def test_markers_are_guessed_from_a_padded_number(prefix, options, guessed):
    steps = [lines(*(f"{prefix}{n} is in" for n in (1, 2, 3, 4))), Mark("m"), "\x1b[S"]
    (finding,) = Run(recording(*steps)).audit(**options).findings
    assert (finding.markers_guessed, bool(finding.markers)) == (guessed, guessed)


def test_doubled_markers_fail_each_state_while_they_stand_twice():
    rows = lines("ROW-1", "ROW-2")
    steps = [rows, Mark("once"), rows, Mark("twice"), Mark("still"), key("\x0c"), CLEAR + rows]
    audit = Run(recording(*steps)).audit(r"ROW-\d+")
    outcomes = [check.outcome for check in audit.checks if check.rule == "rows-duplicated"]
    assert outcomes == ["pass", "fail", "fail", "pass"]
    assert [(count.distinct, count.duplicated) for count in audit.counts] == [
        (2, 0),
        (2, 2),
        (2, 2),
        (2, 0),
    ]


@pytest.mark.parametrize(
    ("steps", "skipped"),
    [
        ([*PAGER, key("j"), LINE + ":", key("j"), "\x1b[S"], "1 repaint, where a pager or an editor turned its page"),
        ([lines(A) + "> type here", CLEAR + "> type here"], "1 repaint, where the program began a new screen"),
        ([CLEAR + lines(A) + BOX, 2.0, CLEAR + lines(B) + BOX], ""),
    ],
)  # fmt: skip
def test_a_check_counts_the_repaints_that_it_excused(steps, skipped):
    checks = Run(recording(*steps)).audit().checks
    assert "".join(next(each for each in checks if each.rule == "rows-lost").skipped) == skipped


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([LONG + BOX, CLEAR + WIPE + BOX], {"sequence": "CSI 3 J"}),
        ([RULE, (50, 8), 1.0, LINE + RULE, LINE + RULE], {"seq": 3, "lines": [RULE]}),
        ([f"{RULE}\r\n|{A:38}|", (50, 8), 1.0, f"{up(1)}{RULE}\r\n|{A:38}|", f"{up(1)}{RULE}"], {"lines": [f"|{A:38}|"]}),
        ([lines("ROW-1", "ROW-2", "ROW-3"), lines("ROW-5"), lines("ROW-6")], {"seq": 2, "party": "unknown"}),
        ([lines(A, B, WRAPPED), up(2) + lines(WRAPPED), (60, 8), ENTER, up(2) + lines(WRAPPED)], {"rule": "rows-lost", "resize_seq": 3}),
        ([lines(A, B) + RULE + "\r\nx", (30, 8), ENTER, up(1) + RULE + "\r\nx"], {"rule": "rows-left-behind", "resize_seq": 2}),
        ([lines(A, B), (2, 8), (40, 8), lines(A, B)], {"party": "host"}),
    ],
)  # fmt: skip
def test_a_findings_details(steps, expected):
    finding = Run(recording(*steps)).audit(r"ROW-\d+", ignore=["size-degenerate"]).findings[0]
    assert {name: getattr(finding, name) for name in expected} == expected


def test_guessed_markers_that_stand_twice_or_out_of_order_are_only_counted():
    steps = [
        lines("ROW-01", "ROW-02", "ROW-03", "ROW-01"),
        Mark("twice"),
        key("\x0c"),
        CLEAR + "ROW-02",
    ]
    audit = Run(recording(*steps)).audit()
    checks = {check.rule: check for check in audit.checks if check.state == "twice"}
    assert [(count.distinct, count.duplicated) for count in audit.counts] == [(3, 1), (1, 0)]
    assert checks["rows-duplicated"].outcome == "pass"
    assert "once" not in checks["rows-duplicated"].reason
    assert checks["rows-out-of-order"].outcome == "not-applicable"


def test_markers_that_are_guessed_late_are_counted_from_the_start():
    steps = [lines("ROW-01", *TEXTS, *TEXTS), Mark("m"), lines("ROW-02", "ROW-03", "ROW-04")]
    assert Run(recording(*steps)).audit().counts[-1].distinct == 4


@pytest.mark.parametrize(
    ("spinner", "is_blamed"),
    [("⠋ Working " + "東" * 16, True), ("⠋ Working " + "東" * 40, False), ("⠋ " + WRAPPED, False)],
)
def test_a_wide_character_is_named_only_if_it_made_the_row_wrap(spinner, is_blamed):
    steps = [lines(A) + spinner, LINE + spinner.replace("⠋", "⠙")]
    assert ("U+6771" in Run(recording(*steps)).audit().findings[0].explanation) == is_blamed


ROWS = lines(*(f"ROW-{n} is in" for n in range(1, 13)))


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([ROWS, (8, 8)], ""),
        ([ROWS, CLEAR + WIPE + ROWS.replace(" ", "\r\n")], ""),
        ([ROWS, CLEAR + WIPE + lines("ROW-12 is in")], "error history-wiped wipe"),
    ],
    ids=["rewrapped", "printed again", "wiped"],
)
def test_rows_that_the_history_limit_took_are_not_the_programs_fault(steps, expected):
    findings = Run(recording(*steps, scrollback=2)).audit(r"ROW-\d+").findings
    assert "; ".join(f"{each.severity} {each.rule} {each.kind}" for each in findings) == expected

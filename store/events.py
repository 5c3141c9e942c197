"""The facts that a log holds. Nothing here can be worked out from other events.

These are plain frozen classes, so that the recorder reaches its child without importing pydantic.
`payloads` has pydantic check them wherever they come from outside, and derives their schema.
"""

import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, get_args

from ..base.errors import PtyscopeError
from ..base.keys import without_text
from ..base.terminal_queries import is_harmless_reply

PAYLOAD_VERSION = 1
LARGEST_SIDE = 4096
LONGEST_HISTORY = 10_000_000
LATEST_MICROS = 10**17
FRAME_GAP_MICROS = 50_000
DEFAULT_UNICODE = "11"

Promise = Literal["observations", "screenshots", "window-bounds"]
XtermVersion = Literal["6.0", "6.1"]

_SIDE = {"ge": 0, "le": LARGEST_SIDE}
_COUNT = {"ge": 0, "le": 2**53}


@dataclass(frozen=True, slots=True)
class TerminalOptions:
    """The xterm.js options that change what a replay shows."""

    scrollback: int = field(default=100_000, metadata={"ge": 0, "le": LONGEST_HISTORY})
    unicode: str = DEFAULT_UNICODE
    reflow_cursor_line: bool = False
    scroll_on_erase: bool = False
    convert_eol: bool = False  # a line feed also returns the carriage
    windows_pty: bool = False  # growing adds blank rows, and pulls no history back
    reflow: bool = True
    xterm: XtermVersion = "6.0"  # whose drawing and replies are followed
    kitty_keyboard: bool = False  # it speaks that protocol
    window_reports: bool = False  # it tells its size in cells and pixels
    unicode_stated: bool = False  # someone has said that the terminal had these widths
    size_assumed: bool = False  # the file that was read keeps no size

    def changed(self, **changes: Any) -> "TerminalOptions":
        """As the user has asked."""
        stated = self.unicode_stated or "unicode" in changes
        return replace(self, **{"unicode_stated": stated} | changes)


CONPTY = "ConPTY"
# What `--terminal` chooses from: how each differs from the default.
TERMINALS: dict[str, dict[str, Any]] = {
    "xterm.js": {},
    "vscode": {
        "xterm": "6.1",
        "scroll_on_erase": True,
        "kitty_keyboard": True,
        "window_reports": True,
    },
    "windows": {"windows_pty": True},
}


def xterm_version_in(text: str) -> XtermVersion:
    """Of a version such as "6.1.0-beta.191". An older one draws as 6.0 does."""
    return "6.1" if tuple(map(int, re.findall(r"\d{1,9}", text)[:2])) >= (6, 1) else "6.0"


@dataclass(frozen=True, slots=True)
class LabPlan:
    """What the lab set out to do, and the thresholds that its rules are judged by."""

    scenario: str = ""
    mode: str | None = None
    scripted: bool = False
    window: bool = False
    states: tuple[str, ...] = ()
    marker_pattern: str | None = None
    quiet_ms: int = 750
    settle_timeout_ms: int = 10_000
    resize_lag_ms: int = 1000
    grid_tolerance_px: float = 2
    settings: dict[str, Any] = field(default_factory=dict[str, Any])
    host: str | None = None
    abilities: tuple[str, ...] | None = None  # what the host can do, and what evidence it gives
    # Set if the host has an emulator of its own, such as tmux: the columns and rows that it keeps.
    host_keeps: tuple[int, int] | None = None
    # To make the run again: the scenario as its file has it, and the other arguments of `lab`.
    written: dict[str, Any] = field(default_factory=dict[str, Any])
    arguments: tuple[str, ...] = ()

    def promises(self, evidence: Promise) -> bool:
        """In a run that lists no abilities, a window promised all three."""
        return self.window if self.abilities is None else evidence in self.abilities


@dataclass(frozen=True, slots=True)
class Origin:
    """Of a file that was made from a run: what it takes to give that run's verdict."""

    marker: str | None = None  # as `--marker` gave it
    # The rules that would judge the file otherwise, each with its gravest outcome in the run.
    outcomes: dict[str, Literal["pass", "warn", "fail"]] = field(
        default_factory=dict[str, Literal["pass", "warn", "fail"]]
    )


@dataclass(frozen=True, slots=True)
class RunStarted:
    """The first event of every run."""

    kind: ClassVar[str] = "run-started"
    columns: int = field(metadata=_SIDE)
    rows: int = field(metadata=_SIDE)
    pixel_width: int = 0
    pixel_height: int = 0
    started_at: str | None = None
    source: str = "import"
    options: TerminalOptions = field(default_factory=TerminalOptions)
    command: str | None = None
    title: str | None = None
    provider: str | None = None
    provider_version: str | None = None
    environment: dict[str, str] = field(default_factory=dict[str, str])
    lab: LabPlan | None = None
    linked_run: str | None = None
    header: dict[str, Any] = field(default_factory=dict[str, Any])
    origin: Origin | None = None
    system: str | None = None  # on which it was recorded, such as "Linux 6.1.0 x86_64"
    between: str | None = None  # what drew the program's output anew before it was recorded

    @property
    def marker(self) -> str | None:
        """The pattern of its marker lines, if the lab or whoever made the file has given one."""
        return (
            (self.origin and self.origin.marker) or (self.lab and self.lab.marker_pattern) or None
        )

    def by_way_of(self, between: str | None) -> "RunStarted":
        """A host on Windows sets up its terminal for ConPTY, and so do we."""
        options = replace(self.options, windows_pty=self.options.windows_pty or between == CONPTY)
        return replace(self, between=between, options=options)

    def as_replayed_with(self, options: TerminalOptions) -> TerminalOptions:
        """The options for a file that is made from this run, and will not show where it came from."""
        return replace(options, unicode_stated=self.knows_its_widths(options))

    def knows_its_widths(self, options: TerminalOptions) -> bool:
        """A recording from a user's terminal does not say how wide that drew an emoji."""
        has_our_terminal = self.source in ("lab", "session", "probe", "joined")
        return has_our_terminal or options.unicode_stated or options.unicode != DEFAULT_UNICODE


@dataclass(frozen=True, slots=True)
class ProcessStarted:
    kind: ClassVar[str] = "process-started"
    command: tuple[str, ...] = ()
    pid: int | None = None


@dataclass(frozen=True, slots=True)
class Output:
    """Bytes that the program wrote."""

    kind: ClassVar[str] = "output"
    data: bytes


@dataclass(frozen=True, slots=True)
class Input:
    """Bytes sent to the program. If `withheld`, a * stands for each text, or there are no bytes."""

    kind: ClassVar[str] = "input"
    data: bytes = b""
    source: Literal["user", "script", "terminal"] = "user"
    withheld: bool = False

    def without_text(self) -> "Input":
        """With nothing that was typed or pasted, and no reply that may hold the clipboard."""
        if self.source == "terminal":
            return self if is_harmless_reply(self.data) else Input(b"", self.source, withheld=True)
        keys = without_text(self.data)
        # A key's release leaves nothing, and must not pass for a key that is unknown.
        return self if keys == self.data else Input(keys, self.source, withheld=bool(keys))


@dataclass(frozen=True, slots=True)
class InputGiven:
    """The lab gave a key, a text or a paste to the page. `data` is what xterm.js makes of it."""

    kind: ClassVar[str] = "input-given"
    data: bytes
    how: Literal["key", "text", "paste"] = "text"
    key: str | None = None  # its name, such as "shift+enter"


@dataclass(frozen=True, slots=True)
class Resize:
    """The PTY's new size."""

    kind: ClassVar[str] = "resize"
    columns: int = field(metadata=_SIDE)
    rows: int = field(metadata=_SIDE)
    pixel_width: int = 0
    pixel_height: int = 0
    overtakes: int = field(default=0, metadata=_COUNT)  # in a probe's log: writes not yet parsed


@dataclass(frozen=True, slots=True)
class Reset:
    """The host cleared its terminal."""

    kind: ClassVar[str] = "reset"
    keeps_cursor_row: bool = False  # as xterm.js's `clear()` does, which leaves the modes too
    overtakes: int = field(default=0, metadata=_COUNT)


@dataclass(frozen=True, slots=True)
class OptionsChanged:
    """The host changed its terminal's options. Those that are null stay as they were."""

    kind: ClassVar[str] = "options-changed"
    scrollback: int | None = field(default=None, metadata={"ge": 0, "le": LONGEST_HISTORY})
    unicode: str | None = None
    reflow_cursor_line: bool | None = None
    scroll_on_erase: bool | None = None
    convert_eol: bool | None = None
    windows_pty: bool | None = None
    reflow: bool | None = None
    kitty_keyboard: bool | None = None
    window_reports: bool | None = None


@dataclass(frozen=True, slots=True)
class RendererInfo:
    """What draws the terminal, as far as that can be known. It comes again when it changes."""

    kind: ClassVar[str] = "renderer-info"
    xterm_version: str | None = None
    renderer: str | None = None  # dom, canvas or webgl
    options: dict[str, Any] = field(default_factory=dict[str, Any])  # by xterm.js's names
    unmodelled: str | None = None  # what it does that the projection cannot


@dataclass(frozen=True, slots=True)
class RendererAttached:
    """A two-sided run follows a new, empty terminal from here on. The other events are the PTY's."""

    kind: ClassVar[str] = "renderer-attached"
    columns: int = field(metadata=_SIDE)
    rows: int = field(metadata=_SIDE)
    options: TerminalOptions = field(default_factory=TerminalOptions)


@dataclass(frozen=True, slots=True)
class RendererOutput:
    """Bytes that the host gave to its renderer."""

    kind: ClassVar[str] = "renderer-output"
    data: bytes


@dataclass(frozen=True, slots=True)
class RendererResize:
    """The renderer's new size."""

    kind: ClassVar[str] = "renderer-resize"
    columns: int = field(metadata=_SIDE)
    rows: int = field(metadata=_SIDE)
    overtakes: int = field(default=0, metadata=_COUNT)  # writes that were not yet parsed


@dataclass(frozen=True, slots=True)
class RendererReset:
    """The host cleared its renderer."""

    kind: ClassVar[str] = "renderer-reset"
    keeps_cursor_row: bool = False
    overtakes: int = field(default=0, metadata=_COUNT)


@dataclass(frozen=True, slots=True)
class RendererDetached:
    """Nothing is known of the renderer from here on."""

    kind: ClassVar[str] = "renderer-detached"


@dataclass(frozen=True, slots=True)
class Foreground:
    """Another process group has the PTY. This tells where a program ends inside a shell."""

    kind: ClassVar[str] = "foreground"
    group: int
    is_a_job: bool  # false if it is the recorded program's own


@dataclass(frozen=True, slots=True)
class LineDiscipline:
    """The PTY's settings have changed. Stored runs may hold these; no recorder writes them."""

    kind: ClassVar[str] = "line-discipline"
    echo: bool = True
    canonical: bool = True
    onlcr: bool = True  # a line feed in the output gets a carriage return


@dataclass(frozen=True, slots=True)
class Window:
    """The native window's bounds and state."""

    kind: ClassVar[str] = "window"
    left: int
    top: int
    width: int
    height: int
    state: str = "normal"


@dataclass(frozen=True, slots=True)
class Screenshot:
    """A PNG image of the `window`, the terminal's `card`, or the card once it was `redrawn`."""

    kind: ClassVar[str] = "screenshot"
    data: bytes
    state: str
    target: str = "window"
    observed_seq: int | None = None  # the observation that was made just before


@dataclass(frozen=True, slots=True)
class Rectangle:
    """In CSS pixels."""

    width: float
    height: float
    x: float = 0
    y: float = 0


@dataclass(frozen=True, slots=True)
class FirstLoad:
    """An app's terminal as its page opened, before the lab had resized anything."""

    kind: ClassVar[str] = "first-load"
    columns: int = field(metadata=_SIDE)
    rows: int = field(metadata=_SIDE)
    pty_columns: int = field(metadata=_SIDE)
    pty_rows: int = field(metadata=_SIDE)
    screen: Rectangle | None = None
    cell: Rectangle | None = None
    container: Rectangle | None = None


@dataclass(frozen=True, slots=True)
class HiddenRow:
    """Most of a row's text is behind an element of the page."""

    row: int = field(metadata=_SIDE)
    by: str  # the element's tag, id and classes


@dataclass(frozen=True, slots=True)
class Observation:
    """What a real renderer showed once it had parsed the events up to `parsed_seq`."""

    kind: ClassVar[str] = "observation"
    parsed_seq: int = field(metadata=_COUNT)
    columns: int = field(metadata=_SIDE)
    rows: int = field(metadata=_SIDE)
    parser_rows: tuple[str, ...]  # the viewport's rows in the renderer's buffer
    dom_rows: tuple[str, ...] | None = None  # as drawn; null if they cannot be read
    buffer: Literal["normal", "alternate"] = "normal"
    history_rows: int | None = None
    scrolled_back: int = field(default=0, metadata=_COUNT)  # rows between viewport and screen
    cursor_x: int = 0
    cursor_y: int = 0
    visible: bool = True
    screen: Rectangle | None = None
    cell: Rectangle | None = None
    card: Rectangle | None = None
    shell: Rectangle | None = None
    viewport: Rectangle | None = None
    pixel_ratio: float = 1
    fits: int = 0
    resizes: int = 0
    container: Rectangle | None = None  # the room that the terminal has, within all padding
    covers: tuple[Rectangle, ...] = ()  # what the page draws over the screen
    scrolls: int | None = None  # how often the user has done something that may move the viewport
    hidden_rows: tuple[HiddenRow, ...] | None = None  # null if that was not looked for


@dataclass(frozen=True, slots=True)
class StepStarted:
    """One action of the lab begins. `name` is the state that it leads to."""

    kind: ClassVar[str] = "step-started"
    name: str
    action: str
    resizes: bool = False
    expects_new_width: bool = False
    settles: bool = True  # the rows are meant to come to rest
    looks_back: bool = False  # if there is history, two states that show it follow
    input: str | None = None  # the text submitted last
    marker: str | None = None  # what ends the response to it


@dataclass(frozen=True, slots=True)
class StepEnded:
    """The action is done; settling follows, and ends in a mark of the same name."""

    kind: ClassVar[str] = "step-ended"
    name: str
    error: str | None = None


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """The shape of a request to the scripted model, without its text."""

    kind: ClassVar[str] = "model-request"
    method: str
    path: str
    taken_for: str  # turn, repeat, unscripted, side or refused
    protocol: str | None = None
    stream: bool = False
    messages: int = field(default=0, metadata=_COUNT)
    tools: tuple[str, ...] = ()  # their names
    keys: tuple[str, ...] = ()  # of the body


@dataclass(frozen=True, slots=True)
class Message:
    """What the scripted model has said between a prompt or a tool's result and its next stop."""

    text: str
    status: Literal["streaming", "finished", "interrupted"] = "finished"


@dataclass(frozen=True, slots=True)
class DocumentSent:
    """A reference for the next mark: all that the model has sent in this conversation."""

    kind: ClassVar[str] = "document-sent"
    messages: tuple[Message, ...]
    may_be_covered: bool = False  # by a dialog


@dataclass(frozen=True, slots=True)
class TwinShown:
    """A reference for the next mark: what the same steps led to in a roomy terminal."""

    kind: ClassVar[str] = "twin-shown"
    lines: tuple[str, ...]  # history and screen
    erased: tuple[str, ...] = ()  # what it had shown before, and has taken away or replaced


@dataclass(frozen=True, slots=True)
class Expected:
    """What a scenario's step asks of the next mark."""

    kind: ClassVar[str] = "expected"
    texts: tuple[str, ...] = ()  # that must stand
    not_texts: tuple[str, ...] = ()  # that must not
    snapshot: str | None = None  # the screen with its styles
    masks: tuple[str, ...] = ()  # patterns that the snapshot leaves out
    missed_wait: str | None = None  # a pattern that the step has waited for in vain


@dataclass(frozen=True, slots=True)
class Redraw:
    """The terminal is about to be made one column wider and put back, or that is `done`."""

    kind: ClassVar[str] = "redraw"
    done: bool = False


@dataclass(frozen=True, slots=True)
class Mark:
    """A name for this moment."""

    kind: ClassVar[str] = "mark"
    name: str


@dataclass(frozen=True, slots=True)
class ProcessEnded:
    kind: ClassVar[str] = "process-ended"
    exit_code: int | None = None
    signal: int | None = None


@dataclass(frozen=True, slots=True)
class RunEnded:
    """The last event of a run that was not interrupted."""

    kind: ClassVar[str] = "run-ended"
    reason: str = "finished"


@dataclass(frozen=True, slots=True)
class Unknown:
    """An asciicast event whose code means nothing here. It is kept, and exported again."""

    kind: ClassVar[str] = "unknown"
    code: str
    value: Any = None


Payload = (
    RunStarted
    | ProcessStarted
    | Output
    | Input
    | InputGiven
    | Resize
    | Reset
    | OptionsChanged
    | RendererInfo
    | RendererAttached
    | RendererOutput
    | RendererResize
    | RendererReset
    | RendererDetached
    | Foreground
    | LineDiscipline
    | Window
    | Screenshot
    | FirstLoad
    | Observation
    | StepStarted
    | StepEnded
    | ModelRequest
    | DocumentSent
    | TwinShown
    | Expected
    | Redraw
    | Mark
    | ProcessEnded
    | RunEnded
    | Unknown
)
PAYLOADS: dict[str, type[Payload]] = {payload.kind: payload for payload in get_args(Payload)}


class Event(NamedTuple):
    seq: int
    micros: int  # since the run began
    payload: Payload

    @property
    def seconds(self) -> float:
        return self.micros / 1e6


def split_payload(payload: Payload) -> tuple[dict[str, Any], bytes | None]:
    """A payload's JSON fields, and its bytes if it has any."""
    if isinstance(payload, Output):
        return {}, payload.data
    fields = asdict(payload)
    return fields, fields.pop("data", None)


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,12})\s*(?:[xX×]\s*([0-9]{1,12})\s*)?", text)
    if not match or not match[2]:
        problem = "has no row count" if match else "is not a size"
        raise PtyscopeError(f'"{text[:40]}" {problem} (expected COLUMNSxROWS, such as 80x24)')
    return checked_size(int(match[1]), int(match[2]))


def checked_size(columns: int, rows: int) -> tuple[int, int]:
    if not (0 <= columns <= LARGEST_SIDE and 0 <= rows <= LARGEST_SIDE):
        raise PtyscopeError(
            f"{columns}x{rows} is outside the terminal size limit of {LARGEST_SIDE} columns or rows"
        )
    return columns, rows

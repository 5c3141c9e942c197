import json
import tracemalloc
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptyscope.projection import checkpoints
from ptyscope.projection.replay import Replay, new_terminal
from ptyscope.projection.terminal import Options, Terminal, controls, snapshot, tokens
from ptyscope.projection.terminal.printing import print_text
from support import recording
from support.generated import ODD, generate, views

FRAGMENTS = [*"\x1b\x1b\x1b[[[]P_;;:?19 mHJKLMbr@h\\\r\n\x07\x18東\u0301\ufeff\x9b\x9c", *ODD]
FRAGMENTS += ["\x1b[?7l", "\x1b[4h", "\x1b[?1049h", "\x1b[?6h", "\x1b[2;3r", "\x1b[99b", "word"]
noise = st.lists(
    st.sampled_from(FRAGMENTS).map(str.encode) | st.binary(max_size=3), max_size=60
).map(b"".join)
sizes = st.tuples(st.integers(0, 12), st.integers(0, 6))
seeds = st.integers(0, 10**9)


def cut(data, cuts):
    return [data[a:b] for a, b in pairwise([0, *sorted(at % (len(data) + 1) for at in cuts), None])]


@settings(max_examples=400)
@given(sizes, st.lists(noise | sizes), st.integers(0, 4), st.booleans(), st.booleans())
def test_no_bytes_make_it_raise(size, steps, scrollback, cursor_line, on_erase):
    terminal = Terminal(*size, Options(scrollback, "11", cursor_line, on_erase))
    for step in steps:
        terminal.feed(step) if isinstance(step, bytes) else terminal.resize(*step)
    view = terminal.view(styles=True)
    assert len(view.screen) == view.rows > view.cursor.y >= 0
    assert len(view.history) <= scrollback


@settings(max_examples=400)
@given(
    noise
    | seeds.map(lambda seed: "".join(s for s in generate(seed)[2] if type(s) is str).encode()),
    st.lists(st.integers(0, 10**4)),
)
@pytest.mark.slow
def test_splitting_the_bytes_anywhere_changes_nothing(data, cuts):
    def shown(parts):
        terminal = Terminal(9, 4)
        return b"".join(map(terminal.feed, parts)), terminal.view(styles=True)

    assert shown(cut(data, cuts)) == shown([data]) == shown(cut(data, range(len(data))))


@given(seeds, st.integers(0, 10**4))
def test_resuming_from_a_checkpoint_equals_replaying_from_the_start(seed, at):
    size, options, steps = generate(seed)
    halves = [half for s in steps for half in ([s] if type(s) is tuple else cut(s.encode(), [at]))]
    run = recording(*halves, size=size, scrollback=options.scrollback, unicode=options.unicode)
    events = list(run.events())
    whole = Replay.of(run)
    whole.play(events[: at % len(events)])
    saved = checkpoints.Checkpointer(whole, print).save()
    resumed = checkpoints.resume(saved.state, lambda _: saved.blocks)
    for replay in (whole, resumed):
        replay.play(events[at % len(events) :])
    assert resumed.terminal.view(styles=True) == whole.terminal.view(styles=True)
    assert json.dumps(snapshot.save(resumed.terminal)) == json.dumps(snapshot.save(whole.terminal))


class Plain(Terminal):
    """Every token through the table of handlers, with none of the hot loop's short cuts."""

    def feed(self, data):
        pieces, _ = self.stream.read(data)
        for index, piece in enumerate(pieces):
            if piece and index % 2:
                controls.execute(self.machine, tokens.parse(piece))
                self.machine.mid_text &= piece == "\ufeff"
            elif piece:
                print_text(self.machine, piece)
                self.machine.mid_text = True


@given(seeds)
def test_the_hot_loop_equals_the_table_of_handlers(seed):
    size, options, steps = generate(seed)
    fast = new_terminal(*size, options)
    assert views(fast, steps)[0] == views(Plain(*size, fast.machine.options), steps)[0]


def peak_memory(terminal, chunks):
    tracemalloc.start()
    for chunk in chunks:
        terminal.feed(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("opening", ["\x1b]0;", "\x1bP$q", "\x1b_", "\x1b[", "\x1b[ ", "\x1b("])
def test_an_unterminated_sequence_takes_bounded_memory(opening):
    terminal = Terminal(20, 2)
    filler = b" " if opening == "\x1b(" else b"1"
    assert peak_memory(terminal, [opening.encode(), *[filler * 100_000] * 100]) < 3_000_000
    terminal.feed(b"\x18after")
    assert terminal.view().text == "after\n"


@pytest.mark.parametrize("final", [*"@ABCDEFGILMPSTXZ`abde", " @", " A", "'}", "'~"])
@pytest.mark.parametrize("mode", ["", "\x1b[4h", "\x1b[?7l"])
def test_a_huge_count_takes_bounded_memory(mode, final):
    terminal = Terminal(20, 4, Options(scrollback=100))
    assert peak_memory(terminal, [f"{mode}東\x1b[{'9' * 30}{final}".encode()]) < 500_000


def test_a_huge_repeat_ends_where_the_whole_count_would():
    terminal = Terminal(7, 2, Options(scrollback=3))
    terminal.feed(b"x\x1b[2147483647b")
    assert terminal.view().lines == ["x" * (4 * 7 + 2**31 % 7)]


def test_pens_that_no_cell_uses_are_forgotten():
    terminal = Terminal(4, 1)
    terminal.feed(b"\x1b[32mk")
    terminal.feed(b"".join(b"\x1b[2G\x1b[38;2;0;%d;%dmx" % divmod(n, 256) for n in range(60_000)))
    assert len(terminal.machine.pens.by_key) < 15_000
    spans = terminal.view(styles=True).screen[0].spans
    assert [span.style.foreground for span in spans] == [2, f"#{59_999:06x}"]

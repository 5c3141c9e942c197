import pytest

from ptyscope.projection.terminal import Options, Style, Terminal


def run(*steps, size=(6, 3), **options):
    terminal = Terminal(*size, Options(**options))
    for step in steps:
        if isinstance(step, tuple):
            terminal.resize(*step)
        else:
            terminal.feed(step.encode() if isinstance(step, str) else step)
    return terminal


def texts(terminal):
    return [row.text for row in terminal.history], [row.text for row in terminal.screen]


def test_narrowing_rewraps_history_and_keeps_wide_characters_whole():
    terminal = run("abc東x\r\n\r\n", (4, 2), size=(6, 2))
    assert [row[:2] for row in terminal.history] == [("abc", False), ("東x", True)]
    assert terminal.view().lines[0] == "abc東x"


@pytest.mark.parametrize(
    ("steps", "history", "screen"),
    [
        (["a\r\nb\r\nc\r\nd"], ["a"], ["b", "c", "d"]),
        (["a\r\nb\r\nc\x1b[S"], [], ["b", "c", ""]),
        (["a\r\nb\r\nc\x1b[1;2r\x1b[2H\n"], ["a"], ["b", "", "c"]),
        (["a\r\nb\r\nc\x1b[2;3r\x1b[3H\n"], [], ["a", "c", ""]),
        (["a\r\nb\r\nc\r\nd\x1b[2J"], ["a"], ["", "", ""]),
        (["a\r\nb\r\nc\r\nd\x1b[3J"], [], ["b", "c", "d"]),
        (["a\r\nb\r\nc\r\nd\x1b[?1049h\x1b[Hx"], [], ["x", "", ""]),
        (["a\x1b[?1049hx\x1b[?1049lb"], [], ["ab", "", ""]),
        (["a\r\nb\r\nc\x1b[H", (6, 2)], [], ["a", "b"]),
        (["a\r\nb\r\nc\r\nd", (6, 4)], [], ["a", "b", "c", "d"]),
        (["abcdef", (3, 3), (6, 3)], [], ["abc", "", ""]),
        (["\x1b[?1049habcdef", (3, 3), (6, 3)], [], ["abcdef", "", ""]),
        (["東京\x1b[2Gx"], [], [" x京", "", ""]),
        (["e\u0301x\x1b[2Gy"], [], ["e\u0301y", "", ""]),
        ([b"\xe2\x94", b"\x80\xff"], [], ["─\ufffd", "", ""]),
        (["\x1b(0qx\x1b(Bq"], [], ["─│q", "", ""]),
        (["a\x1b[<u\x1b[>4;2m\x1bP1$qxx\x1b\\\x1b_Gi=1\x1b\\\x1b[3\x18b"], [], ["ab", "", ""]),
    ],
)
def test_rows_end_up_where_xterm_js_puts_them(steps, history, screen):
    assert texts(run(*steps)) == (history, screen)


def test_options_change_the_result():
    assert run("✅").view().cursor.x == 2
    assert run("✅", unicode="6").view().cursor.x == 1
    assert texts(run("a\x1b[2J", scroll_on_erase=True))[0] == ["a"]
    assert texts(run("abcdef", (3, 3), reflow_cursor_line=True))[1][:2] == ["abc", "def"]
    assert texts(run("1\r\n2\r\n3\r\n4\r\n5", scrollback=1))[0] == ["2"]


def test_cells_keep_their_style():
    spans = run("\x1b[1;38;2;1;2;3ma\x1b[0;4:3;44mb").view(styles=True).screen[0].spans
    assert [(span.text, span.style) for span in spans] == [
        ("a", Style(foreground="#010203", bold=True)),
        ("b", Style(background=4, underline=3)),
    ]


@pytest.mark.parametrize(
    ("query", "reply"),
    [
        ("\x1b[c", "\x1b[?1;2c"),
        ("\x1b[>c", "\x1b[>0;276;0c"),
        ("abcdef\x1b[6n", "\x1b[1;7R"),
        ("\x1b[?2026$p", "\x1b[?2026;2$y"),
        ("\x1b[?2027$p", "\x1b[?2027;0$y"),
        ("\x1b]11;?\x07", "\x1b]11;rgb:0000/0000/0000\x1b\\"),
        ("\x1b[?u\x1b[>q\x1b[14t", ""),
    ],
)
def test_queries_get_xterm_js_replies(query, reply):
    assert Terminal(6, 3).feed(query.encode()) == reply.encode()

import json
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from wcwidth import wcswidth

from ptyscope.base.errors import RefusedError
from ptyscope.corpus.detect.rules import RuleBook
from ptyscope.corpus.fixtures.fixture_text import Capture, make_fixture
from ptyscope.corpus.redact.privacy import Identity, find_concerns
from ptyscope.corpus.redact.replacements import Replacement
from ptyscope.projection.terminal import Terminal
from support import cli, write_cast

BOOK = RuleBook()


def made(text, *redact, columns=40, agent="claude", **options):
    replacements = [Replacement.parse(n, pair) for n, pair in enumerate(redact, 1)]
    return make_fixture(Capture(text, "x", columns), agent, BOOK, replacements, **options)


def capture(text, source="detection"):
    Path("capture.json").write_text(json.dumps({"data": {"source": source, "text": text}}))
    return "capture.json"


@pytest.mark.parametrize(
    ("text", "redact", "expected"),
    [
        ("│ alice    x │", "alice=bo", "│ bo       x │"),
        ("│ alice    x │", "alice=<PERSON>", "│ <PERSON> x │"),
        ("alice/src x", "alice=me", "me   /src x"),
        ("東京  |", "東京=Tokyo", "Tokyo |"),
        ("cafe\u0301 |", "café=shop", "shop |"),
        ("in alice", "alice=<SOMEONE>", "in <SOMEONE>"),
        ("in alice", "alice=me", "in me"),
        ("key=abc |", "key=abc=<KEY>", "<KEY>   |"),
        (
            "│ at /srv/sec │\n│ ret/app now │",
            "/srv/secret/app=<WORKSPACE>",
            "│ at <WORKSPA │\n│ CE>     now │",
        ),
        ("by Ada\n  Lovelace today", "Ada Lovelace=<NAME>", "by <NA\n  ME>      today"),
        (
            "┃ secr    Context\n┃ et      0 used",
            "secret=xxxxxx",
            "┃ xxxx    Context\n┃ xx      0 used",
        ),
    ],
)
def test_a_replacement_keeps_every_later_column(text, redact, expected):
    assert made(text, redact).text == expected


def test_a_longer_match_wins_and_no_replacement_is_replaced_again():
    result = made("/srv/ada/app ada  bob  |", "ada=bob", "/srv/ada/app=<WORKSPACE>")
    assert result.text == "<WORKSPACE>  bob  bob  |"


@pytest.mark.parametrize(
    ("text", "new", "room"),
    [
        ("alice  |", "<PERSON>", 6),
        ("alice is here", "nobody", 5),
        ("alice|", "nobody", 5),
        ("x" * 30 + " alice", "<A PERSON>", 9),
    ],
)
def test_what_does_not_fit_is_refused_with_the_greatest_width(text, new, room):
    with pytest.raises(
        RefusedError, match=f"needs {len(new)} cells on line 1, where at most {room} fit"
    ):
        made(text, f"alice={new}")


@pytest.mark.parametrize(
    "new", ["👩‍💻", "❤️", "👍🏽", "🏴\U000e0067\U000e007f", "a\tb", "\x1b[m", "a\nb"]
)
def test_a_replacement_of_disputed_width_or_with_a_control_is_refused(new):
    with pytest.raises(RefusedError, match="replacement 1"):
        made("alice      |", f"alice={new}")


def test_new_text_that_still_holds_the_old_is_refused():
    with pytest.raises(RefusedError, match="would still stand"):
        made("alice      |", "alice=<alice>")


def test_a_match_wrapped_over_the_top_of_the_detector_input_leaves_no_half():
    text = "path /srv/sec\nret/app\n" + "line\n" * 23
    assert made(text, "/srv/secret/app=<WORKSPACE>", agent="codex").text == "CE>\n" + "line\n" * 23


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$123.45 and $1,234.56.", "$XXX.XX and $X,XXX.XX."),
        ("$0.0042/run, $20, $1,000", "$X.XXXX/run, $XX, $X,XXX"),
        ("echo $1, $HOME $2.", "echo $1, $HOME $2."),
        ("│ cost $1,2 │\n│ 34.56     │", "│ cost $X,X │\n│ XX.XX     │"),
        ("cost $12.\n34", "cost $XX.\nXX"),
        ("it was $12.50.\n3 more", "it was $XX.XX.\n3 more"),
    ],
)
def test_dollar_amounts_are_masked_digit_for_digit(text, expected):
    assert made(text).text == expected
    assert made(text, keep_money=True).text == text


@pytest.mark.parametrize("token", ["$12,34.5", "$1.2.3", "$1,23", "$.5"])
def test_a_dollar_shaped_token_that_is_not_recognised_fails(token):
    with pytest.raises(RefusedError, match="line 2 has a dollar-shaped") as raised:
        made(f"cost\n{token} x")
    assert token not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("in /home/ada/app", "a home path"),
        (r"C:\Users\ada", "a home path"),
        ("│ /Us │\n│ ers/ada │", "a home path"),
        ("ada@corp.io", "an e-mail address"),
        ("sk-ant-" + "a1" * 12, "a credential"),
        ("ghp_" + "a1" * 5 + "\n" + "b2" * 13, "a credential"),
        ("as Lovelace", "the account's name"),
        ("on engine-7", "the host's name"),
        ("~/notes-app", "the repository's name"),
        ("↓ 912 tokens", "a token counter"),
        ("41% context left", "a quota counter"),
        ("(1m 07s)", "an elapsed-time counter"),
        ("/home/<USER>/app, ask-a-question-about-anything-at-all, root cause", None),
    ],
)
def test_what_looks_private_is_pointed_out(text, what):
    identity = Identity(("lovelace", "root"), ("engine-7",), ("notes-app",))
    assert [concern.what for concern in find_concerns(text, identity)] == [what] * bool(what)


words = st.lists(st.text("ab東 │-", min_size=1, max_size=6), max_size=8).map("".join)


@settings(max_examples=500)
@given(
    words,
    st.text("QZ京", min_size=2, max_size=9),
    words,
    st.text("xy都", max_size=10),
    st.integers(6, 30),
)
def test_columns_and_wrap_points_are_kept_and_the_original_is_gone(
    before, old, after, new, columns
):
    def grid(text):
        terminal = Terminal(columns, 40)
        terminal.feed(text.encode())
        rows = terminal.machine.buffer.screen
        return {
            (x, y): cell
            for y, row in enumerate(rows)
            for x, cell in enumerate(row.cells)
            if cell in "ab東│-"
        }

    text = (before + old + after).rstrip()
    try:
        result = made(text, f"{old}={new}", columns=columns)
    except RefusedError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal:
        assert old not in refusal
        assert wcswidth(new) > wcswidth(old) or set(text + new) & set("東京都")
        return
    assert grid(result.text) == grid(text)
    assert old not in result.text + "".join(result.summary + result.redactions)


@given(
    st.text("QZJ/", min_size=4, max_size=14), st.integers(1, 13), st.sampled_from(["", "│ ", "  "])
)
def test_text_that_a_program_wrapped_never_leaks_in_halves(old, cut, frame):
    assume(cut < len(old))
    text = f"{frame}at {old[:cut]} {frame}\n{frame}{old[cut:]} end {frame}"
    result = made(text, f"{old}=x").text
    assert not set(result) & set(old)
    assert list(map(len, result.split("\n")))[1] == len(text.split("\n")[1])


def test_the_fixture_goes_to_stdout_and_the_summary_never_names_the_original():
    write_cast("a.cast", [1, "o", "hi alice-secret   |\r\n$4.50 ada@corp.io"], size=(30, 3))
    done = cli(
        "fixture",
        "make",
        "a.cast",
        "--agent",
        "codex",
        "--redact",
        "alice-secret=<USER>",
        "--redact",
        "zed=y",
    )
    assert done.stdout == "hi <USER>         |\n$X.XX ada@corp.io\n\n"
    for said in (
        'replacement 1 ("<USER>"): 1 line',
        "replacement 2 matched nothing",
        "e-mail address",
    ):
        assert said in done.stderr
    assert not [text for text in ("alice", "zed", "4.50", "ada@") if text in done.stderr]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "options", "status"),
    [
        ("viewport", ["--agent", "pi"], 1),
        ("detection", ["--agent", "pi", "--redact", "alice=<FAR TOO LONG>"], 1),
        ("detection", ["--agent", "pi", "--redact", "alice"], 2),
        ("detection", ["--agent", "nobody"], 2),
        ("detection", [], 2),
    ],
)
def test_on_failure_nothing_goes_to_stdout(source, options, status):
    done = cli("fixture", "make", capture("alice |", source), *options, status=status)
    assert (done.stdout, "alice" in done.stderr) == ("", False)


@pytest.mark.parametrize(("agent", "first"), [("claude", 0), ("pi", 8), ("codex", 16), ("amp", 16)])
def test_the_agent_picks_the_reduction(agent, first):
    text = "".join(f"line {n}\n\n" for n in range(40))
    assert made(text, agent=agent).text == text[text.index(f"line {first}\n") :]


@pytest.mark.parametrize(
    ("shown", "masked"),
    [
        ("~/…/zorbo-payments", "~/…/xxxxx-xxxxxxxx"),
        ("/srv/clients/zorbo-pa…", "/xxx/xxxxxxx/xxxxx-xx…"),
        ("/SRV/CLIENTS/ZORBO-PAYMENTS", "/xxx/xxxxxxx/xxxxx-xxxxxxxx"),
        ("ZORBO_PAYMENTS=1", "xxxxx_xxxxxxxx=1"),
        ("…bo-payments/src", "…xx-xxxxxxxx/src"),
        ("in ~/z...", "in ~/x..."),
        ("-srv-clients-zorbo-payments.log", "-xxx-xxxxxxx-xxxxx-xxxxxxxx.log"),
        ("│ ~/c/zorb │", "│ ~/c/xxxx │"),
        ("│ zorbo-pay │\n│ ments     │", "│ xxxxx-xxx │\n│ xxxxx     │"),
        ("~/clients/other", "~/xxxxxxx/other"),
        ("two clients wait… in /srv", "two clients wait… in /srv"),
    ],
)
def test_other_forms_of_a_replaced_path_are_masked(shown, masked):
    result = made(f"{shown}\n$", "/srv/clients/zorbo-payments=<WORKSPACE>")
    assert result.text == f"{masked}\n$"
    assert ("other forms of it" in result.summary[-1]) == (shown != masked)
    assert "zorbo" not in repr(result).lower()


def test_one_word_of_a_replaced_name_gets_a_warning():
    result = made("ok\nask Zorbo about it", "/srv/zorbo-payments=<WORKSPACE>")
    assert result.concerns == [("a word of a replaced path", 2)]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("in /Users/me/app", "in /Users/usr/app"),
        ("│ /Users/me/app/a.py   │", "│ /Users/usr/app/a.py  │"),
        ("/Users/me\nnext", "/Users/usr\nnext"),
    ],
)
def test_the_usual_placeholder_for_a_home_is_accepted(shown, expected):
    result = made(shown, "/Users/me=/Users/usr")
    assert (result.text, result.concerns) == (expected, [])


@pytest.mark.parametrize("path", ["/Users/usrey", "/home/user.name", "/home/user-2"])
def test_a_name_that_only_begins_like_a_placeholder_is_a_home_path(path):
    assert [concern.what for concern in find_concerns(path)] == ["a home path"]


def test_a_wider_replacement_never_takes_the_space_between_two_words():
    with pytest.raises(RefusedError, match="needs 5 cells on line 1, where at most 4 fit"):
        made("in 東京 today", "東京=Tokyo")
    assert made("in 東京", "東京=Tokyo").text == "in Tokyo"

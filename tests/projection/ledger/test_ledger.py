from ptyscope.projection.ledger.ledger import Ledger
from ptyscope.projection.replay import Replay
from support import recording


def paints_of(*steps, thorough=True, **options):
    made = recording(*steps, **options)
    replay = Replay.of(made)
    ledger, paints = Ledger(replay, thorough), []
    replay.follow(ledger)
    ledger.on_paint.append(paints.append)
    replay.play(made.events())
    replay.finish()
    return ledger, [paint for paint in paints if paint.removed or paint.printed]


def texts(copies):
    return [copy.text for copy in copies]


def test_a_status_line_is_one_chain_of_copies():
    frames = [f"\r\x1b[K{glyph} Working ({n}s, step 7)" for n, glyph in enumerate("⠋⠙⠹⠸")]
    ledger, _ = paints_of("The answer.\r\n", *frames)
    status, answer = ledger.upwards()
    assert (status.redrawn, status.varying, ledger.outlived(status)) == (3, {0}, 0)
    assert (answer.redrawn, ledger.outlived(answer)) == (0, 3)


def test_listeners_hear_only_a_spinners_first_frames_and_the_copy_knows_them_all():
    frames = [f"\r\x1b[KWorking ({n // 9}s, step 7)" for n in range(12)]
    ledger, paints = paints_of("The answer.\r\n", *frames, "\r\nDone", thorough=False)
    _, status, answer = ledger.upwards()
    assert len(paints) == 4
    assert (status.text, status.redrawn, status.varying) == ("Working (1s, step 7)", 11, {0})
    assert ledger.outlived(answer) == 11


def test_a_copy_keeps_its_identity_through_scrolling_and_reflow():
    long = "a line that will wrap"
    ledger, paints = paints_of(long + "\r\n", "two\r\nthree\r\nfour\r\n", (12, 3), size=(30, 3))
    *_, copy = ledger.upwards()
    assert copy is paints[0].printed[0]
    assert (copy.text, copy.height, copy.grown, copy.row < ledger.screen_top) == (long, 2, 1, True)


def test_an_erase_and_what_follows_it_are_one_paint_even_after_a_gap():
    _, (_, paint) = paints_of("first line\r\nsecond line", "\r\x1b[A\x1b[J", "first line\r\nother")
    assert (texts(paint.removed), texts(paint.successors)) == (
        ["first line", "second line"],
        ["first line"],
    )
    assert (paint.removed[1].ended_by, paint.removed[1].cause[:3]) == ("clear", (2, 4, "\x1b[J"))


def test_two_repaints_in_one_read_are_two_paints():
    _, paints = paints_of("one", "\r\x1b[Ktwo\r\x1b[Kthree")
    assert [texts(paint.printed) for paint in paints] == [["one"], ["two"], ["three"]]


def test_a_paragraph_that_the_program_wraps_anew_has_successors():
    _, (_, paint) = paints_of(
        "the boats came in\r\nat dusk", "\r\x1b[A\x1b[Jthe boats\r\ncame in at dusk"
    )
    assert (len(paint.successors), len(paint.reprinted)) == (2, 2)


def test_what_is_printed_in_the_read_that_switches_screens_has_its_copies():
    ledger, _ = paints_of("normal", "\x1b[?1049h\x1b[Halternate")
    assert texts(ledger.upwards()) == ["alternate"]


def test_a_line_whose_first_row_is_blank_leaves_no_empty_copy_when_its_text_is_erased():
    ledger, (_, paint) = paints_of("above\r\n" + " " * 12 + "wrapped", "\r\x1b[Knew", size=(10, 5))
    assert texts(ledger.upwards()) == ["new", "above"]
    assert [copy.text.strip() for copy in paint.removed] == ["wrapped"]

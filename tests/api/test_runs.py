from pathlib import Path

import pytest

from ptyscope.api import Session, load_run
from support import FAULTS, cli, cli_json, python, write_cast

LOSES_ROWS = "print(*(f'row {w}' for w in ('one', 'two', 'three')), sep='\\n'); print('\\x1b[2Sdone'); input()"


@pytest.mark.slow
def test_a_mark_named_end_is_not_the_default_position():
    cast = write_cast("a.cast", [1, "o", "early"], [2, "m", "end"], [3, "o", " late"])
    assert load_run(cast).screen().lines[0] == "early late"
    assert cli("show", cast).stdout.split() == ["early", "late"]
    assert cli("show", cast, "--at", "end").stdout.split() == ["early"]
    assert cli_json("fixture", "make", cast, "--agent", "claude")["text"].split() == [
        "early",
        "late",
    ]


def test_accepted_faults_apply_in_python_as_on_the_command_line():
    run = load_run(FAULTS / "region-scroll-up.cast")
    with Session(python(LOSES_ROWS)) as session:
        session.wait_for("done")
        with pytest.raises(AssertionError, match="rows-lost"):
            session.assert_clean()
        assert not run.audit().passed
        Path("ptyscope.toml").write_text('[[accept]]\nrule = "rows-lost"')
        session.assert_clean()
    assert run.audit().passed
    assert [found.accepted for found in run.audit().findings] == [True]
    Path("none.toml").write_text("")
    assert not run.audit(config="none.toml").passed
    cli("audit", FAULTS / "region-scroll-up.cast", "--config", "none.toml", status=1)


def test_a_session_that_showed_nothing_is_not_called_clean_in_silence():
    with Session(["cat"]) as session, pytest.warns(UserWarning, match="nothing was judged"):
        session.assert_clean()


def test_a_fixture_is_printed_with_no_character_that_reorders_text():
    cast = write_cast("a.cast", [1, "o", "abc\u202edef"])
    assert cli("fixture", "make", cast, "--agent", "claude").stdout.startswith("abc\\u202edef\n")

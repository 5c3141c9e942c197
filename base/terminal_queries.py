"""What a program can ask its terminal, and what the terminal sends back by itself."""

import re

QUERY = re.compile(
    rb"\x1b(?:\[(?:[>=]?0?c|\??(?:5|6|996)n|\??[0-9]+\$p|>0?q|\?u|(?:1[1345689]|2[01])t)"
    rb"|\][0-9]+;(?:[0-9]+;)?\?[?;]*(?:\x07|\x1b\\)|P[$+]q[^\x1b]{0,200}\x1b\\)"
)

_NUMBERS = rb"\x1b(?:\[[?>]?[0-9;]*(?:[cnRt]|\$y)|\[\?[0-9]*u|\[[IO])"
_END = rb"(?:\x07|\x1b\\)"
_ANY_STRING = rb"\x1b[\]P_][^\x07\x1b]*" + _END
# A string may also hold the clipboard (OSC 52), a title or a file. probe.js has the same list.
_HARMLESS_STRINGS = (
    rb"\](?:4;[0-9]+|1[0-9]);rgba?:[0-9a-fA-F/]+",  # a colour
    rb"\]7501;\?",  # status reports are understood
    rb"P>\|[\w .()+-]{0,60}",  # the terminal's name and version
    rb"P!\|[0-9a-fA-F]{8}",  # its unit number
    rb"P[01]\$r[0-9;:]*[ \"]?[a-z]?",  # a setting
    rb"P[01]\+r[0-9a-fA-F=;]*",  # a terminfo capability
    rb"_G[a-zA-Z0-9=,]*;OK",  # graphics are understood
)
_REPLY = re.compile(_NUMBERS + b"|" + _ANY_STRING)
HARMLESS_REPLY = re.compile(_NUMBERS + rb"|\x1b(?:" + b"|".join(_HARMLESS_STRINGS) + b")" + _END)


def is_terminal_reply(data: bytes) -> bool:
    """Whether input is wholly replies and focus reports."""
    return data[:1] == b"\x1b" and not without_replies(data)


def without_replies(data: bytes) -> bytes:
    return _REPLY.sub(b"", data)


def is_harmless_reply(data: bytes) -> bool:
    """Whether it is wholly replies that are known to say nothing about the user."""
    return data[:1] == b"\x1b" and not HARMLESS_REPLY.sub(b"", data)

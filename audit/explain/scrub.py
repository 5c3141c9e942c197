"""Swaps a run's text for neutral text of the same width, and drops all else that is private.

Each letter or digit is replaced through a shuffle that depends on a random key and on the part of
its word before it. So equal words stay equal and different ones different, however they were
split into writes, and a letter does not always become the same letter. Spaces, punctuation and box
drawing stay. Events keep their numbers: a dropped one becomes empty output.
"""

import hashlib
import os
import random
import re
import string
from collections.abc import Iterator
from functools import lru_cache

from ...projection.applying import apply
from ...projection.replay import new_terminal
from ...projection.sequences import SequenceReader, take_apart
from ...store.base.terminal_queries import QUERY
from ...store.events import (
    Event,
    Foreground,
    Mark,
    OptionsChanged,
    Output,
    Payload,
    ProcessEnded,
    Reset,
    Resize,
    RunEnded,
    RunStarted,
    TerminalOptions,
)
from ...store.recording import ListRecording, Recording
from ..models.clear_requests import CLEARED_ON_REQUEST, ClearRequests
from ..rules.modes import ModesLeftOn
from ..rules.queries import QueryUnanswered
from ..verdict import Audit

_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_NARROW, _WIDE = "αβγδεζηθικλμνξοπρστυφχψω", [chr(code) for code in range(0x4E00, 0x5000)]
_KEPT = re.compile(
    "[ -/:-@[-`{-~\xa0\xb7\u2010-\u2027\u2030-\u205e\u2190-\u245f\u2500-\u2bff\u3000-\u3002\ufffd]"
)
_BOX = re.compile("[ j-nqt-x]*")  # in the DEC graphics set
_token_before = re.compile(r"[\w-]{0,80}\Z").search
_word_before = re.compile(r"[^\W_]*\Z").search


def scrub(recording: Recording, options: TerminalOptions, original: Audit) -> Recording:
    started = recording.started
    known = started.provider_version is not None  # else the provider is a command's name
    first = RunStarted(
        started.columns,
        started.rows,
        source="scrubbed",
        options=options,
        provider=started.provider if known else None,
        provider_version=started.provider_version,
    )
    scrubber = _Scrubber(first, original, keeps_mark_names=started.lab is not None)
    rest = (event._replace(payload=scrubber.take(event)) for event in recording.events(1))
    return ListRecording([Event(0, 0, first), *rest], "scrubbed")


class _Scrubber:
    def __init__(self, started: RunStarted, original: Audit, keeps_mark_names: bool) -> None:
        self._terminal = new_terminal(started.columns, started.rows, started.options)
        self._reader, self._requests, self._key = SequenceReader(), ClearRequests(), os.urandom(16)
        self._marker = re.compile(original.marker) if original.marker else None
        self._stalls = {
            found.seq for found in original.findings if found.rule == QueryUnanswered.name
        }
        self._keeps_mark_names = keeps_mark_names
        self._keeps_endings = any(found.rule == ModesLeftOn.name for found in original.findings)
        self._garbled = False
        self._shuffled = lru_cache(maxsize=50_000)(self._shuffle)

    def take(self, event: Event) -> Payload:
        payload, asked = event.payload, self._requests.count
        self._requests.note(event)
        if isinstance(payload, Output):
            return Output("".join(self._output(event.seq, payload.data)).encode())
        if isinstance(payload, Resize | Reset | OptionsChanged):
            apply(self._terminal, payload)
            return payload
        if isinstance(payload, ProcessEnded | Foreground) and self._keeps_endings:
            return payload
        if self._requests.count > asked:  # or the `clear` that is dropped would read as a fault
            return Mark(CLEARED_ON_REQUEST)
        if isinstance(payload, Mark):
            return payload if self._keeps_mark_names else Mark(f"mark-{event.seq}")
        return RunEnded() if isinstance(payload, RunEnded) else Output(b"")

    def _output(self, seq: int, data: bytes) -> Iterator[str]:
        for _, piece, is_token in self._reader.read(data):
            graphics = self._terminal.in_graphics_set
            self._garbled &= graphics
            if not is_token:
                yield self._graphics(piece) if graphics else self._text(piece)
            elif QUERY.fullmatch(piece.encode()):
                # Its reply is dropped, so it would seem unanswered.
                yield piece if seq in self._stalls else ""
            elif (sequence := take_apart(piece)).kind in (
                "control",
                "ESC",
                "CSI",
            ) and sequence.name:
                yield piece
            else:
                yield sequence.controls
            self._terminal.feed(piece.encode())

    def _graphics(self, text: str) -> str:
        """Boxes stay. Text that a stray shift has garbled is still readable in the bytes."""
        self._garbled |= not _BOX.fullmatch(text)
        return re.sub("[a-z]", "a", self._text(text)) if self._garbled else text

    def _text(self, text: str) -> str:
        before = self._terminal.text_before_cursor()[-80:]
        neutral: list[str] = []
        for character in text:
            width = self._terminal.text_width(character)
            if _KEPT.match(character) or (character.isdigit() and self._numbers_a_marker(before)):
                neutral.append(character)
            elif width == 0:
                neutral.append("\u0301")
            elif character > "\U0001f000" and character < "\U00020000":  # as disputed in width
                neutral.append("\U0001f600" if width == 2 else "\U0001f321")
            else:
                word = _word_before(before)
                neutral.append(self._swap(word[0] if word else "", character, width))
            before = (before + character)[-80:]
        return "".join(neutral)

    def _numbers_a_marker(self, before: str) -> bool:
        token = _token_before(before)
        stem = token[0].rstrip(string.digits) if token else ""
        marker = self._marker
        return bool(marker and stem) and any(
            marker and marker.fullmatch(stem + "0" * n) for n in range(1, 7)
        )

    def _swap(self, word: str, character: str, width: int) -> str:
        for alphabet in _ALPHABETS:
            if character in alphabet:
                return self._shuffled(word, alphabet)[alphabet.index(character)]
        return self._random(word + character).choice(_WIDE if width == 2 else _NARROW)

    def _shuffle(self, word: str, alphabet: str) -> list[str]:
        return self._random(word + alphabet).sample(alphabet, len(alphabet))

    def _random(self, text: str) -> random.Random:
        return random.Random(hashlib.blake2b(text.encode(), key=self._key, digest_size=16).digest())

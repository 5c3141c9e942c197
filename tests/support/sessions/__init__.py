"""Generated terminal sessions whose truth is known by construction, with no use of the audit.

A session is a shell, then an inline program, then the shell again. Each is replayed before it is
returned: a healthy one must end with exactly the shell's lines and the program's document, and a
fault must have left the trace that its rules describe.
"""

from collections import Counter
from dataclasses import dataclass
from random import Random

from ptyscope.api import Run
from ptyscope.store.recording import ListRecording

from .faults import FAULTS, TABLE
from .painters import PAINTERS
from .program import Program
from .shell import Shell
from .tape import Tape

__all__ = ["FAULTS", "PAINTERS", "Case", "generate"]


@dataclass(frozen=True)
class Case:
    recording: ListRecording
    rules: frozenset  # any one of them is right; empty if the session is healthy
    seq: int | None  # the event that holds the faulty bytes
    paint: range | None  # the seqs of all the events that the faulty paint was cut into
    lines: list  # what history and screen should hold in the end


def generate(seed, painter, fault=None):
    """None if the fault does not apply to this painter, or left no visible trace."""
    if fault and painter not in TABLE[fault].painters:
        return None
    case = _build(seed, painter, fault)
    shown = Run(case.recording).screen().lines
    while shown and not shown[-1]:
        shown.pop()
    trace = TABLE[fault].trace if fault else None
    if trace is None:
        assert shown == case.lines, f"{case.recording.name} does not end with its document"
        return case
    # A blank line more or less is no visible trace.
    wanted, found = Counter(filter(None, case.lines)), Counter(filter(None, shown))
    difference = wanted - found if trace == "missing" else found - wanted
    return case if difference and case.seq is not None else None


def _build(seed, painter, fault_name):
    fault = TABLE[fault_name] if fault_name else None
    random = Random(f"{seed} {painter}")
    tape = Tape(random, random.choice([50, 60, 72, 80, 80, 100, 120]), random.randint(20, 36))
    policies = [None, None, "short", "short", "reprint"]
    if painter != "scroll-region":
        policies += ["count", "count"]
    policy = fault.policy if fault and fault.policy else random.choice(policies)

    shell = Shell(random, tape)
    if random.random() < 0.85:
        shell.list_files(random.choice([2, 5, 12, tape.rows + 4]))
    shell.start_program(clear_first=policy == "reprint")

    program = Program(random, tape, PAINTERS[painter](random, tape), policy)
    left_on = _choose_mode(program, shell) if fault_name == "mode-left-on" else None
    needs_history = fault and fault.needs_history
    program.start(tape.rows + 20 if needs_history else random.choice([2, 5, tape.rows]))
    _act(program, events=random.randint(20, 55))
    if fault and fault.inject:
        fault.inject(program, fault_name)
        program.painter.fault = None
        if policy == "reprint":
            program.may_resize = False  # a reprint would wipe the fault's trace
    _act(program, events=random.randint(15, 40))
    program.finish(left_on)
    shell.lines += program.lines
    shell.end_command()

    shell.list_files(random.randint(1, 4))
    shell.show_prompt()
    return Case(
        recording=tape.finish(f"{painter}-{fault_name or 'healthy'}-{seed}"),
        rules=fault.rules if fault else frozenset(),
        seq=tape.fault_seq,
        paint=tape.fault_paint,
        lines=[line.rstrip() for line in shell.lines],
    )


def _act(program, events):
    end = len(program.tape.events) + events
    while len(program.tape.events) < end:
        program.act()


def _choose_mode(program, shell):
    """Have the program use a mode that the shell will not turn off after it."""
    modes = ["hidden-cursor", "mouse", "kitty-keys"]
    if not shell.brackets_paste:
        modes.append("paste")
    mode = program.random.choice(modes)
    if mode not in program.modes:
        program.modes.append(mode)
    if mode == "hidden-cursor":
        program.hides_cursor_to_paint = False
    return mode

"""The formats. The choices and the help of `import` and `export` are made from this table."""

from . import asciicast, bsd_script, event_lines, raw, script, ttyrec

# A file is read as the first that recognises it. Any bytes can be raw output, so that comes last.
FORMATS = (
    event_lines.FORMAT,
    asciicast.FORMAT,
    asciicast.FORMAT_V3,
    script.FORMAT,
    bsd_script.FORMAT,
    ttyrec.FORMAT,
    raw.FORMAT,
)
READABLE = {each.name: each for each in FORMATS if each.read}
WRITABLE = {each.name: each for each in FORMATS if each.write}
ARTIFACTS = "artifacts"  # a folder of states, which only `export` writes
SCENARIO = "scenario"  # the steps that a run took, for the lab

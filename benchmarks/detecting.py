"""How soon the detector answers."""

import json
import subprocess
from pathlib import Path
from statistics import quantiles

from measuring import PTYSCOPE, seconds

from support import ROOT


def stream(_: Path) -> None:
    """A round trip through pipes for each screen of our corpus, beside the same through `cat`."""
    corpus = ROOT / "tests/data/screens"
    requests = [
        {"id": 1, "agent": path.relative_to(corpus).parts[0], "text": path.read_text()}
        for path in sorted(corpus.rglob("*.txt"))
    ]
    lines = [json.dumps(request).encode() + b"\n" for request in requests]
    for command in (["cat"], [PTYSCOPE, "detect", "--stream"]):
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

            def ask(line: bytes, process: subprocess.Popen[bytes] = process) -> None:
                process.stdin.write(line)
                process.stdin.flush()
                process.stdout.readline()

            times = [seconds(lambda line=line: ask(line)) * 1000 for line in lines * 4][
                len(lines) :
            ]
        cuts = quantiles(times, n=100)
        print(f"{Path(command[0]).name:9} median {cuts[49]:.2f} ms, 99% within {cuts[98]:.2f} ms")

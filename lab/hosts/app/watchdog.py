"""Runs an app, and ends all of it when the lab has gone, however that went: watchdog.py CMD...

The lab holds its standard input open. It prints the app's exit status.
"""

import ctypes
import os
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER, so that a daemon stays in the family
_TO_CLEAN_UP = 2.0


def main() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
    try:
        app = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
    except OSError as error:
        print(error, file=sys.stderr)
        print(127)
        return
    threading.Thread(target=_report_the_end, args=[app], daemon=True).start()
    sys.stdin.read()
    end = psutil.Process.terminate
    while family := [each for each in psutil.Process().children(recursive=True) if _lives(each)]:
        for process in family:
            with suppress(psutil.Error):
                end(process)
        psutil.wait_procs(family, _TO_CLEAN_UP)
        end = psutil.Process.kill


def _report_the_end(app: "subprocess.Popen[bytes]") -> None:
    """Not with `print`: a thread that holds a stream's lock at exit makes a newer Python hang."""
    with suppress(OSError):  # the lab has gone
        os.write(1, b"%d\n" % app.wait())


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    main()

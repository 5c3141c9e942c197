"""What an app runs in its PTY as `${program}`: tap.py SOCKET

It hands that PTY to the lab, tells it of each resize, and ends when the lab does. It runs as a script
with the standard library alone.
"""

import os
import signal
import socket
import sys
import termios
import tty
from contextlib import suppress


def main() -> None:
    if not os.isatty(0):  # an app may also run its shell to read the environment
        sys.exit("ptyscope: this program must run in the app's terminal")
    attributes = termios.tcgetattr(0)
    with socket.socket(socket.AF_UNIX) as lab:
        try:
            lab.connect(sys.argv[1])
        except OSError:
            sys.exit("ptyscope: the lab that made this program has ended")

        def resized(*_: object) -> None:
            with suppress(OSError):
                lab.send(b"!")

        tty.setraw(0)
        try:
            socket.send_fds(lab, [b"!"], [0])
            signal.signal(signal.SIGWINCH, resized)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGWINCH])
            resized()
            with suppress(OSError):
                lab.recv(1)
        finally:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSANOW, attributes)


if __name__ == "__main__":
    main()

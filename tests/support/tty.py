"""A real terminal for ptyscope itself to run in."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

from ptyscope.projection.terminal import Terminal
from support import PTYSCOPE, wait_until


class Tty:
    def __init__(self, *arguments, size=(80, 24), pixels=(0, 0)):
        self.master, self.slave = pty.openpty()
        self.terminal = Terminal(*size)
        self.resize(*size, pixels)
        self.attributes_before = termios.tcgetattr(self.slave)
        self.output = b""
        self.process = subprocess.Popen(
            [*PTYSCOPE, *map(str, arguments)],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env={**os.environ, "TERM": "xterm-256color"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
        )
        os.set_blocking(self.master, False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.slave)
        if self.master is not None:
            os.close(self.master)

    def resize(self, columns, rows, pixels=(0, 0)):
        self.terminal.resize(columns, rows)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, *pixels))

    def type(self, keys):
        while keys:
            self.read()
            if select.select([], [self.master], [], 0.01)[1]:
                keys = keys[os.write(self.master, keys[:1024]) :]

    def read(self):
        while self.master is not None and select.select([self.master], [], [], 0)[0]:
            data = os.read(self.master, 1 << 16)
            self.output += data
            if replies := self.terminal.feed(data):
                os.write(self.master, replies)
        return self.terminal.view(history=False).text

    def wait_for(self, text):
        wait_until(lambda: text in self.read())

    def wait(self):
        wait_until(lambda: (self.read(), self.process.poll())[1] is not None)
        self.read()
        return self.process.returncode

    def hang_up(self):
        os.close(self.master)
        self.master = None

    @property
    def restored(self):
        return termios.tcgetattr(self.slave) == self.attributes_before

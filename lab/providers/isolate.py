"""Runs a command in a network namespace that has only loopback: isolate.py SOCKET PORT CMD...

It listens on PORT in there and hands that socket to the lab, which so serves the scripted model
from outside. Then it becomes the command. It runs as a script with the standard library alone.
"""

import ctypes
import fcntl
import os
import signal
import socket
import struct
import sys
from pathlib import Path

_NEW_USER, _NEW_NETWORK = 0x10000000, 0x40000000
_SET_INTERFACE_FLAGS, _UP_AND_LOOPBACK = 0x8914, 0x9


def isolate() -> None:
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(_NEW_USER | _NEW_NETWORK):
        raise OSError(os.strerror(ctypes.get_errno()))
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as any_socket:
        fcntl.ioctl(
            any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_LOOPBACK)
        )


def main() -> None:
    try:
        isolate()
    except OSError as error:
        sys.exit(str(error))
    if not sys.argv[1:]:  # only a trial
        return
    lab, port, *command = sys.argv[1:]
    with (
        socket.create_server(("127.0.0.1", int(port))) as server,
        socket.socket(socket.AF_UNIX) as line,
    ):
        line.connect(lab)
        socket.send_fds(
            line, [str(Path("/proc/self/ns/net").readlink()).encode()], [server.fileno()]
        )
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"{command[0]} cannot be run: {error.strerror}")


if __name__ == "__main__":
    main()

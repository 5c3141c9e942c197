"""Proves that the network is out of reach, and becomes a command: isolate.py DECOY PORT LAB [CMD...]

The lab listens on the loopback port DECOY, and a connection to it must fail.

On Linux this first makes a network namespace that has only loopback. It listens on PORT in there, and
sends that socket to the Unix socket LAB, so that the lab serves the scripted model from outside.
On macOS LAB is empty: `sandbox-exec` has started this, and must let it reach the model's PORT.

It runs as a script with the standard library alone.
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


def enter_a_namespace() -> None:
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(_NEW_USER | _NEW_NETWORK):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as any_socket:
        fcntl.ioctl(
            any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_LOOPBACK)
        )


def reaches(port: int) -> bool:
    with socket.socket() as line:
        return line.connect_ex(("127.0.0.1", port)) == 0


def hand_over_a_server(port: int, lab: str) -> None:
    with socket.create_server(("127.0.0.1", port)) as server, socket.socket(socket.AF_UNIX) as line:
        line.connect(lab)
        socket.send_fds(
            line, [str(Path("/proc/self/ns/net").readlink()).encode()], [server.fileno()]
        )


def main() -> None:
    decoy, port, lab, *command = sys.argv[1:]
    try:
        if lab:
            enter_a_namespace()
    except OSError as error:
        sys.exit(f"no network namespace could be made ({error.strerror})")
    if reaches(int(decoy)):
        sys.exit("the sandbox let a connection through to a port that it should have closed")
    if lab:
        hand_over_a_server(int(port), lab)
    elif not reaches(int(port)):
        sys.exit("the sandbox let no connection through to the scripted model")
    if not command:  # only a trial
        return
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"{command[0]} cannot be run: {error.strerror}")


if __name__ == "__main__":
    main()

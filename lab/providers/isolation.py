"""Keeps a command from every address but the scripted model's. `isolate.py` is its inside."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from ...base.errors import PtyscopeError
from ...recorder.pty.processes import kill_network
from ..user_namespaces import how_to_allow_them

Serve = Callable[[socket.socket], object]
_ISOLATE = [sys.executable, "-I", str(Path(__file__).with_name("isolate.py"))]
_PORT = 47801  # free in any new namespace
_SANDBOX_EXEC = "/usr/bin/sandbox-exec"
# Loopback is the machine's own on macOS, so only one port of it is allowed.
# Names are looked up by a daemon, which would ask the network on the command's behalf.
_PROFILE = """(version 1)
(allow default)
(deny network-outbound (remote ip))
(deny network-outbound (literal "/private/var/run/mDNSResponder"))
(allow network-outbound (remote ip "localhost:{port}"))"""


class Isolation:
    """A command that is put after `prefix` finds the model at `port` of loopback, and nothing else."""

    def __init__(self, folder: Path, serve: Serve) -> None:
        self._networks: list[tuple[str, socket.socket]] = []
        self._doorway: socket.socket | None = None
        if sys.platform == "darwin":
            self.port, lab = serve_on_loopback(serve), ""
            outside = [_SANDBOX_EXEC, "-p", _PROFILE.format(port=self.port)]
        else:
            self.port, lab, outside = _PORT, str(folder / "model"), list[str]()
            self._receive_servers(lab, serve)
        self._decoy = socket.create_server(("127.0.0.1", 0))
        self.prefix = [*outside, *_ISOLATE, str(self._decoy.getsockname()[1]), str(self.port), lab]

    def end_strays(self) -> None:
        """End what has left the program's session but is still in its namespace."""
        for network, _ in self._networks:  # its socket keeps the number from being used again
            kill_network(network)

    def close(self) -> None:
        self.end_strays()
        self._decoy.close()
        if self._doorway:
            with suppress(OSError):
                self._doorway.shutdown(socket.SHUT_RDWR)
            self._doorway.close()

    def _receive_servers(self, address: str, serve: Serve) -> None:
        if len(address) > 100:
            raise PtyscopeError("the temporary folder's path is too long for a socket; set TMPDIR")
        self._doorway = doorway = socket.create_server(address, family=socket.AF_UNIX)

        def receive() -> None:
            with suppress(OSError):
                while True:
                    with doorway.accept()[0] as line:
                        network, descriptors, _, _ = socket.recv_fds(line, 100, 1)
                    for descriptor in descriptors:
                        os.set_inheritable(descriptor, False)
                        self._networks.append((network.decode(), socket.socket(fileno=descriptor)))
                        serve(self._networks[-1][1])

        threading.Thread(target=receive, daemon=True).start()


def serve_on_loopback(serve: Serve) -> int:
    server = socket.create_server(("127.0.0.1", 0))
    serve(server)
    return server.getsockname()[1]


def why_no_isolation() -> str | None:
    """Makes the sandbox, with no command in it. If that fails: the cause, and what mends it."""
    if sys.platform not in ("linux", "darwin"):
        return "only Linux and macOS have a sandbox that we can use"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lab-")))
        isolation = Isolation(folder, stack.enter_context)
        stack.enter_context(closing(isolation))
        try:
            trial = subprocess.run(
                isolation.prefix, capture_output=True, text=True, stdin=subprocess.DEVNULL
            )
        except OSError as error:
            return f"{isolation.prefix[0]} cannot be run ({error.strerror})"
    if trial.returncode == 0:
        return None
    cause = trial.stderr.strip().rpartition("\n")[2] or f"it exited with {trial.returncode}"
    if sys.platform == "darwin":
        return f"{cause}. Sandboxes do not nest, so start ptyscope outside any other"
    return f"{cause}. {how_to_allow_them()}"

from ..options import OutputFile
from ..output import write_bytes


def command(output: OutputFile = None) -> None:
    """Print the JavaScript module that logs an xterm.js app for the audit.

    \b
    Example:
      ptyscope probe -o src/probe.js
    """
    from ...api._backend.showing import probe_module

    write_bytes([probe_module()], output)

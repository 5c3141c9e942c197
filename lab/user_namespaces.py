"""Linux's user namespaces, which both our isolation and Chromium's own sandbox need."""

import os
from pathlib import Path

_SETTINGS = Path("/proc/sys")
_APPARMOR = "kernel.apparmor_restrict_unprivileged_userns"
_DEBIAN = "kernel.unprivileged_userns_clone"
_LIMIT = "user.max_user_namespaces"


def chromium_keeps_its_sandbox() -> bool:
    """That refuses to run as root."""
    return os.geteuid() != 0


def how_to_allow_them() -> str:
    """What forbids them on this machine, and the command that lifts it."""
    if _setting(_APPARMOR) == "1":
        return f"AppArmor restricts user namespaces here; run `sudo sysctl -w {_APPARMOR}=0`"
    if _setting(_DEBIAN) == "0":
        return f"User namespaces are turned off here; run `sudo sysctl -w {_DEBIAN}=1`"
    return (
        "Allow user namespaces: in Docker with `--security-opt seccomp=unconfined "
        f"--security-opt apparmor=unconfined`, elsewhere with `sudo sysctl -w {_LIMIT}=10000`"
    )


def _setting(name: str) -> str | None:
    path = _SETTINGS.joinpath(*name.split("."))
    return path.read_text(encoding="utf-8").strip() if path.exists() else None

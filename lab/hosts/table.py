"""The hosts. The choices of `lab --host` are made from this table."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .host import Host

WINDOW, NO_WINDOW, APP = "window", "projection", "app"
# Each host's file and class. They need a PTY, so one is imported only when it is used.
HOSTS = {
    WINDOW: "window.Window",
    NO_WINDOW: "no_window.NoWindow",
    APP: "app.host.App",
}


def host_named(name: str) -> "type[Host]":
    file, _, host = HOSTS[name].rpartition(".")
    return getattr(import_module(f".{file}", __package__), host)

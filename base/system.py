"""The system that we run on, for a bug report."""

import platform


def system_name() -> str:
    return f"{platform.system()} {platform.release()} {platform.machine()}"

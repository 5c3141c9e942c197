"""Pretends to deploy, with a status line that goes wrong in a narrow terminal. See docs/tutorial.md."""

import os
import sys
import time

UP_AND_ERASE = "\x1b[A\x1b[2K"

for service in ("database", "billing", "website"):
    for percent in (0, 50):
        status = f"Deploying {service} to the staging cluster: {percent}%"
        if "--fixed" in sys.argv:
            status = status[: os.get_terminal_size().columns]
        sys.stdout.write((UP_AND_ERASE if percent else "") + status + "\n")
        time.sleep(0.2)
    sys.stdout.write(f"{UP_AND_ERASE}Done: {service}\n")
    time.sleep(0.2)

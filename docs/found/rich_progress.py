"""Three bars, and a line of log above them for each step."""

import time

from rich.progress import Progress

print("Garden planner")
with Progress() as progress:
    beds = [
        progress.add_task(f"Watering the {name}", total=6) for name in ("roses", "leeks", "beans")
    ]
    for can in range(6):
        progress.console.print(f"Filled can number {can} at the pump behind the shed")
        for bed in beds:
            progress.advance(bed)
        time.sleep(0.15)
print("Happy gardening")

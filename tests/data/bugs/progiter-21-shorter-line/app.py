import time

from progiter import ProgIter

print("Tuning the orchestra.")
progress = ProgIter(
    range(3), desc="Sections", show_times=False, adjust=False, freq=1, time_thresh=0
)
for section in progress:
    progress.set_extra(["double basses and cellos", "french horns", "harp"][section])
    time.sleep(0.15)
print("Ready to play.")

import sys
import time

import enlighten

print("Watering the beds")
with enlighten.get_manager() as manager:
    beds = [
        manager.counter(total=3, desc=f"Bed {n + 1}", min_delta=0) for n in range(int(sys.argv[1]))
    ]
    for turn in range(1, 4):
        for bed in beds:
            bed.update()
            time.sleep(0.02)
        print(f"Round {turn} is done")

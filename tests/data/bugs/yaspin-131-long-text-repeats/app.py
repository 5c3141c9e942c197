import time

from yaspin import yaspin

print("Opening the archive.")
with yaspin(text="Sorting the parish registers by year and then by surname"):
    time.sleep(0.6)
print("Registers sorted.")

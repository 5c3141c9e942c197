import sys
import time

from halo import Halo

where = " on the upper and the lower meadow" if sys.argv[1] == "long" else ""
print("Farm census")
with Halo(text=f"Counting the sheep{where}", interval=200):
    time.sleep(1.5)
print("None is missing.")

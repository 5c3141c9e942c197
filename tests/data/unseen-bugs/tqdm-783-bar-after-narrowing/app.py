import sys
import time

from tqdm import tqdm

width = {"dynamic_ncols": True} if sys.argv[1] == "full" else {"ncols": 44}
print("Apple press")
for _ in tqdm(range(12), desc="Crates", **width):
    time.sleep(0.15)
print("The juice is bottled.")

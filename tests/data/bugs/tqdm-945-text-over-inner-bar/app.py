import time

from tqdm import tqdm

print("Watering the garden.")
for bed in tqdm(["Roses", "Leeks"], desc="Beds"):
    for _plant in tqdm(range(3), desc=bed):
        time.sleep(0.12)
print("All watered.")

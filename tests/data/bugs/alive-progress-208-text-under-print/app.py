import time

from alive_progress import alive_bar

with alive_bar(3, dual_line=True, length=20) as bar:
    bar.text = "Weighing every cheese on the cellar shelves"
    for cheese, weight in [("Stilton", 7), ("Gouda", 12), ("Brie", 3)]:
        time.sleep(0.3)
        print(f"{cheese}\n{weight} kg")
        bar()

import sys

import inquirer

gap = "\n" if sys.argv[1] == "two" else " "
print("Evening checklist")
inquirer.list_input(f"The power is out.{gap}What do we use", choices=["torch", "lamp", "candles"])

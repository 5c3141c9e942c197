import sys

from simple_term_menu import TerminalMenu

gap = "\t" if sys.argv[1] == "tab" else " "
print("Market stall")
TerminalMenu([f"figs{gap}3 coins", f"plums{gap}2 coins", f"dates{gap}5 coins"]).show()

import sys

from prompt_toolkit import prompt

DRAFTS = {
    "long": "Ask the plumber about the tap in the back kitchen\nand the gutter",
    "short": "Ask the plumber\nabout the gutter",
}

print("Household notebook")
prompt("note> ", multiline=True, default=DRAFTS[sys.argv[1]])

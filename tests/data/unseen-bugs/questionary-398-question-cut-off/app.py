import sys

import questionary

end = "\n" if sys.argv[1] == "break" else ""
print("Kennel booking")
questionary.text(f"Which name does your dog answer to when it is called in for supper?{end}").ask()

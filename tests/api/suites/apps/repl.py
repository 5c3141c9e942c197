"""A small prompt_toolkit prompt."""

from prompt_toolkit import HTML, PromptSession
from prompt_toolkit.completion import WordCompleter

session = PromptSession(
    HTML("<ansigreen><b>calc</b></ansigreen>> "),
    completer=WordCompleter(["square", "story"]),
    complete_while_typing=False,
)
while True:
    try:
        words = session.prompt().split()
    except KeyboardInterrupt:
        print("interrupted")
        continue
    except EOFError:
        break
    if words[:1] == ["square"]:
        print("=", *(int(word) ** 2 for word in words[1:]))
    elif words == ["story"]:
        for word in ("fox", "owl", "elk", "bee", "cod", "ant", "ram", "yak"):
            print(
                f"Once the {word} set out across the valley, and it was evening when it came home."
            )

"""Facts about lines: who printed each, what replaced it, and what ended it. It gives no verdicts.

A program that draws inline keeps a transcript of finished lines above a live region, which it erases
and prints again. To the terminal both are just rows. The ledger recovers what happened to them:

- A **copy** is one printing of one line. It keeps its identity while it scrolls and is rewrapped.
- A **paint** is one burst of output, with the copies that it removed and those that it printed. An
  erase and the printing that follows it are one paint, however the reads have cut them.
- **Alignment** says which printed copy is the successor of which removed one. So a status line is a
  chain of copies, and each knows how often its chain has been redrawn.

Here a spinner's frame is one paint, which removes one copy and prints its successor:

    The answer is done.      born in paint 3, never redrawn
    ⠙ Working (12s)          born in paint 41; its chain was redrawn 37 times

The audit's rules and `blame` listen to the paints. Neither follows a line by itself.
"""

"""A replay as tables of plain values, from which a viewer can show any frame with its history.

A timeline is small because nothing is stored twice. A text is listed once, and so is an **entry**: a row's
text and styles, with the **life** of its line. A frame lists only the rows that have changed. History
is a list of entries that grows; when a resize or a wipe changes it, the new list is told in terms of
the old, and its lines are stored whole for the viewer to wrap.

A timeline has a size that it keeps to. It spreads that over the run, and when it runs short it first drops
the frames in which only a spinner moved, then other frames, and last of all lines of history.
"""

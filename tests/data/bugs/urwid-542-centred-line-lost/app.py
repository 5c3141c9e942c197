import urwid

lines = ["Tonight\n", ("title", "The Lighthouse Keeper's Niece"), "\nDoors open at seven"]
poster = urwid.Text(lines, align="center", wrap="clip")
urwid.MainLoop(urwid.LineBox(urwid.Filler(poster, "top")), [("title", "yellow", "")]).run()

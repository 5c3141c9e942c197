import sys

import urwid

note = "" if sys.argv[1] == "empty" else "(late) "
train = urwid.Text("09:10 stopping service to the coast")


def show_next(key):
    train.set_text([("time", "09:45 "), ("note", note), ("place", "express")])


rows = urwid.Pile([urwid.Text("Platform two"), train, urwid.Text("Press n for the next train")])
palette = [("time", "yellow", ""), ("note", "light red", ""), ("place", "white", "")]
urwid.MainLoop(urwid.LineBox(urwid.Filler(rows, "top")), palette, unhandled_input=show_next).run()

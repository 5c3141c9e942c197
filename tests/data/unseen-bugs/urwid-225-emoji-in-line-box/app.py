import sys

import urwid

sun, rain = ("🌤", "🌧") if sys.argv[1] == "signs" else ("*", "/")
days = urwid.Text(f"Monday {sun} fair\nTuesday calm\nWednesday {rain} wet")
urwid.MainLoop(urwid.Filler(urwid.Padding(urwid.LineBox(days, "Weather"), width=30), "top")).run()

"""What terminals answer, and whether it may be stored when input is withheld."""

REPLIES = {
    "\x1b[?1;2c": True,
    "\x1b[12;40R\x1b[?0u": True,
    "\x1b[I": True,
    "\x1b[?2026;2$y": True,
    "\x1b]11;rgb:0000/1e1e/ffff\x1b\\": True,
    "\x1b]4;1;rgb:cd/00/00\x07": True,
    "\x1bP>|xterm.js(6.0.0)\x1b\\": True,
    "\x1bP1$r0;1m\x1b\\": True,
    "\x1b_Gi=31;OK\x1b\\": True,
    "\x1b]52;c;aHVudGVyMg==\x07": False,  # the clipboard
    "\x1b[?1;2c\x1b]52;c;aHVudGVyMg==\x1b\\": False,
    "\x1b]5522;type=read;aHVudGVyMg==\x1b\\": False,  # kitty's clipboard
    "\x1b]lada@private-host\x1b\\": False,  # the title
    "\x1b]11;not a colour\x07": False,
    "\x1bPanything else\x1b\\": False,
}

"""A small terminal app, as a team might write it: server.py PORT NODE_MODULES BUG PROGRAM...

Its PTY outlives the page, and a new page gets all that has happened. With "snapshots" it gets
the rows of an emulator here instead, and so does a page that is shown again. The page has the other bugs.
"""

import fcntl
import json
import os
import pty
import struct
import sys
import termios
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

port, modules, bug, *program = sys.argv[1:]
bugs = bug.split("+")
if "snapshots" in bugs:
    from ptyscope.projection.terminal import Terminal

    emulator = Terminal()
past, pages, lock, master = [], [], threading.Lock(), None


def publish(message):
    with lock:
        past.append(message)
        if "snapshots" in bugs and isinstance(message, bytes):
            emulator.feed(message)
        for page in pages if isinstance(message, bytes) else ():
            with suppress(ConnectionClosed):
                page.send(message)


def pump():
    with suppress(OSError):
        while data := os.read(master, 100 if bug == "decodes-each-chunk" else 4096):
            publish(data)


def resize(columns, rows):
    publish(json.dumps({"size": [columns, rows]}))
    if "snapshots" in bugs:
        with lock:
            emulator.resize(columns, rows)
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))


def snapshot():
    view = emulator.view(history="keeps-no-history" not in bugs)
    text = "\r\n".join(row.text for row in (*view.history, *view.screen))
    modes = "\x1b[?2004h" * ("bracketed-paste" in view.modes)
    text += f"{modes}\x1b[{view.cursor.y + 1};{view.cursor.x + 1}H"
    return [json.dumps({"size": [view.columns, view.rows]}), json.dumps({"snapshot": text})]


def replay():
    if "snapshots" in bugs and past:
        return snapshot()
    output = b"".join(message for message in past if isinstance(message, bytes))
    if bug == "replays-from-the-middle" and output:
        return [output[output.index(b"\x1b[2m", len(output) * 9 // 10) + 2 :]]
    return [*past, output] if bug == "replays-twice" else past


def talk(page):
    global master
    if master is None:
        warnings.filterwarnings("ignore", ".*multi-threaded")  # the child only calls exec
        pid, master = pty.fork()
        if pid == 0:
            os.execvp(program[0], program)
        fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        threading.Thread(target=pump, daemon=True).start()
    with lock:
        for message in [*replay(), json.dumps({"restored": bool(past)})]:
            page.send(message)
        pages.append(page)
    with suppress(ConnectionClosed):
        for message in map(json.loads, page):
            if "keys" in message:
                os.write(master, message["keys"].encode())
            elif message.get("watching") is False:
                with lock:
                    pages.remove(page)
            elif "watching" in message:
                with lock:
                    for each in snapshot():
                        page.send(each)
                    pages.append(page)
            elif bug != "never-resizes-the-pty":
                time.sleep(1.6 if bug == "resizes-the-pty-late" else 0)
                resize(*message["size"])


def serve_a_file(connection, request):
    path = request.path.partition("?")[0]
    if path == "/pty":
        return None
    pages = {"/": "index.html", "/framed": "framed.html"}
    file = Path(__file__).with_name(pages[path]) if path in pages else Path(modules + path)
    if not file.is_file():
        return connection.respond(404, "")
    response = connection.respond(200, file.read_text().replace("%BUG%", bug))
    del response.headers["Content-Type"]
    kind = {".js": "javascript"}.get(file.suffix, file.suffix[1:])
    response.headers["Content-Type"] = f"text/{kind}; charset=utf-8"
    return response


with serve(talk, "127.0.0.1", int(port), process_request=serve_a_file) as server:
    server.serve_forever()

"""The shell around the program: prompts, typed commands and their output."""

import re

from .text import file_name

PROMPTS = [
    "$ ",
    "bash-5.2$ ",
    "laptop% ",
    "\x1b[1;32mdev@box\x1b[0m:\x1b[1;34m~/app\x1b[0m$ ",
    "\x1b[32m➜\x1b[0m  \x1b[36mapp\x1b[0m git:(main) ",
    "\x1b[34m~/src/app\x1b[0m main\r\n\x1b[35m❯\x1b[0m ",
    "[root@ci app]# ",
]


class Shell:
    def __init__(self, random, tape):
        self.random, self.tape = random, tape
        self.prompt = random.choice(PROMPTS)
        self.brackets_paste = random.random() < 0.5
        self.marks_prompts = random.random() < 0.25
        self.lines = []  # what it has left in the terminal

    def show_prompt(self):
        self.tape.wait(0.005, 0.08)
        paste = "\x1b[?2004h" if self.brackets_paste else ""
        self.tape.write(paste + self._mark("A") + self.prompt + self._mark("B"))
        self.lines += re.sub(r"\x1b\[[0-9;]*m", "", self.prompt).split("\r\n")

    def enter(self, command):
        self.show_prompt()
        self.tape.wait(0.3, 1.5)
        for key in command:
            self.tape.press(key)
            self.tape.write(key)
        self.tape.press("\r")
        paste = "\x1b[?2004l\r" if self.brackets_paste else ""
        self.tape.write("\r\n" + paste + self._mark("C"))
        self.lines[-1] += command

    def list_files(self, count):
        self.enter(self.random.choice(["ls -1", "fd", "ls src"]))
        names = [file_name(self.random) for _ in range(count)]
        self.tape.write("".join(f"{name}\r\n" for name in names))
        self.lines += names
        self.end_command()

    def start_program(self, clear_first):
        name = self.random.choice(["agent", "helper", "./bot"])
        if clear_first:
            self.enter(f"clear; {name}")
            self.tape.write("\x1b[H\x1b[2J\x1b[3J")
            self.lines = []
        else:
            self.enter(name)
        self.tape.wait(0.1, 0.8)

    def end_command(self):
        self.tape.write(self._mark("D;0"))

    def _mark(self, kind):
        return f"\x1b]133;{kind}\x07" if self.marks_prompts else ""

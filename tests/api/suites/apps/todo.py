"""A small Textual app."""

import time

from textual.app import App
from textual.widgets import Button, Input, Label, OptionList


class Todo(App):
    CSS = """
    OptionList { height: 6; }
    #status { color: #00ff00; text-style: bold; }
    """
    BINDINGS = (("f2", "fill", "Fill"), ("escape", "forget", "Forget"))

    def compose(self):
        yield Label(f"Started at {time.strftime('%H:%M:%S')}")
        yield Input(placeholder="What is to be done?")
        yield OptionList()
        yield Button("Clear all")
        yield Label("0 to do", id="status")

    def on_mount(self):
        self.query_one(Input).cursor_blink = False

    def add(self, *texts):
        items = self.query_one(OptionList).add_options(texts)
        self.query_one("#status").update(f"{items.option_count} to do")

    def on_input_submitted(self, event):
        event.input.clear()
        self.add(event.value)

    def on_option_list_option_selected(self, event):
        self.query_one("#status").update(f"chose {event.option.prompt}")

    def on_button_pressed(self):
        self.query_one(OptionList).clear_options()
        self.add()

    def action_fill(self):
        self.add(*(f"chore {number:02}" for number in range(1, 31)))

    def action_forget(self):
        self.query_one(Input).clear()


Todo().run()

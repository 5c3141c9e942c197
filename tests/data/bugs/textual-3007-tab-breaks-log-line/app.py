from textual.app import App
from textual.widgets import TextLog


class Stock(App):
    BINDINGS = [("a", "add")]

    def compose(self):
        yield TextLog(wrap=True)

    def on_ready(self):
        self.query_one(TextLog).write("Stock count")

    def action_add(self):
        for line in ["\tscrews", "\twashers", "Counted."]:
            self.query_one(TextLog).write(line)


Stock().run()

from textual.app import App
from textual.screen import ModalScreen
from textual.widgets import Label

WORDS = [
    "1 桜と梅と桃の花 are the blossoms of early spring",
    "2 rice, miso soup and pickles make a 朝御飯の献立",
    "3 山川海空森林湖谷島岬 and other places",
    "4 tea 緑茶 and 紅茶 and 麦茶 and 抹茶 and 番茶",
]


class Question(ModalScreen):
    def compose(self):
        yield Label("Save the list?\nYes or no")


class Words(App):
    CSS = """
    Question { align: center middle; }
    Question Label { border: solid white; width: 24; height: 6; }
    """
    BINDINGS = [("d", "ask")]

    def compose(self):
        yield Label("Word list")
        for word in WORDS * 2:
            yield Label(word)

    def action_ask(self):
        self.push_screen(Question())


Words().run()

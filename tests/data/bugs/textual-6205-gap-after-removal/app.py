from textual.app import App
from textual.containers import VerticalGroup
from textual.widgets import Static


class Bakery(App):
    BINDINGS = [("e", "empty")]

    def compose(self):
        yield Static("Open orders")
        yield VerticalGroup(*(Static(loaf) for loaf in ["rye", "spelt", "brioche", "bagel"]))
        yield Static("Oven is hot")

    async def action_empty(self):
        await self.query_one(VerticalGroup).remove_children()


Bakery().run()

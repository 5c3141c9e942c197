import sys

from asciimatics.scene import Scene
from asciimatics.screen import Screen
from asciimatics.widgets import DropdownList, Frame, Layout

tea = "茉莉花茶" if sys.argv[1] == "chinese" else "jasmine tea"


def order(screen):
    frame = Frame(screen, screen.height, screen.width, title="Order", can_scroll=False)
    layout = Layout([1])
    frame.add_layout(layout)
    for label, choice in [("Soup", "hot and sour"), ("Drink", tea), ("Sweet", "sesame balls")]:
        layout.add_widget(DropdownList([(choice, 1)], label=label))
    frame.fix()
    screen.play([Scene([frame], -1)])


Screen.wrapper(order)

import sys

import py_cui

SONGS = {
    "wide": ["Morning bell", "夜の川の歌", "Slow train", "바다의 노래"],
    "plain": ["Morning bell", "Night river", "Slow train", "Sea song"],
}
root = py_cui.PyCUI(1, 2)
root.set_title("Jukebox")
root.add_scroll_menu("Songs", 0, 0).add_item_list(SONGS[sys.argv[1]])
root.add_scroll_menu("Queue", 0, 1).add_item_list(["Harvest reel", "Lantern waltz"])
root.start()

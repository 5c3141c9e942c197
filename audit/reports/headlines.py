"""For each rule: the title of an issue about it, and what should have happened."""

HEADLINES = {
    "artifacts-valid": (
        "the run does not reach its end",
        "The program runs through all the steps.",
    ),
    "as-expected": (
        "the screen is not as expected",
        "Each step leads to the screen that the scenario describes.",
    ),
    "rows-stable": (
        "the screen never comes to rest",
        "The rows stop changing once there is nothing new to show.",
    ),
    "grid-matches-cells": (
        "the terminal is stretched",
        "The screen is exactly as large as its cells make it.",
    ),
    "marker-visible": (
        "the end of the answer leaves the screen",
        "The end of the answer stays in view after a resize.",
    ),
    "history-resumed": (
        "a resumed session lacks its conversation",
        "The conversation is shown again.",
    ),
    "columns-changed": (
        "the terminal keeps its width",
        "The number of columns follows the room that the terminal has.",
    ),
    "pause-preserves": (
        "a pause loses the rows",
        "The terminal keeps its rows while the program is paused.",
    ),
    "renderer-matches": (
        "the terminal shows other rows than it was sent",
        "The rows on screen are those that the bytes make.",
    ),
    "stale-geometry": (
        "it draws for an old size",
        "After a resize, all is drawn for the new size.",
    ),
    "resize-lag": (
        "the repaint after a resize is late",
        "The screen is drawn again right after a resize.",
    ),
    "rows-lost": ("text goes missing", "All that was to be shown stays, on screen or in history."),
    "rows-duplicated": (
        "lines are doubled",
        "Each line stands once, however often it is repainted.",
    ),
    "history-wiped": ("history is erased", "History stays until the user asks to clear it."),
    "rows-out-of-order": (
        "lines are out of order",
        "Lines stand in the order in which they were printed.",
    ),
    "rows-left-behind": (
        "stale rows are left behind",
        "A repaint takes all of the old frame away.",
    ),
    "rows-garbled": ("text is garbled", "Each row shows just its own text, in its place."),
    "modes-left-on": (
        "the terminal is left changed",
        "The shell gets the terminal back as it was.",
    ),
    "reply-leaked": (
        "the terminal's reply shows as text",
        "The reply to a query is read, and never shown.",
    ),
    "size-degenerate": ("the terminal collapses", "A hidden terminal keeps its last size."),
    "scroll-jump": (
        "the view jumps",
        "History is left alone, so that a reader who has scrolled back keeps their place.",
    ),
    "flicker": ("the screen flickers", "A repaint changes the screen with no blank frame between."),
    "query-unanswered": (
        "it stalls on a query",
        "A program goes on at once in a terminal that does not answer.",
    ),
    "broken-text": ("characters are broken", "Each character arrives whole."),
    "bytes-delivered": (
        "output does not reach the terminal as it was sent",
        "The terminal gets all output, once and in order.",
    ),
    "history-kept": (
        "history is not kept",
        "The terminal holds each line once, after hiding and re-attaching too.",
    ),
    "fits-container": (
        "the terminal does not fit its container",
        "The terminal fills its container, and does not overflow it.",
    ),
    "pixels-match": (
        "the picture is not that of the rows",
        "Each cell is painted with its own text.",
    ),
    "scroll-kept": (
        "the view loses its place",
        "The view stays at the bottom, or at the line that the user scrolled to.",
    ),
    "rows-uncovered": ("rows are hidden by the page", "All rows of the terminal can be seen."),
    "input-delivered": (
        "input does not reach the program",
        "Each key, text and paste arrives once and unchanged.",
    ),
}

from typing import Annotated, Any

import typer

from ...base.wording import printable
from ..options import Json, RunName, RunOptions
from ..output import paint, print_json_list, to_json

_SHOWN_ELSEWHERE = {"seq", "micros", "seconds", "kind", "version", "text", "base64", "pieces"}


def command(
    source: RunOptions,
    run: RunName = "last",
    at: Annotated[str | None, typer.Option(metavar="POS", help="Only this event.")] = None,
    first: Annotated[str | None, typer.Option("--from", metavar="POS", help="Start here.")] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="POS", help="End here.")] = None,
    kind: Annotated[
        list[str] | None, typer.Option("--kind", metavar="KIND", help="Only these kinds.")
    ] = None,
    decode: Annotated[
        bool, typer.Option("--decode", help="Show output as named sequences, with offsets.")
    ] = False,
    json: Json = False,
) -> None:
    """List a run's events.

    \b
    Examples:
      ptyscope events last --kind resize,mark
      ptyscope events last --at 646 --decode
    """
    from ...projection.event_list import list_events

    kinds = [name for names in kind or [] for name in names.split(",")]
    events = list_events(source.load(run).recording, at or first, at or last, kinds, decode)
    if json:
        print_json_list(events)
        return
    for event in events:
        head = f"{event['seq']:>6} {event['seconds']:>10.3f}s"
        print(
            paint(head, "dim"), f"{event['kind']:<15}", "" if "pieces" in event else _brief(event)
        )
        for piece in event.get("pieces", ()):
            if "text" in piece:
                print(f'{piece["offset"]:>+18}   "{printable(piece["text"])}"')
            else:
                named = paint(f"{piece['sequence']:<24}", "cyan")
                print(f"{piece['offset']:>+18}   {named} {piece['meaning']}".rstrip())


def _brief(event: dict[str, Any]) -> str:
    from base64 import b64decode

    words = [
        f"{key}={to_json(value)}"
        for key, value in event.items()
        if key not in _SHOWN_ELSEWHERE and value not in (None, False, {}, ())
    ]
    if event.get("text"):
        words.append(printable(event["text"][:200]))
    elif "base64" in event:
        data = b64decode(event["base64"])
        words.append(
            f"{len(data)} bytes" if event["kind"] == "screenshot" else ascii(data[:200])[2:-1]
        )
    line = " ".join(words)
    return line if len(line) <= 160 else line[:159] + "…"

import math
import re
import sys
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.wording import printable
from ..options import Json, StoreOptions
from ..output import print_json_list, print_table

if TYPE_CHECKING:
    from ...store.derived.user_sql import Table

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def command(
    query: Annotated[str, typer.Argument(help='One SELECT; "-" reads it from stdin.')],
    store: StoreOptions,
    json: Json = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Ask a question across runs, in SQL. It can change nothing.

    The views are runs, events, states, lines, screenshots, checks and findings.

    \b
    Example:
      ptyscope sql "SELECT rule, count(*) FROM findings GROUP BY rule"
    """
    if json and csv:
        raise PtyscopeError("give --json or --csv, not both")
    with store.open() as opened:
        result = opened.query(sys.stdin.read() if query == "-" else query)
        with closing(result.rows):
            _print(result, json, csv)


def _print(result: "Table", json: bool, csv: bool) -> None:
    columns, rows = result
    if json:
        names = result.distinct_columns
        print_json_list(dict(zip(names, map(_json_cell, row), strict=True)) for row in rows)
    elif csv:
        from csv import writer

        table = writer(sys.stdout, lineterminator="\n")
        table.writerow(map(_csv_cell, columns))
        table.writerows(map(_csv_cell, row) for row in rows)
    elif columns:
        print_table(columns, ([_table_cell(cell) for cell in row] for row in rows))


def _json_cell(cell: object) -> object:
    from base64 import b64encode

    if isinstance(cell, bytes):
        return {"base64": b64encode(cell).decode()}
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell


def _csv_cell(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, so that gets a quote in front."""
    cell = cell.hex() if isinstance(cell, bytes) else cell
    if not isinstance(cell, str):
        return cell
    text = "\n".join(map(printable, cell.split("\n")))
    return "'" + text if _FORMULA.match(cell) else text


def _table_cell(cell: object) -> object:
    if isinstance(cell, bytes):
        more = f"… ({len(cell)} bytes)" if len(cell) > 80 else ""
        return cell[:80].decode(errors="backslashreplace") + more
    return cell

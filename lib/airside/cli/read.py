"""`airside read`: show a file as the other commands see it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from airside.cli.common import write_csv
from airside.errors import InputError

Kind = StrEnum("Kind", ["flights", "stands", "weather", "monthly"])
DateOrder = StrEnum("DateOrder", ["dmy", "mdy"])


def read(
    kind: Annotated[Kind, typer.Argument(help="Which table the file holds.")],
    file: Annotated[Path, typer.Argument(help="CSV, Parquet or xlsx.")],
    timezone: Annotated[str | None, typer.Option(help="Zone of local times, such as Europe/Paris.")] = None,
    airport: Annotated[str | None, typer.Option(help="The airport to take from a file of several.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="OURS=THEIRS", help="Map a column; repeatable.")] = None,
) -> None:
    """Print a file's clean table as CSV, with METAR decoded, and report what was dropped."""
    from airside.tables import read_table
    from airside.tables.layouts import EVERY_STATION

    pairs = [mapping.partition("=") for mapping in column or []]
    if not all(ours and theirs for ours, _, theirs in pairs):
        raise InputError("--column takes our name and yours, as in --column stand=Position")
    if kind == "weather":
        airport = airport or EVERY_STATION
    write_csv(read_table(kind, file, timezone, {ours: theirs for ours, _, theirs in pairs}, airport, date_order))

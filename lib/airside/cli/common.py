"""Options and output that the commands share. Nothing heavy is imported up front."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from airside.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from airside.tables.inputs import Reading

Order = StrEnum("Order", ["dmy", "mdy"])

Flights = Annotated[list[Path], typer.Option("--flights", help="Flights: a file or a folder; repeatable.")]
Stands = Annotated[Path | None, typer.Option("--stands", help="Stands table.")]
Weather = Annotated[list[Path] | None, typer.Option("--weather", help="METAR text or decoded columns; repeatable.")]
Monthly = Annotated[list[Path], typer.Option("--monthly", help="Monthly traffic, by airport or route; repeatable.")]
Until = Annotated[str | None, typer.Option("--until", help="Use nothing from this time on (ISO 8601).")]
Model = Annotated[Path, typer.Option("--model", help="Model folder.")]
From = Annotated[str, typer.Option("--from", help="First time, inclusive (ISO 8601; local without an offset).")]
To = Annotated[str | None, typer.Option("--to", help="Last time, inclusive. Default: the end of the log.")]

Timezone = Annotated[str, typer.Option("--timezone", help="The airport's time zone, such as Europe/Paris.")]
WrittenZone = Annotated[
    str | None,
    typer.Option("--timezone", help="The zone of the files' times that have no offset. Default: the model's."),
]
Airport = Annotated[
    str | None, typer.Option("--airport", help="The airport to take from a file of several, or to name a file of one.")
]
DateOrder = Annotated[Order | None, typer.Option("--date-order", help="How to read a date such as 01/02/2024.")]
Column = Annotated[list[str] | None, typer.Option("--column", metavar="OURS=THEIRS", help="Map a column; repeatable.")]


def reading(timezone: str | None, column: list[str] | None, airport: str | None, date_order: str | None) -> Reading:
    """The reading options, as `airside.read` and the models take them."""
    pairs = [mapping.partition("=") for mapping in column or []]
    if not all(ours and theirs for ours, _, theirs in pairs):
        raise InputError("--column takes our name and yours, as in --column stand=Position")
    columns = {ours: theirs for ours, _, theirs in pairs}
    if len(columns) < len(set(pairs)):
        raise InputError("--column maps one of our names twice. To join two columns, write passengers=FIRST+SECOND")
    return {"timezone": timezone, "columns": columns, "airport": airport, "date_order": date_order}


def check_folder(model: Path, kind: str) -> None:
    """Refuse, before any training, a folder that the model could not be saved in."""
    from airside.core.model_folder import check_target

    check_target(model, kind)


def write_csv(frame: pd.DataFrame) -> None:
    """Write a result to standard output."""
    from airside.core.output import to_csv

    sys.stdout.write(to_csv(frame))

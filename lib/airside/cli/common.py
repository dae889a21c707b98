"""Options, time arguments and output that the commands share. Nothing heavy is imported up front."""

import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, overload

import typer

from airside.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Flights = Annotated[Path, typer.Option("--flights", help="Flights table: CSV, Parquet or xlsx.")]
Stands = Annotated[Path | None, typer.Option("--stands", help="Stands table.")]
Weather = Annotated[Path | None, typer.Option("--weather", help="Weather table: METAR text or decoded columns.")]
Monthly = Annotated[Path, typer.Option("--monthly", help="Monthly traffic, by airport or by route.")]
Timezone = Annotated[str, typer.Option("--timezone", help="The airport's time zone, such as Europe/Paris.")]
Until = Annotated[str | None, typer.Option("--until", help="Use nothing from this time on (ISO 8601).")]
Model = Annotated[Path, typer.Option("--model", help="Model folder.")]
From = Annotated[str, typer.Option("--from", help="First time, inclusive (ISO 8601; local without an offset).")]
To = Annotated[str | None, typer.Option("--to", help="Last time, inclusive. Default: the end of the log.")]


@overload
def parse_time(text: str, timezone: str) -> "pd.Timestamp": ...
@overload
def parse_time(text: None, timezone: str) -> None: ...
def parse_time(text: str | None, timezone: str) -> "pd.Timestamp | None":
    """An ISO 8601 argument in the airport's zone. A bare date is its midnight; None stays None."""
    import pandas as pd

    if text is None:
        return None
    try:
        time = pd.Timestamp(datetime.fromisoformat(text.strip()))
    except ValueError:
        raise InputError(f"{text!r} is not an ISO 8601 time such as 2024-03-01 or 2024-03-01T14:30") from None
    try:
        return time.tz_convert(timezone) if time.tzinfo else time.tz_localize(timezone)
    except KeyError:
        raise InputError(f"{timezone!r} is not a time zone name such as Europe/Paris") from None
    except ValueError:
        raise InputError(f"a clock change skips or repeats {text} in {timezone}; add its UTC offset") from None


def write_csv(frame: "pd.DataFrame") -> None:
    """Write a result to standard output."""
    from airside.output import to_csv

    sys.stdout.write(to_csv(frame))

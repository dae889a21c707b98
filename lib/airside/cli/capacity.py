"""`airside capacity`: arrivals and departures in each of the next six half hours."""

from enum import StrEnum
from typing import Annotated

import typer

from airside.cli.common import Flights, From, Model, Stands, Timezone, To, Until, Weather, parse_time, write_csv

app = typer.Typer(help="Forecast arrivals and departures for the next three hours.", no_args_is_help=True)


class Effort(StrEnum):
    QUICK = "quick"
    FULL = "full"


@app.command()
def fit(
    flights: Flights,
    timezone: Timezone,
    model: Model,
    stands: Stands = None,
    weather: Weather = None,
    until: Until = None,
    effort: Annotated[Effort, typer.Option(help="quick trains for seconds, and is less accurate.")] = Effort.FULL,
) -> None:
    """Train the default forecast on at least 14 days of flights, and write it to a model folder."""
    from airside.capacity.forecaster import fit_forecaster
    from airside.capacity.storage import KIND, save_forecaster
    from airside.model_folder import check_target
    from airside.tables import link_stands, read_table

    check_target(model, KIND)
    cutoff = parse_time(until, timezone)
    stand_table = read_table("stands", stands) if stands else None
    movements = link_stands(read_table("flights", flights, timezone), stand_table)
    reports = read_table("weather", weather, timezone) if weather else None
    save_forecaster(fit_forecaster(movements, stand_table, reports, cutoff, effort=effort.value), model)


@app.command()
def predict(
    model: Model,
    flights: Flights,
    first: From,
    weather: Weather = None,
    last: To = None,
    by_stand: Annotated[bool, typer.Option("--by-stand", help="One row per stand, without intervals.")] = False,
) -> None:
    """Write a forecast with 90% intervals for each half-hour boundary, from what was known at it."""
    from airside.capacity.forecast import forecast
    from airside.capacity.storage import load_forecaster
    from airside.tables import read_table

    forecaster = load_forecaster(model)
    zone = forecaster.timezone
    span = parse_time(first, zone), parse_time(last, zone)
    reports = read_table("weather", weather, zone) if weather else None
    result = forecast(forecaster, read_table("flights", flights, zone), reports, *span)
    write_csv(result.table_by_stand() if by_stand else result.table())

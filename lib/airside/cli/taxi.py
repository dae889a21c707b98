"""`airside taxi`: fit, predict, and advise on a take-off slot."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from airside.cli.common import Flights, From, Model, Stands, Timezone, To, Until, Weather, parse_time, write_csv
from airside.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(help="Taxi-out time at pushback, and how much of it is delay.", no_args_is_help=True)


@app.command()
def fit(
    flights: Flights,
    timezone: Timezone,
    model: Model,
    stands: Stands = None,
    weather: Weather = None,
    until: Until = None,
) -> None:
    """Train on a log of movements, and write a model folder."""
    from airside.model_folder import check_target
    from airside.tables import link_stands, read_table
    from airside.taxi import forecaster

    check_target(model, "taxi")
    cut = parse_time(until, timezone)
    layout = _optional("stands", stands, timezone)
    log = link_stands(read_table("flights", flights, timezone), layout)
    forecaster.save(forecaster.fit(log, layout, _optional("weather", weather, timezone), cut), model)


@app.command()
def predict(
    model: Model,
    flights: Flights,
    start: From,
    end: To = None,
    weather: Weather = None,
    reasons: Annotated[bool, typer.Option("--reasons", help="Add each theme's SHAP value, in minutes.")] = False,
) -> None:
    """Minutes of taxi-out, with a 90% interval, for each departure that has left its stand."""
    from airside.tables import read_table
    from airside.taxi import forecaster
    from airside.taxi.reasons import explain
    from airside.taxi.surface import build_surface

    fitted = forecaster.load(model)
    zone = fitted.timezone
    first, last = parse_time(start, zone), parse_time(end, zone)
    if last is not None and last < first:
        raise InputError(f"--to ({last}) is before --from ({first})")
    surface = build_surface(read_table("flights", flights, zone), _optional("weather", weather, zone))
    forecast = forecaster.predict(fitted, surface, first, last)
    if reasons and len(forecast):
        forecast = forecast.join(explain(fitted, surface, forecast).drop(columns="unimpeded"))
    write_csv(forecast.round(dict.fromkeys(forecast.columns[2:], 3)))


@app.command()
def slot(
    model: Model,
    flights: Flights,
    flight: Annotated[str, typer.Option("--flight", help="A departure of the log that is still on its stand.")],
    at: Annotated[str, typer.Option("--at", help="The time of asking; nothing later is used (ISO 8601).")],
    take_off: Annotated[str, typer.Option("--take-off", help="The latest take-off time (ISO 8601).")],
    probability: Annotated[float, typer.Option("--probability", help="The wanted chance of making it.")] = 0.9,
    weather: Weather = None,
) -> None:
    """The latest off-block time that meets a take-off slot with a chosen probability."""
    from airside.tables import read_table
    from airside.taxi import forecaster
    from airside.taxi.slots import advise

    fitted = forecaster.load(model)
    zone = fitted.timezone
    log, reports = read_table("flights", flights, zone), _optional("weather", weather, zone)
    write_csv(advise(fitted, log, reports, flight, parse_time(at, zone), parse_time(take_off, zone), probability))


def _optional(kind: str, path: Path | None, timezone: str) -> "pd.DataFrame | None":
    from airside.tables import read_table

    return read_table(kind, path, timezone) if path else None

"""A small airport whose truth is known, so that everything runs offline and each method can be checked."""

import numpy as np
import pandas as pd

from airside.sources.simulator.layout import stand_table, unimpeded_minutes
from airside.sources.simulator.monthly import simulate_monthly
from airside.sources.simulator.timetable import timetable
from airside.sources.simulator.traffic import fly
from airside.sources.simulator.weather import VARIABLES_THAT_MATTER, metar_reports, weather_state

FOLDER = None
TIMEZONE = "Asia/Shanghai"
START = pd.Timestamp("2023-03-01", tz=TIMEZONE)


def simulate(days: int = 60, seed: int = 0, coupling: float = 1.0) -> dict[str, pd.DataFrame]:
    """The four input tables as a user would hold them, and three tables of truth named `true_*`.

    `coupling` scales how long a pushback blocks the neighbouring stands; at 0 they do not affect each other.
    It changes no random draw, so two runs that differ only in it are directly comparable.
    """
    weather_rng, plan_rng, traffic_rng = np.random.default_rng(seed).spawn(3)
    stands = stand_table()
    weather = weather_state(days, weather_rng)
    flights = fly(timetable(stands, days, plan_rng), stands, weather, coupling, traffic_rng)
    monthly, regimes = simulate_monthly(seed)
    truth = unimpeded_minutes(stands).stack().rename("minutes").reset_index()
    return {
        "flights": _as_log(flights, days),
        "stands": stands.drop(columns="pier"),
        "weather": metar_reports(weather, START),
        "monthly": monthly,
        "true_unimpeded": truth[truth.runway.isin(flights.runway[flights.direction == "departure"])],
        "true_weather": pd.DataFrame({"variable": VARIABLES_THAT_MATTER}),
        "true_regimes": regimes,
    }


load = simulate


def _as_log(flights: pd.DataFrame, days: int) -> pd.DataFrame:
    """The log as it stands at the last midnight, to the minute: what happens later is still blank."""
    end = days * 1440
    log = flights[flights.scheduled_time.between(0, end, inclusive="left")].reset_index(drop=True)
    for column in log.filter(like="_time"):
        minutes = log[column].round()
        if column in ("runway_time", "block_time"):
            minutes = minutes.where(minutes < end)
        log[column] = START + pd.to_timedelta(minutes, unit="min")
    return log

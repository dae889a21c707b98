"""The capacity forecast's accuracy on a live log: `python tests/benchmarks/live_accuracy.py STUDY [MODEL_FOLDER]`.

It fits on the days before the study's test period, or opens a folder that was fitted on them, and scores that
through `CapacityModel.predict` alone. `blizzard` in place of a study replays New York's 8 February 2013.
"""

import logging
import sys

import numpy as np
import pandas as pd

import airside
from airside.capacity.data.airport import prepare_study
from airside.capacity.data.bins import BIN
from airside.capacity.data.expected import fit_smear
from airside.capacity.forecast.calibration import BAD_WEATHER
from airside.capacity.forecast.results import COLUMNS
from airside.compendium.study import load_study
from airside.core.as_of import known_before
from airside.core.verdicts import markdown_table

EVERY = 11  # the late log is cut afresh at every eleventh issue time, which visits all half hours of the day
PEAK = 0.9  # peaks are the busiest tenth of the half hours, by the smeared timetable


def scored(table, actual):
    """One row per forecast value. `actual` has a column for each direction to score, by half hour."""
    parts = []
    for name in actual:
        happened = actual[name].reindex(table["time"]).to_numpy()
        covered = (table[f"{name}_low"] <= happened) & (happened <= table[f"{name}_high"])
        parts.append(
            table[["issued", "time", "horizon"]].assign(
                direction=name, error=abs(table[name] - happened), covered=covered
            )
        )
    return pd.concat(parts, ignore_index=True).dropna()


def row(case, rows, reference=None):
    ratio = np.nan if reference is None else rows["error"].mean() / reference.mean()
    coverage = 100 * rows["covered"].mean()
    return {"case": case, "values": len(rows), "MAE": rows["error"].mean(), "ratio": ratio, "coverage %": coverage}


def held_out(name, folder=None):
    study = load_study(name)
    tables = study.load_tables()
    flights, stands, weather = tables["flights"], tables.get("stands"), tables.get("weather")
    airport, periods = prepare_study(flights, stands, weather, study.capacity)
    issued, until = airport.times[periods.issues("test")], airport.times[periods.test][0]
    model = airside.load(folder) if folder else airside.CapacityModel().fit(flights, stands, weather, until)
    names = [COLUMNS[k] for k in airport.directions]
    actual = pd.DataFrame(airport.totals, airport.times, COLUMNS).loc[periods.test, names]
    smeared = fit_smear(airport, periods.train, live=False).expected(airport).sum(axis=1)[:, 0]
    smeared = pd.DataFrame(smeared, airport.times, COLUMNS).stack()

    def of_timetable(rows):
        return smeared.loc[list(zip(rows["time"], rows["direction"], strict=True))].to_numpy()

    def predict(log, first, last, hours):
        table = model.predict(log, first, last, weather, hours=hours)
        return scored(table[table["issued"].isin(issued)], actual)

    near, day = predict(flights, issued[0], issued[-1], 3), predict(flights, issued[0], issued[-1] - 48 * BIN, 24)
    category = airport.weather["flight_category"].reindex(near["issued"])
    results = [
        row("complete log, 0 to 3 hours", near),
        row("in peaks", near[of_timetable(near) >= np.quantile(of_timetable(near), PEAK)]),
        row("in bad weather", near[category.isin(BAD_WEATHER).to_numpy()]),
    ]
    for first, last in ((3, 6), (6, 12), (12, 24)):
        rows = day[day["horizon"].between(2 * first + 1, 2 * last)]
        happened = actual.stack().loc[list(zip(rows["time"], rows["direction"], strict=True))].to_numpy()
        results.append(
            row(f"{first} to {last} hours, over the smeared timetable", rows, abs(of_timetable(rows) - happened))
        )
    sampled = issued[::EVERY]
    late = pd.concat(predict(known_before(flights, now - BIN), now, now, 0.5) for now in sampled)
    current = near[near["issued"].isin(sampled) & (near["horizon"] == 1)]
    return [*results, row("log 30 minutes behind, first half hour, over a current log", late, current["error"])]


def blizzard():
    """Fitted on the four weeks before. Live, every flag is known; replayed, each counts from its scheduled time."""
    tables = airside.dataset("nyc-2013")
    flights, weather = tables["flights"], tables["weather"]
    day = pd.Timestamp("2013-02-08", tz=flights["runway_time"].dt.tz)
    flights = flights[flights["scheduled_time"].between(day - pd.Timedelta(weeks=4), day + pd.Timedelta(days=3))]
    model = airside.CapacityModel().fit(flights, weather=weather, until=day)
    issued = pd.date_range(day + pd.Timedelta(hours=14), day + pd.Timedelta(hours=20), freq=BIN)
    actual = flights.resample(BIN, on="runway_time").size().to_frame("departures")
    logs = {now: known_before(flights, now, keep_cancelled=True) for now in issued}
    live = pd.concat(model.predict(log, now, now, weather) for now, log in logs.items())
    replayed = model.predict(flights, issued[0], issued[-1], weather)
    return [row("live, with its flags", scored(live, actual)), row("replayed", scored(replayed, actual))]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    rows = blizzard() if sys.argv[1] == "blizzard" else held_out(*sys.argv[1:])
    print(markdown_table(pd.DataFrame(rows).round(3), False))

"""Learning from the errors that are known at each moment: a nudge to the forecast, and calibrated intervals.

`raw` is a regressor's prediction for the asked departures and for the `earlier` ones, indexed like the surface's.
"""

import numpy as np
import pandas as pd

from airside.intervals import recent_quantiles
from airside.taxi.peers import Timeline, airborne_from
from airside.taxi.regressor import log_ratio, stretched

WINDOW = 1000  # the latest take-offs whose errors are used
NUDGES = {"runway": 90.0, "fix": 60.0}  # whose errors carry over to a flight, and the minutes in which they fade


def latest_flown(departures: pd.DataFrame, moments: np.ndarray) -> pd.Index:
    """The departures that are among the last `WINDOW` to take off, at any time from the first moment to the last."""
    known = pd.Series(airborne_from(departures), departures.index).dropna().sort_values(kind="stable")
    first, last = known.searchsorted([moments.min(), moments.max()], "right")
    return known.index[max(first - WINDOW, 0) : last]


def misses(raw: pd.DataFrame, departures: pd.DataFrame) -> pd.DataFrame:
    """How far each flight fell below `low` and above `high`, as log ratios; negative inside."""
    actual = departures["taxi_out"].loc[raw.index]
    return pd.DataFrame({"low": log_ratio(raw["low"], actual), "high": log_ratio(actual, raw["high"])})


def informative(unseen: pd.DataFrame, moments: np.ndarray) -> pd.Index:
    """The departures whose errors calibrate the intervals at these moments, and those that nudged them in turn."""
    calibrating = latest_flown(unseen, moments)
    return latest_flown(unseen, np.append(moments, unseen["start"][calibrating]))


def adapt(
    raw: pd.DataFrame, flights: pd.DataFrame, asked: pd.Index, earlier: pd.Index, prior: dict[str, list[float]]
) -> pd.DataFrame:
    """`taxi_out`, `low` and `high` for the asked departures, in minutes. `flights` are the located rows of `raw`.

    All three take the nudge. Each bound then moves by the 95th percentile of its latest misses, of which `prior`
    holds those from before the log (rolling conformalised quantile regression).
    """
    nudged = stretched(raw, _nudge(raw, flights, earlier)[:, None])
    missed, forecast = misses(nudged.loc[earlier], flights), nudged.loc[asked]
    known, moments = airborne_from(flights.loc[earlier]), flights["start"][asked]
    low, high = (recent_quantiles(missed[side], known, moments, [0.95], WINDOW, prior[side])[:, 0] for side in missed)
    return forecast.assign(
        low=np.minimum(stretched(forecast["low"], -low), forecast["taxi_out"]),
        high=np.maximum(stretched(forecast["high"], high), forecast["taxi_out"]),
    )


def _nudge(raw: pd.DataFrame, flights: pd.DataFrame, earlier: pd.Index) -> np.ndarray:
    """A share of the recent errors on each flight's runway and exit fix, as a log ratio; usually near 0."""
    moments = flights["start"].to_numpy()
    known = np.where(flights.index.isin(earlier), airborne_from(flights), np.nan)
    errors = log_ratio(flights["taxi_out"], raw["taxi_out"]).clip(-0.6, 0.6).fillna(0).to_numpy()
    ordered = np.sort(np.append(known, -np.inf))
    oldest = ordered[(np.searchsorted(ordered, moments, "right") - WINDOW).clip(0)]
    nudge = np.zeros(len(flights))
    for name, memory in NUDGES.items():
        timeline = Timeline(flights[name].fillna("").factorize()[0], known)
        others, exist = timeline.latest(np.arange(len(flights)), moments, 48)
        usable = exist & (known[others] > oldest[:, None])
        weights = np.exp(np.where(usable, known[others] - moments[:, None], -np.inf) / memory)
        nudge += 0.25 * (weights * errors[others]).sum(1) / (weights.sum(1) + 10)
    return nudge

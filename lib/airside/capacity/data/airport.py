"""An airport's tables on the half-hour clock, and its training, validation and test periods."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from airside.capacity.data import bins
from airside.capacity.data.flight_features import FlightLog
from airside.capacity.data.graph import Nodes, choose_nodes
from airside.capacity.data.timetable import build_timetable
from airside.capacity.data.weather import align, forward_fill
from airside.capacity.settings import Settings
from airside.core.clock import local_days
from airside.core.errors import InputError
from airside.core.splits import split_days, whole_days

LEAST_DAYS = 14


@dataclass(frozen=True)
class Airport:
    """Arrays are (bin, node, direction) or (bin,), with bins as in `times`."""

    times: pd.DatetimeIndex
    nodes: Nodes
    counts: np.ndarray
    scheduled: np.ndarray  # the part of `counts` that has a scheduled time
    unscheduled: np.ndarray  # the part of `counts` that the timetable does not hold, even by inference
    recorded: np.ndarray  # False on a day of outage, and wherever else the movements are not known
    weather: pd.DataFrame  # as known at each bin's start, forward-filled
    log: FlightLog  # the awaited flights

    @cached_property
    def totals(self) -> np.ndarray:
        """Movements of the whole airport, (bin, direction)."""
        return self.counts.sum(axis=1)

    @property
    def directions(self) -> list[int]:
        """The directions that have any movement: 0 for arrivals, 1 for departures."""
        return np.flatnonzero(self.totals.any(axis=0)).tolist()

    def crop(self, start: int, stop: int | None = None) -> Airport:
        """Only the bins from `start` to just before `stop`."""
        return self.at(slice(max(start, 0), stop))

    def at(self, kept: slice | np.ndarray) -> Airport:
        """Only these bins. The log stays whole, since it is each flight number's memory."""
        arrays = {
            name: getattr(self, name)[kept] for name in ("times", "counts", "scheduled", "unscheduled", "recorded")
        }
        return replace(self, weather=self.weather.iloc[kept], **arrays)


def build_airport(
    flights: pd.DataFrame,
    weather: pd.DataFrame | None,
    nodes: Nodes,
    times: pd.DatetimeIndex | None = None,
    since: float = -np.inf,
) -> Airport:
    """Count clean tables on `times`, by default every local day from the first row's to the last one's.

    It saves time to say `since` when, in minutes, the flights' features will be asked for.
    """
    if times is None:
        nominal = bins.nominal_times(flights)
        times = bins.half_hours(nominal.min(), nominal.max())
    node, size = nodes.locate(flights), len(nodes.names)
    timetable = build_timetable(flights, node)
    unscheduled = np.bincount(timetable["row"] + 1, minlength=len(flights) + 1)[1:] == 0
    scheduled = flights["scheduled_time"].notna().to_numpy()
    movements = flights[["runway_time", "direction"]]
    return Airport(
        times=times,
        nodes=nodes,
        counts=bins.count_movements(movements, node, size, times),
        scheduled=bins.count_movements(movements[scheduled], node[scheduled], size, times),
        unscheduled=bins.count_movements(movements[unscheduled], node[unscheduled], size, times),
        recorded=bins.recorded(flights, times),
        weather=forward_fill(align(weather, times)),
        log=FlightLog(timetable, str(times.tz), since),
    )


def as_reported(airport: Airport, current: np.ndarray) -> Airport:
    """The airport with a bin recorded only if the feed was `current` at its end, which is the next bin's start."""
    ended = np.pad(current[1:], (0, len(airport.times) + 1 - len(current)))
    return replace(airport, recorded=airport.recorded & ended)


def on_days(airport: Airport, start: pd.Timestamp, end: pd.Timestamp) -> Airport:
    """The airport with nothing recorded outside [start, end), so that no period holds those bins."""
    return replace(airport, recorded=airport.recorded & (airport.times >= start) & (airport.times < end))


@dataclass(frozen=True)
class Periods:
    """Which bins belong to each period. Outages belong to none."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    def issues(self, period: str) -> np.ndarray:
        """The issue times of the windows that lie wholly in a period."""
        return bins.window_issues(getattr(self, period))


def periods_from(airport: Airport, validation_start: pd.Timestamp, test_start: pd.Timestamp) -> Periods:
    """Three periods in time order."""
    times = airport.times
    masks = [times < validation_start, (times >= validation_start) & (times < test_start), times >= test_start]
    return Periods(*(mask & airport.recorded for mask in masks))


def check_history(flights: pd.DataFrame, where: str = "") -> None:
    """Refuse a log too short to train and validate on, and say how much is needed."""
    days = local_days(flights["runway_time"]).nunique()
    if days < LEAST_DAYS:
        raise InputError(
            f"too little history: a capacity model needs runway times on at least {LEAST_DAYS} days, "
            f"and the flights have them on {days}{where}"
        )


def prepare_study(
    flights: pd.DataFrame, stands: pd.DataFrame | None, weather: pd.DataFrame | None, settings: Settings
) -> tuple[Airport, Periods]:
    """A study's airport and its split: at the study's dates, or else 60/20/20 as in Algorithm 1."""
    check_history(flights)
    nominal = bins.nominal_times(flights)
    start, end = whole_days(flights["runway_time"])
    split = split_days(nominal[nominal.between(start, end, "left")], settings.train_end, settings.validation_end)
    airport = build_airport(flights, weather, choose_nodes(flights[nominal < split.validation_start], stands))
    airport = on_days(airport, start, end)
    periods = periods_from(airport, split.validation_start, split.test_start)
    for period in ("train", "validation", "test"):
        if not len(periods.issues(period)):
            raise InputError(f"the {period} period needs at least one whole day of flights; change the split dates")
    return airport, periods

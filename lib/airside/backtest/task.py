"""A task freezes what every model is given and the rows on which it is scored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd

from airside.core.as_of import ACTUAL_TIMES, cancelled_from, known_before
from airside.core.clock import Moment, parse_time
from airside.core.errors import InputError
from airside.core.intervals import block_interval, coverage
from airside.core.scores import error_scores
from airside.core.splits import whole_days
from airside.tables.inputs import Inputs, Reading

DEFAULT, OWN_FIGURES = "default", "own figures"
Options = dict[str, Any]
Call = tuple[pd.DataFrame, Options]  # what a verb is given: the table, and its options
When = Any  # a Timestamp, or in the states part a monthly Period


class Forecaster(Protocol):
    """Anything with the two verbs."""

    def fit(self, table: Any, /, *arguments: Any, **options: Any) -> Any: ...
    def predict(self, table: Any, /, *arguments: Any, **options: Any) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Fold:
    """One fit, which sees nothing from `until` on, and its forecasts, issued from `start` to `end` inclusive."""

    until: When
    start: When
    end: When


class Task(ABC):
    """One part's test period.

    `truth` has a row for each value to forecast. It is indexed by `keys`, and has the columns `actual`, `moment`
    (when the forecast is issued), `day` (the block that intervals resample), `lead` and perhaps `hour`. `open_task`
    adds the `plain` forecast and its `plain_error`.
    """

    part: ClassVar[str]
    keys: ClassVar[list[str]]
    rivals: ClassVar[Mapping[str, Callable[..., Forecaster]]]
    measure: ClassVar[str] = "MAE"
    lower_is_better: ClassVar[bool] = True
    block: ClassVar[str] = "day"  # what the column `day` holds
    on_request: ClassVar[tuple[str, ...]] = ()  # built-in models that run only if they are named
    truth: pd.DataFrame
    folds: list[Fold]
    plain: str  # the built-in model that stands in for a row that another leaves out
    practice: str  # the built-in model nearest to what the airport does today

    @abstractmethod
    def built_in(self) -> dict[str, Callable[[], Forecaster]]:
        """The models that the data allow, by name, each as a function that makes it."""

    @abstractmethod
    def training(self, fold: Fold) -> Call:
        """What `fit` is given."""

    @abstractmethod
    def whole(self) -> Call:
        """What `predict` is given."""

    @abstractmethod
    def known_at(self, moment: When) -> Call:
        """What `predict` is given in the audit: nothing that a forecast issued at `moment` could not know."""

    @abstractmethod
    def tidy(self, answer: pd.DataFrame) -> pd.DataFrame:
        """A model's table, indexed by `keys`, with `forecast` and whatever says how sure it is."""

    def audited_from(self, moment: When) -> When:
        """The first issue time of the forecasts that the audit repeats at `moment`."""
        return moment

    def rounded(self, forecast: pd.Series) -> pd.Series:
        """The form in which every model's point forecast is scored."""
        return forecast

    def readable(self, forecasts: pd.DataFrame) -> pd.DataFrame:
        """Forecasts as a user reads them."""
        return forecasts

    def errors(self, forecast: pd.Series) -> pd.Series:
        """The size of each row's error."""
        return (forecast - self.truth["actual"]).abs()

    def score(self, actual: pd.Series, answers: pd.DataFrame) -> dict[str, float]:
        """One model's scores on some rows. A row without an interval is not covered."""
        scores = error_scores(actual, answers["forecast"])
        has_intervals = answers["low"].notna().any()
        return {
            "MAE": scores["MAE"],
            "RMSE": scores["RMSE"],
            "bias": (answers["forecast"] - actual).mean(),
            "coverage": coverage(actual, answers["low"], answers["high"]) if has_intervals else np.nan,
            "width": (answers["high"] - answers["low"]).mean(),
        }

    def difference(self, one: pd.Series, other: pd.Series) -> tuple[float, float, float]:
        """One forecast's `measure` less another's, with a 95% interval from resampling whole days."""
        return block_interval(self.errors(one) - self.errors(other), self.truth["day"])


class FlightsTask(Task):
    """What the capacity and taxi parts share: a log, perhaps with stands and weather, and one fit."""

    def __init__(self, inputs: Inputs, start: Moment, end: Moment | None) -> None:
        # Each flag is given the time from which it counts, so that cutting the log short cannot move that time.
        self.inputs = replace(inputs, flights=inputs.flights.assign(cancelled_time=cancelled_from(inputs.flights)))
        self.start, asked_end = parse_time(start, inputs.timezone), parse_time(end, inputs.timezone)
        if asked_end is not None and asked_end < self.start:
            raise InputError(f"the period ends ({asked_end}) before it starts ({self.start})")
        happened = inputs.flights["runway_time"]
        self.log_end = whole_days(happened)[1]
        self.end = self.log_end if asked_end is None else min(asked_end, self.log_end)
        if not happened.min() < self.start < min(self.log_end, happened.max()):
            raise InputError(
                f"a backtest trains on the days before {self.start:%Y-%m-%d %H:%M} and scores the whole days after, "
                f"but the log runs from {happened.min():%Y-%m-%d %H:%M} to {happened.max():%Y-%m-%d %H:%M}"
            )

    def set_truth(self, truth: pd.DataFrame) -> None:
        """Keep the test rows, and the one fold that covers them."""
        if truth.empty:
            raise InputError(f"there is nothing to score from {self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M}")
        self.truth = truth.set_index(self.keys)
        self.folds = [Fold(self.start, self.start, truth["moment"].max())]

    def training(self, fold: Fold) -> Call:
        flights, options = self.known_before(fold.until)
        begun = (flights["scheduled_time"] < fold.until) | flights[list(ACTUAL_TIMES)].notna().any(axis=1)
        stands = {} if self.inputs.stands is None else {"stands": self.inputs.stands}
        return flights[begun].reset_index(drop=True), options | stands | {"until": fold.until}

    def whole(self) -> Call:
        return self.inputs.flights, {} if self.inputs.weather is None else {"weather": self.inputs.weather}

    def known_at(self, moment: pd.Timestamp) -> Call:
        return self.known_before(moment)

    def known_before(self, moment: pd.Timestamp) -> Call:
        """The tables just before a moment. A row that would have no time at all is not in the log yet."""
        flights, options = self.whole()
        flights = known_before(flights, moment)
        listed = flights.select_dtypes("datetimetz").notna().any(axis=1)
        reports = {name: known_before(table, moment) for name, table in options.items()}
        return flights[listed].reset_index(drop=True), reports

    def local_times(self, answer: pd.DataFrame, column: str) -> pd.Series:
        """A column of times in a model's table, in the airport's zone."""
        times = answer[column]
        if pd.api.types.is_datetime64_dtype(times):
            raise InputError(f"its {column} has no time zone; keep that of the table that it was given")
        return pd.to_datetime(times, utc=True).dt.as_unit("us").dt.tz_convert(self.inputs.timezone)


def already_read(
    flights: pd.DataFrame, stands: Any, weather: Any, reading: Reading, fitted_zone: str | None = None
) -> Inputs:
    """In place of `read_inputs`, for the built-in rivals: a task's tables are clean, and cleaning again is slow."""
    return Inputs(flights, stands, weather, str(flights["runway_time"].dt.tz))


def require_columns(answer: pd.DataFrame, *names: str) -> None:
    """Refuse a model's table that lacks a key or the point forecast."""
    if absent := [name for name in names if name not in answer]:
        raise InputError(f"its table has no column {absent[0]}; it needs {', '.join(names)}")


def numbers(answer: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    """Some of a model's columns as floats under new names: blank where a column is absent or a value not finite."""
    try:
        table = answer.reindex(columns=list(columns)).astype(float)
    except TypeError, ValueError:
        raise InputError(f"its columns {', '.join(columns)} must hold numbers") from None
    return table.where(np.isfinite(table)).rename(columns=columns)

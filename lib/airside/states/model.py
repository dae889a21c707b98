"""The public states model."""

import re
from pathlib import Path
from typing import Self, Unpack

import pandas as pd

from airside.core.clock import Moment
from airside.core.errors import InputError
from airside.core.model import Model
from airside.states.forecast.checks import check_units, checked_months
from airside.states.forecast.forecaster import Forecaster, explain_gaps, explain_states, fit_forecaster
from airside.states.forecast.storage import load_forecaster, save_forecaster
from airside.states.settings import REFERENCE_YEAR
from airside.tables.inputs import Reading
from airside.tables.reading import Source, read

type Month = Moment | pd.Period


class StatesModel(Model[Forecaster]):
    """Each airport-month's operational state, and the probabilities of next month's.

    Levels are measured against `reference_year`, the last normal one. A table is whatever `airside.read` takes or
    returns, and `fit` and `predict` take its options too.

    >>> import airside
    >>> monthly = airside.dataset("demo")["monthly"]
    >>> table = airside.StatesModel().fit(monthly, until="2022-01").predict(monthly)
    >>> set(table.state[table.month == "2020-05"])
    {'low_activity'}
    """

    def __init__(self, reference_year: int = REFERENCE_YEAR) -> None:
        if not pd.api.types.is_integer(reference_year):
            raise InputError(f"the reference year is a number such as {REFERENCE_YEAR}, not {reference_year!r}")
        self.reference_year = int(reference_year)

    def fit(self, monthly: Source, until: Month | None = None, **reading: Unpack[Reading]) -> Self:
        """Find the three states in at least 24 months, and train the forecaster, on the months before `until`."""
        cutoff = parse_month(until, "--until")
        last = None if cutoff is None else cutoff - 1
        table = checked_months(read("monthly", monthly, **reading), self.reference_year, last)
        if self.reference_year != REFERENCE_YEAR and self.reference_year > table["month"].dt.year.max() + 1:
            last = table["month"].max()
            raise InputError(f"the reference year {self.reference_year} lies beyond the data, which end in {last}")
        self._forecaster = fit_forecaster(table, self.reference_year)
        explain_states(self._forecaster)
        return self

    def predict(
        self, monthly: Source, start: Month | None = None, end: Month | None = None, **reading: Unpack[Reading]
    ) -> pd.DataFrame:
        """A row for each airport-month with passengers a year before. New months and airports need no refit.

        `start` and `end`, both inclusive, choose the rows' months. A row's probabilities are for the month after.
        """
        forecaster = self.forecaster
        first, last = parse_month(start, "start"), parse_month(end, "end")
        if first is not None and last is not None and last < first:
            raise InputError(f"the period ends ({last}) before it starts ({first})")
        table = checked_months(read("monthly", monthly, **reading), forecaster.reference_year, last)
        check_units(table, forecaster.reference, forecaster.borrowed(table)["airport"])
        predicted = forecaster.predict(table, first)
        explain_gaps(forecaster, table, predicted, first)
        return predicted

    def save(self, directory: Path | str) -> None:
        """Write a model folder, whole or not at all."""
        save_forecaster(self.forecaster, Path(directory))

    @classmethod
    def load(cls, directory: Path | str) -> Self:
        """Open a states model's folder."""
        forecaster = load_forecaster(Path(directory))
        model = cls(forecaster.reference_year)
        model._forecaster = forecaster
        return model


def parse_month(moment: Month | None, name: str) -> pd.Period | None:
    """The month of a time, a date, or text such as 2022-01."""
    if moment is None:
        return None
    if not re.fullmatch(r"[12]\d{3}-(0[1-9]|1[0-2])(-\d\d([T ].*)?)?", str(moment)):
        raise InputError(f"{name} takes a month such as 2022-01, not {moment!r}")
    return pd.Period(str(moment)[:7], "M")

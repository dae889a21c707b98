"""The monthly table on a full calendar, so that a lag is always a number of months and never a number of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from airside.core.errors import InputError

FIELDS = ["passengers", "flights", "cargo", "seats", "cargo_capacity"]


@dataclass(frozen=True)
class MonthlyPanel:
    """Traffic as an array (airport, month, field), NaN where the table has no figure.

    The calendar ends with one empty month, the one that a forecast is for.
    """

    airports: pd.Index
    months: pd.PeriodIndex
    values: np.ndarray

    @classmethod
    def from_table(cls, monthly: pd.DataFrame) -> Self:
        """From a clean monthly table."""
        if monthly["passengers"].isna().all():
            raise InputError("the monthly table has no passenger figures")
        codes, airports = pd.factorize(monthly["airport"], sort=True)
        months = pd.period_range(monthly["month"].min(), monthly["month"].max() + 1)
        values = np.full((len(airports), len(months), len(FIELDS)), np.nan)
        values[codes, months.get_indexer(monthly["month"])] = monthly[FIELDS].to_numpy(float, na_value=np.nan)
        return cls(airports, months, values)

    def table(self, array: np.ndarray, columns: Sequence[str]) -> pd.DataFrame:
        """An array (airport, month, column) as a frame indexed by airport and month."""
        index = pd.MultiIndex.from_product([self.airports, self.months], names=["airport", "month"])
        return pd.DataFrame(array.reshape(len(index), -1), index, list(columns))


def lag(array: np.ndarray, months: int) -> np.ndarray:
    """What an array (airport, month, ...) held `months` earlier; negative for later. NaN off the calendar."""
    source = np.arange(array.shape[1]) - months
    inside = (source >= 0) & (source < array.shape[1])
    shifted = np.full_like(array, np.nan)
    shifted[:, inside] = array[:, source[inside]]
    return shifted


def lag_rows[Rows: (pd.DataFrame, pd.Series)](rows: Rows, months: int) -> Rows:
    """The same for rows indexed by airport and month."""
    earlier = [rows.index.get_level_values("airport"), months_of(rows) - months]
    return rows.reindex(pd.MultiIndex.from_arrays(earlier)).set_axis(rows.index)


def months_of(rows: pd.DataFrame | pd.Series) -> pd.PeriodIndex:
    """The month of each row."""
    return rows.index.get_level_values("month")


def names_in_brief(names: Sequence[str]) -> str:
    """A few airports for a message."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")

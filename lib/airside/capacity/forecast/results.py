"""Issued forecasts, and the tables that the command writes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.capacity.data.bins import BIN
from airside.capacity.forecast import calibration

COLUMNS = ("arrivals", "departures")


@dataclass(frozen=True)
class Forecast:
    """`by_node` is the mean as (issue, node, horizon, direction); `low` and `high` are the airport's."""

    issued: pd.DatetimeIndex
    names: list[str]
    by_node: np.ndarray
    low: np.ndarray
    high: np.ndarray
    as_of: pd.DatetimeIndex  # each forecast stands on the movements before this

    @property
    def median(self) -> np.ndarray:
        """The airport's point forecast, (issue, horizon, direction)."""
        return calibration.median(self.by_node.sum(axis=1))

    def at(self, issued: pd.DatetimeIndex) -> Forecast:
        """Only these issue times."""
        kept = self.issued.get_indexer(issued)
        return Forecast(issued, self.names, self.by_node[kept], self.low[kept], self.high[kept], self.as_of[kept])

    def table(self) -> pd.DataFrame:
        """One row per issue time and horizon. The bounds are rounded outwards to two decimals."""
        low, high = np.floor(self.low * 100) / 100, np.ceil(self.high * 100) / 100
        values = {"": self.median.astype(int), "_low": low, "_high": high}
        columns = {name + end: part[..., k].ravel() for k, name in enumerate(COLUMNS) for end, part in values.items()}
        return self._rows(1, columns)

    def table_by_stand(self) -> pd.DataFrame:
        """One row per issue time, horizon and node: its share of the airport's point forecast."""
        shares = self.by_node / self.by_node.sum(axis=1, keepdims=True).clip(1e-12)
        values = (shares * self.median[:, None]).swapaxes(1, 2).astype(float).round(5)
        stands = np.tile(self.names, values.shape[0] * values.shape[1])
        return self._rows(
            len(self.names), {"stand": stands} | {n: values[..., k].ravel() for k, n in enumerate(COLUMNS)}
        )

    def _rows(self, repeats: int, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        horizons = self.by_node.shape[2]
        issued = self.issued.repeat(horizons * repeats)
        step = np.tile(np.arange(horizons).repeat(repeats), len(self.issued))
        keys = {"issued": issued, "time": issued + step * BIN.to_timedelta64(), "horizon": step + 1}
        return pd.DataFrame({**keys, **columns, "as_of": self.as_of.repeat(horizons * repeats)})

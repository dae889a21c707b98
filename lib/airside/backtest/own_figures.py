"""The airport's own figures (`baseline`), read like any other table and scored like any other model."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from airside.core.errors import InputError
from airside.tables.parsing import dates, times, values
from airside.tables.parsing.files import from_frame, open_sheet
from airside.tables.parsing.names import Vocabulary, key
from airside.tables.parsing.sheets import Sheet
from airside.tables.schema import CellError, refuse

type Baseline = pd.DataFrame | str | Path
TAXI_COLUMNS = {
    "stand": "gate position parking_position stand_group ramp apron",
    "runway": "rwy",
    "taxi_out": "minutes exot taxi_time taxi_out_time taxi_out_min taxi_time_min taxi_minutes planned_taxi_out vtt",
}
# The narrowest entry wins. The table's `stand` may name a stand or a stand group, and a blank means any.
TAXI_LOOKUPS = [("stand", "runway"), ("stand_group", "runway"), ("stand", None), ("stand_group", None)]
TAXI_LOOKUPS += [(None, "runway"), (None, None)]  # type: ignore[list-item]
LONGEST_TAXI = 180  # minutes


class _Columns(Vocabulary):
    """The headers of a baseline table, each with its other spellings."""

    def __init__(self, aliases: dict[str, str]) -> None:
        self.kind, self.mapped = "baseline", {}
        self.spellings = {name: [key(word) for word in (name, *others.split())] for name, others in aliases.items()}


class OwnFigures:
    """A table that was made without us, so there is nothing to fit."""

    columns: ClassVar[dict[str, str]]
    needed: tuple[set[str], ...]  # one column of each of these sets

    def __init__(self, source: Baseline, **conventions: Any) -> None:
        label = "the baseline" if isinstance(source, pd.DataFrame) else source
        vocabulary = _Columns(self.columns)
        try:
            is_frame = isinstance(source, pd.DataFrame)
            sheet = from_frame(source, vocabulary) if is_frame else open_sheet(Path(source).expanduser(), vocabulary)
            if absent := [names for names in self.needed if not names & set(sheet.cells)]:
                raise InputError(f"no column {' or '.join(sorted(absent[0]))}. Found {', '.join(sheet.headers[:12])}")
            try:
                self.table = self.clean(sheet, **conventions)
            except CellError as error:
                raise CellError(error.row, sheet.header(error.column), error.problem) from None
        except InputError as error:
            raise InputError(f"{label}: {error}") from None

    def clean(self, sheet: Sheet, **conventions: Any) -> pd.DataFrame:
        """The sheet's cells as the table that `predict` looks things up in."""
        raise NotImplementedError

    def fit(self, table: pd.DataFrame, **options: Any) -> Self:
        return self


class OwnTaxiTimes(OwnFigures):
    """Minutes of taxi-out by stand and runway."""

    columns, needed = TAXI_COLUMNS, ({"taxi_out"},)

    def clean(self, sheet: Sheet, **conventions: Any) -> pd.DataFrame:
        cells = sheet.cells.reindex(columns=list(self.columns))
        table = values.numbers(cells, ["taxi_out"], sheet.separator)
        impossible = (table["taxi_out"] < 0) | (table["taxi_out"] > LONGEST_TAXI)
        refuse(table["taxi_out"], impossible, "is not a taxi time in minutes")
        table = table.assign(**{name: _label(values.text(cells[name])).fillna("") for name in ("stand", "runway")})
        return _once(table.dropna(), ["stand", "runway"], "taxi_out")

    def predict(self, flights: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp, **options: Any) -> pd.DataFrame:
        asked = flights[(flights["direction"] == "departure") & flights["block_time"].between(start, end)]
        minutes = pd.Series(np.nan, asked.index)
        for stand, runway in TAXI_LOOKUPS:
            labels = {"stand": _label(asked[stand]) if stand else "", "runway": _label(asked[runway]) if runway else ""}
            found = pd.DataFrame(labels, asked.index, dtype="str").merge(self.table, "left", ["stand", "runway"])
            minutes = minutes.fillna(found["taxi_out"].set_axis(asked.index))
        return asked[["flight", "block_time"]].assign(taxi_out=minutes)


class OwnCounts(OwnFigures):
    """Arrivals and departures in each half hour: one figure for all issue times, or one for each that is `issued`."""

    columns = dict.fromkeys(["issued", "time", "date", "arrivals", "departures"], "")
    needed = ({"time"}, {"arrivals", "departures"})

    def clean(self, sheet: Sheet, **conventions: Any) -> pd.DataFrame:
        keys = [name for name in ("issued", "time") if name in sheet.cells]
        table = values.numbers(sheet.cells, ["arrivals", "departures"], sheet.separator)
        for name, written in times.parse(sheet.cells, keys, conventions["date_order"]).items():
            early, late = times.readings(written, conventions["timezone"])
            table[name] = early.mask(times.second_pass(early, late), late)
            refuse(table[name], table[name].isna() | (table[name].dt.minute % 30 > 0), "does not start a half hour")
        if table["time"].dt.minute.nunique() == 1 and len(table) > 1:
            raise InputError("its rows are hours, and the forecasts are for half hours")
        return _once(table, keys, "time")

    def predict(self, flights: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp, **options: Any) -> pd.DataFrame:
        if "issued" in self.table:
            return self.table
        from airside.capacity.data.bins import BIN, HORIZONS

        return pd.concat([self.table.assign(issued=self.table["time"] - step * BIN) for step in range(HORIZONS)])


class OwnStates(OwnFigures):
    """The state that was expected to follow each airport-month."""

    columns = dict.fromkeys(["airport", "month", "next_state"], "")
    needed = tuple({name} for name in columns)

    def clean(self, sheet: Sheet, **conventions: Any) -> pd.DataFrame:
        table = pd.DataFrame({name: values.text(sheet.cells[name]) for name in ("airport", "next_state")})
        table["month"] = dates.months(sheet.cells["month"], None, conventions["date_order"])
        return _once(table, ["airport", "month"], "airport")

    def predict(self, monthly: pd.DataFrame, **options: Any) -> pd.DataFrame:
        return self.table


def _label(names: pd.Series) -> pd.Series:
    """Names as they are compared: a spreadsheet turns runway 01 into 1."""
    return names.astype("str").str.upper().str.replace(r"^0+(\d)", r"\1", regex=True)


def _once(table: pd.DataFrame, keys: list[str], named: str) -> pd.DataFrame:
    table = table.drop_duplicates()
    refuse(table[named], table.duplicated(keys), f"repeats an earlier row's {' and '.join(keys)} with another figure")
    return table

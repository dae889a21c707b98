"""The default recipe as one model: it names each airport-month's state, and gives next month's probabilities."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import lightgbm
import numpy as np
import pandas as pd

from airside.errors import InputError
from airside.model_folder import open_model, saving
from airside.states.clustering import States, fit_states
from airside.states.drivers import History
from airside.states.forecaster import Forecaster, fit_forecaster
from airside.states.indicators import bounded_ratios, compare, indicator_table
from airside.states.panel import FIELDS, Panel, names_in_brief
from airside.states.paper import STATES

MIN_MONTHS = 24
NEXT = [f"next_{state}" for state in STATES]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Monitor:
    reference_year: int
    states: States
    forecaster: Forecaster
    reference: pd.DataFrame
    """The reference year's rows, so that a file of recent months alone is measured against the same benchmark."""

    @classmethod
    def fit(cls, monthly: pd.DataFrame, reference_year: int = 2019) -> Self:
        """Find the states and train the forecaster on all of a clean monthly table. Nothing in it is random."""
        check_history(monthly, reference_year)
        panel = Panel.from_table(monthly)
        states = fit_states(indicator_table(panel, reference_year))
        forecaster = fit_forecaster(History(compare(panel, reference_year)))
        return cls(reference_year, states, forecaster, monthly[monthly["month"].dt.year == reference_year])

    def predict(self, monthly: pd.DataFrame) -> pd.DataFrame:
        """The state and next month's probabilities for each row that has passengers now and a year before."""
        panel = Panel.from_table(self.with_reference(monthly))
        history = History(compare(panel, self.reference_year))
        indicators = bounded_ratios(history.traffic)
        rows = ~np.isnan(indicators[..., 0])
        if not rows.any():
            raise InputError(
                "a state needs the same month's passengers a year before, and no row has them: "
                "give at least 13 months of an airport"
            )
        result = panel.table(rows, ["known"]).query("known")[[]]
        result["state"] = np.take(STATES, self.states.nearest(indicators[rows]))
        result[NEXT] = self.forecaster.probabilities(history, rows, self.states)
        return result.reset_index().merge(monthly[["airport", "month"]])

    def with_reference(self, monthly: pd.DataFrame) -> pd.DataFrame:
        """The table, with the stored reference year for those of its airports that it begins too late for."""
        first = self.reference["airport"].map(monthly.groupby("airport")["month"].min())
        earlier = self.reference[first.notna()]
        return pd.concat([earlier[earlier["month"].array < first.dropna().array], monthly], ignore_index=True)

    def save(self, directory: Path) -> None:
        meta = {
            "reference_year": self.reference_year,
            "centroids": self.states.centroids.tolist(),
            "weights": self.states.weights.tolist(),
            "unseen": self.states.unseen,
            "drivers": self.forecaster.drivers,
            "errors": self.forecaster.errors.tolist(),
        }
        with saving(directory, "states", meta) as folder:
            self.reference.astype({"month": "str"}).to_json(folder / "reference.json", orient="values")
            (folder / "change.txt").write_bytes(self.forecaster.change.model_to_string().encode())
            (folder / "spread.txt").write_bytes(self.forecaster.spread.model_to_string().encode())

    @classmethod
    def open(cls, directory: Path) -> Self:
        meta, folder = open_model(directory, "states")
        change, spread = (
            lightgbm.Booster(model_str=(folder / name).read_bytes().decode()) for name in ("change.txt", "spread.txt")
        )
        rows = json.loads((folder / "reference.json").read_bytes())
        types = {"airport": "str", "month": "period[M]", **dict.fromkeys(FIELDS, "float")}
        return cls(
            meta["reference_year"],
            States(np.array(meta["centroids"]), np.array(meta["weights"]), tuple(meta["unseen"])),
            Forecaster(meta["drivers"], change, spread, np.array(meta["errors"])),
            pd.DataFrame(rows, columns=list(types)).astype(types),
        )


def check_history(monthly: pd.DataFrame, reference_year: int) -> None:
    """Refuse a table that is too short, or that has passed its reference year without any figure for it."""
    months = monthly.loc[monthly["passengers"].notna(), "month"]
    if months.nunique() < MIN_MONTHS:
        raise InputError(
            f"finding states needs at least {MIN_MONTHS} months of passengers (a year to compare with, and a year "
            f"to learn from), and there are {months.nunique()}"
        )
    if months.max().year > reference_year and not (months.dt.year == reference_year).any():
        raise InputError(
            f"the reference year {reference_year} is not in the data, which run from {months.min()} to "
            f"{months.max()}. Name a normal year that they hold: --reference-year, or reference_year in a study"
        )


def explain_unseen(states: States) -> None:
    """Say which states the history did not hold."""
    if unseen := states.unseen:
        log.warning(
            "the history does not hold three states: it has no distinct %s months, as in a period without a shock "
            "or before its rebound. A prototype stands in for each missing state, so that noise gets no name",
            " or ".join(unseen),
        )


def explain_states(monitor: Monitor) -> None:
    """Say what a fitted model had to do without."""
    explain_unseen(monitor.states)
    if monitor.reference.empty:
        log.warning(
            "the history ends before the reference year %d; until that year has passed, levels are measured "
            "against the highest earlier year",
            monitor.reference_year,
        )


def explain_gaps(monitor: Monitor, monthly: pd.DataFrame, predicted: pd.DataFrame) -> None:
    """Say which rows got no state, and which airports have a stand-in benchmark."""
    if left_out := len(monthly) - len(predicted):
        log.info(
            "%s airport-months have no state, for want of passengers in that month or a year before "
            "(an airport's first year, or a gap)",
            f"{left_out:,}",
        )
    known = monitor.with_reference(monthly).dropna(subset="passengers")
    held = (known["month"].dt.year == monitor.reference_year).groupby(known["airport"]).sum()
    later = predicted.loc[predicted["month"].dt.year > monitor.reference_year, "airport"]
    if lacking := held.index[(held < 12) & held.index.isin(later)].tolist():
        log.warning(
            "the reference year %d is missing or incomplete for %s; the highest earlier year stands in for it",
            monitor.reference_year,
            names_in_brief(lacking),
        )

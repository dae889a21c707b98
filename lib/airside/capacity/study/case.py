"""An airport with one split, and everything that is fitted on its training period before any network is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from airside.capacity.data.airport import Airport, Periods, prepare_study
from airside.capacity.data.bins import ahead
from airside.capacity.data.expected import expected_timetable
from airside.capacity.data.panel import Panel, published_panel, repaired_panel, stand_graphs
from airside.capacity.data.weather import WeatherScaler, fit_weather, published_weather
from airside.capacity.paper.selection import keep, selection_targets, shap_importance, top_variables
from airside.capacity.settings import Settings
from airside.core.jobs import in_subprocess


@dataclass(frozen=True)
class Case:
    """Algorithm 1 from end to end. Wherever a method takes `recipe`, it is `published` or `default`."""

    airport: Airport
    periods: Periods
    settings: Settings

    @cached_property
    def scaler(self) -> WeatherScaler:
        """The default recipe's weather preparation."""
        return fit_weather(self.airport.weather, self.periods.train)

    @cached_property
    def expected(self) -> np.ndarray:
        """The expected timetable, (issue, node, horizon, direction)."""
        return expected_timetable(self.airport, self.periods.train)

    @cached_property
    def graphs(self) -> dict[str, np.ndarray]:
        """Edge lists by name."""
        return stand_graphs(self.airport, self.periods.train, self.settings.neighbours, self.settings.max_distance_m)

    @property
    def issues(self) -> np.ndarray:
        """The test period's issue times, as positions among the bins."""
        return self.periods.issues("test")

    @property
    def issued(self) -> pd.DatetimeIndex:
        """The test period's issue times."""
        return self.airport.times[self.issues]

    @property
    def actual(self) -> np.ndarray:
        """The test period's airport totals, (issue, horizon, direction)."""
        return ahead(self.airport.totals, self.issues)

    def weather(self, recipe: str) -> pd.DataFrame:
        """The complete, standardised weather; it has no columns if the study has no weather."""
        if recipe == "published":
            return published_weather(self.airport.weather, self.periods.train)
        return self.scaler.apply(self.airport.weather)

    def targets(self, recipe: str) -> pd.DataFrame:
        """What weather is selected for: the totals, or by default their excess over the expected timetable."""
        return selection_targets(self.airport, self.expected if recipe == "default" else None)

    def importance(self, recipe: str, rows: np.ndarray | None = None) -> pd.DataFrame:
        """Mean |SHAP| of each weather variable, from the training period or from the given bins."""
        rows = self.periods.train if rows is None else rows
        return in_subprocess(
            shap_importance, self.weather(recipe)[rows], self.targets(recipe)[rows], recipe == "default"
        )

    def panel(self, recipe: str, variables: list[str] | None = None) -> Panel:
        """The networks' inputs with these weather variables, by default the ones that SHAP selects."""
        if variables is None:
            variables = top_variables(self.importance(recipe), self.settings.top_features)
        weather = keep(self.weather(recipe), variables)
        if recipe == "published":
            return published_panel(self.airport, weather, self.graphs)
        return repaired_panel(self.airport, self.expected, weather, self.graphs)

    def with_periods(self, periods: Periods) -> Case:
        """The same airport under another split, with everything fitted afresh."""
        return Case(self.airport, periods, self.settings)


def open_case(
    flights: pd.DataFrame, stands: pd.DataFrame | None, weather: pd.DataFrame | None, settings: Settings
) -> Case:
    """A study's clean tables under the study's split."""
    return Case(*prepare_study(flights, stands, weather, settings), settings)

"""Why a forecast is what it is: SHAP values in minutes, summed by theme."""

import numpy as np
import pandas as pd
from scipy.special import exprel

from airside.taxi.features import GROUPS, pushback_features
from airside.taxi.forecaster import Forecaster
from airside.taxi.regressor import CENTRES, SHIFT, Regressor
from airside.taxi.surface import Surface

THEMES = {name: group.theme for name, group in GROUPS.items()}
THEMES |= {"own": "airline and flight", "aircraft_class": "airline and flight", "time": "time of day and week"}
THEMES |= {"own.unimpeded": "apron", "own.restricted": "route", "region": "destination", "level": "overall congestion"}


def explain(model: Forecaster, surface: Surface, forecast: pd.DataFrame) -> pd.DataFrame:
    """A row for each departure that adds up to its forecast: `unimpeded`, the `usual wait`, then each theme.

    The linear level's terms are its exact SHAP values. The trees' are in log ratio, and share out the minutes that
    the trees add in proportion. `overall congestion` is what the trees make of the level itself, and
    `recent errors` is the nudge from the last flights to take off.
    """
    regressor = model.regressor
    features = pushback_features(surface, model.layout, forecast.index.to_numpy())
    terms = pd.concat([regressor.level.terms(features), _tree_minutes(regressor, features)], axis=1)
    themes = terms.T.groupby([_theme(name) for name in terms.columns]).sum().T
    unimpeded = features["own.unimpeded"].astype(float)
    raw = regressor.predict(features)["taxi_out"]
    usual = raw - unimpeded - themes.sum(axis=1)
    themes["recent errors"] = forecast["taxi_out"] - raw
    return pd.concat([unimpeded.rename("unimpeded"), usual.rename("usual wait"), themes], axis=1)


def _tree_minutes(regressor: Regressor, features: pd.DataFrame) -> pd.DataFrame:
    matrix, level = regressor.inputs(features)
    values = np.mean(
        [np.asarray(regressor.boosters[name].predict(matrix, pred_contrib=True)) for name in CENTRES], axis=0
    )
    minutes_per_unit = (level + SHIFT) * exprel(values.sum(axis=1))
    return pd.DataFrame(values[:, :-1] * minutes_per_unit[:, None], features.index, [*regressor.columns, "level"])


def _theme(column: str) -> str:
    group = column.partition(".")[0]
    return THEMES.get(column, THEMES.get(group, group))


def examples(model: Forecaster, surface: Surface, forecast: pd.DataFrame, count: int = 60) -> pd.DataFrame:
    """Flights spread evenly from the longest forecast to the shortest, with a label, the outcome and the reasons."""
    ranked = forecast.sort_values("taxi_out", ascending=False, kind="stable")
    chosen = ranked.iloc[:: max(len(ranked) // count, 1)]
    label = chosen["flight"].fillna("a departure") + chosen["block_time"].dt.strftime(" at %H:%M on %d %b")
    about = chosen[["taxi_out", "low", "high"]].assign(label=label, actual=surface.departures["taxi_out"])
    return about.join(explain(model, surface, chosen))

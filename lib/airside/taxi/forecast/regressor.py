"""The default recipe's regression: a linear queue model, corrected by boosted trees and a small network.

Trees cannot predict beyond what they have seen, and the worst day is always still to come. So a ridge regression
on the queue features sets the level, and the other two learn the logarithm of the truth's ratio to that level.
Each stage has a level of its own. The network serves every stage, and the trees only the pushback, since they add
nothing at the others. What is predicted is the taxi-out time that is still to come.
"""

from dataclasses import dataclass
from typing import Any, cast

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from airside.core.jobs import run_jobs
from airside.taxi.data.questions import PUSHBACK
from airside.taxi.forecast.perceptron import Perceptron, fit_perceptron, is_pushback

LINEAR = ["queue", "ahead", "backlog", "excess_15", "excess_90", "work", "projected", "fresh", "drain", "habit"]
LINEAR += ["unimpeded", "restricted", "runway_10", "runway_30", "pushed_10"]
LINEAR += ["front", "elapsed", "overtaken", "overdue", "last_20", "last_60"]
FEWEST_EXAMPLES = 50  # for a stage to have its own level
SHIFT = 3.0  # minutes added inside the logarithm, so that very short taxis do not dominate it
LONGEST = 240.0
_SHARED: dict[str, Any] = {"verbose": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}
_SHARED |= {"max_bin": 63, "feature_fraction": 0.25, "cat_smooth": 30, "cat_l2": 30, "max_cat_threshold": 8}
_CENTRE = {"objective": "huber", "alpha": 0.15, "metric": "l1", "learning_rate": 0.08, "extra_trees": True}
_EDGE = {"objective": "quantile", "learning_rate": 0.08, "num_leaves": 12, "min_data_in_leaf": 200}
BOOSTERS: dict[str, dict[str, Any]] = {
    "taxi_out": _CENTRE | {"num_leaves": 40, "min_data_in_leaf": 40, "num_iterations": 800},
    "low": _EDGE | {"alpha": 0.05, "num_iterations": 200},
    "high": _EDGE | {"alpha": 0.95, "num_iterations": 200},
}
OPTIONAL = {"runways": "runway.queue", "stands": "stand_group.queue", "routes": "route.queue"}
OPTIONAL |= {"arrivals": "arrivals.airport_30", "weather": "weather."}  # each input, and how its features' names begin
CAUTION = 0.08  # the part of a long wait's log ratio that is added to `high`, since misses cluster in such hours
SHARE = 0.6  # the network's weight against the trees, at pushback


@dataclass(frozen=True)
class Sample:
    """Training examples: their `minutes` still to come, and other `outcomes` that the network learns on the side."""

    features: pd.DataFrame
    minutes: np.ndarray
    outcomes: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Sample:
        return Sample(self.features[rows], self.minutes[rows], self.outcomes[rows])


@dataclass(frozen=True)
class Level:
    """The linear model. A missing feature counts as its training mean."""

    means: dict[str, float]
    slopes: dict[str, float]
    intercept: float

    def terms(self, features: pd.DataFrame) -> pd.DataFrame:
        """Each feature's minutes, beyond the intercept."""
        values = features.reindex(columns=list(self.means)).astype(float)
        return ((values - pd.Series(self.means)) * pd.Series(self.slopes)).fillna(0)

    def minutes(self, features: pd.DataFrame) -> pd.Series:
        """The linear model's forecast."""
        return (features["own.unimpeded"] + self.intercept + self.terms(features).sum(axis=1)).clip(1, LONGEST)


def with_level(features: pd.DataFrame, levels: dict[int, Level]) -> pd.DataFrame:
    """The features and two more, in minutes: the stage's `level.taxi_out`, and the `level.wait` within it."""
    level = np.empty(len(features))
    for stage, places in features.groupby("stage.name").indices.items():
        model = levels.get(cast(int, stage), levels[PUSHBACK])
        level[places] = model.minutes(features.filter(model.means).iloc[places])
    return features.assign(**{"level.taxi_out": level, "level.wait": level - features["own.unimpeded"]})


@dataclass(frozen=True)
class Regressor:
    """`columns` are the features that varied in training."""

    columns: list[str]
    levels: dict[int, Level]
    boosters: dict[str, lightgbm.Booster]
    network: Perceptron
    caution: float = CAUTION

    def reads(self, source: str) -> bool:
        """Whether it was fitted with one of the `OPTIONAL` inputs."""
        return any(column.startswith(OPTIONAL[source]) for column in self.columns)

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """`taxi_out`, and its uncalibrated 5% and 95% quantiles `low` and `high`, in minutes."""
        features = with_level(features, self.levels)
        ratios, chosen = self.network.predict(features), is_pushback(features)
        if chosen.any():
            inputs = matrix(features[chosen], self.columns)
            trees = np.column_stack([self.boosters[name].predict(inputs) for name in ratios])
            ratios.loc[chosen] = (1 - SHARE) * trees + SHARE * ratios[chosen].to_numpy()
        level = features["level.taxi_out"].to_numpy()
        wait = log_ratio(level, features["own.unimpeded"].to_numpy()) + ratios["taxi_out"]
        ratios["high"] += self.caution * wait.clip(lower=0) * (features["stage.elapsed"] == 0)
        return stretched(level[:, None], ratios)


def matrix(features: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """What the boosters read. A column that the features lack is missing throughout."""
    return features.reindex(columns=columns).to_numpy("float32")


def log_ratio(minutes: Any, base: Any) -> Any:
    """The scale on which errors are alike in quiet and congested hours."""
    return np.log((minutes + SHIFT) / (base + SHIFT))


def stretched(base: Any, ratio: Any) -> Any:
    """The inverse of `log_ratio`, never below zero minutes."""
    return np.maximum((base + SHIFT) * np.exp(ratio) - SHIFT, 0)


def tune(train: Sample, validation: Sample, size: float = 1) -> Regressor:
    """Fit, and let the validation flights stop the boosters."""
    rounds = {name: round(size * settings["num_iterations"]) for name, settings in BOOSTERS.items()}
    return _fit(train, validation, rounds, size)


def refit(tuned: Regressor, everything: Sample, size: float = 1) -> Regressor:
    """Fit again with a fifth more trees than `tuned`, for the added flights."""
    rounds = {name: round(1.2 * booster.num_trees()) for name, booster in tuned.boosters.items()}
    return _fit(everything, None, rounds, size)


def _fit(train: Sample, validation: Sample | None, rounds: dict[str, int], size: float) -> Regressor:
    levels = _fit_levels(train.features, train.minutes)
    features, ratios = _on_level(levels, train)
    columns = [name for name in features if features[name].min() < features[name].max() or name == "level.taxi_out"]
    checks = [_on_level(levels, validation)] if validation else []
    shared = {
        "samples": [
            (matrix(table[is_pushback(table)], columns), target[is_pushback(table)])
            for table, target in [(features, ratios), *checks]
        ],
        "categorical": [place for place, name in enumerate(columns) if name.endswith(".name")],
    }
    jobs = [shared | {"settings": _SHARED | BOOSTERS[name] | {"num_iterations": rounds[name]}} for name in BOOSTERS]
    texts = run_jobs(_boost, jobs, "taxi boosters", threads=True)
    boosters = {name: lightgbm.Booster(model_str=text) for name, text in zip(BOOSTERS, texts, strict=True)}
    return Regressor(columns, levels, boosters, fit_perceptron(features, columns, ratios, train.outcomes, size))


def _fit_levels(features: pd.DataFrame, taxi_out: np.ndarray) -> dict[int, Level]:
    linear = features[[name for name in features if name.partition(".")[2] in LINEAR]]
    return {
        int(cast(float, stage)): _fit_level(linear.iloc[places], taxi_out[places])
        for stage, places in features.groupby("stage.name").indices.items()
        if len(places) >= FEWEST_EXAMPLES
    }


def _fit_level(features: pd.DataFrame, taxi_out: np.ndarray) -> Level:
    values = features.dropna(axis=1, how="all").astype(float)
    means, scales = values.mean(), values.std().fillna(0).clip(lower=0.01)
    standard = ((values - means) / scales).fillna(0).to_numpy()
    waits = taxi_out.clip(max=LONGEST) - features["own.unimpeded"].to_numpy()
    weights = np.ones(len(waits))
    for _ in range(3):  # reweighting towards absolute error, so that one snow day does not set the slopes
        ridge = Ridge(alpha=30).fit(standard, waits, weights)
        weights = 3 / np.abs(waits - ridge.predict(standard)).clip(3)
    return Level(means.to_dict(), (ridge.coef_ / scales).to_dict(), float(ridge.intercept_))


def _on_level(levels: dict[int, Level], sample: Sample) -> tuple[pd.DataFrame, np.ndarray]:
    features = with_level(sample.features, levels)
    return features, log_ratio(sample.minutes, features["level.taxi_out"].to_numpy())


def _boost(settings: dict[str, Any], samples: list[tuple[np.ndarray, np.ndarray]], categorical: list[int]) -> str:
    """Train on the first sample. A second one stops the growth."""
    (inputs, target), *others = samples
    data = lightgbm.Dataset(inputs, target, categorical_feature=categorical)
    checks = [data.create_valid(*sample) for sample in others]
    stopping: list[Any] = [lightgbm.early_stopping(60, verbose=False)] if checks else []
    return lightgbm.train(settings, data, valid_sets=checks, callbacks=stopping).model_to_string()

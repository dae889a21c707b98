"""The default recipe's regression: a linear queue model, corrected by boosted trees.

Trees cannot predict beyond what they have seen, and the worst day is always still to come. So a ridge regression
on the queue features sets the level, and LightGBM learns the logarithm of the ratio between the truth and that level.
"""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from airside.parallel import run_jobs

LINEAR = ["queue", "ahead", "backlog", "excess_15", "excess_90", "work", "projected", "fresh", "drain", "habit"]
LINEAR += ["unimpeded", "restricted", "runway_10", "runway_30"]
SHIFT = 3.0  # minutes added inside the logarithm, so that very short taxis do not dominate it
LONGEST = 240.0
_SHARED: dict[str, Any] = {
    "verbose": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "max_bin": 63,
}
_SHARED |= {"feature_fraction": 0.25, "min_data_in_leaf": 40, "cat_smooth": 30, "cat_l2": 30, "max_cat_threshold": 8}
_CENTRE = {"objective": "huber", "alpha": 0.15, "metric": "l1", "learning_rate": 0.06}
_EDGE = {"objective": "quantile", "learning_rate": 0.08, "num_leaves": 12, "min_data_in_leaf": 200}
BOOSTERS: dict[str, dict[str, Any]] = {
    "greedy": _CENTRE | {"num_leaves": 20, "num_iterations": 1000},
    "randomised": _CENTRE | {"num_leaves": 40, "num_iterations": 1000, "extra_trees": True},
    "low": _EDGE | {"alpha": 0.05, "num_iterations": 200},
    "high": _EDGE | {"alpha": 0.95, "num_iterations": 200},
}
CENTRES = ("greedy", "randomised")
Sample = tuple[pd.DataFrame, np.ndarray]  # features, and taxi-out minutes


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

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        """Taxi-out minutes."""
        waits = self.intercept + self.terms(features).sum(axis=1)
        return (features["own.unimpeded"] + waits).clip(1, LONGEST).to_numpy()


@dataclass(frozen=True)
class Regressor:
    """The level, and the boosters that read `columns` followed by the level's own wait."""

    columns: list[str]
    level: Level
    boosters: dict[str, lightgbm.Booster]

    def inputs(self, features: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The boosters' matrix, and the level in minutes."""
        level = self.level.predict(features)
        wait = (level - features["own.unimpeded"]).to_numpy("float32")
        return np.column_stack([features.reindex(columns=self.columns).to_numpy("float32"), wait]), level

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """`taxi_out`, and its uncalibrated 5% and 95% quantiles `low` and `high`, in minutes."""
        matrix, level = self.inputs(features)
        ratios = {name: np.asarray(booster.predict(matrix)) for name, booster in self.boosters.items()}
        ratios["taxi_out"] = np.mean([ratios.pop(name) for name in CENTRES], axis=0)
        return pd.DataFrame({name: stretched(level, ratio) for name, ratio in ratios.items()}, features.index)


def log_ratio(minutes: Any, base: Any) -> Any:
    """The scale on which errors are alike in quiet and congested hours."""
    return np.log((minutes + SHIFT) / (base + SHIFT))


def stretched(base: Any, ratio: Any) -> Any:
    """The inverse of `log_ratio`, never below zero minutes."""
    return np.maximum((base + SHIFT) * np.exp(ratio) - SHIFT, 0)


def fit_regressor(train: Sample, rounds: dict[str, int], validation: Sample | None = None) -> Regressor:
    """Each booster grows its number of `rounds`, or stops sooner when its score on `validation` stops improving."""
    features = train[0]
    columns = [name for name in features if features[name].min() < features[name].max()]
    shell = Regressor(columns, _fit_level(*train), {})
    shared = {
        "train": _ratios(shell, train),
        "validation": validation and _ratios(shell, validation),
        "categorical": [place for place, name in enumerate(columns) if name.endswith(".name")],
    }
    jobs = [shared | {"settings": _SHARED | BOOSTERS[name] | {"num_iterations": rounds[name]}} for name in BOOSTERS]
    texts = run_jobs(_boost, jobs, "taxi boosters", threads=True)
    boosters = {name: lightgbm.Booster(model_str=text) for name, text in zip(BOOSTERS, texts, strict=True)}
    return Regressor(columns, shell.level, boosters)


def _fit_level(features: pd.DataFrame, taxi_out: np.ndarray) -> Level:
    values = (
        features[[name for name in features if name.partition(".")[2] in LINEAR]]
        .astype(float)
        .dropna(axis=1, how="all")
    )
    means, scales = values.mean(), values.std().fillna(0).clip(lower=0.01)
    standard = ((values - means) / scales).fillna(0).to_numpy()
    waits = taxi_out.clip(max=LONGEST) - features["own.unimpeded"].to_numpy()
    weights = np.ones(len(waits))
    for _ in range(3):  # reweighting towards absolute error, so that one snow day does not set the slopes
        ridge = Ridge(alpha=30).fit(standard, waits, weights)
        weights = 3 / np.abs(waits - ridge.predict(standard)).clip(3)
    return Level(means.to_dict(), (ridge.coef_ / scales).to_dict(), float(ridge.intercept_))


def _ratios(shell: Regressor, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    matrix, level = shell.inputs(sample[0])
    return matrix, log_ratio(sample[1], level)


def _boost(settings: dict[str, Any], train: tuple, validation: tuple | None, categorical: list[int]) -> str:
    data = lightgbm.Dataset(train[0], train[1], categorical_feature=categorical)
    checks = [data.create_valid(*validation)] if validation else []
    stopping: list[Any] = [lightgbm.early_stopping(60, verbose=False)] if validation else []
    return lightgbm.train(settings, data, valid_sets=checks, callbacks=stopping).model_to_string()

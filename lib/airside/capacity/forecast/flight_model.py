"""When will each awaited flight use the runway? A small network gives the distribution, given that it has not yet.

The distribution is a mixture of logistics around a first guess of the delay, with one more weight for "never".
Summed over a node's flights it gives the expected timetable that the forecaster's ST-GTNet corrects.

This module runs the network in NumPy, since importing torch takes longer than a live forecast. `flight_training` has
the same network in torch, and a test holds the two together.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from airside.capacity.data.airport import Airport
from airside.capacity.data.expected import EDGES, add_up
from airside.capacity.data.flight_features import FlightLog
from airside.capacity.data.habits import Columns
from airside.capacity.data.weather import SEASONAL
from airside.capacity.forecast.cancellations import chance_of_flying
from airside.core.clock import minutes

CENTRES = (-8.0, 0.0, 15.0, 60.0)  # minutes from the first guess, and spreads, at which the components start
SPREADS = (6.0, 8.0, 15.0, 50.0)
SHIFT = 20  # minutes by which one unit of output moves a component
WIDEST_INPUT = 6  # standard deviations
ROWS_AT_ONCE = 2048  # these fit the processor's cache
ONE_THREAD = ThreadpoolController().wrap(limits=1, user_api="blas")  # for products this small, more would only spin
Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class FlightModel:
    """The names of the features, in order, and the weights. The first two features add up to the first guess."""

    features: list[str]
    width: int
    members: list[Weights]  # networks from different seeds, whose chances are averaged

    @ONE_THREAD
    def chances(self, columns: Columns, edges: np.ndarray) -> np.ndarray:
        """Each flight's chance of using the runway between successive `edges`, (flight, edge - 1).

        `edges` is (flight or 1, edge), in minutes from the features' moment. A missing feature takes its usual value.
        """
        features = feature_matrix(columns, self.features)
        edges = np.broadcast_to(np.pad(edges, ((0, 0), (1, 0))).astype(np.float32), (len(features), edges.shape[1] + 1))
        chances = np.zeros((len(features), edges.shape[1] - 2), dtype=np.float32)
        for start, weights in product(range(0, len(features), ROWS_AT_ONCE), self.members):
            rows = slice(start, start + ROWS_AT_ONCE)
            survival = _survival(weights, features[rows], edges[rows])
            chances[rows] += (-np.diff(survival[:, 1:]) / survival[:, :1]).clip(0)
        return chances / len(self.members)

    def expected(self, airport: Airport, weather: pd.DataFrame, known_until: np.ndarray | None = None) -> np.ndarray:
        """The awaited flights' expected movements, (issue, node, horizon, direction), for an issue time at every bin.

        With `known_until`, in minutes, each forecast stands on the movements before then, and looks further ahead.
        """
        issued, log = minutes(airport.times), airport.log
        now = issued if known_until is None else known_until

        def chances(block: slice, moment: np.ndarray, flight: np.ndarray) -> np.ndarray:
            columns = pair_columns(log, weather.iloc[block], now[block], moment, flight)
            edges = (issued - now)[block][moment, None] + EDGES
            flying = chance_of_flying(log, issued[block], (issued - now)[block], moment, flight)
            return self.chances(columns, edges) * flying[:, None]

        return add_up(airport, log.table, chances, now)


def _survival(weights: Weights, features: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """One network's chance that each flight is still to come at each edge, (flight, edge)."""
    x = (features - weights["mean"]) / weights["scale"]
    x = np.where(np.isnan(x), 0, x).clip(-WIDEST_INPUT, WIDEST_INPUT)
    for layer in ("layers.0", "layers.2"):
        x = linear(x, weights, layer)
        x *= _sigmoid(x)
    output = np.ascontiguousarray(linear(x, weights, "layers.4").T)  # (output, flight): NumPy is faster along long rows
    logits, shift, stretch = np.split(output, [len(CENTRES) + 1, 2 * len(CENTRES) + 1])
    centre = features[:, :2].sum(axis=1) + np.array(CENTRES, np.float32)[:, None] + SHIFT * shift
    softplus = stretch.clip(0) + np.log1p(np.exp(-np.abs(stretch)))
    spread = 1 + softplus * np.array(SPREADS, np.float32)[:, None]
    shares = softmax(logits, axis=0)
    later = _sigmoid((centre - np.ascontiguousarray(edges.T)[:, None]) / spread)  # (edge, component, flight)
    return ((shares[:-1] * later).sum(axis=1) + shares[-1] + 1e-6).T


def pair_columns(
    log: FlightLog, weather: pd.DataFrame, now: np.ndarray, moment: np.ndarray, flight: np.ndarray
) -> Columns:
    """Seasonal weather is left out: it lets the network recognise single days, and validation gets worse."""
    reported = {name: weather[name].to_numpy()[moment] for name in weather if name not in SEASONAL}
    return log.features(now, moment, flight) | reported


def feature_matrix(columns: Columns, names: list[str]) -> np.ndarray:
    """(flight, feature), with NaN for a feature that is not among the columns."""
    missing = np.full(len(columns["lead"]), np.nan)
    return np.array([columns.get(name, missing) for name in names], dtype=np.float32).T


def linear(x: np.ndarray, weights: Weights, layer: str) -> np.ndarray:
    """A torch `Linear` layer of this name, on the last axis."""
    rows = x.reshape(-1, x.shape[-1]) @ weights[f"{layer}.weight"].T + weights.get(f"{layer}.bias", 0)
    return rows.reshape(*x.shape[:-1], -1)


def softmax(x: np.ndarray, axis: int) -> np.ndarray:
    """Shares that add up to one along an axis."""
    powers = np.exp(x - x.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-x, 80)))  # float32 overflows a little past 88

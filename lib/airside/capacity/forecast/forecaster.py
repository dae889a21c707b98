"""The forecaster: the flight model's expected timetable, corrected by ST-GTNet, with seeds averaged.

Whatever needs torch is imported where it is used, so that a live forecast starts without it.
"""

import logging
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from airside.capacity.data import bins
from airside.capacity.data.airport import Airport, Periods, build_airport, check_history, on_days, periods_from
from airside.capacity.data.expected import carry_over, fit_carry_over, on_the_clock, timetable_gaps, usual_week
from airside.capacity.data.graph import Nodes, choose_nodes, stand_edges
from airside.capacity.data.panel import Panel, repaired_panel
from airside.capacity.data.weather import WeatherScaler, fit_weather
from airside.capacity.forecast import calibration
from airside.capacity.forecast.correction import corrected
from airside.capacity.forecast.flight_model import FlightModel, Weights
from airside.capacity.paper.selection import keep, selection_targets, shap_importance, top_variables
from airside.capacity.settings import DAY_AHEAD, FLIGHT_MODEL, FLIGHT_MODEL_SEEDS, RECIPES, Settings, Training
from airside.core.as_of import known_before
from airside.core.clock import local_days, minutes
from airside.core.errors import InputError
from airside.core.fingerprint import Fingerprint
from airside.core.splits import split_days, whole_days
from airside.tables import has

if TYPE_CHECKING:
    from airside.capacity.paper.networks import Network

log = logging.getLogger(__name__)
VALIDATION_SHARE, MOST_VALIDATION_DAYS = 0.15, 28
PRIOR_SHARE, PRIOR_SHARE_SD = 0.5, 0.3  # the share of the networks' correction that is trusted before validation
MOST_PAIRS_WITHOUT_TORCH = 15_000  # of issue time and node; for more, the faster torch repays its import


@dataclass(frozen=True)
class Forecaster:
    """Everything that `fit` learns."""

    timezone: str
    nodes: Nodes
    edges: np.ndarray
    scaler: WeatherScaler
    others: np.ndarray  # hour-of-week mean of movements outside the timetable
    scheduled: np.ndarray  # and of those with a scheduled time
    directions: list[int]  # those with movements in the history
    flight_model: FlightModel | None
    carried: list[float]  # the share of the last days' excess that recurs, per direction
    training: Training
    variables: list[str]  # the weather that SHAP selected
    networks: list[Weights]
    prior: np.ndarray  # the last validation errors, (issue, horizon, direction)
    day_ahead: FlightModel | None  # None also in a folder of format 1, where the flight model stands in
    fingerprint: Fingerprint

    @property
    def on_timetable(self) -> list[int]:
        """The directions in which most movements had a scheduled time."""
        return [k for k in self.directions if self.scheduled[..., k].sum() > self.others[..., k].sum()]

    def awaited(self, airport: Airport, known_until: np.ndarray | None = None) -> np.ndarray:
        """The flight model's sum and the usual other movements, (issue, node, horizon, direction)."""
        others = on_the_clock(self.others, airport.times)
        if self.flight_model is None:
            return others
        return others + self.flight_model.expected(airport, self.scaler.apply(airport.weather), known_until)

    def expected(self, airport: Airport, awaited: np.ndarray | None = None) -> np.ndarray:
        """What the networks correct: `awaited` with the recent excess, and the usual week where the timetable stops."""
        expected = carry_over(airport, self.awaited(airport) if awaited is None else awaited, self.carried)
        return self.with_usual(expected, airport.times, timetable_gaps(airport, self.scheduled))

    def with_usual(self, expected: np.ndarray, times: pd.DatetimeIndex, gaps: np.ndarray) -> np.ndarray:
        """Add, in place, the usual week's scheduled movements in the timetable's `gaps` (issue, horizon, direction)."""
        rows = gaps.any(axis=(1, 2))
        if rows.any():
            expected[rows] += on_the_clock(self.scheduled, times[rows]) * gaps[rows, None]
        return expected

    def panel(self, airport: Airport, expected: np.ndarray | None = None) -> Panel:
        """The networks' inputs."""
        weather = keep(self.scaler.apply(airport.weather), self.variables)
        expected = self.expected(airport) if expected is None else expected
        return repaired_panel(airport, expected, weather, {"distance": self.edges})

    def members(self, panel: Panel) -> list[Network]:
        """The trained networks, ready to forecast."""
        from airside.capacity.paper.networks import PanelShape
        from airside.capacity.paper.training import build_network

        return [
            build_network("ST-GTNet", PanelShape.of(panel), self.training, weights).eval() for weights in self.networks
        ]

    def mean(self, panel: Panel, issues: np.ndarray) -> np.ndarray:
        """Expected movements, (issue, node, horizon, direction)."""
        if len(issues) * len(self.nodes.names) <= MOST_PAIRS_WITHOUT_TORCH:
            return np.mean([[corrected(own, panel, issue) for issue in issues] for own in self.networks], axis=0)
        from airside.capacity.paper.batches import Resident, predict
        from airside.core.device import best_device

        data = Resident(panel, best_device())
        return np.mean([predict(network, data, issues, exact=True) for network in self.members(panel)], axis=0)


def fit_forecaster(
    flights: pd.DataFrame,
    stands: pd.DataFrame | None,
    weather: pd.DataFrame | None,
    until: pd.Timestamp | None = None,
    settings: Settings | None = None,
    effort: str = "full",
) -> Forecaster:
    """Fit on clean tables, seeing nothing from `until` on. The last 15% of the days, 28 at most, validate."""
    from airside.capacity.forecast.flight_training import fit_day_ahead, fit_flight_model
    from airside.core.device import describe_device
    from airside.core.jobs import in_subprocess

    settings = settings or Settings()
    airport, periods = history(flights, stands, weather, until)
    scaler = fit_weather(airport.weather, periods.train)
    if not scaler.columns:
        log.info("There is no weather for the training period, so the forecast uses none.")
    scaled = scaler.apply(airport.weather)
    longer = _all_but_the_last_week(periods)
    log.info("Training on %s.", describe_device())
    log.info("Fitting the flight model on %d days.", round(longer.train.sum() / bins.BINS_PER_DAY))
    model = Forecaster(
        timezone=str(airport.times.tz),
        nodes=airport.nodes,
        edges=stand_edges(airport.nodes.xy, settings.neighbours, settings.max_distance_m),
        scaler=scaler,
        others=usual_week(airport, airport.unscheduled, periods.train),
        scheduled=usual_week(airport, airport.scheduled, periods.train),
        directions=airport.directions,
        flight_model=fit_flight_model(
            airport, scaled, longer, FLIGHT_MODEL[effort], settings.seed, FLIGHT_MODEL_SEEDS[effort]
        ),
        carried=[0.0, 0.0],
        training=RECIPES["default"][effort],
        variables=[],
        networks=[],
        prior=np.empty((0, bins.HORIZONS, 2)),
        day_ahead=fit_day_ahead(airport, longer, DAY_AHEAD[effort], settings.seed),
        fingerprint=Fingerprint.of(flights if until is None else flights[flights["runway_time"] < until]),
    )
    awaited = model.awaited(airport)
    model = replace(model, carried=fit_carry_over(airport, awaited, periods.train))
    expected = model.expected(airport, awaited)
    if scaler.columns:
        targets = selection_targets(airport, expected)
        importance = in_subprocess(shap_importance, scaled[periods.train], targets[periods.train])
        model = replace(model, variables=top_variables(importance, settings.top_features))
    del awaited  # each of these two takes hundreds of megabytes at a hub
    panel = model.panel(airport, expected)
    del expected
    return _with_networks(model, airport, panel, periods, settings.seeds(effort))


def history(
    flights: pd.DataFrame, stands: pd.DataFrame | None, weather: pd.DataFrame | None, until: pd.Timestamp | None
) -> tuple[Airport, Periods]:
    """The airport as known at `until`, up to its last movement: later bins have not happened, and are not zeros."""
    if until is not None:
        flights = known_before(flights, until)
        flights = flights[
            (flights["scheduled_time"] < until) | flights[["runway_time", "block_time"]].notna().any(axis=1)
        ]
    check_history(flights, "" if until is None else f" before {until:%Y-%m-%d %H:%M}")
    if not has(flights, "scheduled_time"):
        log.info("The flights have no timetable, so the hour-of-week mean and the last days' flights take its place.")
    first, last, nominal = flights["runway_time"].min(), flights["runway_time"].max(), bins.nominal_times(flights)
    times = bins.half_hours(first, last)
    times = times[times + bins.BIN <= last]
    start, end = whole_days(flights["runway_time"])
    past = nominal[nominal.between(start, end, "left")]
    share = min(VALIDATION_SHARE, MOST_VALIDATION_DAYS / local_days(past).nunique())
    split = split_days(past, shares=(1 - share, share))
    airport = build_airport(flights, weather, choose_nodes(flights[nominal < split.validation_start], stands), times)
    airport = on_days(airport, start, end)
    periods = periods_from(airport, split.validation_start, last)
    if not (
        len(periods.issues("train"))
        and np.isin(periods.issues("validation"), calibration.live_issues(airport.totals)).any()
    ):
        raise InputError(
            "too little history: the last days need at least 15 unbroken hours with flights, to validate on"
        )
    return airport, periods


def _all_but_the_last_week(periods: Periods) -> Periods:
    """The flight models learn from the newest days too. The last week stays unseen: it sets the first intervals."""
    held_out = periods.validation & (periods.validation[::-1].cumsum()[::-1] <= calibration.WINDOW)
    return Periods(periods.train | (periods.validation & ~held_out), held_out, periods.test)


def _with_networks(model: Forecaster, airport: Airport, panel: Panel, periods: Periods, seeds: range) -> Forecaster:
    """Train the networks, keep as much of their correction as validation supports, and note the errors that remain."""
    from airside.capacity.paper.networks.base import LAST_LAYER, OUTPUTS
    from airside.capacity.paper.training import train_network
    from airside.core.jobs import run_jobs

    log.info("Training ST-GTNet with %d seeds.", len(seeds))
    common = {"model": "ST-GTNet", "panel": panel, "periods": periods, "training": model.training}
    trained = run_jobs(train_network, [common | {"seed": seed} for seed in seeds], "forecaster", gpu=True)
    model, totals = replace(model, networks=[member.weights for member in trained]), panel.counts.sum(axis=1)
    issues = np.intersect1d(periods.issues("validation"), calibration.live_issues(totals))
    start = panel.own[issues, :, :OUTPUTS].sum(axis=1).reshape(-1, bins.HORIZONS, 2)
    share = trusted_share(model.mean(panel, issues).sum(axis=1) - start, bins.ahead(totals, issues) - start)
    scaled = [{k: v * share if k.startswith(LAST_LAYER) else v for k, v in own.items()} for own in model.networks]
    disrupted = calibration.disruption(airport.at(issues), start, minutes(airport.times[issues]))
    errors = (bins.ahead(totals, issues) - start) / (calibration.spread(start) * disrupted)
    return replace(model, networks=scaled, prior=errors[-calibration.WINDOW :].astype(float))


def trusted_share(correction: np.ndarray, miss: np.ndarray) -> float:
    """The least-squares weight, 0 to 1, of a correction. Where validation says little it stays near a half."""
    noise = bins.HORIZONS * np.square(miss).mean()  # each bin is forecast six times, so its errors are not independent
    prior_strength = noise / PRIOR_SHARE_SD**2 + 1e-9
    evidence = (correction * miss).sum() + PRIOR_SHARE * prior_strength
    return float(np.clip(evidence / (np.square(correction).sum() + prior_strength), 0, 1))

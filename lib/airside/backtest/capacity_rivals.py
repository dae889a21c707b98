"""The capacity part's rivals, behind the verbs of `CapacityModel`."""

from functools import partial
from importlib.util import find_spec
from typing import Any, Self, Unpack

import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from airside.capacity.data import bins
from airside.capacity.data.airport import Airport, Periods, build_airport
from airside.capacity.data.bins import BIN, BINS_PER_DAY, HORIZONS, LOOK_BACK
from airside.capacity.data.expected import MEMORY
from airside.capacity.data.panel import Panel, repaired_panel, stand_graphs
from airside.capacity.data.weather import fit_weather
from airside.capacity.forecast.forecaster import history
from airside.capacity.forecast.results import COLUMNS
from airside.capacity.paper.batches import Resident, predict
from airside.capacity.paper.networks import PanelShape
from airside.capacity.paper.rivals import LEARNERS, Forecast, Learn, expected_timetable, smeared_timetable
from airside.capacity.paper.selection import keep, selection_targets, shap_importance, top_variables
from airside.capacity.paper.training import build_network, train_network
from airside.capacity.settings import Settings
from airside.core.clock import Moment, minutes, parse_time
from airside.core.device import best_device
from airside.core.errors import InputError
from airside.core.jobs import in_subprocess, run_jobs
from airside.tables.inputs import Reading, read_inputs
from airside.tables.reading import Source

CHRONOS, CHRONOS_WEIGHTS = "Chronos-2", "amazon/chronos-2"
CHRONOS_CONTEXT, CHRONOS_BATCH = 14 * BINS_PER_DAY, 16  # half hours, and issue times at once


class CapacityRival:
    """A way of learning from an airport, with `fit` and `predict` around it. It trains on the default's own days.

    `issued`, if given, holds the only issue times that are wanted.
    """

    def __init__(self, learn: Learn, issued: pd.DatetimeIndex | None = None, read: Any = read_inputs) -> None:
        self._learn, self._issued, self._read = learn, issued, read
        self._forecast: Forecast | None = None

    def fit(
        self,
        flights: Source,
        stands: Source | None = None,
        weather: Source | None = None,
        until: Moment | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """Train on at least 14 days of flights, seeing nothing from `until` on."""
        inputs = self._read(flights, stands, weather, reading)
        airport, periods = history(inputs.flights, inputs.stands, inputs.weather, parse_time(until, inputs.timezone))
        self._zone, self._nodes, self._forecast = inputs.timezone, airport.nodes, self._learn(airport, periods)
        return self

    def predict(
        self,
        flights: Source,
        start: Moment,
        end: Moment | None = None,
        weather: Source | None = None,
        as_of: Moment | None = None,
        **reading: Unpack[Reading],
    ) -> pd.DataFrame:
        """Mean movements at each issue time from `start` to `end`, by horizon. The log is taken to be current."""
        if self._forecast is None:
            raise InputError("this rival has not been fitted: call `fit`")
        inputs = self._read(flights, None, weather, reading, self._zone)
        happened = inputs.flights["runway_time"]
        first, last = parse_time(start, self._zone), parse_time(end, self._zone) or happened.max()
        if not happened.min() + LOOK_BACK * BIN <= first <= last:
            raise InputError(
                "a forecast needs 12 hours of flights before its start, and an end that is not before that"
            )
        times = bins.half_hours(happened.min(), last + HORIZONS * BIN)
        times = times[(times >= first - (MEMORY + 2 * LOOK_BACK) * BIN) & (times < last + HORIZONS * BIN)]
        wanted = (times >= first) & (times <= last)
        issues = np.flatnonzero(wanted if self._issued is None else wanted & times.isin(self._issued))
        if not len(issues):
            raise InputError(f"there is no half-hour boundary from {first} to {last}")
        airport = build_airport(inputs.flights, inputs.weather, self._nodes, times, since=minutes(times)[0])
        totals = self._forecast(airport, issues).sum(axis=1)
        return forecast_rows(times[issues]).assign(**{name: totals[..., k].ravel() for k, name in enumerate(COLUMNS)})


def forecast_rows(issued: pd.DatetimeIndex) -> pd.DataFrame:
    """The key columns of a forecast: a row for each issue time and horizon."""
    step = np.tile(np.arange(HORIZONS), len(issued))
    repeated = issued.repeat(HORIZONS)
    return pd.DataFrame({"issued": repeated, "time": repeated + step * BIN.to_timedelta64(), "horizon": step + 1})


def st_gtnet(airport: Airport, periods: Periods, effort: str, settings: Settings) -> Forecast:
    """The paper's network with the default recipe's inputs and loss, without the flight model. Seeds are averaged."""
    timetable, scaler = expected_timetable(airport, periods), fit_weather(airport.weather, periods.train)
    expected, variables = timetable(airport, np.arange(len(airport.times))), []
    if scaler.columns:
        weather, targets = scaler.apply(airport.weather), selection_targets(airport, expected)
        importance = in_subprocess(shap_importance, weather[periods.train], targets[periods.train])
        variables = top_variables(importance, settings.top_features)
    graphs = stand_graphs(airport, periods.train, settings.neighbours, settings.max_distance_m)
    training = settings.training("default", effort)

    def panel_of(airport: Airport, expected: np.ndarray) -> Panel:
        return repaired_panel(airport, expected, keep(scaler.apply(airport.weather), variables), graphs)

    shared = {"model": "ST-GTNet", "panel": panel_of(airport, expected), "periods": periods, "training": training}
    jobs = [shared | {"seed": seed} for seed in settings.seeds(effort)]
    trained = run_jobs(train_network, jobs, "ST-GTNet", gpu=True)

    def forecast(airport: Airport, issues: np.ndarray) -> np.ndarray:
        panel = panel_of(airport, timetable(airport, np.arange(len(airport.times))))
        data = Resident(panel, best_device())
        networks = (build_network("ST-GTNet", PanelShape.of(panel), training, member.weights) for member in trained)
        return np.mean([predict(network, data, issues, exact=True) for network in networks], axis=0)

    return forecast


def has_chronos() -> bool:
    """Whether the optional extra is installed."""
    return find_spec("chronos") is not None


def chronos(airport: Airport, periods: Periods) -> Forecast:
    """Chronos-2's median, with no training of its own: from 14 days of totals, and the smeared timetable throughout."""
    if not has_chronos():
        raise InputError(f"{CHRONOS} needs the optional extra: pip install 'airside[chronos]'")
    from chronos import Chronos2Pipeline

    # By default, transformers would also download compiled kernels and run them.
    pipeline = Chronos2Pipeline.from_pretrained(CHRONOS_WEIGHTS, device_map=str(best_device()), use_kernels=False)
    timetable, used = smeared_timetable(airport, periods), airport.directions

    def forecast(airport: Airport, issues: np.ndarray) -> np.ndarray:
        smeared = timetable(airport, np.arange(len(airport.times))).sum(axis=1)
        actual = np.where(airport.recorded[:, None], airport.totals, np.nan)

        def series(issue: int) -> dict[str, Any]:
            past = slice(max(issue - CHRONOS_CONTEXT, 0), issue)
            return {
                "target": actual[past, used].T,
                "past_covariates": {COLUMNS[k]: smeared[past, 0, k] for k in used},
                "future_covariates": {COLUMNS[k]: smeared[issue, :, k] for k in used},
            }

        totals = np.zeros((len(issues), 1, HORIZONS, 2))
        for first in tqdm(range(0, len(issues), CHRONOS_BATCH), CHRONOS, unit="batch", delay=2):
            batch = slice(first, first + CHRONOS_BATCH)
            medians, _ = pipeline.predict_quantiles([series(i) for i in issues[batch]], HORIZONS, [0.5])
            totals[batch, 0, :, used[0] : used[-1] + 1] = torch.stack(medians)[..., 0].cpu().numpy().swapaxes(1, 2)
        return totals.clip(0)

    return forecast


def _network(effort: str = "full", settings: Settings | None = None, **more: Any) -> CapacityRival:
    return CapacityRival(partial(st_gtnet, effort=effort, settings=settings or Settings()), **more)


RIVALS: dict[str, Any] = {name: partial(CapacityRival, learn) for name, learn in LEARNERS.items()}
RIVALS |= {"ST-GTNet": _network, CHRONOS: partial(CapacityRival, chronos)}

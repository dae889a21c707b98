"""The capacity part beside its baselines: on SFO where AIRSIDE_DATA is set, and otherwise on the demo.

`capacity-tft` needs AIRSIDE_PEER_PYTHON, the interpreter of an environment that has neuralforecast.
"""

import json
import math
import os
import runpy
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from airside.capacity.data import bins
from airside.capacity.data.expected import fit_smear, on_the_clock, usual_week
from airside.capacity.data.weather import fit_weather
from airside.capacity.forecast.flight_training import fit_flight_model
from airside.capacity.paper.batches import Resident, predict, predictor
from airside.capacity.paper.networks import NETWORKS, PanelShape
from airside.capacity.paper.quoted import SELECTED
from airside.capacity.paper.training import build_network, plan_of, stepper, train_network
from airside.capacity.settings import FLIGHT_MODEL, RECIPES, TABLE_2, Settings
from airside.capacity.study.case import open_case
from airside.capacity.study.experiments import train_and_test
from airside.capacity.study.scores import Outcome, paired_table
from airside.compendium.study import load_study
from airside.core.device import best_device
from airside.core.replay import PLAIN_CALLS
from airside.core.training import make_optimiser, take_step
from airside.sources.simulator import TIMEZONE, simulate
from airside.tables import clean_table
from measure import Timing, scaling, seconds

HERE = Path(__file__).parent
LITERAL = runpy.run_path(str(HERE.parent / "notebook_cells.py"))["run_cells"]("04", "imports", "plain")
STUDY = "sfo-2023" if os.environ.get("AIRSIDE_DATA") else "demo"
DEVICE = best_device()
WARM_UPS = 1 if DEVICE.type == "cpu" else PLAIN_CALLS + 1  # calls, the last of which a GPU records


@cache
def study_case(name):
    study = load_study(name)
    tables = study.load_tables()
    return open_case(tables["flights"], tables.get("stands"), tables.get("weather"), study.capacity), tables


@cache
def paper_shaped(name):
    """Six weather variables at every node. The demo loses its extra node, which leaves the paper's 80."""
    panel = study_case(name)[0].panel("published", SELECTED)
    return replace(panel, own=panel.own[:, :80], counts=panel.counts[:, :80]) if name == "demo" else panel


def finished(call):
    """The call, followed by a wait for the GPU if there is one."""
    return lambda: (call(), DEVICE.type == "cuda" and torch.cuda.synchronize())


def literal_gradient(network, data, issues):
    loss = LITERAL.mae(network, data, issues)
    loss.backward()
    return loss


def updates(panel, issues, model="ST-GTNet", training=TABLE_2, literal=False):
    """A call that takes one training step on these windows."""
    network, data = build_network(model, PanelShape.of(panel), training), Resident(panel, DEVICE)
    if literal:
        network = LITERAL.plain_copy(network)
        step = partial(literal_gradient, network, data, issues)
    else:
        step = partial(stepper(network, data, torch.ones(len(panel.slots), device=DEVICE)), issues)
    plan = plan_of(training)
    return finished(partial(take_step, network, make_optimiser(network, plan), step, plan))


def alternating(calls, rounds):
    """Each call's shortest time, the calls taking turns after warming up."""
    return np.min([[seconds(call) for call in calls] for _ in range(WARM_UPS + rounds)][WARM_UPS:], axis=0).tolist()


def in_float32(call):
    def switched():
        before = os.environ.get("AIRSIDE_BF16", "1")
        os.environ["AIRSIDE_BF16"] = "0"
        call()
        os.environ["AIRSIDE_BF16"] = before

    return switched


def step():
    panel, run, scattered = paper_shaped("demo"), np.arange(100, 132), np.arange(100, 2500, 75)
    calls = [
        updates(panel, run, literal=True),
        updates(panel, run),
        in_float32(updates(panel, run)),
        updates(panel, scattered),
    ]
    literal, tuned, plain, apart = alternating(calls, 4 if DEVICE.type == "cpu" else 30)
    work, baseline = "ST-GTNet training step", "Algorithm 2 from stock layers, float32"
    return [
        Timing(work, baseline, tuned, literal, "32 consecutive windows, 80 nodes, Table 2's width and dropout"),
        Timing(f"{work}, AIRSIDE_BF16=0", baseline, plain, literal, note="the same"),
        Timing(f"{work}, no shared slices", baseline, apart, literal, note="32 windows that do not overlap"),
    ]


def forecasting():
    panel, issues = paper_shaped(STUDY), study_case(STUDY)[0].issues
    network, data = build_network("ST-GTNet", PanelShape.of(panel), TABLE_2), Resident(panel, DEVICE)
    twin, first = LITERAL.plain_copy(network).eval(), torch.tensor(issues[:32], device=DEVICE)
    one_batch = finished(torch.no_grad()(lambda: twin(LITERAL.windows(data, first)[0])))
    before, ours, after = (
        seconds(one_batch, 3),
        seconds(partial(predict, network, data, issues), 2),
        seconds(one_batch, 3),
    )
    note = f"{STUDY}, {len(issues):,} windows, Table 2's width; the baseline is its fastest batch of 32, scaled up"
    work, literal = "forecasting the test period with one network", min(before, after) * len(issues) / 32
    return [Timing(work, "Algorithm 2's forward pass from stock layers", ours, literal, note)]


def commands():
    case, tables = study_case(STUDY)
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("flights", "stands", "weather"):
            tables[kind].dropna(axis=1, how="all").to_parquet(f"{folder}/{kind}.parquet")

        def airside(verb, *options):
            inputs = ["--flights", f"{folder}/flights.parquet", "--weather", f"{folder}/weather.parquet"]
            command = [Path(sys.executable).with_name("airside"), "capacity", verb, *inputs, *options]
            subprocess.run([*command, "--model", f"{folder}/model"], check=True, capture_output=True)

        until = case.airport.times[case.periods.test][0].isoformat()
        options = ["--stands", f"{folder}/stands.parquet", "--timezone", str(case.issued.tz), "--until", until]
        fit = seconds(partial(airside, "fit", *options))
    steps = math.ceil(len(case.periods.issues("train")) / 32)
    epoch = steps * seconds(updates(paper_shaped(STUDY), np.arange(100, 132), literal=True), 3)
    note = f"cold start; {STUDY}, {len(tables['flights']):,} movements in Parquet"
    return [
        Timing(
            "`airside capacity fit`",
            "one literal epoch",
            fit,
            epoch,
            f"{note}; the epoch is {steps} times one step",
        ),
    ]


def against_tft():
    """Both sides train once, with their settings fixed beforehand, and are then scored on the test period."""
    if not (python := os.environ.get("AIRSIDE_PEER_PYTHON")):
        print("skipped: AIRSIDE_PEER_PYTHON is not set", file=sys.stderr)
        return []
    case = study_case(STUDY)[0]
    airport, periods = case.airport, case.periods
    smeared = fit_smear(airport, periods.train, live=False).expected(airport).sum(axis=1)[:, 0]
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            f"{folder}/in.npz",
            totals=airport.totals,
            smeared=smeared,
            recorded=airport.recorded,
            slots=bins.week_slots(airport.times),
            **vars(periods),
        )
        subprocess.run([python, HERE / "tft.py", folder], check=True, capture_output=True)
        peer = json.loads(Path(folder, "out.json").read_text())
    outcomes = {"TFT": [Outcome(np.array(peer["forecast"])[case.issues - peer["first"]])]}
    weather, training, took = case.weather("default"), RECIPES["default"]["full"], {}

    start = time.perf_counter()
    panel = case.with_periods(periods).panel("default")
    train_network("ST-GTNet", panel, periods, training, case.settings.seed)
    took["ST-GTNet"] = time.perf_counter() - start
    outcomes["ST-GTNet"] = [train_and_test("ST-GTNet", panel, periods, training, seed=case.settings.seed)]

    start = time.perf_counter()
    flights = fit_flight_model(airport, weather, periods, FLIGHT_MODEL["quick"], case.settings.seed)
    took["the flight model at quick effort"] = time.perf_counter() - start
    expected = flights.expected(airport, weather) + on_the_clock(
        usual_week(airport, airport.unscheduled, periods.train), airport.times
    )
    outcomes["the flight model at quick effort"] = [Outcome(expected[case.issues].sum(axis=1))]

    rows = []
    for name, ours in took.items():
        row = paired_table(case, outcomes, name).loc["TFT"]
        note = (
            f"{STUDY}; test MAE {row['rival_MAE'] + row['difference']:.3f} against {row['rival_MAE']:.3f}, "
            f"paired difference {row['low']:+.3f} to {row['high']:+.3f}; TFT is given the smeared timetable, while "
            "ours includes making its inputs"
        )
        baseline = f"neuralforecast {peer['version']} TFT: 1,000 steps of 128 windows, width 64"
        rows.append(Timing(f"training {name} to TFT's accuracy or better", baseline, ours, peer["seconds"], note))
    return rows


def profile(size=None, warm_ups=3, forwards=10):
    """The paper's Table 5: the time of an epoch, and of one window's forecast at all 80 nodes."""
    size = size or RECIPES["default"]["full"].but(nodes=None, run_length=32)
    panel, rows = paper_shaped("demo"), []
    data, steps = Resident(panel, DEVICE), math.ceil(0.6 * 17_491 / 32)
    for name in NETWORKS:
        epoch = steps * seconds(updates(panel, np.arange(100, 132), name, size), WARM_UPS + 2)
        forward = partial(predictor(build_network(name, PanelShape.of(panel), size), data), np.array([100]))
        latency = np.mean([seconds(forward) for _ in range(warm_ups + forwards)][warm_ups:])
        note = f"width {size.width}, 80 nodes; a year's epoch at this rate takes {epoch:.1f} s"
        rows.append(Timing(f"{name}: one window's forecast", None, float(latency), note=note))
    return rows


def terminals(days, flights=1, stands=1):
    """The simulator with its flights repeated under new numbers, and its stands copied to other terminals."""
    raw = simulate(days)
    log = pd.concat(
        [raw["flights"].assign(flight=raw["flights"]["flight"] + f"-{k}") for k in range(flights)], ignore_index=True
    )
    log["stand"] += "-" + (pd.Series(pd.factorize(log["flight"])[0]) % stands).astype(str)
    log["scheduled_time"] += pd.to_timedelta(np.arange(len(log)) // len(raw["flights"]), unit="s")
    copies = [
        raw["stands"].assign(stand=raw["stands"]["stand"] + f"-{k}", x=raw["stands"]["x"] + 5000 * k)
        for k in range(stands)
    ]
    frames = {"flights": log, "stands": pd.concat(copies, ignore_index=True), "weather": raw["weather"]}
    return [clean_table(kind, frame, TIMEZONE) for kind, frame in frames.items()]


def growth():
    def pipeline(**size):
        tables, training = terminals(**size), RECIPES["default"]["quick"]

        def call():
            case = open_case(*tables, Settings())
            weather = fit_weather(case.airport.weather, case.periods.train).apply(case.airport.weather)
            fit_flight_model(case.airport, weather, case.periods, FLIGHT_MODEL["quick"].but(steps=50), 0).expected(
                case.airport, weather
            )
            train_and_test("ST-GTNet", case.panel("default", SELECTED), case.periods, training, seed=0)

        return call

    work = "capacity: inputs, flight model, ST-GTNet and test forecasts, at a fixed number of steps"
    return [
        scaling(work, "days", lambda factor: pipeline(days=30 * factor)),
        scaling(work, "flights a day", lambda factor: pipeline(days=30, flights=factor)),
        scaling(work, "stands", lambda factor: pipeline(days=30, stands=factor)),
    ]


BENCHMARKS = {
    "capacity-step": step,
    "capacity-forecast": forecasting,
    "capacity-commands": commands,
    "capacity-tft": against_tft,
    "capacity-profile": profile,
    "capacity-scaling": growth,
}

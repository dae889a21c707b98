"""A fitted forecaster as a model folder."""

import gzip
from dataclasses import asdict
from pathlib import Path
from typing import Any

import lightgbm
from safetensors.numpy import load_file
from safetensors.numpy import save as tensor_bytes

from airside.core.fingerprint import SLOTS, Fingerprint
from airside.core.model_folder import open_model, saving
from airside.taxi.data.questions import PUSHBACK
from airside.taxi.forecast.fitted import Forecaster
from airside.taxi.forecast.layout import Layout
from airside.taxi.forecast.perceptron import Coding, Perceptron
from airside.taxi.forecast.regressor import Level, Regressor

KIND = "taxi"


def save_forecaster(model: Forecaster, directory: Path) -> None:
    """Write a model folder: JSON, safetensors, and LightGBM's text format under gzip."""
    regressor = model.regressor
    meta = {"timezone": model.timezone, "trained_to": model.trained_to, "misses": model.misses}
    meta |= {
        "layout": asdict(model.layout),
        "columns": regressor.columns,
    }
    meta |= {"levels": {stage: asdict(level) for stage, level in regressor.levels.items()}}
    meta |= {"boosters": list(regressor.boosters), "coding": asdict(regressor.network.coding)}
    meta |= {"fingerprint": asdict(model.fingerprint), "runway_doubts": model.runway_doubts}
    meta |= {"caution": regressor.caution, "overdue_doubts": model.overdue_doubts}
    with saving(directory, KIND, meta) as folder:
        (folder / "network.safetensors").write_bytes(tensor_bytes(regressor.network.weights))
        for name, booster in regressor.boosters.items():
            (folder / f"{name}.txt.gz").write_bytes(gzip.compress(booster.model_to_string().encode(), 6, mtime=0))


def load_forecaster(directory: Path) -> Forecaster:
    """Open a model folder."""
    meta, folder = open_model(directory, KIND)
    if "levels" not in meta:
        meta = _from_format_1(meta)
    texts = {name: gzip.decompress((folder / f"{name}.txt.gz").read_bytes()).decode() for name in meta["boosters"]}
    boosters = {name: lightgbm.Booster(model_str=text) for name, text in texts.items()}
    network = Perceptron(Coding(**meta["coding"]), load_file(folder / "network.safetensors"))
    levels = {int(stage): Level(**level) for stage, level in meta["levels"].items()}
    misses = {int(stage): errors for stage, errors in meta["misses"].items()}
    regressor = Regressor(meta["columns"], levels, boosters, network, meta["caution"])
    layout, fingerprint = Layout(**meta["layout"]), Fingerprint(**meta["fingerprint"])
    doubts = meta["runway_doubts"], meta.get("overdue_doubts", [0.0, 0.0])
    return Forecaster(meta["timezone"], meta["trained_to"], layout, regressor, misses, fingerprint, *doubts)


def _from_format_1(meta: dict[str, Any]) -> dict[str, Any]:
    """It has one stage, the pushback. Its layout names the runways and stands, and nothing tells the usual clock."""
    layout = meta["layout"]
    labels = {
        "runway": sorted({*layout["categories"]["runway"], *layout["usual_runways"].values()}),
        "stand": sorted(
            {*layout["stand_groups"].values(), *layout["categories"]["stand_group"], *layout["usual_runways"]} - {""}
        ),
    }
    fingerprint = Fingerprint([0.0] * SLOTS, {name: seen for name, seen in labels.items() if seen})
    stages = {"levels": {PUSHBACK: meta["level"]}, "misses": {PUSHBACK: meta["misses"]}}
    return meta | stages | {"fingerprint": asdict(fingerprint), "runway_doubts": {}, "caution": 0.0}

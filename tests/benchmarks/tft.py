"""neuralforecast's TFT on the arrays that capacity.py leaves in a folder. Runs in the peer's environment."""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from neuralforecast import NeuralForecast
from neuralforecast.models import TFT

SCALE = 10  # one scale for counts and timetable; the library's per-window scaling gives TFT a far higher error
folder = Path(sys.argv[1])
given = np.load(folder / "in.npz")
turn, first = 2 * np.pi * given["slots"] / 48, int(given["test"].argmax())
clock = {
    "ds": np.arange(len(turn)),
    "sin": np.sin(turn),
    "cos": np.cos(turn),
    "available_mask": given["recorded"] * 1.0,
}
series = pd.concat(
    [
        pd.DataFrame(
            {"unique_id": k, "y": given["totals"][:, k] / SCALE, "smeared": given["smeared"][:, k] / SCALE, **clock}
        )
        for k in (0, 1)
    ],
    ignore_index=True,
)
settings = {
    "max_steps": 1000,
    "windows_batch_size": 128,
    "hidden_size": 64,
    "scaler_type": "identity",
    "logger": False,
    "enable_progress_bar": False,
}
peer = NeuralForecast([TFT(h=6, input_size=24, futr_exog_list=["smeared", "sin", "cos"], **settings)], freq=1)

start = time.perf_counter()
peer.fit(series[series["ds"] < given["validation"].argmax()])
took = time.perf_counter() - start

issues = np.arange(first, len(turn) - 5)
rows = (np.arange(2)[:, None] * len(turn) + issues).reshape(-1, 1) + np.arange(-24, 6)  # each window as its own series
windows = series.iloc[rows.ravel()].assign(
    unique_id=np.arange(len(rows)).repeat(30), ds=np.tile(np.arange(30), len(rows))
)
predicted = peer.predict(windows[windows["ds"] < 24], futr_df=windows[windows["ds"] >= 24].drop(columns="y"))
forecast = predicted["TFT"].to_numpy().reshape(2, -1, 6).transpose(1, 2, 0).clip(0) * SCALE
result = {"seconds": took, "first": first, "forecast": forecast.tolist(), "version": version("neuralforecast")}
(folder / "out.json").write_text(json.dumps(result))

"""Half-hourly weather from slowly drifting hidden states, its effect on runways, and its METAR text."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

VARIABLES_THAT_MATTER = ["wind_speed_kt", "visibility_m", "thunderstorm"]


def drift(steps: int, memory: float, rng: np.random.Generator) -> np.ndarray:
    """A standard normal series that forgets its past in about `memory` steps."""
    keep = np.exp(-1 / memory)
    return np.asarray(lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=steps), zi=[keep * rng.normal()])[0])


def weather_state(days: int, rng: np.random.Generator) -> pd.DataFrame:
    """One row a half hour. `slowdown` multiplies runway spacing, and `north` is the runways' direction."""
    steps = days * 48
    daylight = -np.cos(2 * np.pi * (np.arange(steps) - 6) / 48)
    wet, damp, windy = drift(steps, 12, rng), drift(steps, 14, rng), drift(steps, 16, rng)
    storm = (wet > 1) & (drift(steps, 5, rng) > 0.9)
    visibility = np.clip(np.exp(9.3 - 1.1 * damp - 0.3 * wet.clip(0)), 200, 9999)
    wind = np.exp(2.1 + 0.45 * windy + 0.12 * daylight).round()
    direction = (75 + 110 * drift(steps, 90, rng)).round(-1) % 360
    temperature = 13 + 4 * daylight + 3 * drift(steps, 200, rng)
    return pd.DataFrame(
        {
            "wind": wind,
            "direction": direction,
            "visibility": visibility,
            "wet": wet,
            "storm": storm,
            "ceiling": np.clip(np.exp(3.6 - 0.5 * damp + 0.7 * drift(steps, 10, rng)), 2, 200),
            "temperature": temperature,
            "dew_point": temperature - np.clip(5 - 1.5 * damp + 2 * drift(steps, 30, rng), 0, None),
            "pressure": 1016 + 6 * drift(steps, 150, rng),
            "north": np.cos(np.radians(direction - 345)) > 0,
            "slowdown": 1 + 0.04 * np.clip(wind - 14, 0, 12) + 0.6 * (1 - visibility / 3000).clip(0) + 0.9 * storm,
        }
    )


def metar_reports(state: pd.DataFrame, start: pd.Timestamp) -> pd.DataFrame:
    """The weather table: `time` and raw `metar` text. Every 97th report is lost, as some are in a real feed."""
    times = pd.date_range(start, periods=len(state), freq="30min").tz_convert("UTC")
    text = [f"ZZZZ {time:%d%H%M}Z {_body(row)} NOSIG" for time, row in zip(times, state.itertuples(), strict=True)]
    return pd.DataFrame({"time": times, "metar": text})[np.arange(len(state)) % 97 != 96]


def _body(row: Any) -> str:
    gust = f"G{row.wind + 10:02.0f}" if row.wind >= 18 else ""
    visibility = 9999 if row.visibility >= 9999 else int(row.visibility // 100 * 100)
    rain = "TSRA" if row.storm else "RA" if row.wet > 1.7 else "-SHRA" if row.wet > 1 else ""
    murk = "FG" if visibility < 1000 else "BR" if visibility <= 5000 else ""
    cover = ("FEW", "SCT", "BKN", "OVC")[int(np.clip(row.wet + 2, 0, 3))]
    degrees = [f"{'M' if round(value) < 0 else ''}{abs(round(value)):02}" for value in (row.temperature, row.dew_point)]
    groups = [
        f"{row.direction or 360:03.0f}{row.wind:02.0f}{gust}KT",
        f"{visibility:04}",
        rain,
        murk,
        f"{cover}{row.ceiling:03.0f}{'CB' if row.storm else ''}",
        "/".join(degrees),
        f"Q{row.pressure:04.0f}",
    ]
    return " ".join(filter(None, groups))

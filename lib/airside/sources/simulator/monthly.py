"""Monthly traffic of seven made-up airports, with a shared shock, two local closures and their rebounds.

Each airport has a hidden *activity*: the share of its normal demand that travels. Airlines follow demand only in
part, so flights fall less than passengers and seats go empty. The true regime is read from that activity, before
season, trend and noise are laid over it.
"""

import numpy as np
import pandas as pd

MONTHS = pd.period_range("2010-01", "2024-03", freq="M")
SHOCK = "2020-03"
# airport: (passengers a month in 2010, activity while restricted, the month in which restrictions end)
AIRPORTS = {
    "Alder": (5_200_000, 0.36, "2021-10"),
    "Birch": (2_600_000, 0.27, "2022-06"),
    "Cedar": (1_500_000, 0.29, "2022-04"),
    "Elm": (1_400_000, 0.38, "2021-08"),
    "Hazel": (1_300_000, 0.40, "2021-06"),
    "Larch": (1_200_000, 0.34, "2021-11"),
    "Rowan": (1_100_000, 0.32, "2022-01"),
}
# airport: (first month, last month) of a runway closure, which leaves a third of the traffic
CLOSURES = {"Larch": ("2012-04", "2012-09"), "Cedar": ("2016-09", "2017-01")}


def simulate_monthly(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the monthly table (cargo in tonnes) and the true regimes (airport, month, state) from 2011 on."""
    rng = np.random.default_rng(seed)
    waves = _wander(rng, 0.12)
    activity = {airport: _activity(airport, waves + _wander(rng, 0.05)) for airport in AIRPORTS}
    monthly = pd.concat([_traffic(airport, share, rng) for airport, share in activity.items()], ignore_index=True)
    regimes = pd.concat([_regimes(airport, share) for airport, share in activity.items()], ignore_index=True)
    return monthly, regimes


def _wander(rng: np.random.Generator, spread: float, memory: float = 0.7) -> np.ndarray:
    """A first-order autoregressive series over all months, with standard deviation `spread`."""
    steps = rng.normal(0, spread * np.sqrt(1 - memory**2), len(MONTHS))
    return np.convolve(steps, memory ** np.arange(len(MONTHS)))[: len(MONTHS)]


def _activity(airport: str, waves: np.ndarray) -> np.ndarray:
    """Share of normal demand: a two-month fall, waves of restrictions, then a gap that closes by a fifth a month."""
    _, floor, reopening = AIRPORTS[airport]
    month = np.arange(len(MONTHS))
    restricted = np.clip((month - MONTHS.get_loc(SHOCK) + 1) / 2, 0, 1)
    restricted *= 0.8 ** np.clip(month - MONTHS.get_loc(reopening), 0, None)
    share = 1 - restricted * (1 - floor * np.exp(waves))
    if airport in CLOSURES:
        share[MONTHS.slice_indexer(*CLOSURES[airport])] = 1 / 3
    return share


def _traffic(airport: str, activity: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    season = 1 + rng.uniform(0.05, 0.15) * np.cos(2 * np.pi * (MONTHS.month.to_numpy() - 8) / 12)
    normal = AIRPORTS[airport][0] * season * (1 + rng.uniform(0.005, 0.025)) ** (np.arange(len(MONTHS)) / 12)
    flights = normal / 140 * activity**0.65 * np.exp(_wander(rng, 0.015))
    return pd.DataFrame(
        {
            "airport": airport,
            "month": MONTHS.strftime("%Y-%m"),
            "passengers": np.round(normal * activity * np.exp(_wander(rng, 0.03))),
            "flights": np.round(flights),
            "cargo": np.round(normal / 90 * activity**0.7 * np.exp(_wander(rng, 0.07))),
            "seats": np.round(flights * rng.uniform(180, 195)),
            "cargo_capacity": np.round(flights * rng.uniform(2.9, 3.3) * activity**-0.15),
        }
    )


def _regimes(airport: str, activity: np.ndarray) -> pd.DataFrame:
    """Rebound is half as active again as a year before; otherwise, low is under 60% of normal."""
    now, year_ago = activity[12:], activity[:-12]
    state = np.select([now > 1.5 * year_ago, now < 0.6], ["rapid_rebound", "low_activity"], "recovery")
    return pd.DataFrame({"airport": airport, "month": MONTHS[12:], "state": state})

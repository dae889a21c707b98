"""The paper's dataset (Sections 3.3.1 and 3.3.2): additional taxi-out time and its 14 features, in three timings."""

import numpy as np
import pandas as pd

from airside.core.as_of import count_between, count_open
from airside.core.clock import local_days, minutes
from airside.core.errors import InputError
from airside.core.splits import split_days, whole_days
from airside.taxi.data.peers import STALE, airborne_from
from airside.taxi.data.surface import Surface
from airside.taxi.paper.flows import flow_indicators, overlaps
from airside.taxi.settings import Settings

FEATURE_GROUPS = {
    "airline": ["domestic", "foreign"],
    "aircraft": ["class_c", "class_d", "class_e", "class_f"],
    "restricted status": ["restricted", "unrestricted"],
    "time": ["hour"],
    "normal flows": ["departure_flow", "arrival_flow"],
    "structure": ["corridor_departures", "corridor_arrivals", "departure_proportion"],
}


def flown_departures(surface: Surface, settings: Settings) -> pd.DataFrame:
    """Departures that have taken off, with their flow indicators, `period` and `outlier` flag.

    Flows are counted before any row is left out, such as those of a partial first or last day. An outlier is more
    than three standard deviations above the training days' mean.

    `congestion` (take-offs and landings strictly between off-block and take-off) and
    `throughput` (those in the hour before off-block) are for EUROCONTROL's 2015 method.
    """
    if surface.departures.empty:
        raise InputError("taxi-out times need departures with a block_time (AOBT), and there are none")
    flights = surface.departures.join(flow_indicators(surface)).dropna(subset="taxi_out")
    flights = flights[flights["block_time"].between(*whole_days(flights["block_time"]), inclusive="left")]
    split = split_days(flights["block_time"], settings.train_end, settings.validation_end)
    period = split.label(flights["block_time"])
    training = flights["taxi_out"][period == "train"]
    runway_uses = np.concatenate([flights["end"], surface.arrivals["start"]])
    start, end = flights["start"].to_numpy(), flights["end"].to_numpy()
    just_after_start = np.nextafter(start, np.inf)
    return flights.assign(
        period=period,
        day=local_days(flights["block_time"]),
        outlier=flights["taxi_out"] > training.mean() + 3 * training.std(),
        congestion=count_between(runway_uses, just_after_start, end, closed="left").clip(0),
        throughput=count_between(runway_uses, start - 60, start, closed="left"),
    )


def zones(movements: pd.DataFrame, stands: pd.DataFrame | None, settings: Settings) -> pd.DataFrame:
    """Each movement's `stand_zone` and `runway_zone`, and whether it `crosses` a corridor between two zones."""
    stand_zone = pd.Series(index=movements.index, dtype="str")
    if stands is not None:
        for key in ("stand", "stand_group"):
            listed = stands.dropna(subset=[key, "zone"]).groupby(key)["zone"].first()
            stand_zone = stand_zone.fillna(movements[key].map(listed).astype("str"))
    table = pd.DataFrame(
        {"stand_zone": stand_zone, "runway_zone": movements["runway"].map(settings.runway_zones).astype("str")}
    )
    return table.assign(crosses=table.notna().all(axis=1) & (table["stand_zone"] != table["runway_zone"]))


def paper_features(surface: Surface, stands: pd.DataFrame | None, settings: Settings, timing: str) -> pd.DataFrame:
    """Table 3 for every departure, with flows counted in `hindsight`, from `planned` times or `at pushback`.

    A feature whose input the study lacks is left out. Classes A and B count as C.
    """
    departures = surface.departures
    own, landed = _planned(surface) if timing == "planned" else (departures, surface.arrivals)
    crossing = [table[zones(table, stands, settings)["crosses"]] for table in (own, landed)]
    count = _taxiing if timing == "at pushback" else _overlapping
    flows = [_taxiing(own, others) if timing == "at pushback" else overlaps(own, others)[2] for others in (own, landed)]
    home = departures["airline"].isin(settings.domestic_airlines or _home_carriers(departures, settings))
    classes = departures["aircraft_class"].replace({"A": "C", "B": "C"})
    table = pd.DataFrame(
        {
            "domestic": home,
            "foreign": ~home,
            **{f"class_{letter.lower()}": classes == letter for letter in "CDEF"},
            "restricted": departures["restricted"],
            "unrestricted": ~departures["restricted"],
            "hour": departures["hour"],
            "departure_flow": flows[0],
            "arrival_flow": flows[1],
            "corridor_departures": count(own, crossing[0]),
            "corridor_arrivals": count(own, crossing[1]),
        }
    ).astype(float)
    total = table["departure_flow"] + table["arrival_flow"]
    table["departure_proportion"] = table["departure_flow"] / total.where(total > 0)
    return table.loc[:, table.min() < table.max()]


def timings(surface: Surface) -> list[str]:
    """The timings that the data allow."""
    planned = surface.departures[["planned_block_time", "planned_runway_time"]].notna().all(axis=1).any()
    return ["hindsight", "planned", "at pushback"] if planned else ["hindsight", "at pushback"]


def _home_carriers(departures: pd.DataFrame, settings: Settings) -> list[str]:
    """Without a list in the study, the largest airlines, up to half the training departures, count as domestic."""
    split = split_days(departures["block_time"], settings.train_end, settings.validation_end)
    shares = departures["airline"][departures["block_time"] < split.validation_start].value_counts(normalize=True)
    return list(shares.index[shares.cumsum() - shares < 0.5])


def _planned(surface: Surface) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Section 4.2.4: COBT, CTOT, CLDT and CIBT in place of the actual times."""
    own, landed = surface.departures, surface.arrivals
    return (
        own.assign(start=minutes(own["planned_block_time"]), end=minutes(own["planned_runway_time"])),
        landed.assign(start=minutes(landed["planned_runway_time"]), end=minutes(landed["planned_block_time"])),
    )


def _overlapping(own: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """The others that taxi during the flight's own taxi, in any of Table 2's four ways."""
    return overlaps(own, others).sum(axis=1, skipna=False).to_numpy()


def _taxiing(own: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """The others on the move at the flight's off-block time: all that is left of Table 2 once the future is removed."""
    moments = own["start"].to_numpy()
    ends = np.fmin(airborne_from(others), others["start"] + STALE)
    itself = own.index.isin(others.index[others["direction"] == "departure"])
    return count_open(others["start"], ends, moments, inclusive=True) - itself

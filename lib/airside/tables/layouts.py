"""Other people's layouts, rearranged into the documented columns. Row numbers stay in the index."""

import pandas as pd

from airside.tables import airports, metar, on_time, values
from airside.tables.flights import DIRECTIONS
from airside.tables.names import key
from airside.tables.schema import FLIGHT_TIMES, Conventions, drop
from airside.tables.sheets import Sheet

_SIDES = ("arrival", "departure")
# Their column: ours, and the factor and shift from their unit to ours.
_UNITS = {
    "temperature_f": ("temperature_c", 5 / 9, -32 * 5 / 9),
    "dew_point_f": ("dew_point_c", 5 / 9, -32 * 5 / 9),
    "visibility_mi": ("visibility_m", metar.METRES_PER_MILE, 0),
    "pressure_inhg": ("pressure_hpa", 33.8639, 0),
    "precipitation_in": ("precipitation_mm", 25.4, 0),
    "wind_speed_mps": ("wind_speed_kt", 3600 / 1852, 0),
}


def flights(sheet: Sheet, airport: str | None, conventions: Conventions) -> pd.DataFrame:
    """One row a movement, from BTS On-Time, from A-CDM's separate arrival and departure columns, or as it is."""
    cells = sheet.cells
    if on_time.is_on_time(cells):
        return on_time.movements(cells, airport, conventions)
    if "direction" not in cells:
        cells = _with_direction(cells, airport)
    if "direction" not in cells:
        return cells
    departs = values.words(cells["direction"], DIRECTIONS, "arrival or departure") == "departure"
    for name in [*FLIGHT_TIMES, "flight", "runway"]:
        if name not in cells and (sides := [f"{side}_{name}" for side in _SIDES if f"{side}_{name}" in cells]):
            cells = cells.assign(**{name: cells[sides[0]].mask(departs, cells[sides[-1]])})
    return _at_one_airport(cells, departs, airport) if {"origin", "destination"} <= set(cells) else cells


def _with_direction(cells: pd.DataFrame, airport: str | None) -> pd.DataFrame:
    """Origin and destination tell the direction. Failing that, a row with both sides' times is a turnaround."""
    sided = {side: [f"{side}_{name}" for name in FLIGHT_TIMES if f"{side}_{name}" in cells] for side in _SIDES}
    if {"origin", "destination"} <= set(cells) and (airport or _share_an_airport(cells)):
        ends = cells[["origin", "destination"]].apply(values.text)
        here = airports.choose(ends, airport)
        cells = drop("flights", cells, ~(ends == here).any(axis=1), "other airports' flights")
        rows = {
            "arrival": cells[ends["destination"][cells.index] == here],
            "departure": cells[ends["origin"][cells.index] == here],
        }
    else:
        rows = {
            side: cells[cells[names].apply(values.text).notna().any(axis=1)] for side, names in sided.items() if names
        }
        if {"origin", "destination"} <= set(cells):
            far = {"arrival": "origin", "departure": "destination"}
            rows = {
                side: part.assign(other_airport=part[far[side]]).drop(columns="origin") for side, part in rows.items()
            }
    parts = [
        part.drop(columns=sided[other]).assign(direction=side)
        for side, part in rows.items()
        for other in set(_SIDES) - {side}
    ]
    return pd.concat(parts).sort_index(kind="stable") if parts else cells


def _share_an_airport(cells: pd.DataFrame) -> bool:
    """Whether rows are flights to or from one airport, and not turnarounds, whose two ends are both elsewhere."""
    ends = cells[["origin", "destination"]]
    return not {"arrival_runway_time", "departure_runway_time"} <= set(cells) or any(
        (ends == code).any(axis=1).all() for code in ends.head(1).to_numpy().ravel()
    )


def _at_one_airport(cells: pd.DataFrame, departs: pd.Series, airport: str | None) -> pd.DataFrame:
    origin, destination = values.names(cells["origin"]), values.names(cells["destination"])
    if "other_airport" not in cells:
        cells = cells.assign(other_airport=destination.where(departs, origin))
    near = origin.where(departs, destination)
    if near.isna().all():
        return cells
    here = airports.choose(near.to_frame(), airport)
    return drop("flights", cells, near.notna() & (near != here), "other airports' flights")


def weather(sheet: Sheet, airport: str | None, conventions: Conventions) -> pd.DataFrame:
    """One station's reports in our units. From IEM and AWC the raw text is decoded, in place of their own decoding."""
    cells = sheet.cells if "time" in sheet.cells else sheet.cells.rename(columns={"date": "time"})
    if "metar" in cells and (key(sheet.header("time")) == "valid" or key(sheet.header("metar")) == "rawtext"):
        cells = cells.filter(regex="^(time|metar|station|precipitation_..)$")
    for theirs, (ours, factor, shift) in _UNITS.items():
        if theirs in cells and ours not in cells:
            written = values.text(cells[theirs]).str.removesuffix("+").replace("T", "0")  # 10+ miles; a trace of rain
            cells = cells.assign(
                **{ours: (values.numbers(written.to_frame(), [theirs])[theirs] * factor + shift).round(2)}
            )
    reports = values.text(cells.reindex(columns=["metar"])["metar"])
    station = values.names(cells["station"]) if "station" in cells else metar.stations(reports)
    if station.nunique() > 1 and airport != EVERY_STATION:
        here = airports.choose(station.to_frame(), airport)
        return drop("weather", cells, station != here, "other stations' reports")
    return cells


def monthly(sheet: Sheet, airport: str | None, conventions: Conventions) -> pd.DataFrame:
    """ANAC's free passengers and cargo join the paid ones. In its rows and T-100's, equal figures are no duplicates."""
    cells = sheet.cells
    for name in ("passengers", "cargo"):
        if name in cells and f"free_{name}" in cells:
            cells = cells.assign(**{name: values.numbers(cells, [name, f"free_{name}"]).sum(axis=1, min_count=1)})
    if key(sheet.header("flights")) in ("departuresperformed", "decolagens"):
        return cells.assign(segment=cells.index)
    return cells


EVERY_STATION = "*"
LAYOUTS = {"flights": flights, "weather": weather, "monthly": monthly}

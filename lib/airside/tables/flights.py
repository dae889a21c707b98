"""Cleaning the flights table.

A row is judged by its plan, and by actual times only once they have happened, so that a live log cleans to the past of
the full history. For the same reason a movement with one impossible time loses that time and keeps its row.
"""

import numpy as np
import pandas as pd

from airside.tables import repeats
from airside.tables.parsing import aircraft, times, values
from airside.tables.repeats import ACTUAL
from airside.tables.schema import (
    ADVICE,
    COLUMNS,
    FLIGHT_TEXT,
    FLIGHT_TIMES,
    OFF_BLOCK_ESTIMATES,
    Conventions,
    check_span,
    refuse,
    report,
    require,
)

DIRECTIONS = dict.fromkeys(["arrival", "arrivals", "arriving", "arr", "a", "in", "inbound", "landing"], "arrival")
DIRECTIONS |= dict.fromkeys(["departure", "departures", "departing", "dep", "d", "out", "outbound"], "departure")
DIRECTIONS |= dict.fromkeys(["takeoff", "take-off", "take off"], "departure")
_CLASSES = {f"{prefix}{letter.lower()}": letter for letter in "ABCDEF" for prefix in ("", "code ")}
_STRAY = pd.Timedelta(days=300)


def parse_flights(frame: pd.DataFrame, conventions: Conventions) -> pd.DataFrame:
    """One file's cells as text, flags, minutes and zone-aware times."""
    require(frame, ["direction", "runway_time"], advice=ADVICE["flights"])
    given = frame.reindex(columns=COLUMNS["flights"])
    table = pd.DataFrame({name: values.names(given[name]) for name in FLIGHT_TEXT})
    table["direction"] = values.words(given["direction"], DIRECTIONS, "arrival or departure")
    refuse(table["direction"], table["direction"].isna(), "is not arrival or departure")
    departs = table["direction"] == "departure"
    expected = "an ICAO code letter, A to F. Map a column of types as aircraft_type, and of wake classes as wake_class"
    table["aircraft_class"] = values.words(table["aircraft_class"], _CLASSES, expected)
    if "aircraft_type" in frame or "wake_class" in frame:
        table["aircraft_class"] = table["aircraft_class"].fillna(aircraft.code_letters(frame))
    table = table.assign(**_moments(frame, departs, conventions))
    table["restricted"] = values.flag(given["restricted"])
    table["cancelled"] = values.flag(given["cancelled"]) | table["cancelled_time"].notna()
    return table.assign(planned_taxi_out=_taxi_minutes(given["planned_taxi_out"], conventions).where(departs))


def _taxi_minutes(cells: pd.Series, conventions: Conventions) -> pd.Series:
    """Minutes, written as a number or as a clock time such as 00:12."""
    if cells.isna().all():
        return pd.Series(np.nan, cells.index)
    minutes = values.by_distinct(cells, values.text).str.replace(r"^0?0:(\d\d)(?::00)?$", r"\1", regex=True)
    taxi_out = values.numbers(minutes.to_frame(), ["planned_taxi_out"], conventions.separator)["planned_taxi_out"]
    refuse(taxi_out, taxi_out < 0, "is negative")
    return taxi_out


def tidy_flights(files: list[pd.DataFrame]) -> pd.DataFrame:
    """One row a movement, ordered by the timetable, or by the first actual time where there is none."""
    table = pd.concat(files)
    _check_years(table)
    if len(files) > 1:
        table = table.assign(**{name: values.names(table[name]) for name in FLIGHT_TEXT})
        table = repeats.without_overlap(table, np.repeat(range(len(files)), list(map(len, files))))
    table = _without_impossible_times(table)
    for without in (repeats.without_duplicates, repeats.without_codeshares):
        rows, table = len(table), without(table)
        if len(table) < rows:  # joining rows may have brought impossible times together
            table = _without_impossible_times(table)
    first = table["scheduled_time"].fillna(_earliest(table["runway_time"], table["block_time"]))
    order = ["first", "direction", "flight", "stand", *ACTUAL]
    return table.assign(first=first).sort_values(order)[COLUMNS["flights"]]


def _earliest(one: pd.Series, other: pd.Series) -> pd.Series:
    return one.where(other.isna() | (one <= other), other)


def _moments(frame: pd.DataFrame, departs: pd.Series, conventions: Conventions) -> dict[str, pd.Series]:
    """Zone-aware times, with A-CDM's targets and estimates in place of the calculated times that a file lacks."""
    names = ["scheduled_time", "block_time", "runway_time", "planned_block_time", "planned_runway_time"]
    names += ["target_runway_time", "cancelled_time", *frame.columns.intersection(OFF_BLOCK_ESTIMATES)]
    zone = times.zone(conventions.timezone)
    given = frame.reindex(columns=names)
    if all(isinstance(column.dtype, pd.DatetimeTZDtype) for _, column in given.items()):
        chosen = {name: given[name].dt.as_unit("us").dt.tz_convert(zone) for name in names}
    else:
        chosen = _from_clocks(frame, names, departs, conventions)
    for estimate in (chosen.pop(name) for name in OFF_BLOCK_ESTIMATES if name in chosen):
        chosen["planned_block_time"] = chosen["planned_block_time"].fillna(estimate.where(departs))
    chosen["target_runway_time"] = chosen["target_runway_time"].where(departs)
    if not conventions.has_slots:
        chosen["planned_runway_time"] = chosen["planned_runway_time"].mask(departs, chosen["target_runway_time"])
    return chosen


def _from_clocks(
    frame: pd.DataFrame, names: list[str], departs: pd.Series, conventions: Conventions
) -> dict[str, pd.Series]:
    """In an hour that the clocks repeat, the rows' order decides, and then the shortest taxi."""
    clocks = "UTC" if conventions.utc & set(names) else conventions.timezone
    # A turnaround's date is its arrival's.
    written = times.parse(frame, ["landed", *names], conventions.date_order, clocks)
    written |= {name: written[name].as_utc() for name in conventions.utc & set(names)}
    pairs = {name: times.readings(written[name], conventions.timezone) for name in names}
    chosen = {name: early.mask(times.second_pass(early, late), late) for name, (early, late) in pairs.items()}
    repeated = pd.DataFrame({name: early < late for name, (early, late) in pairs.items()})
    if repeated.any(axis=None):
        report("flights", repeated.any(axis=1), "inferred the UTC offset in an hour that the clocks repeat")
        for runway, block in [ACTUAL, ["planned_runway_time", "planned_block_time"]]:
            for candidate in [(r, b) for r in (chosen[runway], *pairs[runway]) for b in pairs[block]]:
                better = _taxi(*candidate, departs) < _taxi(chosen[runway], chosen[block], departs)
                chosen[runway] = chosen[runway].mask(better, candidate[0])
                chosen[block] = chosen[block].mask(better, candidate[1])
    return chosen


def _taxi(runway: pd.Series, block: pd.Series, departs: pd.Series) -> pd.Series:
    """Seconds between stand and runway; infinite where they come in the wrong order."""
    seconds = (runway - block).dt.total_seconds() * (2 * departs - 1)
    return seconds.mask(seconds < 0, float("inf"))


def _check_years(table: pd.DataFrame) -> None:
    """Refuse a time that lies most of a year from nearly all the others: it would shift every split of the span."""
    moments = pd.concat([table[name].dropna() for name in FLIGHT_TIMES])
    if moments.empty or moments.max() - moments.min() < _STRAY:
        return
    few = min(20, len(moments) // 20)
    ends = [moments.nsmallest(few + 1), moments.nlargest(few + 1)]
    strays = pd.concat([_beyond_a_gap(end) for end in ends])
    for name in FLIGHT_TIMES:
        refuse(table[name], table[name].isin(strays), "is far from every other time. Is the year mistyped?")
        check_span("flights", table[name])
    check_span("flights", moments.rename("runway_time"))
    for name in FLIGHT_TIMES[1:]:
        apart = (table[name] - table["runway_time"]).abs() > _STRAY
        refuse(table[name], apart, "is far from the row's runway time. Is a year mistyped?")


def _beyond_a_gap(outermost: pd.Series) -> pd.Series:
    """Of times that run from one end of the log inwards, those that a long gap parts from the rest."""
    gaps_to_next = outermost.diff(-1).abs()
    before_a_gap = np.flatnonzero(gaps_to_next > _STRAY)
    return outermost.iloc[: before_a_gap.max(initial=-1) + 1]


def _without_impossible_times(table: pd.DataFrame) -> pd.DataFrame:
    runway, block, departs = table["runway_time"], table["block_time"], table["direction"] == "departure"
    never_flown = table["cancelled"] & (runway.notna() | block.notna())
    early_take_off = ~never_flown & departs & (runway < block)
    early_in_block = ~never_flown & ~departs & block.notna() & ~(runway <= block)
    report("flights", never_flown, "dropped the actual times of a cancelled flight")
    report("flights", early_take_off, "dropped the block time of a take-off before off-block")
    report("flights", early_in_block, "dropped the block time of an in-block before landing")
    return table.assign(
        runway_time=runway.mask(never_flown), block_time=block.mask(never_flown | early_take_off | early_in_block)
    )

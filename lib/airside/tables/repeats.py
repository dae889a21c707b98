"""One movement in several rows: a flight listed again, overlapping exports, and codeshares.

Rows are joined only where none of their actual times disagree, and the joined row has every value that any of them had.
"""

import numpy as np
import pandas as pd

from airside.tables.parsing.values import by_distinct
from airside.tables.schema import drop, report

ACTUAL = ["runway_time", "block_time"]
_SLOT = ["direction", "other_airport", "scheduled_time"]
_FLIGHT = ["direction", "flight", "scheduled_time"]
_AREA = r"(?i)\b(?:remote|apron|bus|terminal|pier|concourse|area|zone)"
# One flight does not use the runway twice within this time.
_CORRECTION = pd.Timedelta(minutes=30)
# A row that is still blank this long after another in its slot has flown is not just running late.
_OVERDUE = pd.Timedelta(hours=3)
# Of two real flights in one slot, fewer than this share use the runway in the same minute.
_CHANCE = 0.25
# With this many rows known to be codeshares, the file is taken to list them for flights yet to come too.
_MANY = 20


def without_overlap(table: pd.DataFrame, files: np.ndarray) -> pd.DataFrame:
    """Without unnumbered rows that another file has too, and flights whose runway time a later file corrects.

    Within one file, such rows may be separate movements.
    """
    planned = table["scheduled_time"].fillna(table["block_time"].where(table["direction"] == "departure"))
    rows = table.assign(file=files, planned=planned.fillna(table["runway_time"]).where(table["flight"].isna()))
    details = [*ACTUAL, "stand", "runway", "airline", "other_airport"]
    # The nth such row of one file can only be the nth of another: first among equal rows, then among those of one plan.
    for keys in (["direction", "planned", *details], ["direction", "planned"]):
        by_time = rows.reset_index(drop=True).sort_values(ACTUAL, kind="stable")
        rows["nth"] = by_time.groupby(["file", *keys], dropna=False).cumcount().sort_index().to_numpy()
        rows["group"] = rows.groupby([*keys, "nth"], dropna=False).ngroup().where(rows["planned"].notna())
        rows = _joined(rows, _movements(rows, ["group"], details), "rows that another file has too")
    again = _rows_sharing(rows, _FLIGHT)
    newest = again.groupby(_FLIGHT)[["file", "runway_time"]].transform("last")
    corrected = (again["file"] < newest["file"]) & (abs(again["runway_time"] - newest["runway_time"]) < _CORRECTION)
    corrected &= again["runway_time"] != newest["runway_time"]
    return drop("flights", rows[table.columns], _among(rows, again.index[corrected]), "rows that a later file corrects")


def without_duplicates(table: pd.DataFrame) -> pd.DataFrame:
    """A flight listed twice, or listed again once more was known. Of equally full rows, the later is the newer."""
    for time in ["scheduled_time", *ACTUAL]:
        details = [name for name in ["scheduled_time", *ACTUAL, "airline", "other_airport"] if name != time]
        table = _joined(table, _movements(table, ["direction", "flight", time], details), "duplicates")
    identity = ["direction", "flight", "airline", "other_airport", "scheduled_time"]
    again = _rows_sharing(table, _FLIGHT).sort_values(ACTUAL, kind="stable")
    if again.empty:
        return table
    flights = [again[name] for name in identity]
    known = again[ACTUAL].notna().sum(axis=1)
    outdated = known < known.groupby(flights, dropna=False).transform("max")
    second = again[~outdated].duplicated(identity)
    table = _off_the_timetable(table, second.index[second], "a flight's second movement")
    return drop("flights", table, _among(table, again.index[outdated]), "duplicates")


def without_codeshares(table: pd.DataFrame) -> pd.DataFrame:
    """One aircraft under several flight numbers. The lowest number, which is usually the operator's, is kept."""
    rows = table.assign(place=by_distinct(table["stand"], _single_stands))
    echoes, rivals = _evidence(rows)
    details = [*ACTUAL, "runway", "place"]
    rules = [[*_SLOT, "place", "cancelled"], ["direction", "place", "runway_time"]]
    if echoes > _CHANCE * (echoes + rivals):
        rules.append([*_SLOT, "cancelled" if echoes >= _MANY else "runway_time"])
    for keys in rules:
        others = [name for name in dict.fromkeys([*details, *_SLOT]) if name not in keys]
        rows = _joined(rows, _movements(rows, keys, others), "codeshares or duplicates", by_number=True)
    sharing = _rows_sharing(rows, rules[0])
    sharing = sharing.assign(first=sharing[ACTUAL].min(axis=1)).sort_values("first", kind="stable")
    second = sharing.index[sharing.duplicated(rules[0])]
    return _off_the_timetable(rows, second, "a second movement with the same stand and plan")[table.columns]


def _single_stands(names: pd.Series) -> pd.Series:
    """Blank for a name that stands for many places, such as REMOTE, TBA, 0 or Apron 2."""
    return names.where(names.str.contains(r"[1-9]|\D0") & ~names.str.contains(_AREA))


def _evidence(rows: pd.DataFrame) -> tuple[int, int]:
    """In the slots that have flown, how many further rows are the same aircraft, and how many are another."""
    shared = _rows_sharing(rows, [*_SLOT, "cancelled"])
    if shared["place"].notna().all():  # their stands tell
        return 0, 0
    flown = shared.groupby([*_SLOT, "cancelled"])["runway_time"].transform("min")
    shared = shared[shared["runway_time"].notna() | (flown < rows["runway_time"].max() - _OVERDUE)]
    movement = _movements(shared, _SLOT, [*ACTUAL, "runway", "place"])
    echoes = int(movement.duplicated().sum())
    return echoes, int(shared.duplicated(_SLOT).sum()) - echoes


def _rows_sharing(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The rows that have all the keys and share them with another row, indexed by their position in the table."""
    positions = _sharing(table, keys)
    return table.iloc[positions].set_axis(positions)


def _sharing(table: pd.DataFrame, keys: list[str]) -> np.ndarray:
    """Times come first, since they are the quickest to compare and leave the fewest rows for the other keys."""
    positions, group = np.arange(len(table)), np.zeros(len(table), int)
    for name in sorted(keys, key=lambda name: (not name.endswith("_time"), name == "direction")):
        codes, distinct = pd.factorize(table[name].array.take(positions))
        group = pd.factorize(group * (len(distinct) + 1) + codes)[0]
        shared = (codes >= 0) & (np.bincount(group)[group] > 1)
        positions, group = positions[shared], group[shared]
    return positions


def _movements(table: pd.DataFrame, keys: list[str], details: list[str]) -> pd.Series:
    """By position, one label for the rows that share the keys and contradict each other in none of the details."""
    positions = _sharing(table, keys)
    if not len(positions):
        return pd.Series([], dtype=int)
    group = table[keys].iloc[positions].groupby(keys).ngroup().to_numpy()
    # One block of numbers compares a little faster than columns of several types. Ranks keep the values' order.
    ranks = np.column_stack([pd.factorize(table[name].array.take(positions), sort=True)[0] for name in details])
    rest = pd.DataFrame(np.where(ranks < 0, np.nan, ranks), positions, details)
    rest = rest.assign(group=group).sort_values(details, kind="stable")
    labels = []
    while len(rest):
        first = rest.groupby("group")[details].transform("first")
        agrees = (rest[details].isna() | (rest[details] == first)).all(axis=1)
        labels.append(rest.index.to_series()[agrees].groupby(rest["group"]).transform("min"))
        rest = rest[~agrees]
        rest = rest[rest["group"].duplicated(keep=False)]
    return pd.concat(labels).sort_index()


def _joined(table: pd.DataFrame, movement: pd.Series, reason: str, by_number: bool = False) -> pd.DataFrame:
    """One row for each movement: the lowest flight number's or the fullest, with its blanks filled from the others."""
    movement = movement[movement.duplicated(keep=False)]
    if movement.empty:
        return table
    rows = table.iloc[movement.index].set_axis(movement.index)
    if by_number:
        number = rows["flight"].str.extract(r"(\d+)\D*$")[0].astype(float)
        best_first = rows.assign(number=number).sort_values(["number", "flight"], kind="stable").index
    else:
        best_first = rows[ACTUAL].notna().sum(axis=1).sort_values(kind="stable").index[::-1]
    joined = rows.loc[best_first].groupby(movement).first()
    joined["cancelled"] = rows["cancelled"].groupby(movement).last() & joined["runway_time"].isna()
    joined["cancelled_time"] = joined["cancelled_time"].where(joined["cancelled"])
    kept = movement[best_first].drop_duplicates()
    table = table.copy()
    for n, name in enumerate(table.columns):
        table.iloc[kept.index, n] = joined.loc[kept, name].array
    return drop("flights", table, _among(table, movement.index.difference(kept.index)), reason)


def _off_the_timetable(table: pd.DataFrame, positions: pd.Index, which: str) -> pd.DataFrame:
    """Two movements stay one timetable entry, as they were before either had happened."""
    if positions.empty:
        return table
    second = _among(table, positions)
    report("flights", second, f"dropped the scheduled time of {which}")
    return table.assign(scheduled_time=table["scheduled_time"].mask(second))


def _among(table: pd.DataFrame, positions: pd.Index) -> pd.Series:
    return pd.Series(np.isin(np.arange(len(table)), positions), index=table.index)

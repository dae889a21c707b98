"""The ground: 80 stands on five piers in a U, 22 stand groups, and four parallel runways. Metres and minutes."""

import numpy as np
import pandas as pd

# Each pier's root, its direction, its stands and its stand groups.
PIERS = {
    "A": ((-150, 150), (0, 1), 10, 3),
    "B": ((150, 150), (0, 1), 10, 3),
    "C": ((-380, -20), (-1, 0), 20, 5),
    "D": ((380, -20), (1, 0), 20, 5),
    "E": ((0, -200), (0, -1), 20, 6),
}
# Where an aircraft joins or leaves each runway end, by (direction, zone, flow to the north).
RUNWAYS = {
    ("departure", "east", False): ("16R", 1100, 1700),
    ("departure", "east", True): ("34L", 1100, -1700),
    ("departure", "west", False): ("17L", -1100, 1500),
    ("departure", "west", True): ("35R", -1100, -1500),
    ("arrival", "east", False): ("16L", 1500, -600),
    ("arrival", "east", True): ("34R", 1500, 600),
    ("arrival", "west", False): ("17R", -1500, -600),
    ("arrival", "west", True): ("35L", -1500, 600),
}
STAND_PITCH, HALF_WIDTH = 55, 35
TAXI_SPEED, PUSHBACK, CORRIDOR = 400, 5.0, 3.0  # metres a minute; minutes; minutes


def stand_table() -> pd.DataFrame:
    """Stands in pairs along each pier. A group is a run of stands on one side; its zone is its half of the field."""
    rows = []
    for pier, ((x, y), (dx, dy), count, groups) in PIERS.items():
        for index in range(count):
            side, place = divmod(index, count // 2)
            along, across = place * STAND_PITCH, (2 * side - 1) * HALF_WIDTH
            position = (x + along * dx + across * dy, y + along * dy + across * dx)
            rows.append((f"{pier}{index + 1:02}", *position, f"{pier}{index * groups // count + 1}", pier))
    stands = pd.DataFrame(rows, columns=["stand", "x", "y", "stand_group", "pier"])
    return stands.assign(zone=np.where(stands.x > 0, "east", "west"))


def unimpeded_minutes(stands: pd.DataFrame) -> pd.DataFrame:
    """Taxi time with nobody in the way: a row per stand group, a column per runway end."""
    groups = stands.groupby("stand_group").agg({"x": "mean", "y": "mean", "zone": "first"})
    minutes = {
        name: (abs(groups.x - x) + abs(groups.y - y)) / TAXI_SPEED
        + CORRIDOR * (groups.zone != zone)
        + (PUSHBACK if direction == "departure" else 1)
        for (direction, zone, _), (name, x, y) in RUNWAYS.items()
    }
    return pd.DataFrame(minutes).rename_axis(columns="runway")

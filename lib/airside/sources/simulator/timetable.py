"""The plan: four aircraft a day visit each stand, in banks, and the last one stays the night."""

import numpy as np
import pandas as pd

BANKS = np.array([8.7, 12.7, 16.7, 21.3]) * 60
AIRLINES = {"A": "AAA", "B": "BBB", "C": "CCC", "D": "DDD", "E": "EEE"}  # one to a pier
CLASSES = {"C": 0.66, "D": 0.1, "E": 0.2, "F": 0.04}
DESTINATIONS, ROUTES = 36, 6


def timetable(stands: pd.DataFrame, days: int, rng: np.random.Generator) -> pd.DataFrame:
    """One row a visit, with times in minutes from the first midnight. Day -1 fills the stands for the first morning.

    `habit` is the number of minutes by which this inbound flight is usually late.
    """
    visits = stands.loc[stands.index.repeat(len(BANKS))].rename_axis("position").reset_index()
    count = len(visits)
    bank = np.tile(np.arange(len(BANKS)), len(stands))
    arrive = BANKS[bank] + rng.normal(0, 55, count).clip(-85, 85)
    morning = 1440 + 7.2 * 60 + rng.normal(0, 40, count).clip(-80, 50)
    leave = np.where(bank == len(BANKS) - 1, morning, arrive + rng.uniform(55, 95, count))
    destination = rng.integers(DESTINATIONS, size=count)
    week = visits.assign(
        number=100 + 2 * np.arange(count),
        airline=visits.pier.map(AIRLINES),
        aircraft_class=rng.choice(list(CLASSES), count, p=list(CLASSES.values())),
        other_airport=[f"X{index:02}" for index in destination],
        route=destination % ROUTES,
        habit=rng.gamma(2, 5, count) - 14,
        arrive=arrive // 5 * 5,
        leave=leave // 5 * 5,
    )
    operates = rng.random((7, count)) < 0.94
    daily = [
        week.assign(arrive=week.arrive + 1440 * day, leave=week.leave + 1440 * day)[operates[day % 7]]
        for day in range(-1, days)
    ]
    return pd.concat(daily, ignore_index=True)

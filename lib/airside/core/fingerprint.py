"""Is this log from the airport, and on the clock, that a model was fitted on? If not, its forecast would be wrong."""

import logging
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from airside.core.errors import InputError

log = logging.getLogger(__name__)
SLOTS = 48  # half hours of the day
DAY = pd.Timedelta(days=1)
LABELS = {
    "other_airport": "origins and destinations",
    "flight": "flight numbers",
    "stand": "stands",
    "runway": "runways",
}
MOST_UNKNOWN = dict.fromkeys(LABELS, 0.5) | {"flight": 0.92}  # airlines renumber most of their flights in a year
MOST_LABELS = 5000  # of one kind are kept
FEWEST_ROWS = 30  # fewer say nothing
CLEAR_GAIN = 0.02  # the log-likelihood per movement by which a shifted clock must fit better
SHIFT_EXPLAINS = 0.6  # and the share of the misfit that the shift must remove
CLOCK_CHANGE = 2  # half hours: a shift that may be genuine, and only gets a message
LONGEST_DELAY = 4  # half hours: bad days can shift a short log's traffic this far


@dataclass(frozen=True)
class Fingerprint:
    """What an airport's log looks like. `dataclasses.asdict` gives JSON, and `Fingerprint(**that)` reads it."""

    clock: list[float]  # mean runway movements in each local half hour of the day
    labels: dict[str, list[str]] = field(default_factory=dict)  # by column, those that were seen

    @classmethod
    def of(cls, flights: pd.DataFrame) -> Self:
        """That of the flights which a model is fitted on."""
        times = pd.DatetimeIndex(flights["runway_time"].dropna())
        days = max(times.tz_localize(None).normalize().nunique(), 1)
        seen = {name: sorted(flights[name].value_counts().index[:MOST_LABELS]) for name in LABELS}
        return cls((_by_slot(times) / days).round(3).tolist(), {name: own for name, own in seen.items() if own})

    def check(self, flights: pd.DataFrame, needs: tuple[str, ...] = ()) -> None:
        """Refuse another airport's log, a shifted clock, and mostly unknown labels in a column that the model `needs`.

        Give it the same kind of rows as `of` had, such as the departures. Lesser doubts get a message.
        """
        unknown = {name: self._unknown_share(flights, name) for name in self.labels if name in flights}
        strange = {name: share for name, share in unknown.items() if share > MOST_UNKNOWN[name]}
        found = " and ".join(f"{share:.0%} of the {LABELS[name]}" for name, share in strange.items())
        cause = f"the model has never seen {found} in these flights"
        knows_stands = "stand" in unknown and "stand" not in strange
        if "other_airport" in strange or ("flight" in strange and not knows_stands):
            raise InputError(f"{cause}. Is this another airport's log? If they were renamed, fit the model again")
        if strange.keys() & set(needs):
            raise InputError(f"{cause}. If they were renamed, fit it again; else this is another airport's log")
        self._check_clock(pd.DatetimeIndex(flights["runway_time"].dropna()))
        if strange:
            log.warning("Check that this is the model's airport, or fit it again: %s.", cause)

    def _unknown_share(self, flights: pd.DataFrame, name: str) -> float:
        rows = flights[name].value_counts()
        unknown = ~rows.index.astype(object).isin(self.labels[name])  # Arrow would convert the labels one by one
        return rows[unknown].sum() / rows.sum() if rows.sum() >= FEWEST_ROWS else 0.0

    def _check_clock(self, times: pd.DatetimeIndex) -> None:
        """Compare the log's last whole 24 hours, or several, with the usual day at every shift."""
        days = round((times.max() - times.min()) / DAY - 0.25) if len(times) else 0  # a night may be empty
        times = times[times > times.max() - days * DAY] if days else times[:0]
        if len(times) < FEWEST_ROWS or not any(self.clock):
            return
        shares, usual = _shares(_by_slot(times)), _shares(np.array(self.clock))
        misfits = np.array([shares @ np.log(shares / np.roll(usual, shift)) for shift in range(SLOTS)])
        shift = (misfits.argmin() + SLOTS // 2) % SLOTS - SLOTS // 2
        gain, by_chance = misfits[0] - misfits.min(), SLOTS / 2 / len(times)
        clear = gain > CLEAR_GAIN + by_chance and gain > SHIFT_EXPLAINS * (misfits[0] - by_chance)
        if clear and abs(shift) > (1 if days >= 7 else LONGEST_DELAY):
            shifted = (
                f"the flights' daily pattern runs {abs(shift) / 2:g} h {'later' if shift > 0 else 'earlier'} than in "
                "those that the model was fitted on. If the times are in UTC or another zone, name it, as in "
                "--timezone UTC"
            )
            if abs(shift) > CLOCK_CHANGE:
                raise InputError(f"{shifted}. Or is this another airport's log?")
            log.warning("Check the time zone: %s. A timetable kept in UTC shifts so when the clocks change.", shifted)
        per_day = len(times) / times.tz_localize(None).normalize().nunique() if days >= 7 else len(times) / days
        if not 0.5 < per_day / sum(self.clock) < 2:
            log.warning(
                "The flights have %.0f movements a day, and the model was fitted on %.0f. Check that this is the "
                "model's airport, or fit it again.",
                per_day,
                sum(self.clock),
            )


def _by_slot(times: pd.DatetimeIndex) -> np.ndarray:
    wall_clock = times.tz_localize(None).to_numpy().astype("datetime64[30m]")
    return np.bincount(wall_clock.astype(np.int64) % SLOTS, minlength=SLOTS)


def _shares(counts: np.ndarray) -> np.ndarray:
    """Shares of the day, smoothed over neighbouring half hours and never zero, since timetables change."""
    smooth = counts + (np.roll(counts, 1) + np.roll(counts, -1)) / 2
    return 0.98 * smooth / smooth.sum() + 0.02 / SLOTS

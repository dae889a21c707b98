"""Times as the methods use them: minutes on one axis, local days, and the moments that a user names."""

from datetime import date, datetime
from typing import Any, overload

import numpy as np
import pandas as pd

from airside.core.errors import InputError

EPOCH = pd.Timestamp(0, tz="UTC")
MINUTE = pd.Timedelta(minutes=1)
type Moment = str | date | np.datetime64  # a datetime and a pandas Timestamp are dates too


def minutes(times: pd.Series | pd.DatetimeIndex, blank: float = np.nan) -> np.ndarray:
    """Zone-aware times as minutes since 1970. Pass `blank=np.inf` where a blank means "has not happened yet"."""
    index = pd.DatetimeIndex(times).tz_convert(None)
    utc, per_minute = index.to_numpy(), MINUTE / pd.Timedelta(1, index.unit)
    return np.where(np.isnat(utc), blank, utc.view(np.int64) / per_minute)


def from_minutes(elapsed: np.ndarray, timezone: Any) -> pd.DatetimeIndex:
    """The inverse of `minutes`, to the nearest millisecond."""
    utc = np.round(np.asarray(elapsed, dtype=float) * 60_000).astype("datetime64[ms]").astype("datetime64[us]")
    return pd.DatetimeIndex(utc, tz="UTC").tz_convert(timezone)


def local_days(times: Any) -> Any:
    """The day on the airport's own calendar, as a midnight without a zone, of a Series or an index of times."""
    if isinstance(times, pd.Series):
        return times.dt.tz_localize(None).dt.normalize()
    return times.tz_localize(None).normalize()


@overload
def parse_time(moment: Moment, timezone: str) -> pd.Timestamp: ...
@overload
def parse_time(moment: None, timezone: str) -> None: ...
def parse_time(moment: Moment | None, timezone: str) -> pd.Timestamp | None:
    """ISO 8601 text, `now`, a date or a time, in the airport's zone. A bare date is its midnight; None stays None."""
    if moment is None:
        return None
    if str(moment).strip().lower() == "now":
        moment = pd.Timestamp.now("UTC").floor("s")
    try:
        time = pd.Timestamp(datetime.fromisoformat(str(moment).strip()))
    except ValueError:
        raise InputError(
            f"{moment!r} is not an ISO 8601 time such as 2024-03-01 or 2024-03-01T14:30, or `now`"
        ) from None
    try:
        return time.tz_convert(timezone) if time.tzinfo else time.tz_localize(timezone)
    except KeyError:
        raise InputError(f"{timezone!r} is not a time zone name such as Europe/Paris") from None
    except ValueError:
        raise InputError(f"a clock change skips or repeats {moment} in {timezone}; add its UTC offset") from None

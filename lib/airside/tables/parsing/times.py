"""Moments: from text to zone-aware times, through clock changes."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from airside.core.errors import InputError
from airside.tables.parsing import dates
from airside.tables.parsing.values import by_distinct, text
from airside.tables.schema import refuse, report

_MOMENT = (
    r"(?i)^(?:(?P<date>.*?\d[.日]?)(?:T|_|,?\s+(?:at\s+)?))??"
    r"(?P<hour>\d{1,2})[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?:(?P<half>[ap])\.?m\.?)?"
    r"\s*(?P<utc>Z|UTC|GMT)?\s*(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
# Rewritten before `_MOMENT` reads them: 20230331T0615, 2023-03-31 0615, 0615, 17 for 0017, and 31.03.2023 06.15.
_RESPELLINGS = [
    (r"^(\d{8})[T ]?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
    (r"^(\d{8})[T ]?(\d\d)(\d\d)", r"\1 \2:\3"),
    (r"^(\d{1,4})\.0$", r"\1"),
    (r"^(\d)$", r"00\1"),
    (r"^(\d\d)$", r"0\1"),
    (r"^(.{6,}\d[T ]|)(\d\d?)(\d\d)(Z?)$", r"\1\2:\3\4"),
    (r"^(.{6,}\d )(\d\d?)\.(\d\d)\.(\d\d)$", r"\1\2:\3:\4"),
    (r"^(.{6,}\d )(\d\d?)\.(\d\d)$", r"\1\2:\3"),
]
_FEW = 5
_NOT_A_TIME = "is not a date and time such as 2023-03-31T06:15+08:00"


@dataclass
class Written:
    """A column of times as written: the clock's reading, and its offset from UTC where the text gave one."""

    wall: pd.Series
    offset: pd.Series

    @property
    def local(self) -> pd.Series:
        """True where only a time zone can tell the moment."""
        return self.wall.notna() & self.offset.isna()

    def as_utc(self) -> Written:
        """With UTC for the times that gave no offset."""
        return Written(self.wall, self.offset.fillna(pd.Timedelta(0)))


def zone(timezone: str | None) -> ZoneInfo:
    """The named zone, or UTC."""
    try:
        return ZoneInfo(timezone or "UTC")
    except KeyError, ValueError, OSError:
        raise InputError(f"unknown time zone {timezone!r}: give an IANA name such as Europe/Paris") from None


def parse(
    frame: pd.DataFrame, names: list[str], order: str | None = None, timezone: str | None = None
) -> dict[str, Written]:
    """Read the time columns of one table, which share one date order.

    A time of day alone falls between 6 hours before and 18 hours after the row's first dated time. In a row that has
    none, the first of `names` takes the table's `date`, in `timezone` if that is written as a moment with an offset.
    """
    frame = frame.reindex(columns=[*names, "date"])
    done = {name: standard(frame[name]) for name in names}
    pieces = {name: _pieces(frame[name]) for name in names if done[name] is None}
    if not pieces:
        return {name: column for name, column in done.items() if column}
    undated = any((part["clock"].notna() & part["date"].isna()).any() for part in pieces.values())
    given_dates = frame["date"].where(pd.Series(undated, index=frame.index))
    row_dates, anchor = _row_dates(given_dates, timezone)
    all_dates = [row_dates, *(part["date"].rename(name) for name, part in pieces.items())]
    order = dates.date_order(all_dates, order)
    day = dates.days(row_dates, order)
    for column in filter(None, done.values() if undated else []):
        local = (column.wall - column.offset).dt.tz_localize("UTC").dt.tz_convert(zone(timezone)).dt.tz_localize(None)
        anchor = anchor.fillna(local.fillna(column.wall))
    for name, part in pieces.items():
        on_day = day.fillna(anchor.dt.normalize()) + part["clock"]
        on_day += pd.to_timedelta(np.ceil((anchor - on_day) / pd.Timedelta(days=1) - 0.25).fillna(0), unit="D")
        wall = (dates.days(part["date"].rename(name), order) + part["clock"]).fillna(on_day).dt.as_unit("us")
        refuse(frame[name], part["clock"].notna() & wall.isna(), "has no date. Map a column as date")
        anchor = anchor.fillna(wall)
        done[name] = Written(wall.rename(name), part["offset"])
    return {name: column for name, column in done.items() if column}


def _row_dates(column: pd.Series, timezone: str | None) -> tuple[pd.Series, pd.Series]:
    """A `date` column as text. Where it holds moments with an offset: their local dates, and the local moments."""
    unknown = pd.Series(pd.NaT, index=column.index, dtype="datetime64[us]")
    spelled = text(column)
    zoned = spelled.str.contains(r"(?i):\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d)$")
    if not (zoned & ~spelled.str.contains("[T ]00:00")).any():  # midnight in any zone is only a way to write a date
        return dates.date_text(column), unknown
    moments = parse(column.to_frame("time"), ["time"])["time"]
    local = readings(moments, timezone)[0].dt.tz_localize(None)
    varies = (local - local.dt.normalize()).nunique() > 1
    return dates.date_text(local.rename(column.name)), local if varies else unknown


def readings(column: Written, timezone: str | None) -> tuple[pd.Series, pd.Series]:
    """The earlier and the later moment that each time can mean. They differ only in an hour that the clocks repeat."""
    tz, local = zone(timezone), column.local
    unreal = (column.wall < np.datetime64("1900-01-01")) | (column.wall >= np.datetime64("2200-01-01"))
    refuse(column.wall, unreal, "is not between 1900 and 2199. Is the year mistyped?")
    fixed = (column.wall - column.offset).dt.as_unit("us").dt.tz_localize("UTC").dt.tz_convert(tz)
    fixed = fixed.rename(column.wall.name)
    if not local.any():
        return fixed, fixed
    if timezone is None:
        refuse(column.wall, local, "has no UTC offset. Give the time zone, as in --timezone Europe/Paris")
    wall = column.wall.where(local)
    plain = wall.dt.tz_localize(tz, ambiguous="NaT", nonexistent="NaT")
    early, late = fixed.fillna(plain), fixed.fillna(plain)
    odd = (local & plain.isna()).to_numpy()
    if odd.any():
        folds = [
            [moment.to_pydatetime().replace(tzinfo=tz, fold=n).timestamp() for n in (0, 1)] for moment in wall[odd]
        ]
        first, second = np.array(folds).T
        early[odd] = pd.to_datetime(first, unit="s", utc=True).as_unit("us").tz_convert(tz)
        late[odd] = pd.to_datetime(np.maximum(first, second), unit="s", utc=True).as_unit("us").tz_convert(tz)
        report(
            str(wall.name), pd.Series(first > second, wall.index[odd]), "moved times that the clocks skipped forward"
        )
    return early, late


def second_pass(early: pd.Series, late: pd.Series) -> pd.Series:
    """True for times in a repeated hour that come after the one place where the rows' order steps back."""
    repeated = (early < late).to_numpy()
    result = pd.Series(False, index=early.index)
    if repeated.any():
        known = early.dropna().diff()
        forward = (known > pd.Timedelta(0)).sum() >= (known < pd.Timedelta(0)).sum()
        rows = np.flatnonzero(repeated)[:: 1 if forward else -1]
        times = early.iloc[rows].set_axis(rows)
        for _, hour in times.groupby(times.dt.date):
            steps = hour.diff()
            back = steps < pd.Timedelta(0) if (steps < pd.Timedelta(0)).any() else steps == pd.Timedelta(0)
            if back.sum() == 1:
                result.iloc[hour.index[back.cumsum() > 0]] = True
    return result


def written(wall: pd.Series, utc: bool = False) -> Written:
    """Clock readings that are all in UTC, or all local."""
    offset = pd.Series(pd.Timedelta(0) if utc else pd.NaT, index=wall.index, dtype="timedelta64[us]")
    return Written(wall.astype("datetime64[us]"), offset)


def standard(values: pd.Series) -> Written | None:
    """The fast path: typed times, or a column that is wholly ISO 8601."""
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        return written(values.dt.tz_convert(None), utc=True)
    if pd.api.types.is_datetime64_dtype(values):
        return written(values, utc=False)
    values = text(values)
    if values.isna().all():
        return written(pd.Series(pd.NaT, index=values.index, name=values.name), utc=False)
    if (values.str.len() < len("2023-03-31T06:15")).any():
        return None
    for tz in ("UTC", None):
        try:
            pc.cast(pa.array(values.dropna().head(1)), pa.timestamp("us", tz))  # failing on a whole column is slow
            wall = pc.cast(pa.array(values), pa.timestamp("us", tz)).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            continue
        return written(pd.Series(wall, index=values.index, name=values.name), utc=tz is not None)
    return None


def _pieces(values: pd.Series) -> pd.DataFrame:
    """Each cell's date (text), time of day and UTC offset."""
    values = text(values)
    codes, distinct = pd.factorize(values)
    spellings = pd.Series(distinct, dtype="str")
    if len(spellings) > _FEW and spellings.str.len().max() <= 2:  # minutes or hours, not hhmm without its zeros
        refuse(values, values.notna(), _NOT_A_TIME)
    if (odd := ~spellings.str.contains(r"(?:^|[T _])\d\d?:") | ~spellings.str.isascii()).any():
        spellings = spellings.mask(odd, _respelled(spellings[odd]))
    found = pc.extract_regex(pa.chunked_array(pa.array(spellings)).combine_chunks(), _MOMENT)
    parts = pd.DataFrame(
        {field.name: part.to_pandas() for field, part in zip(found.type, found.flatten(), strict=True)}
    )
    parts = parts.astype("str").mask(parts == "")
    pieces = pd.DataFrame({"date": parts["date"].astype("str"), "clock": _clock(parts), "offset": _offset(parts)})
    bare = parts["hour"].isna() & spellings.str.fullmatch(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}")
    if bare.mean() < 0.5:  # spreadsheets write midnight as the date alone
        pieces.loc[bare, "date"], pieces.loc[bare, "clock"] = spellings[bare], pd.Timedelta(0)
    pieces = pieces.reindex(codes).set_axis(values.index)
    refuse(values, values.notna() & pieces["clock"].isna(), _NOT_A_TIME)
    return pieces


def _respelled(spellings: pd.Series) -> pd.Series:
    """With colons in the time of day; also from spreadsheet day numbers (local) and Unix times (UTC)."""
    spellings = spellings.str.normalize("NFKC")
    for form, unit, origin, suffix in [
        (r"[2-7]\d{4}(?:[.,]\d+)?", "D", dates.EXCEL_EPOCH, ""),
        (r"1\d{9}(?:\.\d+)?", "s", "unix", "Z"),
        (r"1\d{12}", "ms", "unix", "Z"),
    ]:
        if (found := spellings.str.fullmatch(form)).any():
            moments = pd.to_datetime(spellings[found].str.replace(",", ".").astype(float), unit=unit, origin=origin)
            spellings = spellings.mask(found, moments.dt.round("s").dt.strftime("%Y-%m-%d %H:%M:%S") + suffix)
    for pattern, replacement in _RESPELLINGS:
        spellings = spellings.str.replace(pattern, replacement, regex=True)
    return spellings


def _number(digits: pd.Series) -> pd.Series:
    return by_distinct(digits, lambda few: few.astype("str").str.replace(",", ".").astype(float))


def _clock(parts: pd.DataFrame) -> pd.Series:
    hour, minute, second = _number(parts["hour"]), _number(parts["minute"]), _number(parts["second"]).fillna(0)
    half = parts["half"].astype("str").str.lower()
    valid = (minute < 60) & (second < 61) & (hour <= np.where(half.notna(), 12, np.where(minute == 0, 24, 23)))
    hour = hour.where(half.isna(), hour % 12 + 12 * (half == "p"))
    return pd.to_timedelta((3600e6 * hour + 60e6 * minute + 1e6 * second).where(valid).round(), unit="us")


def _offset(parts: pd.DataFrame) -> pd.Series:
    sign = np.where(parts["sign"] == "-", -1, 1)
    minutes = sign * (60 * _number(parts["hours"]) + _number(parts["minutes"]).fillna(0))
    return pd.to_timedelta(minutes.mask(minutes.isna() & parts["utc"].notna(), 0), unit="min")

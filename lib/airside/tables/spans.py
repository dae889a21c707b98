"""Keeping a span of the flights or the weather, so that a live forecast need not clean a whole history."""

from functools import reduce

import pandas as pd

from airside.tables.parsing import times

# The first and the last moment, both included; None leaves that end open.
type Span = tuple[pd.Timestamp | None, pd.Timestamp | None]

# A row's place in time is the first of these that it has.
_PLACED_BY = ["time", "scheduled_time", "runway_time", "block_time"]
# More than any offset from UTC, and than any delay between two rows for one flight.
_MARGIN = pd.Timedelta(days=2)


def within(table: pd.DataFrame, span: Span) -> pd.DataFrame:
    """The rows of a clean table that lie in the span."""
    if span == (None, None):
        return table
    return table[~_outside([table[name] for name in _PLACED_BY if name in table], *span)]


def roughly_within(frame: pd.DataFrame, span: Span) -> pd.DataFrame:
    """Before cleaning, and where the times are typed or ISO 8601: without the rows that lie well outside the span."""
    if span == (None, None):
        return frame
    written = [times.standard(frame[name]) for name in _PLACED_BY if name in frame]
    if not written or not all(written):
        return frame
    first, last = (end and end.tz_convert(None) for end in span)
    walls = [column.wall for column in written if column]
    return frame[~_outside(walls, first and first - _MARGIN, last and last + _MARGIN)]


def _outside(columns: list[pd.Series], first: pd.Timestamp | None, last: pd.Timestamp | None) -> pd.Series:
    moments = reduce(lambda known, other: known.where(known.notna(), other), columns)
    return (moments < first if first else False) | (moments > last if last else False)

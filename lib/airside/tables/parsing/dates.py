"""Calendar dates and months, however they are spelled. Day and month are never swapped on a guess."""

import re
import unicodedata
from datetime import date

import pandas as pd

from airside.core.errors import InputError
from airside.tables.parsing.values import by_distinct, text
from airside.tables.schema import refuse

EXCEL_EPOCH = pd.Timestamp("1899-12-30")
_FULL_NAMES = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
_NAMES = [name[:3] for name in _FULL_NAMES]
_DATED = "time|date|month|tobt|tsat|eobt"
_YEAR_LAST = r"^(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(?:\d{4}|\d\d)\.?$"
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_MIDNIGHT = r"(?i)[T ,]+\d{1,2}:\d\d.*$"


def date_order(
    columns: list[pd.Series], stated: str | None, monthly: bool = False, otherwise: str | None = None
) -> str:
    """The order, dmy or mdy, of one file's dates that put the year last: as stated, or as any of them proves."""
    if stated not in (None, "dmy", "mdy"):
        raise InputError(f"the date order is dmy or mdy, not {stated!r}")
    spellings = pd.Series([day for column in columns for day in column.dropna().unique()], dtype="str")
    parts = spellings.str.extract(_YEAR_LAST).dropna().astype(int)
    first, second = parts[0], parts[1]
    if stated or (first == second).all():
        return stated or "dmy"
    if (first > 12).any() or (second > 12).any():
        return "dmy" if (first > 12).sum() >= (second > 12).sum() else "mdy"
    if monthly and (first == 1).all() != (second == 1).all():
        return "dmy" if (first == 1).all() else "mdy"
    if spellings[parts.index].str.contains(".", regex=False).all():  # nobody writes month.day.year
        return "dmy"
    if not otherwise:
        unclear = spellings[parts.index[first != second]]
        problem = (
            "is ambiguous: day/month or month/day? Give --date-order dmy or mdy (`date_order` in Python or a study)"
        )
        for column in columns:
            refuse(column, column.isin(unclear), problem)
    return otherwise or "dmy"


def shared_order(files: list[pd.DataFrame], monthly: bool) -> str | None:
    """The order that the dates of several files prove between them; None if they prove neither, or both."""
    columns = [cells[name] for cells in files for name in cells.select_dtypes("str") if re.search(_DATED, name)]
    heads = [column.str.slice(0, 10).drop_duplicates() for column in columns]
    spellings = pd.concat([pd.Series(dtype="str"), *heads]).str.extract(r"^(\d\d?[-/]\d\d?[-/]\d\d)")[0].dropna()
    parts = spellings.str.extract(_YEAR_LAST).astype(int)
    if (parts > 12).any().all():
        return None
    order = date_order([spellings], None, monthly, otherwise="neither")
    return None if order == "neither" or (parts[0] == parts[1]).all() else order


def month_named(header: str) -> bool:
    """Whether a header is a month, with its year or without."""
    words = re.findall("[a-z]{2,}", header.lower())
    if not all(any(name.startswith(word) for name in _FULL_NAMES) for word in words) or len(header) > 30:
        return False
    spelling = re.sub(_MIDNIGHT, "", header.strip())
    is_date = any(_month(spelling, order) for order in ("dmy", "mdy")) and not re.fullmatch(r"\d{5}", spelling)
    return is_date or (len(words) == 1 and len(words[0]) > 2 and spelling.rstrip(".").isalpha())


def days(values: pd.Series, order: str) -> pd.Series:
    """Midnight of each date in a text column, without a zone."""
    result = by_distinct(values, lambda few: pd.Series([_day(day, order) for day in few], dtype="datetime64[us]"))
    refuse(values, values.notna() & result.isna(), "is not a date such as 2023-03-31")
    return result


def date_text(values: pd.Series) -> pd.Series:
    """A column of dates as text, without the time of day that spreadsheets append."""
    return by_distinct(values, lambda few: text(few).str.replace(_MIDNIGHT, "", regex=True))


def months(values: pd.Series, years: pd.Series | None = None, order: str | None = None) -> pd.Series:
    """Calendar months (period[M]) from 2023-03, 2023M03, Mar-23, any date in the month, or a month beside its year."""
    if values.dtype == pd.PeriodDtype("M") and values.notna().all():
        return values
    values = date_text(values)
    if years is not None:
        bare = values.str.fullmatch(r"\d{1,2}(?:\.0+)?|[A-Za-z]+\.?")
        year = text(years).str.replace(r"\.0$|[^\w]", "", regex=True).fillna("without a year")
        values = values.mask(bare, values.str.replace(r"\.0+$", "", regex=True) + " " + year).rename(values.name)
    order = date_order([values], order, monthly=True)
    result = by_distinct(values, lambda few: pd.Series([_month(day, order) for day in few], dtype="datetime64[us]"))
    refuse(values, result.isna(), "is not a month such as 2023-03, nor one beside a calendar `year`")
    return result.dt.to_period("M")


def _parts(spelling: str) -> tuple[list[str], int | None]:
    """The numbers in a date, and the month if it is given by name."""
    spelling = _WEEKDAY.sub("", unicodedata.normalize("NFKC", spelling).lower())
    named = [_NAMES.index(word[:3]) + 1 for word in re.findall("[a-z]+", spelling) if word[:3] in _NAMES]
    return re.findall("[0-9]+", spelling), named[0] if named else None


def _date(year: str, month: str | int, day: str | int) -> date | None:
    century = {2: 2000 if year < "69" else 1900, 4: 0}
    try:
        return date(century[len(year)] + int(year), int(month), int(day))
    except KeyError, ValueError, OverflowError:
        return None


def _day(spelling: str, order: str) -> date | None:
    match _parts(spelling):
        case [first, second], int(month):
            return _date(first, month, second) if len(first) == 4 else _date(second, month, first)
        case [year, month, day], None if len(year) == 4:
            return _date(year, month, day)
        case [first, second, year], None:
            return _date(year, second, first) if order == "dmy" else _date(year, first, second)
        case [digits], None if len(digits) == 8:
            return _date(digits[:4], digits[4:6], digits[6:])
        case [serial], None if len(serial) == 5 and spelling.isdigit():
            return (EXCEL_EPOCH + pd.Timedelta(days=int(serial))).date()
    return None


def _month(spelling: str, order: str) -> date | None:
    match _parts(spelling):
        case [year], int(month):
            return _date(year, month, 1)
        case [first, second], None if 4 in (len(first), len(second)) and "Q" not in spelling.upper():
            return _date(first, second, 1) if len(first) == 4 else _date(second, first, 1)
        case [digits], None if len(digits) == 6:
            return _date(digits[:4], digits[4:], 1)
    return _day(spelling, order)

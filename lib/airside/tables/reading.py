"""Reading a user's table: `files` opens it, `layouts` rearranges it, and the table's own module cleans it."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from airside.core.errors import InputError
from airside.tables.cleaning import PARSE, TIDY, check_kind
from airside.tables.flights import DIRECTIONS
from airside.tables.parsing import dates, times, values
from airside.tables.parsing.files import from_frame, open_sheet
from airside.tables.parsing.layouts import LAYOUTS
from airside.tables.parsing.names import Vocabulary, direction_in, in_utc, key
from airside.tables.parsing.sheets import Sheet, listed
from airside.tables.schema import MONTHLY_NUMBERS, CellError, Conventions, NoTableError, log
from airside.tables.spans import Span, roughly_within, within

type Source = pd.DataFrame | str | Path | Sequence[str | Path]

# In a folder, these must be tables, and these are read if they turn out to be.
_TABLES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".parquet", ".pq", ".gz", ".zip"}
_TEXTS = {".txt", ".dat", ".json", ".jsonl", ".ndjson", ".log", ""}
_NOTES = ("readme", "license", "licence")
# A model reads whatever it is given, which is most often what `read` has just returned. Comparing is far quicker.
_LAST_FLIGHTS: deque[pd.DataFrame] = deque(maxlen=1)


def read(
    kind: str,
    source: Source,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    airport: str | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """The clean `flights`, `stands`, `weather` or `monthly` table in a file, several files, a folder or a DataFrame.

    `timezone` is the airport's, and that of times which have no offset. `columns` maps our names to the source's.
    `airport` picks one airport's flights or weather from a table of several. `date_order`, "dmy" or "mdy", settles
    dates such as 01/02/2024 where the source does not. An `InputError` names the file, and the row and column as a
    spreadsheet shows them. `clean_table` describes the result.

    >>> import airside
    >>> export = pd.DataFrame({"A/D": ["D"], "Piste": ["25/03/2024 08:15"]})
    >>> flights = airside.read("flights", export, timezone="Europe/Paris", columns={"runway_time": "Piste"})
    >>> print(flights.direction[0], flights.runway_time[0])
    departure 2024-03-25 08:15:00+01:00
    """
    return read_span(kind, source, (None, None), timezone, columns, airport, date_order)


def read_span(
    kind: str,
    source: Source,
    span: Span,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    airport: str | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """`read`, of only the flights or weather from the first to the last of `span`. The rest is not checked."""
    check_kind(kind)
    times.zone(timezone)
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"the date order is dmy or mdy, not {date_order!r}")
    if kind == "flights" and not columns and isinstance(source, pd.DataFrame) and _just_read(source, timezone):
        return within(source, span).reset_index(drop=True)
    vocabulary = Vocabulary(kind, columns)
    label = kind if isinstance(source, pd.DataFrame) else _label(source)
    if isinstance(source, pd.DataFrame):
        with _blaming(kind):
            sheets = {kind: from_frame(source, vocabulary)}
    else:
        sheets = _sheets(source, vocabulary)
    with _blaming(label):
        _apply_mapping(sheets, vocabulary)
    if len(sheets) > 1:
        date_order = date_order or dates.shared_order([sheet.cells for sheet in sheets.values()], kind == "monthly")
    parsed = []
    for name, sheet in sheets.items():
        with _blaming(name, sheet):
            table = _parse(kind, sheet, airport, span, _conventions(sheet, timezone, date_order))
        parsed.append(table if len(sheets) == 1 else table.set_axis(table.index.astype("str") + f" of {_short(name)}"))
    if len(zones := {str(dtype) for table in parsed for dtype in table.select_dtypes("datetimetz").dtypes}) > 1:
        raise InputError(f"{label}: the files' times are in {len(zones)} zones. Give the airport's with --timezone")
    with _blaming(label, sheet):
        table = within(TIDY[kind](parsed), span).reset_index(drop=True)
    if kind == "flights":
        _LAST_FLIGHTS.append(table.copy(deep=False))
    if not isinstance(source, pd.DataFrame):
        rows = sum(len(sheet.cells) for sheet in sheets.values())
        where = _short(name) if len(sheets) == 1 else f"{len(sheets)} files"
        log.info("%s: %s clean rows from the %s in %s", kind, f"{len(table):,}", f"{rows:,}", where)
    return table


def _just_read(frame: pd.DataFrame, timezone: str | None) -> bool:
    """Whether a frame is, cell for cell, the last flights table that was read, and in the zone that is asked for."""
    same = any(frame.equals(last) for last in _LAST_FLIGHTS)
    return same and timezone in (None, str(frame["runway_time"].dt.tz))


@contextmanager
def _blaming(label: str, sheet: Sheet | None = None) -> Iterator[None]:
    """Errors name the file, and its own header for a column."""
    try:
        yield
    except InputError as error:
        if sheet and isinstance(error, CellError):
            raise InputError(f"{label}: {CellError(error.row, sheet.header(error.column), error.problem)}") from None
        raise (NoTableError if isinstance(error, NoTableError) else InputError)(f"{label}: {error}") from None
    except MemoryError:
        raise InputError(f"{label}: it is too large for the memory available") from None


def _paths(source: object) -> list[Path]:
    names: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(name, str | PathLike) for name in names):
        raise InputError(f"a table is a DataFrame, a file, a folder or a list of files, not {type(source).__name__}")
    return [Path(name).expanduser() for name in names]


def _label(source: object) -> str:
    paths = _paths(source)
    return ", ".join(map(str, paths[:3])) + (", ..." if len(paths) > 3 else "")


def _short(name: str) -> str:
    return Path(name).name


def _sheets(source: object, vocabulary: Vocabulary) -> dict[str, Sheet]:
    """Each file's sheet. A folder stands for the tables in it; what else it holds is passed over, with a message."""
    sheets = {}
    for path in _paths(source):
        inside = sorted(file for file in path.glob("*") if not file.name.startswith((".", "~$")))
        for file in inside if path.is_dir() else [path]:
            suffix = file.suffix.lower()
            optional = file != path and suffix not in _TABLES
            try:
                if optional and (file.is_dir() or suffix not in _TEXTS or file.name.lower().startswith(_NOTES)):
                    raise NoTableError
                with _blaming(str(file)):
                    sheets[str(file)] = open_sheet(file, vocabulary)
            except NoTableError:
                if not optional:
                    raise
                log.warning("%s: passed over %s, which is not a table", vocabulary.kind, file.name)
    if not sheets:
        raise InputError(f"{_label(source)}: there is no file to read")
    return {name: sheet for name, sheet in sheets.items() if not sheet.cells.empty} or sheets


def _apply_mapping(sheets: dict[str, Sheet], vocabulary: Vocabulary) -> None:
    """Join the columns mapped as A+B, give a file of one direction that direction, and refuse a mapping of nothing."""
    for name, theirs in vocabulary.mapped.items():
        stated = DIRECTIONS.get(str(theirs).lower()) if name == "direction" else None
        found = [{key(header) for header in sheet.headers} for sheet in sheets.values()]
        if any(key(theirs) in keys for keys in found):
            continue
        parts = [part for part in str(theirs).split("+") if key(part)]
        if not stated and not any(all(key(part) in keys for part in parts) for keys in found):
            headers = listed(next(iter(sheets.values())).headers)
            raise InputError(f"no column {theirs!r}, which is mapped to {name}. Found {headers}")
        for sheet in sheets.values():
            if stated and "direction" not in sheet.cells:
                sheet.cells["direction"] = stated
            elif others := [other for other in sheet.cells if other.startswith(f"{name}+")]:
                sheet.cells[name] = _combined(sheet, name, others)
    for name, sheet in sheets.items():
        sheet.cells = sheet.cells.drop(columns=sheet.cells.filter(regex=r"^\w+\+\d+$").columns)
        side = direction_in(_short(name)) if vocabulary.kind == "flights" else None
        told = "direction" in sheet.cells or {"origin", "destination"} <= set(sheet.cells)
        if side and "runway_time" in sheet.cells and not told:
            log.info("flights: read every row of %s as the file's name says: %s", _short(name), side)
            sheet.cells["direction"] = side


def _combined(sheet: Sheet, name: str, others: list[str]) -> pd.Series:
    """Figures are added up, and text is joined with a space, as a date and a time are."""
    if name in MONTHLY_NUMBERS:
        parts = [values.numbers(sheet.cells[part].to_frame(name), [name], sheet.separator) for part in [name, *others]]
        return pd.concat(parts, axis=1).sum(axis=1, min_count=1)
    first = dates.date_text(sheet.cells[name])
    return first.str.cat([values.text(sheet.cells[other]) for other in others], sep=" ")


def _own_zone(frame: pd.DataFrame) -> str | None:
    """The one named zone that a frame's or a Parquet file's times are in. UTC says nothing of the airport's."""
    zones = {str(dtype.tz) for dtype in frame.dtypes if isinstance(dtype, pd.DatetimeTZDtype)}
    named = {zone for zone in zones if re.fullmatch(r"[A-Z]\w+(?:/[-+\w]+)+|[CEMW]ET", zone)}
    return named.pop() if len(named) == 1 else None


def _conventions(sheet: Sheet, timezone: str | None, order: str | None) -> Conventions:
    utc = {
        name.removeprefix("arrival_").removeprefix("departure_")
        for name in sheet.positions
        if in_utc(sheet.header(name))
    }
    has_slots = bool({"planned_runway_time", "departure_planned_runway_time"} & set(sheet.positions))
    return Conventions(timezone, order, sheet.separator, frozenset(utc), has_slots)


def _parse(kind: str, sheet: Sheet, airport: str | None, span: Span, conventions: Conventions) -> pd.DataFrame:
    if sheet.cells.empty:
        raise InputError("there are no rows under the header")
    try:
        frame = LAYOUTS[kind](sheet, airport, conventions) if kind in LAYOUTS else sheet.cells
        conventions = replace(conventions, timezone=conventions.timezone or _own_zone(frame))
        return PARSE[kind](roughly_within(frame, span), conventions)
    finally:  # also before an error, since the user may have to map one of them
        if unused := [sheet.headers[n].strip() for n in sheet.unused()]:
            figures = any(re.fullmatch(r"[\d., ]+", "".join(sheet.samples[n : n + 1])) for n in sheet.unused())
            hint = ". To add up columns, map passengers=FIRST+SECOND" if kind == "monthly" and figures else ""
            log.info("%s: columns not used: %s%s", kind, ", ".join(unused), hint)

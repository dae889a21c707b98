"""Reading a user's file: `files` opens it, `layouts` rearranges it, and the table's own module cleans it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd

from airside.errors import InputError
from airside.tables import times
from airside.tables.cleaning import CLEANERS, check_kind
from airside.tables.files import open_sheet
from airside.tables.layouts import LAYOUTS
from airside.tables.names import Vocabulary, in_utc
from airside.tables.schema import CellError, Conventions, log
from airside.tables.sheets import Sheet


def read_table(
    kind: str,
    path: Path | str,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    airport: str | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """The clean table in a CSV, Parquet or xlsx file; see `clean_table` for its form.

    `columns` maps our names to the file's. `airport` picks one airport's flights or weather from a file of several.
    `date_order`, "dmy" or "mdy", settles dates such as 01/02/2024 where the file does not. An error names the file,
    and the row and column as a spreadsheet shows them.
    """
    check_kind(kind)
    times.zone(timezone)
    try:
        sheet = open_sheet(Path(path), Vocabulary(kind, columns))
        table = _clean(kind, sheet, airport, timezone, date_order)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except MemoryError:
        raise InputError(f"{path}: it is too large for the memory available") from None
    log.info("%s: %s clean rows from the %s in %s", kind, f"{len(table):,}", f"{len(sheet.cells):,}", Path(path).name)
    return table


def _clean(kind: str, sheet: Sheet, airport: str | None, timezone: str | None, order: str | None) -> pd.DataFrame:
    if sheet.cells.empty:
        raise InputError("there are no rows under the header")
    unused = [name for n, name in enumerate(sheet.headers) if name.strip() and n not in sheet.positions.values()]
    if unused:
        log.info("%s: columns not used: %s%s", kind, ", ".join(unused[:8]), ", ..." if len(unused) > 8 else "")
    utc = {
        name.removeprefix("arrival_").removeprefix("departure_")
        for name in sheet.positions
        if in_utc(sheet.header(name))
    }
    conventions = Conventions(timezone, order, sheet.separator, frozenset(utc))
    try:
        frame = LAYOUTS[kind](sheet, airport, conventions) if kind in LAYOUTS else sheet.cells
        own_zone = getattr(frame.dtypes.get("runway_time"), "tz", None)
        if timezone is None and isinstance(own_zone, ZoneInfo):
            conventions = replace(conventions, timezone=own_zone.key)
        return CLEANERS[kind](frame, conventions).reset_index(drop=True)
    except CellError as error:
        raise CellError(error.row, sheet.header(error.column), error.problem) from None

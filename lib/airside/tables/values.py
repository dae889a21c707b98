"""Cells to text, words, flags and numbers. Each function takes a column as text or already typed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from airside.tables.schema import refuse

# Case matters: NAN is Nadi airport.
BLANKS = ["", "-", "--", "\u2013", "\u2014", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "<NA>"]
BLANKS += ["NULL", "null", "Null", "None", "\\N"]
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "x", "1", "1.0", "1.00", "1,0", "1,00"], "yes")
_FLAGS |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "0.00", "0,0", "0,00"], "no")
_FLAGS |= dict.fromkeys(["wahr", "vrai", "verdadero", "verdadeiro", "ja", "oui", "si", "sí", "sim"], "yes")
_FLAGS |= dict.fromkeys(["falsch", "faux", "falso", "nein", "non", "não"], "no")
_FLAGS |= dict.fromkeys(["cancelled", "canceled", "restricted"], "yes")

# A number written with each decimal mark, its thousands grouped by the other mark (in threes, or lakhs) or not at all.
_WRITTEN_WITH = {
    ".": r"[-+]?(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?(?:[eE][-+]?\d+)?",
    ",": r"[-+]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?(?:[eE][-+]?\d+)?",
}
_WHOLE = {"passengers", "flights", "seats"}
_THOUSANDS = {"visibility_m", "ceiling_ft", "pressure_hpa"}
_ANY_SIZE = {"x", "y", "cargo", "cargo_capacity"}


def text(values: pd.Series) -> pd.Series:
    """Trimmed text, missing where blank. The guards that keep a spreadsheet from evaluating a cell are undone."""
    if values.isna().all():
        return pd.Series(index=values.index, name=values.name, dtype="str")
    if pd.api.types.is_float_dtype(values):
        values = values.astype("str").str.removesuffix(".0")
    values = values.astype("str").str.strip()
    if values.str.startswith(("'", '="')).any():
        values = values.str.replace(r"^'('*[-=+@]|\d+$)", r"\1", regex=True).str.replace(
            r'^="(.*)"$', r"\1", regex=True
        )
    return values.mask(values.isin(BLANKS))


def words(values: pd.Series, meanings: Mapping[str, str], expected: str) -> pd.Series:
    """Each cell's meaning, whatever its letter case; blanks stay missing."""
    values = text(values)
    codes, spellings = pd.factorize(values)
    meant = pd.array([*(meanings.get(word.lower()) for word in spellings), None], dtype="str").take(codes)
    result = pd.Series(meant, index=values.index, name=values.name)
    refuse(values, values.notna() & result.isna(), f"is not {expected}")
    return result


def flag(values: pd.Series) -> pd.Series:
    """True or false; a blank is false."""
    return values if values.dtype == bool else words(values, _FLAGS, "true or false (or 1 or 0, yes or no)") == "yes"


def numbers(frame: pd.DataFrame, names: list[str], separator: str = ",") -> pd.DataFrame:
    """The named columns as floats, all missing where absent.

    A value such as 1,234 is settled by the other values of its column, then by the other columns, then by what the
    column measures. Where none of them tells, it is refused.
    """
    frame = frame.reindex(columns=names)
    written = {name: _digits(frame[name]) for name in names if not pd.api.types.is_numeric_dtype(frame[name])}
    marks = {name: _possible_marks(values) for name, values in written.items()}
    shown = {possible[0] for possible in marks.values() if len(possible) == 1}
    for name, values in written.items():
        possible = marks[name] if len(marks[name]) == 1 else sorted(shown)
        mark = possible[0] if len(possible) == 1 else _mark_by_meaning(values, separator)
        plain = values.str.replace("," if mark == "." else ".", "", regex=False).str.replace(",", ".", regex=False)
        frame[name] = plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    frame = frame.astype(float)
    for name in names:
        refuse(frame[name], np.isinf(frame[name]), "is not a finite number")
    return frame


def _digits(values: pd.Series) -> pd.Series:
    """Without spaces or apostrophes between thousands, a degree sign, or M for missing."""
    values = text(values).str.replace("[ '\u2019\u00a0\u202f\u2009°]", "", regex=True).str.replace("\u2212", "-")
    return values.mask(values.isin(["M", ""])).str.removeprefix("+")


def _possible_marks(values: pd.Series) -> list[str]:
    has_digit = values.str.contains(r"^[-+]?[.,]?\d")
    fits = {mark: values.isna() | (has_digit & values.str.fullmatch(form)) for mark, form in _WRITTEN_WITH.items()}
    refuse(values, ~fits["."] & ~fits[","], "is not a number")
    possible = [mark for mark, fit in fits.items() if fit.all()]
    if not possible:
        usual = max(fits.values(), key=lambda fit: fit.sum())
        refuse(values, ~usual, "has another decimal mark than the rest of the column")
    return possible


def _mark_by_meaning(values: pd.Series, separator: str) -> str:
    """The decimal mark of a column in which each mark is followed by exactly three digits."""
    comma, point = values.str.contains(",", regex=False), values.str.contains(".", regex=False)
    used, other = (",", ".") if comma.any() else (".", ",")
    if values.name in _WHOLE:
        return other
    if used == "." and separator == ",":
        return "."
    if values.name in _ANY_SIZE:
        refuse(values, comma | point, "could hold decimals or thousands. Save it without thousands separators")
    return other if values.name in _THOUSANDS else used

"""METAR text to numbers: the 19 variables of the capacity paper's Table 3, with ceiling, gust and flight category.

The paper says which variables are real, integer or binary, but not its grades. Ours:

- rain, showers, thundershower, snow: 0 none, 1 light or in the vicinity, 2 moderate, 3 heavy
- fog: 0 none, 1 shallow, patchy or in the vicinity, 2 fog, 3 fog with visibility under 200 m
- cloud_base, the lowest layer of any amount: how many of `CLOUD_GRADES_FT` it reaches, so 0 is under 200 ft and
  6 is 5,000 ft or more, or no cloud
- wind_direction_change: a variable direction; future_trend: a BECMG, TEMPO or FM forecast follows

`ceiling_ft` and `gust_kt` are missing where the report has none. 9999 and CAVOK count as 10,000 m.
"""

import re
from bisect import bisect_right
from math import nan
from typing import Any

import numpy as np
import pandas as pd

PAPER_VARIABLES = [
    *("wind_speed_kt", "wind_direction_deg", "visibility_m", "temperature_c", "dew_point_c", "pressure_hpa"),
    *("cloud_base", "rain", "showers", "thundershower", "snow", "fog"),
    *("wind_direction_change", "future_trend", "runway_visual_range", "thunderstorm", "mist", "haze", "wind_shear"),
]
DECODED = [*PAPER_VARIABLES, "ceiling_ft", "gust_kt"]
FLIGHT_CATEGORIES = ["LIFR", "IFR", "MVFR", "VFR"]
CLOUD_GRADES_FT = [200, 500, 1000, 2000, 3000, 5000]
METRES_PER_MILE = 1609.344
HPA_PER_INCH = 33.8639
STAMP = r"\b(\d\d)(\d\d)(\d\d)Z\b"
HEADING = r"\b([A-Z][A-Z0-9]{3}) +(?:COR +)?\d{6}Z"

_KNOTS = {"KT": 1.0, "MPS": 3600 / 1852, "KMH": 1000 / 1852}
_METRES = {"SM": METRES_PER_MILE, "KM": 1000.0, "M": 1.0}
_HEADING = re.compile(r"^.*?\b\d{6}Z|^(?:(?:METAR|SPECI|COR) )*[A-Z][A-Z0-9]{3}(?: \d{6})?(?= \d| VRB| AUTO)")
_FORECAST = re.compile(r"\bTAF\b|^(?:\S+ ){1,3}\d{4}/\d{4} ")
_TREND = re.compile(r" (?:BECMG|TEMPO|INTER|NOSIG|FM\d{4}|PROB\d\d)\b")
_RUN_TOGETHER = re.compile(r" ([12])([1357]/[248]SM)")  # 11/2SM is a mile and a half
_TENTHS = re.compile(r" T([01])(\d{3})(?:([01])(\d{3}))?\b")
_SEA_LEVEL = re.compile(r" SLP(\d{3})\b")
_CODES = "MI|PR|BC|DR|BL|SH|TS|FZ|DZ|RA|SN|SG|IC|PL|PE|GR|GS|UP|BR|FG|FU|VA|DU|SA|HZ|PY|PO|SQ|FC|SS|DS"
_NO_HEIGHT = (None, "///")
_FALLING = {"DZ", "RA", "SN", "SG", "IC", "PL", "PE", "GR", "GS", "UP"}
# Each group is known by its own form, wherever it stands: stations do not all keep the standard order.
_GROUPS = {
    "wind": r"(?P<direction>\d{3}|VRB|///)/?P?(?P<speed>\d{2,3}|//)(?:GP?(?P<gust>\d{2,3}|//))?"
    r"(?: ?(?P<unit>KT|MPS|KMH)S?)?",
    "varying": r"\d{3}V\d{3}",
    "visibility": r"CAVOK|[MP]?(?P<metres>\d{4})(?:NDV|[NSEW]{1,2})?"
    r"|[MP]?(?:(?P<whole>\d{1,4}) ?)??(?:(?P<over>\d\d?)/(?P<under>[1-9]\d?))?(?<=\d)(?P<length>SM|KM|M)",
    # A bare figure that is no step of 25 is the start of a runway's state.
    "range": r"R\d\d[LRC]?/(?:[MP]?\d{4}(?=[VFUDN/])|[MP]\d{4}|\d\d(?:00|25|50|75))(?:V[MP]?\d{4})?(?:FT)?/?[UDN]?",
    "weather": rf"(?:(?:[-+]|VC)*(?:{_CODES})+)+[-+]?",
    "layer": r"(?P<cover>FEW|SCT|BKN|[O0]VC|VV|///)(?P<height>\d{3}|///)?(?:CB|TCU|///)?",
    "clear": r"SKC|CLR|NSC|NCD",
    "temperatures": r"(?P<air>[M-]?\d\d?)/(?:(?P<dew>[M-]?\d\d?)|//|XX|MM?)?",
    "pressure": r"(?:QNH|Q|A) ?(?P<setting>\d{3,4})(?:INS)?",
    "shear": r"WS(?: ALL| TKOF| LDG)?(?: RWY| R(?:WY)? ?\d\d[LRC]?)*",
    # Modifiers, a failed sensor's slashes, recent weather, the state of a runway or the sea, rainfall, and colours.
    "unused": r"AUTO|COR|CC[A-Z]|RTD|NIL|NSW|M|\$|[AQ]?/+(?:KT|MPS|SM|NDV|CB|TCU)?|RE[A-Z/]+|RVRNO|R?/?SNOCLO"
    r"|R[\d/]{2}[LRC]?/(?:[\d/]+|(?:\d\d)?D|CLRD\S*|SNOCLO)|\d\d(?:[\d/]{6}|CLRD..)|W[M\d/]+/[SH][\d/]+"
    r"|QFE ?[\d./]+|RF[\d./]+|///V///"
    r"|(?:(?:BLACK)?(?:BLU|WHT|GRN|YLO[12]?|AMB|RED)\+?)+",
    "unknown": r"\S+",
}
_GROUP = re.compile("|".join(rf"(?P<{name}>{form})(?= |$)" for name, form in _GROUPS.items()))
type Groups = dict[str, list[re.Match[str]]]


def decode(reports: pd.Series) -> pd.DataFrame:
    """One row of `DECODED` for each raw report; all missing where there is no report or nothing in it is readable."""
    return examine(reports, reports)[DECODED]


def examine(reports: pd.Series, among: pd.Series) -> pd.DataFrame:
    """`DECODED`, with the groups that are `unknown`, and whether the text is `foreign`: a SYNOP, a TAF or prose.

    A wind without a unit takes the commonest one of its station `among` all the reports, or else knots.
    """
    codes, distinct = pd.factorize(reports)
    table = pd.DataFrame([*map(_decode_one, distinct.tolist()), {}], columns=[*DECODED, "unknown", "foreign", "knots"])
    table = table.astype(dict.fromkeys([*DECODED, "knots"], float) | {"unknown": "str"})
    table = table.iloc[codes].set_axis(reports.index)
    if (table["wind_speed_kt"].notna() & table["knots"].isna()).any():
        units = among.str.upper().str.extract(r"\d(KT|MPS|KMH)")[0].dropna()
        usual = units.groupby(stations(among[units.index]).fillna("")).agg(lambda unit: _KNOTS[unit.mode()[0]])
        table["knots"] = table["knots"].fillna(stations(reports).fillna("").map(usual).astype(float)).fillna(1)
    for name in ("wind_speed_kt", "gust_kt"):
        table[name] = (table[name] * table["knots"]).round(1)
    return table.assign(foreign=table["foreign"].notna())


def stations(reports: pd.Series) -> pd.Series:
    """The ICAO code in each report's heading."""
    form = r"(?s)(?:^|^.*?(?:METAR|SPECI|COR) ) *([A-Z][A-Z0-9]{3}) +(?:COR +)?(?:\d{6}|\d{4}Z).*"
    upper = reports.str.upper()
    return upper.str.replace(form, r"\1", regex=True).where(upper.str.match(form))


def flight_category(visibility_m: pd.Series, ceiling_ft: pd.Series) -> pd.Series:
    """The FAA's category: the worse of what visibility and ceiling allow. Missing where both are."""
    miles = (visibility_m / METRES_PER_MILE).round(2)
    limits = [
        (miles < 1) | (ceiling_ft < 500),
        (miles < 3) | (ceiling_ft < 1000),
        (miles <= 5) | (ceiling_ft <= 3000),
    ]
    names = pd.Series(np.select(limits, FLIGHT_CATEGORIES[:3], "VFR"), index=miles.index, dtype="str")
    return names.where(miles.notna() | ceiling_ft.notna())


def _decode_one(text: str) -> dict[str, Any]:
    """Only the observation and the remarks that refine it are read, so a forecast cannot overwrite it."""
    body, _, remarks = " ".join(text.upper().replace("=", " ").split()).partition(" RMK")
    observed, headings = _HEADING.subn("", _TREND.split(body)[0])
    observed = _RUN_TOGETHER.sub(r" \1 \2", observed)
    groups: Groups = {name: [] for name in _GROUPS}
    for group in _GROUP.finditer(observed):
        groups[str(group.lastgroup)].append(group)
    winds = sorted((wind for wind in groups["wind"] if wind[0].strip("/")), key=lambda wind: wind["unit"] is None)
    unknown = [group[0] for group in [*groups["unknown"], *(wind for wind in winds[1:] if not wind["unit"])]]
    kinds = sum(bool(groups[name]) for name in ("wind", "visibility", "layer", "clear", "temperatures", "pressure"))
    if _FORECAST.search(body) or not ((headings and kinds + 1 > len(unknown) / 2) or kinds > max(1, len(unknown))):
        return {"foreign": True}
    measured = _wind(winds) | _visibility(groups) | _temperatures(groups, remarks) | _pressure(groups, remarks)
    notes = {"unknown": " ".join(unknown) or None}
    if not (measured or groups["weather"] or any(layer["height"] not in _NO_HEIGHT for layer in groups["layer"])):
        return notes
    flags = {
        "wind_direction_change": "VRB" in observed or bool(groups["varying"]),
        "future_trend": any(group != " NOSIG" for group in _TREND.findall(body)),
        "runway_visual_range": bool(groups["range"]),
        "wind_shear": bool(groups["shear"]),
    }
    return notes | measured | flags | _clouds(groups) | _phenomena(groups, measured.get("visibility_m", nan))


def _wind(winds: list[re.Match[str]]) -> dict[str, float]:
    """Speeds in the report's own unit, and how many `knots` that is."""
    if not winds:
        return {}
    parts = {"wind_direction_deg": "direction", "wind_speed_kt": "speed", "gust_kt": "gust"}
    found = {name: float(winds[0][part]) for name, part in parts.items() if (winds[0][part] or "").isdigit()}
    return found and found | {"knots": _KNOTS.get(winds[0]["unit"], nan)}


def _visibility(groups: Groups) -> dict[str, float]:
    """The first figure is the prevailing one."""
    for group in groups["visibility"][:1]:
        if group["length"]:
            amount = int(group["whole"] or 0) + int(group["over"] or 0) / int(group["under"] or 1)
            return {"visibility_m": round(amount * _METRES[group["length"]], 1)}
        return {"visibility_m": 10_000 if group["metres"] in (None, "9999") else int(group["metres"])}
    return {}


def _temperatures(groups: Groups, remarks: str) -> dict[str, float]:
    found = {}
    for group in groups["temperatures"][:1]:
        written = {"temperature_c": group["air"], "dew_point_c": group["dew"]}
        found = {name: float(value.replace("M", "-")) for name, value in written.items() if value}
    if tenths := _TENTHS.search(remarks):
        refined = {"temperature_c": tenths.group(1, 2), "dew_point_c": tenths.group(3, 4)}
        found |= {name: int(size) / (-10 if sign == "1" else 10) for name, (sign, size) in refined.items() if size}
    return found


def _pressure(groups: Groups, remarks: str) -> dict[str, float]:
    """A setting above 2,000 is in hundredths of an inch. A sea-level remark has the last three digits, in tenths."""
    if settings := [int(group["setting"]) for group in groups["pressure"]]:
        return {"pressure_hpa": round(min(settings) * (HPA_PER_INCH / 100 if min(settings) > 2000 else 1), 1)}
    if remark := _SEA_LEVEL.search(remarks):
        return {"pressure_hpa": int(remark[1]) / 10 + (1000 if int(remark[1]) < 500 else 900)}
    return {}


def _clouds(groups: Groups) -> dict[str, float]:
    layers = [
        (layer["cover"], 100 * int(layer["height"])) for layer in groups["layer"] if layer["height"] not in _NO_HEIGHT
    ]
    clear = groups["clear"] or any(group[0] == "CAVOK" for group in groups["visibility"])
    lowest = min((height for _, height in layers), default=np.inf)
    return {
        "cloud_base": bisect_right(CLOUD_GRADES_FT, lowest) if layers or clear else nan,
        "ceiling_ft": min((height for cover, height in layers if cover in ("BKN", "OVC", "0VC", "VV")), default=nan),
    }


def _phenomena(groups: Groups, visibility_m: float) -> dict[str, float]:
    """Groups that have run together part at each new intensity. Blowing and drifting snow is not falling."""
    found = dict.fromkeys(["rain", "showers", "thundershower", "snow", "fog", "thunderstorm", "mist", "haze"], 0.0)
    for part in (part for group in groups["weather"] for part in re.split(r"(?<=[A-Z])(?=[-+].|VC)", group[0])):
        codes = set(re.findall("[A-Z]{2}", re.sub("(?:BL|DR)SN", "", part)))
        grade = 1 if "-" in part or "VC" in codes else 3 if "+" in part else 2
        grades = {
            "rain": grade * (bool(codes & {"RA", "DZ"}) and not codes & {"SH", "TS"}),
            "showers": grade * ("SH" in codes),
            "thundershower": grade * ("TS" in codes and bool(codes & _FALLING)),
            "snow": grade * bool(codes & {"SN", "SG"}),
            "fog": ("FG" in codes) * (1 if codes & {"VC", "MI", "BC", "PR"} else 3 if visibility_m < 200 else 2),
            "thunderstorm": "TS" in codes,
            "mist": "BR" in codes,
            "haze": "HZ" in codes,
        }
        found = {name: max(found[name], grades[name]) for name in found}
    return found

"""Beijing Capital, February to April 2014, from GitHub's quincy0319/airport-surface-congestion.

The files state no licence and no column meanings, which are inferred. Their last eight columns are
window counts that may see the future, and are not read.
"""

import numpy as np
import pandas as pd

from airside.sources.download import fetch

FOLDER = "beijing-2014"
ROOT = (
    "https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0"
)
HEAVY = "heavy_dep_ac.csv"
CHECKSUMS = {
    "arr_feb_processed.csv": "71627b0e1f85562ef14304073ab3891b18ff1efd577d299ba7ac4a1467943fae",
    "arr_mar_processed.csv": "b31007dcaeea7a902cb41753934c67f6b93dc98ab41cf2759f72a9386fa34cf4",
    "arr_apr_processed.csv": "307443a1291b1ecd0e6918653e7c8a11a2148f2216100090ece221f339df91f6",
    "dep_feb_processed.csv": "877076d517da8b89cd95281501a1d11cfc545ddaadd2089b59d28be8f966336a",
    "dep_mar_processed.csv": "2d455c28d04555e64e2db66f8d0ceffb51b5c416f26cdaa7325e090bd875c514",
    "dep_apr_processed.csv": "7352997f1407040b71881f6c3568943cab34e5a2d00b162708421fbe06016fae",
    HEAVY: "123ca0d4bb72d6871245df9ea54330bcece57b6fc449635756cda78a65080936",
}
NAMES = {"航班号": "flight", "起飞机场": "origin", "目的机场": "destination", "所走航路": "route"}
DAY = 1440


def load() -> dict[str, pd.DataFrame]:
    """The flights table, in local time."""
    raw = {
        kind: pd.concat([_read(name) for name in CHECKSUMS if name.startswith(kind)], ignore_index=True)
        for kind in ("dep", "arr")
    }
    flights = pd.concat([departures(raw["dep"], _read(HEAVY)), arrivals(raw["arr"])], ignore_index=True)
    return {"flights": flights}


def departures(raw: pd.DataFrame, heavy: pd.DataFrame) -> pd.DataFrame:
    """The source only tells heavy aircraft from the rest: they become classes E and C."""
    take_off = _moment(raw, "time_takeoff_real")
    off_block = take_off - _minutes(raw["dep_taxi"])
    timetable = raw["s_dep_time"] // 100 * 60 + raw["s_dep_time"] % 100
    late = (raw["time_pushback"] - timetable + DAY // 4) % DAY - DAY // 4  # from 6 hours early to 18 late
    key = ["flight", "mission_full_date", "time_pushback"]
    is_heavy = pd.MultiIndex.from_frame(raw[key]).isin(pd.MultiIndex.from_frame(heavy[key]))
    return _identity(raw).assign(
        direction="departure",
        runway_time=take_off,
        block_time=off_block,
        scheduled_time=off_block - _minutes(late),
        stand_group=raw["ramp"],
        route=raw["route"],
        other_airport=raw["destination"],
        aircraft_class=np.where(is_heavy, "E", "C"),
    )


def arrivals(raw: pd.DataFrame) -> pd.DataFrame:
    """Arrivals have a stand but no timetable: `s_arr_time` follows the actual time."""
    landing = _moment(raw, "time_wheelon_real")
    return _identity(raw).assign(
        direction="arrival",
        runway_time=landing,
        block_time=landing + _minutes(raw["arr_taxi"]),
        stand=raw["ramp"],
        other_airport=raw["origin"],
    )


def _read(name: str) -> pd.DataFrame:
    folder = "rwy_configuration" if name == HEAVY else "surface_congestion_analysis_and_control"
    path = fetch(FOLDER, name, f"{ROOT}/{folder}/{name}", CHECKSUMS[name])
    return pd.read_csv(path, encoding="gbk", dtype={"rwy": str, "ramp": str}).rename(columns=NAMES)


def _identity(raw: pd.DataFrame) -> pd.DataFrame:
    """Callsign, airline (none for a registration such as B8030) and runway."""
    airline = raw["flight"].str.extract(r"^([A-Z]{3})\d", expand=False)
    return pd.DataFrame({"flight": raw["flight"], "airline": airline, "runway": raw["rwy"].replace("1", "01")})


def _moment(raw: pd.DataFrame, column: str) -> pd.Series:
    return pd.to_datetime(raw["mission_full_date"].astype(str), format="%Y%m%d") + _minutes(raw[column])


def _minutes(values: pd.Series) -> pd.Series:
    return pd.to_timedelta(values, unit="min")

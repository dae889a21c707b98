"""Departures from Houston in 2011: US Bureau of Transportation Statistics (CC0), from GitHub's hadley/hflights."""

import pandas as pd
import pyreadr

from airside.sources.download import fetch

FOLDER = "houston-2011"
URL = "https://raw.githubusercontent.com/hadley/hflights/72e02a200fc61adfc83c2885f45895ca98989cbe/data/hflights.rda"
SHA256 = "3bf861b9d7cd48e507f78d500dab732c4e176f979bc20d5ec8f0588f270d37a7"
DAY = 1440


def load(airport: str = "IAH") -> dict[str, pd.DataFrame]:
    """The flights table of IAH or HOU, in local time: departures only, without stands or runways."""
    raw = pyreadr.read_r(fetch(FOLDER, "hflights.rda", URL, SHA256))["hflights"]
    return {"flights": departures(raw[raw["Origin"] == airport])}


def departures(raw: pd.DataFrame) -> pd.DataFrame:
    """The date is the timetable's, so the timetable is rebuilt first and the delay added to it.

    Cancelled flights have no time at all in this source, and are left out.
    """
    numbers = raw[["DepTime", "DepDelay", "TaxiOut"]].apply(pd.to_numeric).dropna()
    raw = raw.loc[numbers.index]
    date = pd.to_datetime({"year": raw["Year"], "month": raw["Month"], "day": raw["DayofMonth"]})
    clock = numbers["DepTime"] // 100 * 60 + numbers["DepTime"] % 100
    timetable = date + pd.to_timedelta((clock - numbers["DepDelay"]) % DAY, unit="min")
    off_block = timetable + pd.to_timedelta(numbers["DepDelay"], unit="min")
    return pd.DataFrame(
        {
            "direction": "departure",
            "runway_time": off_block + pd.to_timedelta(numbers["TaxiOut"], unit="min"),
            "block_time": off_block,
            "scheduled_time": timetable,
            "flight": raw["UniqueCarrier"] + raw["FlightNum"].astype(str),
            "airline": raw["UniqueCarrier"],
            "other_airport": raw["Dest"],
        }
    ).reset_index(drop=True)

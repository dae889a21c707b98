"""`airside --help` and `airside read`, from a cold start and at ten times the size."""

import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import pandas as pd

import airside
from airside.core.output import to_csv
from airside.sources.simulator import TIMEZONE, simulate
from airside.tables.schema import FLIGHT_TIMES
from measure import Scaling, Timing, scaling, seconds

DAYS = 36


@cache
def _simulated() -> dict[str, pd.DataFrame]:
    return simulate(days=DAYS)


def _flights(folder: str, periods: int, width: int = 3) -> Path:
    """`width` simulated airports side by side make a hub, and ten periods make a year."""
    flights = _simulated()["flights"]
    copies = [
        flights.assign(
            flight=flights["flight"] + f"-{copy}",
            stand=flights["stand"] + f"-{copy}",
            **{
                name: flights[name] + pd.Timedelta(days=DAYS * period)
                for name in flights.columns.intersection(FLIGHT_TIMES)
            },
        )
        for period in range(periods)
        for copy in range(width)
    ]
    return _saved(folder, "flights.csv", copies)


def _weather(folder: str, periods: int) -> Path:
    """Each period gets its own remark, so that no report's text repeats."""
    weather = _simulated()["weather"]
    copies = [
        weather.assign(time=weather["time"] + pd.Timedelta(days=DAYS * n), metar=weather["metar"] + f" RMK {n}")
        for n in range(periods)
    ]
    return _saved(folder, "weather.csv", copies)


def _saved(folder: str, name: str, copies: list[pd.DataFrame]) -> Path:
    file = Path(folder, name)
    file.write_text(to_csv(pd.concat(copies, ignore_index=True)), encoding="utf-8")
    return file


def _cold(*arguments: object, repeat: int = 2) -> float:
    command = [str(Path(sys.executable).with_name("airside")), *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeat)


def _with_pandas(file: Path) -> None:
    frame = pd.read_csv(file, dtype=str)
    for name in frame.columns.intersection(FLIGHT_TIMES):
        frame[name] = pd.to_datetime(frame[name], format="ISO8601", utc=True).dt.tz_convert(TIMEZONE)


def reading() -> list[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        flights, weather = _flights(folder, 10), _weather(folder, 10)
        size = f"{len(airside.read('flights', flights, TIMEZONE)):,} movements"
        ours, plain = (
            seconds(partial(airside.read, "flights", flights, TIMEZONE), 2),
            seconds(partial(_with_pandas, flights)),
        )
        return [
            Timing("`airside --help`, cold", None, _cold("--help", repeat=5)),
            Timing(
                "read and clean a hub's year of flights",
                "pandas' `read_csv` and `to_datetime`, with no cleaning",
                ours,
                plain,
                note=size,
            ),
            Timing(
                "`airside read flights`, a hub's year, cold",
                None,
                _cold("read", "flights", flights),
                note="with printing",
            ),
            Timing(
                "`airside read weather`, a year, cold",
                None,
                _cold("read", "weather", weather),
                note="half-hourly METAR",
            ),
        ]


def reading_at_scale() -> list[Scaling]:
    with tempfile.TemporaryDirectory() as folder:

        def flights(periods: int, width: int) -> partial:
            return partial(airside.read, "flights", _flights(folder, periods, width), TIMEZONE)

        return [
            scaling("read flights", "days", lambda factor: flights(factor, 3)),
            scaling("read flights", "flights a day and stands", lambda factor: flights(1, 3 * factor)),
            scaling(
                "read METAR", "days", lambda factor: partial(airside.read, "weather", _weather(folder, 4 * factor))
            ),
        ]


BENCHMARKS = {"reading": reading, "reading_at_scale": reading_at_scale}

"""SFO Museum's flight records and gates (CDLA-Permissive-1.0), published as one GeoJSON file each.

Each repository's archive is read as a stream, never unpacked, and only the table made from it is kept.
"""

import json
import tarfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from airside.sources.download import fetch, fetch_table, local_folder

FOLDER = "sfo-2023"
ARCHIVE_URL = "https://codeload.github.com/sfomuseum-data/{repository}/tar.gz/{commit}"
GATES_COMMIT = "5f64ee8e139148bc25d2fcfe54a608caf5692a9a"
GATES_SINCE = "2021-11-09"  # the archive holds every edition of each gate; this one lasted through 2023
MONTH_COMMITS = [
    "ee385d67a0b7a8ce49abfca02d62fe413589d631",
    "3b5b1e338758104d105c3f6bbea6c67a2a912f14",
    "c7cac0e7f3be137baec7a44c8f4d45809f348b08",
    "3974d79f1ed1f0f702d817026f7649bf67c172d2",
    "8f5c4c16d8212e41b88db21b49adf9df3fba9d0c",
    "f660c341f82279810c4e2447b62bd95adfe1c65c",
    "59bd656a8e2f6731160ec295426336f3de2660fa",
    "f720119a6edd8202c903404df60efc0f61ed0f79",
    "667cec57f58afb34fd947cc7527ad4c47a53f4c4",
    "d96a761d922ac689c9a6ca8847a304d53aec7bee",
    "74e81e4c600256c1ed7af525585f6c9fdc53407d",
    "24feb77577d6c5eb31b6fc3c37e1bb92566a67c6",
]
_RECORD = {
    **dict.fromkeys(["wof:id", "wof:parent_id"], "int64"),
    **dict.fromkeys([f"flysfo:{name}" for name in ("event", "date", "journey", "gate", "flight_number")], "str"),
    **dict.fromkeys(["flysfo:airline", "icao:airline", "icao:aircraft", "swim:tail_number"], "str"),
    **dict.fromkeys([f"flysfo:{name}_timestamp" for name in ("scheduled", "estimated", "actual")], "int64"),
}
_GATE = ["wof:id", "wof:name", "wof:parent_id", "geom:latitude", "geom:longitude"]
_GATE += ["edtf:inception", "edtf:cessation", "edtf:deprecated", "mz:is_current"]


def flight_records() -> pd.DataFrame:
    """Every flight record of 2023, codeshares included. Times are Unix seconds, and -1 where missing."""
    if local_folder(FOLDER):
        records = pd.read_parquet(fetch(FOLDER, "flight_records.parquet", ""))
    else:
        months = [(f"sfomuseum-data-flights-2023-{n:02}", commit) for n, commit in enumerate(MONTH_COMMITS, 1)]
        records = pd.concat([_table(*month, _records) for month in months])
    return records.sort_values(["flysfo:scheduled_timestamp", "wof:id"], ignore_index=True)


def gates() -> pd.DataFrame:
    """The gates as they stood in 2023. `wof:id` is the flight records' `wof:parent_id`."""
    if local_folder(FOLDER):
        return pd.read_csv(fetch(FOLDER, "gates.csv", ""))
    return _table("sfomuseum-data-architecture", GATES_COMMIT, _gates)


def _table(repository: str, commit: str, extract: Callable[[Iterator[dict]], pd.DataFrame]) -> pd.DataFrame:
    name, url = f"{repository}-{commit[:8]}", ARCHIVE_URL.format(repository=repository, commit=commit)
    return fetch_table(FOLDER, f"{name}.tar.gz", url, f"{name}.parquet", lambda archive: extract(_properties(archive)))


def _properties(archive: Path) -> Iterator[dict]:
    try:
        with tarfile.open(archive, "r:gz") as members:
            for member in members:
                wanted = "/data/" in member.name and member.name.endswith(".geojson") and "-alt-" not in member.name
                if wanted and member.isfile() and (file := members.extractfile(member)):
                    yield json.load(file)["properties"]
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise ValueError(f"a damaged archive: {error}") from None


def _records(features: Iterator[dict]) -> pd.DataFrame:
    frame = pd.DataFrame(([feature.get(name) for name in _RECORD] for feature in features), columns=list(_RECORD))
    return frame.replace("", None).fillna({name: -1 for name in _RECORD if _RECORD[name] == "int64"}).astype(_RECORD)


def _gates(features: Iterator[dict]) -> pd.DataFrame:
    rows = [[gate.get(name) for name in _GATE] for gate in features if gate.get("sfomuseum:placetype") == "gate"]
    frame = pd.DataFrame(rows, columns=_GATE).replace("", None)
    current = (frame["edtf:inception"] == GATES_SINCE) & frame["edtf:deprecated"].isna()
    return frame[current].astype({"edtf:deprecated": float}).sort_values("wof:name", ignore_index=True)

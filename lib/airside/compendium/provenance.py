"""`provenance.json`: which notebook made each of a study's files, at what effort, and from what.

The settings, inputs and versions at its top are those of the latest run. A notebook that ran under others
has its own under `made_otherwise`. Release 0.1.0 wrote neither that, nor `files`, nor `device`.
"""

import hashlib
import json
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from airside.compendium.study import KINDS, Study
from airside.core.dependencies import checksum, package_versions
from airside.core.device import describe_device
from airside.core.errors import InputError

FILE = "provenance.json"
EFFORTS = ("quick", "full", "paper")  # from the lowest to the highest
Record = dict[str, Any]  # one notebook's `effort`, `device`, `files` with their checksums, and `circumstances`


def circumstances(study: Study, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """What a result depends on besides the code and the effort. No path is kept, since the record is shared."""
    return {
        "study": study.model_dump(mode="json", exclude={"tables"}, exclude_none=True),
        "input_files_sha256": _input_checksums(study),
        "clean_tables": {kind: _table_summary(tables[kind]) for kind in KINDS if kind in tables},
        "versions": {"python": platform.python_version(), "airside": version("airside"), **package_versions()},
    }


def device() -> str | None:
    """Where this process trains its networks, or None if it has never loaded torch."""
    if "torch" not in sys.modules:
        return None
    return f"a Dask cluster, and {describe_device()}" if os.environ.get("AIRSIDE_SCHEDULER") else describe_device()


def _input_checksums(study: Study) -> dict[str, str]:
    checksums: dict[str, str] = {}
    for number, file in enumerate(study.input_files(), start=1):
        name = f"{file.name} ({number})" if file.name in checksums else file.name
        checksums[name] = checksum(file)
    return checksums


def _table_summary(table: pd.DataFrame) -> dict[str, Any]:
    row_hashes = pd.util.hash_pandas_object(table, index=False).to_numpy()
    return {"rows": len(table), "sha256": hashlib.sha256(row_hashes.tobytes()).hexdigest()}


def read_records(figures: Path) -> dict[str, Record]:
    """The record of each notebook that has published into a study's folder of figures."""
    if not (figures / FILE).exists():
        return {}
    try:
        shared = dict(json.loads((figures / FILE).read_bytes()))
        efforts = shared.pop("effort")
        devices = shared.pop("device", {})
        files = shared.pop("files", {})
        otherwise = shared.pop("made_otherwise", {})
        return {
            notebook: {
                "effort": effort,
                "device": devices.get(notebook),
                "files": files.get(notebook, {}),
                "circumstances": _without_nulls(shared | otherwise.get(notebook, {})),
            }
            for notebook, effort in efforts.items()
        }
    except ValueError, KeyError, TypeError, AttributeError:
        raise InputError(f"{figures / FILE} is damaged. Restore it from git, or delete it to start afresh") from None


def _without_nulls(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def as_text(records: dict[str, Record], latest: str) -> str:
    """The contents of the file, after the notebook `latest` has run."""
    records = dict(sorted(records.items()))
    shared = records[latest]["circumstances"]
    otherwise = {notebook: _differences(record["circumstances"], shared) for notebook, record in records.items()}
    contents = {
        **shared,
        "effort": {notebook: record["effort"] for notebook, record in records.items()},
        "device": _without_nulls({notebook: record["device"] for notebook, record in records.items()}),
        "files": {notebook: record["files"] for notebook, record in records.items()},
        "made_otherwise": {notebook: differences for notebook, differences in otherwise.items() if differences},
    }
    return json.dumps(contents, indent=1) + "\n"


def _differences(own: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    return {key: own.get(key) for key in shared | own if own.get(key) != shared.get(key)}


def stored_effort(figures: Path, processed: Path, notebook: str) -> str:
    """The effort that made a notebook's stored results. If it has none, the lowest among the study's, or quick."""
    records = read_records(figures)
    efforts = {name: record["effort"] for name, record in records.items()}
    receipt = processed / f"{notebook}.receipt.json"
    if receipt.exists() and not records.get(notebook, {}).get("files"):
        # Release 0.1.0 wrote the provenance only in notebook 15, so a receipt may know of a later, higher run.
        known = [efforts.get(notebook, "quick"), json.loads(receipt.read_bytes())["effort"]]
        efforts[notebook] = max(known, key=EFFORTS.index)
    return str(efforts.get(notebook) or min(efforts.values(), key=EFFORTS.index, default="quick"))

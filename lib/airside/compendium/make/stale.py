"""Tell Make which executed notebooks are current, by the contents of files. It runs at each `make`, so it is light."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from airside.core.dependencies import checksum
from airside.core.folders import files_under


def cell_sources(notebook: Path) -> list[tuple[str, str]]:
    """The type and the text of each cell."""
    return [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(notebook.read_bytes())["cells"]]


def contents(paths: Iterable[Path]) -> dict[str, str]:
    """A checksum for each file or folder. That of a notebook leaves out its outputs, which `make refresh` rewrites."""
    return {str(path): _digest(path) for path in paths}


@cache
def _digest(path: Path) -> str:
    if path.suffix == ".ipynb":
        parts = cell_sources(path)
    else:
        parts = [(str(file.relative_to(path)), checksum(file)) for file in files_under(path)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def remember(target: Path, effort: str, checksums: dict[str, str]) -> None:
    """Keep, beside an executed notebook, what it was made from and what it made."""
    record = {"effort": effort, "data": os.environ.get("AIRSIDE_DATA", ""), "contents": checksums}
    target.with_suffix(".json").write_text(json.dumps(record, indent=1), encoding="utf-8")


def is_current(target: Path, effort: str, data: str) -> bool:
    """Whether nothing that `remember` kept has changed. An empty `effort` accepts any."""
    try:
        record = json.loads(target.with_suffix(".json").read_bytes())
        now = contents(map(Path, record["contents"]))
    except OSError, ValueError:
        return False
    # Another AIRSIDE_DATA matters only to a study that read from the earlier one.
    moved = record["data"] not in ("", data) and any(Path(path).is_relative_to(record["data"]) for path in now)
    return effort in ("", record["effort"]) and now == record["contents"] and not moved


if __name__ == "__main__":
    print(*(target for target in sys.argv[3:] if is_current(Path(target), effort=sys.argv[1], data=sys.argv[2])))

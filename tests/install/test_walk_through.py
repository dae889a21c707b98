"""Every command of docs/your-airport.md, in order, on exports that look like an analyst's."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd

PAGE = Path(__file__).parents[2] / "docs" / "your-airport.md"
LONG_RUN = re.compile(r"^make (?=.*\b(all|report)\b)", re.MULTILINE)


def export(simulated, folder):
    """Semicolons, decimal commas, day-first local times, a title, and a column name that needs mapping."""
    for kind in ("flights", "stands", "weather", "monthly"):
        table = simulated[kind].dropna(axis=1, how="all")
        if kind == "flights":
            times = table.select_dtypes("datetimetz")
            table = table.assign(**{name: times[name].dt.strftime("%d/%m/%Y %H:%M") for name in times})
            table = table.rename(columns={"stand": "Parking position", "runway_time": "ATOT/ALDT"})
        (folder / f"{kind}.csv").write_text(f"Export of {kind}\n\n" + table.to_csv(sep=";", decimal=",", index=False))


def test_the_walk_through(simulated, tmp_path):
    export(simulated, tmp_path)
    first, *others = re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    path = f"PATH={shlex.quote(str(Path(sys.executable).parent))}:$PATH\n"
    script = path + first + "mv ../*.csv data/raw\n" + LONG_RUN.sub("make --dry-run ", "".join(others))
    result = subprocess.run(["sh", "-e"], input=script, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    folder = tmp_path / "my-airport"
    clean, capacity, taxi, states = (
        pd.read_csv(folder / f"{name}.csv") for name in ("clean-flights", "capacity", "taxi", "states")
    )
    assert "columns not used: Parking position" in result.stderr
    assert clean["stand"].count() == simulated["flights"]["stand"].count()
    assert capacity["horizon"].tolist() == [1, 2, 3, 4, 5, 6] * 7
    assert taxi["block_time"].min().startswith("2023-03-20T06")
    assert set(states["state"]) == {"low_activity", "recovery", "rapid_rebound"}
    assert list((folder / "figures/my-airport").glob("00_*.png"))
    assert "build/ord-2024/15_findings.ipynb" in result.stdout

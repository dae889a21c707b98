"""Table 2 as printed: one pandas filter for each flight and indicator. The tests' twin and the benchmark's baseline."""

import pandas as pd


def literal_indicators(surface, rows):
    aobt, atot = surface.departures["start"], surface.departures["end"]
    aldt, aibt = surface.arrivals["start"], surface.arrivals["end"]
    counts = {}
    for row in rows:
        off, up = aobt[row], atot[row]
        counts[row] = {
            "D1": ((aobt < off) & (off < atot) & (atot < up)).sum(),
            "D2": ((aobt > off) & (off < atot) & (atot < up)).sum(),
            "D3": ((aobt < off) & (atot > up)).sum(),
            "D4": ((atot > up) & (off < aobt) & (aobt < up)).sum(),
            "A1": ((aldt < off) & (off < aibt) & (aibt < up)).sum(),
            "A2": ((aldt > off) & (off < aibt) & (aibt < up)).sum(),
            "A3": ((aldt < off) & (aibt > up)).sum(),
            "A4": ((aibt > up) & (off < aldt) & (aldt < up)).sum(),
        }
    return pd.DataFrame.from_dict(counts, orient="index", dtype=float)

from pathlib import Path

import pandas as pd

from airside.tables.cleaning import clean_table


def read_table(
    kind: str, path: Path | str, timezone: str | None = None, columns: dict[str, str] | None = None
) -> pd.DataFrame:
    frame = pd.read_parquet(path) if str(path).endswith(".parquet") else pd.read_csv(path, dtype=str)
    return clean_table(kind, frame.rename(columns={v: k for k, v in (columns or {}).items()}), timezone)

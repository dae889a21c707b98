"""Tables of scores, with paired intervals between forecasts."""

import pandas as pd

from airside.core.intervals import block_interval
from airside.taxi.paper.metrics import six_scores


def score_table(flights: pd.DataFrame, predictions: pd.DataFrame, against: str | tuple[str, ...]) -> pd.DataFrame:
    """A row for each column of predicted additional minutes, over the flights that both tables hold.

    `MAE_gap` is its MAE less that of the column `against`, with a 95% interval from resampling whole days.
    """
    flights = flights[flights.index.isin(predictions.index)]
    predictions = predictions.loc[flights.index]
    errors = predictions.sub(flights["additional"], axis=0).abs()
    rows = [
        six_scores(flights["additional"], predictions[name])
        | dict(
            zip(
                ["MAE_gap", "gap_low", "gap_high"],
                block_interval(errors[name] - errors[against], flights["day"]),
                strict=True,
            )
        )
        for name in predictions
    ]
    return pd.DataFrame(rows, predictions.columns).assign(flights=len(flights))

"""From expected totals to a median and a 90% interval, calibrated on the errors of the last week."""

import numpy as np

from airside.capacity.bins import BINS_PER_DAY, HORIZONS, LOOK_BACK, ahead
from airside.intervals import recent_quantiles

WINDOW = 7 * BINS_PER_DAY
QUANTILES = (0.05, 0.95)


def median(mean: np.ndarray) -> np.ndarray:
    """The median of a sum of independent flights lies within one of its mean, and is nearly always the nearest count."""
    return np.floor(mean + 0.5)


def spread(mean: np.ndarray) -> np.ndarray:
    """The scale of the error: as a count's, but never zero."""
    return np.sqrt(mean + 0.5)


def live_issues(totals: np.ndarray) -> np.ndarray:
    """The issue times whose errors count: those with a movement in their window, so not in an outage."""
    before = np.concatenate([[0], np.cumsum(totals.sum(axis=1))])
    issues = np.arange(LOOK_BACK, len(totals) - HORIZONS + 1)
    return issues[before[issues] > before[issues - LOOK_BACK]]


def error_scores(mean: np.ndarray, issues: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Errors in units of `spread`, (issue, horizon, direction); NaN at issue times that do not count."""
    scores, counts = np.full(mean.shape, np.nan), np.isin(issues, live_issues(totals))
    scores[counts] = (ahead(totals, issues[counts]) - mean[counts]) / spread(mean[counts])
    return scores


def bounds(
    mean: np.ndarray, issues: np.ndarray, totals: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Low and high for `mean` (issue, horizon, direction), from the errors whose bins had ended by each issue time.

    `prior` holds the validation period's errors, which fill the week until the log has enough of its own.
    """
    scores, quantiles = error_scores(mean, issues, totals), np.empty((*mean.shape, 2))
    for horizon, direction in np.ndindex(HORIZONS, 2):
        own, earlier = scores[:, horizon, direction], prior[:, horizon, direction]
        quantiles[:, horizon, direction] = recent_quantiles(
            own, issues + horizon + 1, issues, QUANTILES, WINDOW, earlier
        )
    low, high = (mean + spread(mean) * quantiles[..., end] for end in (0, 1))
    return np.minimum(low, median(mean)).clip(0), np.maximum(high, median(mean))

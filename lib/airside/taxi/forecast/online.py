"""Answers that learn from the errors known at each moment: a correction of the bias, and calibrated intervals.

The flights that took off last are asked about again, at the same stage as the question in hand. Their errors say how
far the regressor's bounds must move (rolling conformalised quantile regression).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from airside.core.as_of import Timeline
from airside.core.clock import minutes
from airside.core.errors import InputError
from airside.core.intervals import recent_quantiles
from airside.taxi.data.peers import airborne_from
from airside.taxi.data.questions import PUSHBACK, STAGES, at_pushback, elapsed, replay, stages
from airside.taxi.forecast.features import Scene
from airside.taxi.forecast.fitted import Forecaster, Misses
from airside.taxi.forecast.regressor import log_ratio, stretched

WINDOW = 1000  # the latest take-offs whose errors at pushback are used
STAGE_WINDOW = 500  # and at each other stage, of which one board needs many
BOUND = 0.955  # each bound's chance: a little over 95%, so that the hardest hours keep nearly 90% between the two
FEWEST_ERRORS = 200  # for a quantile other than the interval's
MEMORIES = {"runway": 90.0, "fix": 60.0}  # whose errors carry over to a flight, and the minutes in which they fade
CARRIED_SHARE = 0.25  # of a group's recent mean error, the part that is expected to recur
PRIOR_STRENGTH = 10  # the mean is taken as if so many flights without error were among them, so a few count for little
LARGEST_ERROR = 0.6  # as a log ratio, so that one stranded flight does not move the others' forecasts
RECENT_FLIGHTS = 48  # of a group, the latest take-offs that are looked at
NARROWEST = 0.05  # the least width of an interval, as a log ratio, that an error is measured in
WIDENING = 0.02  # of each bound's log ratio, for each square root of a minute of a lead that has no stored errors


def answer(model: Forecaster, scene: Scene, questions: pd.DataFrame, chances: Sequence[float] = ()) -> pd.DataFrame:
    """`taxi_out`, `low` and `high` for each question, in minutes from off-block, and a quantile for each chance."""
    places, moments = stages(questions), questions["take_offs"].to_numpy()
    flown = scene.departures[~scene.departures["copied"]].dropna(subset="end")
    unseen = flown[flown["end"] > model.trained_to]
    informative = _informative(unseen, moments)
    replays = {PUSHBACK: at_pushback(unseen.loc[informative])}
    for place in set(places.tolist()) - {PUSHBACK}:
        # Without stored errors, those on the training days are the best that there are.
        again = replay(unseen if place in model.misses else flown, place)
        replays[place] = again.loc[_latest(flown.loc[again.index], moments[places == place], STAGE_WINDOW)]
    raw, *replayed = _predict_once(model, scene, [questions, *replays.values()])
    bias = Bias(scene.departures, replayed[0]["taxi_out"])
    forecast = bias.corrected(raw, questions)
    bound = 0.95 if model.knows_only_pushback else BOUND
    table = np.empty((len(questions), 3 + len(chances)))
    for (place, again), earlier in zip(replays.items(), replayed, strict=True):
        if (chosen := places == place).any():
            missed = misses(bias.corrected(earlier, again), again, flown)
            errors = Errors(missed, airborne_from(flown.loc[again.index]), _prior(model, place), window(place))
            table[chosen] = errors.calibrated(forecast[chosen], moments[chosen], bound, chances)
    table = _with_doubts(table, model, scene.departures.iloc[questions.index], questions, chances)
    return pd.DataFrame(table + elapsed(questions)[:, None], questions.index, ["taxi_out", "low", "high", *chances])


def _with_doubts(
    table: np.ndarray, model: Forecaster, own: pd.DataFrame, questions: pd.DataFrame, chances: Sequence[float]
) -> np.ndarray:
    """For a guessed runway or an overdue flight, move the bounds out, and other quantiles by their z-scores."""
    cases = own.get("guessed", [""] * len(own))
    overdue = questions["timetabled"] & (questions["asked"] > minutes(own["scheduled_time"]))
    doubts = np.array([model.runway_doubts.get(case, [0, 0]) for case in cases])
    down, up = (doubts + np.outer(overdue, model.overdue_doubts)).T
    reach = ndtri([0.5, 1 - BOUND, BOUND, *chances]) / ndtri(BOUND)
    return stretched(table, reach * np.where(reach < 0, down[:, None], up[:, None]))


def window(place: int) -> int:
    """How many errors calibrate a stage."""
    return WINDOW if place == PUSHBACK else STAGE_WINDOW


def misses(raw: pd.DataFrame, questions: pd.DataFrame, flown: pd.DataFrame) -> pd.DataFrame:
    """How far each flight fell below `low` and above `high` as log ratios, and its `error` in interval widths."""
    actual = flown["taxi_out"].loc[questions.index] - elapsed(questions)
    error = log_ratio(actual, raw["taxi_out"]) / _width(raw)
    return pd.DataFrame({"low": log_ratio(raw["low"], actual), "high": log_ratio(actual, raw["high"]), "error": error})


def _width(raw: pd.DataFrame) -> np.ndarray:
    return log_ratio(raw["high"], raw["low"]).clip(lower=NARROWEST).to_numpy()


def _latest(flown: pd.DataFrame, moments: np.ndarray, count: int) -> pd.Index:
    """The departures that are among the last `count` to take off, at any time from the first moment to the last."""
    known = pd.Series(airborne_from(flown), flown.index).sort_values(kind="stable")
    first, last = known.searchsorted([moments.min(), moments.max()], "right")
    return known.index[max(first - count, 0) : last]


def _informative(unseen: pd.DataFrame, moments: np.ndarray) -> pd.Index:
    """The departures whose errors calibrate the intervals at these moments, and those that corrected them in turn."""
    calibrating = _latest(unseen, moments, WINDOW)
    return _latest(unseen, np.append(moments, unseen["start"][calibrating]), WINDOW)


def _predict_once(model: Forecaster, scene: Scene, tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """The regressor's answers to each table of questions. Over a long period, most are in two tables."""
    questions = pd.concat(tables)
    keys = questions.reset_index()
    distinct = keys.groupby(list(keys), sort=False).ngroup()
    raw = model.predict(scene, questions[~distinct.duplicated().to_numpy()]).iloc[distinct]
    ends = np.cumsum([len(table) for table in tables])
    return [raw.iloc[end - len(table) : end] for table, end in zip(tables, ends, strict=True)]


def _prior(model: Forecaster, place: int) -> Misses:
    if place in model.misses:
        return model.misses[place]
    wider = WIDENING * abs(STAGES[place].first + STAGES[place].last) ** 0.5
    return {side: [miss + wider for miss in model.misses[PUSHBACK][side]] for side in ("low", "high")}


class Bias:
    """A share of the recent errors at pushback on each flight's runway and exit fix; usually near nothing."""

    def __init__(self, departures: pd.DataFrame, forecast: pd.Series) -> None:
        errors = log_ratio(departures["taxi_out"], forecast.reindex(departures.index))
        self._errors = errors.clip(-LARGEST_ERROR, LARGEST_ERROR).fillna(0).to_numpy()
        self._known = np.where(errors.notna(), airborne_from(departures), np.nan)
        self._timelines = {name: Timeline(departures[name].fillna("").factorize()[0], self._known) for name in MEMORIES}

    def corrected(self, raw: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
        """The regressor's three answers, all moved by the same ratio. Errors go on fading through a question's lead."""
        known, moments = self._known, questions["take_offs"].to_numpy()
        faded_until = np.maximum(moments, questions["off_block"].to_numpy())
        ordered = np.sort(np.append(known, -np.inf))
        oldest = ordered[(np.searchsorted(ordered, moments, "right") - WINDOW).clip(0)]
        ratio = np.zeros(len(questions))
        for name, timeline in self._timelines.items():
            others, exist = timeline.latest(timeline.groups[questions.index], moments, RECENT_FLIGHTS, inclusive=True)
            usable = exist & (known[others] > oldest[:, None])
            weights = np.exp(np.where(usable, known[others] - faded_until[:, None], -np.inf) / MEMORIES[name])
            ratio += CARRIED_SHARE * (weights * self._errors[others]).sum(1) / (weights.sum(1) + PRIOR_STRENGTH)
        return stretched(raw, ratio[:, None])


@dataclass(frozen=True)
class Errors:
    """One stage's `misses`, when each was `known`, and the `prior` ones from before the log, which fill the window."""

    misses: pd.DataFrame
    known: np.ndarray
    prior: Misses
    window: int

    def calibrated(
        self, forecast: pd.DataFrame, moments: np.ndarray, bound: float, chances: Sequence[float]
    ) -> np.ndarray:
        """The centre, each bound moved by that quantile of its latest misses, and the chances' quantiles."""
        centre = forecast["taxi_out"].to_numpy()
        low = stretched(forecast["low"], -self._quantiles("low", moments, [bound])[:, 0])
        high = stretched(forecast["high"], self._quantiles("high", moments, [bound])[:, 0])
        columns = [centre, np.minimum(low, centre), np.maximum(high, centre)]
        if len(chances):
            self._require_errors(moments.min())
            columns += list(stretched(centre, self._quantiles("error", moments, chances).T * _width(forecast)))
        return np.column_stack(columns)

    def _quantiles(self, name: str, moments: np.ndarray, chances: Sequence[float]) -> np.ndarray:
        return recent_quantiles(self.misses[name], self.known, moments, chances, self.window, self.prior.get(name, ()))

    def _require_errors(self, moment: float) -> None:
        known = (self.known <= moment).sum()
        if "error" not in self.prior and known < FEWEST_ERRORS:
            raise InputError(
                f"too little history: advice needs {FEWEST_ERRORS} earlier take-offs in the log, and there are {known}"
            )

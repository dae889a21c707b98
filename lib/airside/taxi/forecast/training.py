"""Fit one model that answers at any moment before or after pushback."""

import dataclasses
import logging

import numpy as np
import pandas as pd

from airside.core.as_of import count_between, known_before
from airside.core.clock import MINUTE, local_days, minutes
from airside.core.errors import InputError
from airside.core.fingerprint import Fingerprint
from airside.core.splits import split_days, whole_days
from airside.taxi.data.faults import believable, on_the_dot
from airside.taxi.data.questions import PUSHBACK, STAGES, TIMETABLED, ask, at_pushback, elapsed, replay
from airside.taxi.data.surface import build_surface, require_taxi_times
from airside.taxi.forecast.apron import LONGEST_OVERDUE
from airside.taxi.forecast.features import Scene
from airside.taxi.forecast.fitted import Forecaster, Misses
from airside.taxi.forecast.layout import learn_layout
from airside.taxi.forecast.online import BOUND, misses, window
from airside.taxi.forecast.regressor import FEWEST_EXAMPLES, LONGEST, OPTIONAL, SHIFT, Regressor, Sample, refit, tune
from airside.taxi.forecast.runways import BLANKS, with_likely_runways

MIN_DAYS, MIN_FLIGHTS = 7, 500
OTHER_MOMENTS = 2  # at which each flight is asked about, besides its pushback
MOST_OTHER_EXAMPLES = 120_000  # which bounds the memory for a hub's year
USUAL_LEAD = 45  # minutes before pushback at which the guesses of a runway are tried
OVERDUE_QUESTIONS = 3000  # on which the intervals of overdue flights are tried
MOSTLY_COPIED = 0.9  # the share of off-block times on the dot, above which they are the timetable itself

log = logging.getLogger(__name__)


def fit_forecaster(
    flights: pd.DataFrame,
    stands: pd.DataFrame | None = None,
    weather: pd.DataFrame | None = None,
    until: pd.Timestamp | None = None,
    size: float = 1,
) -> Forecaster:
    """Train on clean tables, seeing nothing from `until` on. No taxi-out time is left out for being long.

    The last fifth of the days sets the number of trees and the intervals' first errors; then all days are
    refitted. A `size` under 1 shrinks the trees and the network, for a rough model.
    """
    require_taxi_times(flights)
    if until is not None:
        flights = known_before(flights, until)
    surface = build_surface(flights, weather)
    flown = _teachers(surface.departures.dropna(subset="taxi_out"))
    scene = Scene(surface, learn_layout(flown, stands))
    late = split_days(flown["block_time"], shares=(0.8, 0.2)).label(flown["block_time"]) != "train"
    questions = _questions(flown)
    remaining = flown["taxi_out"].loc[questions.index].to_numpy() - elapsed(questions)
    sample = Sample(scene.features(questions), remaining, _queue_outcomes(flown, questions))
    held_out = questions.index.isin(flown.index[late])
    tuned = tune(sample[~held_out], sample[held_out], size)
    prior = _first_misses(tuned, scene, flown[late])
    doubts = _runway_doubts(tuned, scene, flown[late]), _overdue_doubts(tuned, scene, flown[late])
    regressor = refit(tuned, sample, size)
    if absent := [name for name in OPTIONAL if not regressor.reads(name)]:
        log.info("taxi: fitted without %s", ", ".join(absent))
    if weather is not None and "weather" in absent:
        log.warning("taxi: the weather file has no report from the training days, or its values never change")
    zone = str(flown["block_time"].dt.tz)
    fingerprint = Fingerprint.of(flown.assign(stand=flown["stand_group"]))
    return Forecaster(zone, float(flown["end"].max()), scene.layout, regressor, prior, fingerprint, *doubts)


def _teachers(flown: pd.DataFrame) -> pd.DataFrame:
    """The departures to learn from: those of whole days, whose off-block times are no copy of the timetable."""
    _check_history(flown)
    if on_the_dot(flown).mean() > MOSTLY_COPIED:
        raise InputError(
            "nearly every block_time equals the scheduled_time, so it is the timetable and not the real off-block "
            "time (AOBT). Taxi-out times cannot be learnt from it"
        )
    start, end = whole_days(flown["block_time"])
    flown = flown[flown["block_time"].between(start, end, inclusive="left")]
    trusted = believable(flown)
    if not trusted.all():
        log.warning("taxi: left out %d departures whose off-block time seems to copy the timetable", (~trusted).sum())
    _check_history(flown[trusted])
    return flown[trusted]


def _check_history(flown: pd.DataFrame) -> None:
    days = local_days(flown["block_time"]).nunique()
    if days < MIN_DAYS or len(flown) < MIN_FLIGHTS:
        raise InputError(
            f"too little history: fitting needs at least {MIN_FLIGHTS} departures with both block_time and "
            f"runway_time, on at least {MIN_DAYS} days, and there are {len(flown)} on {days}"
        )


def _questions(flown: pd.DataFrame) -> pd.DataFrame:
    """Each flight at its pushback, and at other moments whose stages are drawn at random."""
    rng = np.random.default_rng(0)
    tables = [at_pushback(flown)]
    for draw in range(OTHER_MOMENTS):
        asked = flown.sample(min(len(flown), MOST_OTHER_EXAMPLES // OTHER_MOMENTS), random_state=rng)
        places = rng.integers(1, len(STAGES), len(asked))
        tables += [replay(asked[places == place], place, 2 * draw) for place in range(1, len(STAGES))]
    return pd.concat(tables)


def _queue_outcomes(flown: pd.DataFrame, questions: pd.DataFrame) -> np.ndarray:
    """How each question's runway went on to clear, which is less noisy than the one flight's own taxi.

    The columns are the take-offs of the next 10 and 25 minutes, the log of the time until the last five pushbacks
    were half gone, and the log of the median taxi-out time of the seven around it.
    """
    outcomes = np.empty((len(questions), 4))
    runways = flown["runway"].fillna("")
    for runway, flights in flown.groupby(runways):
        chosen = runways[questions.index].to_numpy() == runway
        now = questions["take_offs"].to_numpy()[chosen]
        before = (flights["start"].searchsorted(questions["off_block"][chosen]) - 1).clip(0)
        cleared = flights["end"].rolling(5, min_periods=1).median().to_numpy()[before] - now
        around = flights["taxi_out"].rolling(7, center=True, min_periods=1).median().to_numpy()[before]
        counts = [count_between(flights["end"], now, now + span, closed="right") for span in (10, 25)]
        outcomes[chosen] = np.column_stack([*counts, np.log(SHIFT + cleared.clip(0, LONGEST)), np.log(SHIFT + around)])
    return outcomes


def _first_misses(tuned: Regressor, scene: Scene, held_out: pd.DataFrame) -> dict[int, Misses]:
    """Each stage's errors on the last flights that the regressor has not seen."""
    replays = {place: replay(held_out, place).tail(window(place)) for place in range(len(STAGES))}
    return {
        place: misses(tuned.predict(scene.features(questions)), questions, held_out).round(4).to_dict("list")
        for place, questions in replays.items()
        if len(questions) >= FEWEST_EXAMPLES or place == PUSHBACK
    }


def _runway_doubts(tuned: Regressor, scene: Scene, held_out: pd.DataFrame) -> dict[str, list[float]]:
    """How much further the bounds are missed when a flight's runway has to be guessed.

    Only every fifth flight loses its runway, so that the queues stay much as they were.
    """
    starts = held_out["start"].iloc[::5]
    questions = ask(starts, starts.to_numpy() - USUAL_LEAD)

    departures, known = scene.surface.departures, _bounds_missed(tuned, scene, questions, held_out)
    doubts = {}
    for case, columns in BLANKS.items():
        blanked = departures.assign(**{name: departures[name].drop(starts.index) for name in columns})
        surface = dataclasses.replace(scene.surface, departures=blanked)
        guessed = Scene(with_likely_runways(surface, scene.layout, questions["asked"]), scene.layout)
        doubts[case] = (_bounds_missed(tuned, guessed, questions, held_out) - known).clip(lower=0).round(4).tolist()
    return doubts


def _overdue_doubts(tuned: Regressor, scene: Scene, held_out: pd.DataFrame) -> list[float]:
    """How much further the bounds are missed for overdue flights than for timetabled ones in general.

    A flight is drawn as often as boards would list it as overdue, so the longest delays count most.
    """
    delay = (held_out["start"] - minutes(held_out["scheduled_time"])).clip(upper=LONGEST_OVERDUE / MINUTE)
    delay, rng = delay[delay >= 1], np.random.default_rng(0)
    if len(delay) < FEWEST_EXAMPLES:
        return [0.0, 0.0]
    drawn = delay.sample(OVERDUE_QUESTIONS, replace=True, weights=delay, random_state=rng)
    asked = np.floor(minutes(held_out["scheduled_time"][drawn.index]) + rng.random(len(drawn)) * drawn)
    overdue = ask(asked + 1, asked.to_numpy()).assign(timetabled=True)
    usual = replay(held_out, TIMETABLED).tail(OVERDUE_QUESTIONS)
    further = _bounds_missed(tuned, scene, overdue, held_out) - _bounds_missed(tuned, scene, usual, held_out)
    return further.clip(lower=0).round(4).tolist()


def _bounds_missed(tuned: Regressor, scene: Scene, questions: pd.DataFrame, held_out: pd.DataFrame) -> pd.Series:
    """The log ratios by which `low` and `high` would have to move out to hold for these questions."""
    return misses(tuned.predict(scene.features(questions)), questions, held_out)[["low", "high"]].quantile(BOUND)

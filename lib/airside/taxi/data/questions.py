"""A question names a departure, its off-block time, and how far each kind of event was known when it was asked.

A forecast at pushback, one from a late log, one for a flight that is taxiing and one for a flight on its stand differ
only in those times. A table of questions is indexed by the departures' rows, which may repeat, and has these columns,
in minutes since 1970:

- `off_block`: when the flight left its stand, or is expected to;
- `asked`: when the question was put;
- `off_blocks`, `take_offs`, `landings`, `in_blocks`: the moment up to and at which each kind of event is known.

`timetabled` is true where `off_block` is only the timetable's. The lead is `off_block` less `take_offs`.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from airside.core.clock import minutes

EVENTS = ["off_blocks", "take_offs", "landings", "in_blocks"]
LONGEST_LEAD = 720.0
LONGEST_GAP = 180.0  # minutes without reported take-offs, after which the pushbacks in between say nothing of the queue
TIMETABLE_REACH = 150.0  # minutes ahead, beyond which it no longer matters how firm an off-block time is
_GOLDEN = (5**0.5 - 1) / 2  # its multiples, less their whole part, spread evenly from 0 to 1


@dataclass(frozen=True)
class Stage:
    """Questions of one kind with leads from `first` to `last` minutes. Each stage has its own level and calibration.

    A `blind` question knows nothing of the lead's minutes, and an `informed` one knows their pushbacks.
    """

    kind: Literal["pushback", "taxiing", "informed", "blind", "timetabled"]
    first: float
    last: float


STAGES = [
    Stage("pushback", 0, 0),
    Stage("taxiing", -10, 0),
    Stage("taxiing", -120, -10),
    Stage("informed", 0, 12),
    Stage("informed", 12, 45),
    Stage("informed", 45, LONGEST_GAP),
    Stage("blind", 0, 12),
    Stage("blind", 12, 45),
    Stage("blind", 45, LONGEST_LEAD),
    Stage("timetabled", -90, TIMETABLE_REACH),
]
PUSHBACK = 0  # a stage is named by its place in that list, which model folders rely on
TIMETABLED = [stage.kind for stage in STAGES].index("timetabled")


def ask(off_block: pd.Series, asked: np.ndarray | float, **known: np.ndarray | float) -> pd.DataFrame:
    """Questions about the flights in the index of `off_block`. Events are known as far as `known` says, or `asked`."""
    table = pd.DataFrame({"off_block": off_block, "asked": asked, "timetabled": False})
    table = table.assign(**{name: np.minimum(known.get(name, np.inf), table["asked"]) for name in EVENTS})
    # A take-off is only of use once its off-block time is known, and an in-block time once its landing is.
    table["take_offs"] = np.minimum(table["take_offs"], table["off_blocks"])
    table["in_blocks"] = np.minimum(table["in_blocks"], table["landings"])
    return with_pushbacks_until(table, table["off_blocks"])


def with_pushbacks_until(questions: pd.DataFrame, moments: pd.Series) -> pd.DataFrame:
    """The questions with the other flights' pushbacks known until these moments, wherever that is of any use."""
    gap = moments - questions["take_offs"]
    return questions.assign(off_blocks=moments.where(gap <= LONGEST_GAP, questions["take_offs"]))


def at_pushback(departures: pd.DataFrame) -> pd.DataFrame:
    """A question for each departure as it leaves its stand, on a log that is up to date."""
    return ask(departures["start"], departures["start"].to_numpy())


def elapsed(questions: pd.DataFrame) -> np.ndarray:
    """The minutes that each flight is known to have taxied so far."""
    return (questions["take_offs"] - questions["off_block"]).clip(lower=0).to_numpy()


def stages(questions: pd.DataFrame) -> np.ndarray:
    """Each question's place in `STAGES`."""
    lead = (questions["off_block"] - questions["take_offs"]).to_numpy()
    timetabled = questions["timetabled"].to_numpy() & (lead <= TIMETABLE_REACH)
    unseen = (questions["off_block"] - questions["off_blocks"]).to_numpy()
    kinds = np.select(
        [timetabled, lead < 0, lead == 0, unseen <= lead / 2],
        ["timetabled", "taxiing", "pushback", "informed"],
        "blind",
    )
    places = np.zeros(len(questions), int)
    for place, stage in enumerate(STAGES):
        first_of_its_kind = place == 0 or STAGES[place - 1].kind != stage.kind
        beyond_the_one_before = np.abs(lead) > min(abs(stage.first), abs(stage.last))
        places[(kinds == stage.kind) & (first_of_its_kind | beyond_the_one_before)] = place
    return places


def spread_evenly(departures: pd.DataFrame, draw: int) -> np.ndarray:
    """A number from 0 to 1 for each flown departure, which is the same in any log that holds the flight."""
    seconds = (departures["start"] * 60 + departures["end"]).to_numpy()
    return (seconds * (_GOLDEN + draw * 2**0.5)) % 1


def replay(flown: pd.DataFrame, place: int, draw: int = 0) -> pd.DataFrame:
    """Questions that could have been asked at one stage about departures that have since taken off.

    Leads are spread over the stage's range, the short ones more densely. A flight that had already taken off at its
    drawn moment gets no question, nor does a timetabled one that had already left its stand.
    """
    stage, start = STAGES[place], flown["start"]
    share = spread_evenly(flown, draw)
    if stage.kind == "pushback":
        return at_pushback(flown)
    if stage.kind == "timetabled":
        due = pd.Series(minutes(flown["scheduled_time"]), flown.index).fillna(start)
        asked = (due - stage.first - share * (stage.last - stage.first)).round()
        questions = ask(np.maximum(due, asked + 1), asked.to_numpy()).assign(timetabled=True)
        return questions[asked < start]
    nearest, farthest = sorted([abs(stage.first), abs(stage.last)])
    offset = np.floor(nearest + (farthest - nearest) * share**2) + 1
    if stage.kind == "taxiing":
        return ask(start, start.to_numpy() + offset)[start + offset < flown["end"]]
    earlier = start.to_numpy() - offset
    if stage.kind == "blind":
        return ask(start, earlier)
    # Pushbacks are known beyond take-offs when only take-offs are late, and when the flights to come have firm plans.
    only_take_offs_late = spread_evenly(flown, draw + 1) < 0.5
    questions = ask(start, np.where(only_take_offs_late, start, earlier), take_offs=earlier)
    return with_pushbacks_until(questions, start)

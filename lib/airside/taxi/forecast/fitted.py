"""What `fit` learns, and a model folder holds."""

from dataclasses import dataclass

import pandas as pd

from airside.core.fingerprint import Fingerprint
from airside.taxi.forecast.features import Scene
from airside.taxi.forecast.layout import Layout
from airside.taxi.forecast.regressor import Regressor

Misses = dict[str, list[float]]


@dataclass(frozen=True)
class Forecaster:
    """`trained_to` is the last take-off seen in training, in minutes. `misses` start each stage's calibration.

    `runway_doubts` are the log ratios by which `low` and `high` must move out, for each case of a guessed runway.
    `overdue_doubts` are the same for a flight that is still on its stand after its time.
    """

    timezone: str
    trained_to: float
    layout: Layout
    regressor: Regressor
    misses: dict[int, Misses]
    fingerprint: Fingerprint
    runway_doubts: dict[str, list[float]]
    overdue_doubts: list[float]

    @property
    def knows_only_pushback(self) -> bool:
        """Whether it was trained at pushback alone, as every model of format 1 was."""
        return len(self.regressor.levels) == 1

    def features(self, scene: Scene, questions: pd.DataFrame) -> pd.DataFrame:
        """What the regressor reads for each question.

        A model that knows only pushback answers as if the flight had left when take-offs were last known.
        """
        if self.knows_only_pushback:
            questions = questions.assign(
                off_block=questions["take_offs"], off_blocks=questions["take_offs"], timetabled=False
            )
        return scene.features(questions)

    def predict(self, scene: Scene, questions: pd.DataFrame) -> pd.DataFrame:
        """The regressor's uncalibrated minutes still to come."""
        return self.regressor.predict(self.features(scene, questions))

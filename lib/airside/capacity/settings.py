"""The `[capacity]` section of a study, the two training recipes, and what each effort spends on them."""

from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, field_validator

SEEDS = {"quick": 2, "full": 2, "paper": 3}


class Training(BaseModel):
    """A network's size and its optimisation. The defaults are the paper's Table 2 and Algorithm 2."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    width: int = Field(default=128, gt=0, multiple_of=4)  # four heads; the feed-forward layer is twice as wide
    gcn_width: PositiveInt | None = None  # None: the same as `width`
    dropout: float = Field(default=0.1, ge=0, lt=1)
    loss: Literal["mae", "poisson"] = "mae"
    target: Literal["stand", "airport"] = "stand"  # each node's movements, or the sum over the nodes
    optimiser: Literal["AdamW", "Adam"] = "AdamW"
    learning_rate: PositiveFloat = 3e-4
    weight_decay: float = Field(default=1e-4, ge=0)
    schedule: Literal["plateau", "warm_restarts", "one_cycle"] = "plateau"
    epochs: PositiveInt = 100
    patience: PositiveInt = 12
    steps: PositiveInt | None = None  # per epoch; None: as many as one pass over the windows takes
    batch: PositiveInt = 32  # windows
    run_length: PositiveInt = 1  # windows are drawn in runs of consecutive ones, which share their slices
    nodes: PositiveInt | None = None  # drawn per window; None: all of them
    whole_windows: bool = False  # spend the same number of (window, node) pairs on all nodes of fewer windows
    validation_windows: PositiveInt | None = None  # evenly spaced; None: all of them

    def but(self, **changes: Any) -> Training:
        """A copy with some settings changed."""
        return Training(**self.model_dump() | changes)


TABLE_2 = Training()
SECTION_3_1 = Training(
    gcn_width=64,
    dropout=0.25,
    optimiser="Adam",
    learning_rate=5e-4,
    weight_decay=0,
    schedule="warm_restarts",
    epochs=20,
    patience=5,
)
_SMALL = Training(width=16, dropout=0, loss="poisson", learning_rate=3e-3, weight_decay=0.05, schedule="one_cycle")
RECIPES = {
    "published": {
        "quick": TABLE_2.but(epochs=3, steps=10, run_length=16, nodes=4, validation_windows=8),
        "full": TABLE_2.but(epochs=6, steps=50, run_length=16, nodes=8, validation_windows=48),
        "paper": TABLE_2,
    },
    "default": {
        "quick": _SMALL.but(epochs=2, steps=90, batch=16, run_length=4, nodes=12, validation_windows=48),
        "full": _SMALL.but(epochs=3, steps=200, run_length=4, nodes=16, validation_windows=240),
        "paper": TABLE_2.but(loss="poisson"),
    },
}
_FLIGHTS = _SMALL.but(batch=1024, width=128, learning_rate=4e-3, epochs=6, steps=1000)
FLIGHT_MODEL = {"quick": _FLIGHTS.but(width=64, epochs=2, steps=300), "full": _FLIGHTS, "paper": _FLIGHTS}
FLIGHT_MODEL_SEEDS = {"quick": 1, "full": 2, "paper": 2}
_DAY_AHEAD = _FLIGHTS.but(width=48, batch=512, epochs=3, steps=500)
DAY_AHEAD = {"quick": _DAY_AHEAD.but(epochs=2, steps=150), "full": _DAY_AHEAD, "paper": _DAY_AHEAD}


class Settings(BaseModel):
    """Every key is optional; docs/capacity.md describes them."""

    model_config = ConfigDict(extra="forbid")

    train_end: date | None = None
    validation_end: date | None = None
    neighbours: int = Field(default=4, ge=0)  # k in Eq 22
    max_distance_m: float = Field(default=120, ge=0)  # d_max in Eq 22
    top_features: PositiveInt = 6  # K of Algorithm 1, per target
    seed: int = Field(default=2023, ge=0, lt=2**31)  # the first of Algorithm 2's consecutive seeds
    second_airport: Literal["simulated", "JFK"] = "simulated"
    published: dict[str, Any] = {}  # changes to that recipe's `Training` in the notebooks' comparisons
    default: dict[str, Any] = {}

    @field_validator("published", "default")
    @classmethod
    def _valid_training(cls, changes: dict[str, Any]) -> dict[str, Any]:
        Training(**changes)
        return changes

    def seeds(self, effort: str) -> range:
        """The seeds that each network is trained with."""
        return range(self.seed, self.seed + SEEDS[effort])

    def training(self, recipe: str, effort: str) -> Training:
        """How the `published` or `default` recipe trains at an effort, with this study's changes."""
        return RECIPES[recipe][effort].but(**getattr(self, recipe))

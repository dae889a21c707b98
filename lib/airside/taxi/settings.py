"""The `[taxi]` section of a study, and what each effort spends."""

from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """docs/taxi.md describes each key."""

    model_config = ConfigDict(extra="forbid")

    train_end: date | None = None
    validation_end: date | None = None
    runway_zones: dict[str, str] = {}
    domestic_airlines: list[str] = []
    min_flights: int = Field(default=30, ge=5)
    major_hub: bool = False
    long_search: bool = False
    seed: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class Budget:
    """Searches are counted in evaluations of the fitness. `svr_rows` caps SVR's quadratic training."""

    population: int
    evaluations: int
    pairing_evaluations: int
    contest_evaluations: int
    contest_seeds: int
    svr_rows: int


BUDGETS = {
    "quick": Budget(8, 48, 16, 24, 3, 1_000),
    "full": Budget(20, 300, 60, 60, 5, 8_000),
    "paper": Budget(50, 7_050, 7_050, 705, 5, 30_000),  # 50 members x 100 sweeps cost 7,050 on average
}

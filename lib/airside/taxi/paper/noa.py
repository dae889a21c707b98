"""The nutcracker optimisation algorithm (Eqs 2 to 11), minimising on the box [-1, 1] in each dimension.

The paper leaves out the reference points and constants, which follow Abdel-Basset et al., Knowledge-Based Systems
262 (2023). docs/papers/taxi.md lists where the moves depart from the printed equations, and notebook 09 draws them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Fitness = Callable[[np.ndarray], np.ndarray]  # (point, dimension) -> (point,)
LOW, HIGH = -1.0, 1.0
LEVY_SIGMA = 0.696575  # Mantegna's, for an index of 1.5


@dataclass(frozen=True)
class Sweep:
    """The population as a sweep begins. `progress` is the share of the budget spent; `shrink` is Eq 4's l."""

    members: np.ndarray
    best: np.ndarray
    progress: float
    shrink: float
    alpha: float
    rng: np.random.Generator

    def anyone(self) -> np.ndarray:
        """A random member."""
        return self.members[self.rng.integers(len(self.members))]

    def difference(self) -> np.ndarray:
        """The step between two random members."""
        return self.anyone() - self.anyone()

    def mix(self, member: np.ndarray, moved: np.ndarray) -> np.ndarray:
        """Each coordinate from one or the other, with equal chance."""
        return np.where(self.rng.random(len(member)) < 0.5, moved, member)

    def levy(self, size: int | None = None) -> np.ndarray:
        """Heavy-tailed steps."""
        steps = 0.05 * self.rng.normal(0, LEVY_SIGMA, size) / np.abs(self.rng.normal(size=size)) ** (2 / 3)
        return np.asarray(steps)


def noa(fitness: Fitness, first: np.ndarray, population: int, budget: int, seed: int = 0) -> tuple[np.ndarray, float]:
    """The best point and its value after exactly `budget` evaluations. One member starts at `first`."""
    rng = np.random.default_rng(seed)
    members = np.vstack([first, rng.uniform(LOW, HIGH, (min(population, budget) - 1, len(first)))])
    values, spent = np.array(fitness(members), float), len(members)
    while spent < budget:
        sweep = _begin_sweep(members, values, spent, budget, rng)
        strategy = forage_or_store if rng.random() < 0.5 else search_or_recover
        moves = [(owner, point) for owner, member in enumerate(members) for point in strategy(sweep, member)]
        owners, points = zip(*moves[: budget - spent], strict=True)
        inside = _bounded(np.array(points), rng)
        for owner, point, value in zip(owners, inside, fitness(inside), strict=True):
            if value < values[owner]:  # Eqs 8 to 11: a member only ever moves to a better place
                members[owner], values[owner] = point, value
        spent += len(inside)
    return members[values.argmin()], float(values.min())


def _begin_sweep(members: np.ndarray, values: np.ndarray, spent: int, budget: int, rng: np.random.Generator) -> Sweep:
    progress = spent / budget
    alpha = progress ** (2 / spent) if rng.random() < 0.5 else (1 - progress) ** (2 * progress)
    return Sweep(members, members[values.argmin()], progress, rng.random() * (1 - progress), alpha, rng)


def forage_or_store(sweep: Sweep, member: np.ndarray) -> list[np.ndarray]:
    """The first strategy, which turns from foraging to storing as the budget runs out."""
    return [_forage(sweep, member) if sweep.rng.random() < 1 - sweep.progress else _store(sweep, member)]


def _forage(sweep: Sweep, member: np.ndarray) -> np.ndarray:
    """Eqs 2 and 3."""
    rng, size = sweep.rng, len(member)
    mu = rng.choice([rng.random(), rng.normal(), float(sweep.levy())], p=[0.5, 0.25, 0.25])
    jump = rng.random() ** 2 * HIGH - LOW
    if sweep.progress < 0.5:
        return sweep.mix(member, sweep.members.mean(axis=0) + sweep.levy(size) * sweep.difference() + mu * jump)
    return sweep.mix(member, sweep.anyone() + mu * sweep.difference() + mu * (rng.random(size) < 0.05) * jump)


def _store(sweep: Sweep, member: np.ndarray) -> np.ndarray:
    """Eq 4."""
    choice, mu, r = sweep.rng.random(3)
    if choice < 0.5:
        return member + mu * np.abs(sweep.levy(len(member))) * (sweep.best - member) + r * sweep.difference()
    if choice < 0.75:
        return sweep.mix(member, sweep.best + mu * sweep.difference())
    return sweep.shrink * sweep.best


def search_or_recover(sweep: Sweep, member: np.ndarray) -> list[np.ndarray]:
    """The second strategy: Eqs 5 to 7 one time in five, and otherwise both reference points (Eqs 8 to 10)."""
    rng, size = sweep.rng, len(member)
    reach = sweep.alpha * np.cos(rng.uniform(0, np.pi))
    references = [
        member + reach * sweep.difference(),
        member + reach * rng.uniform(LOW, HIGH, size) * (rng.random(size) < 0.2),
    ]
    if rng.random() >= 0.2:
        return references
    towards = rng.random(size) * (sweep.best - member) + rng.random(size) * (
        references[rng.integers(2)] - sweep.anyone()
    )
    return [sweep.mix(member, member + towards)]


def _bounded(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Coordinates outside the box are redrawn or clipped, by a fair coin for each point."""
    redraw = ((points < LOW) | (points > HIGH)) & (rng.random((len(points), 1)) < 0.5)
    return np.where(redraw, rng.uniform(LOW, HIGH, points.shape), points.clip(LOW, HIGH))

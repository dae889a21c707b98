"""What happens to the plan. Every delay is a wait: for a runway, a route, a corridor, a lane or a late aircraft."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from airside.sources.simulator.layout import RUNWAYS, unimpeded_minutes
from airside.sources.simulator.timetable import ROUTES
from airside.sources.simulator.weather import drift

# Minutes for which one aircraft holds each resource, in good weather.
WAKE = {"C": 2.1, "D": 2.4, "E": 2.8, "F": 3.4}
RUNWAY_CROSSING, CORRIDOR_HEADWAY, RESTRICTED_SPACING, LANE, TURNAROUND = 0.6, 2.0, 9.0, 7.0, 45.0
NEIGHBOUR_METRES = 100


def serve(ready: np.ndarray, server: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """When each aircraft gets its server, first come first served, given the minutes for which each one holds it."""
    start, free = ready.copy(), dict.fromkeys(server.tolist(), -np.inf)
    for index in np.argsort(ready, kind="stable").tolist():
        start[index] = max(ready[index], free[server[index]])
        free[server[index]] = start[index] + holds[index]
    return start


def push_back(ready: np.ndarray, position: np.ndarray, stands: pd.DataFrame, blocks: np.ndarray) -> np.ndarray:
    """Off-block times, when each pushback keeps its neighbours on their stands for `blocks` minutes."""
    distance = cdist(stands[["x", "y"]], stands[["x", "y"]])
    neighbours = (distance > 0) & (distance <= NEIGHBOUR_METRES)
    start, free = ready.copy(), np.full(len(stands), -np.inf)
    for index in np.argsort(ready, kind="stable").tolist():
        start[index] = max(ready[index], free[position[index]])
        np.maximum(free, start[index] + blocks[index], out=free, where=neighbours[position[index]])
    return start


def fly(
    visits: pd.DataFrame, stands: pd.DataFrame, weather: pd.DataFrame, coupling: float, rng: np.random.Generator
) -> pd.DataFrame:
    """The flights table, with times in minutes: each visit's arrival, then each visit's departure."""
    arrivals = _arrivals(visits, stands, weather, rng)
    departures = _departures(visits, arrivals, stands, weather, coupling, rng)
    common = visits[["airline", "stand", "stand_group", "other_airport", "aircraft_class"]]
    both = [
        common.join(moves).assign(direction=direction, flight=visits.airline + (visits.number + odd).astype(str))
        for odd, (direction, moves) in enumerate({"arrival": arrivals, "departure": departures}.items())
    ]
    flights = pd.concat(both, ignore_index=True).drop(columns="side")
    flights["cancelled"] = np.tile(rng.random(len(visits)) < 0.005, 2)
    flights.loc[flights.cancelled, ["runway_time", "block_time"]] = np.nan
    return flights


def _half_hour(minutes: np.ndarray, weather: pd.DataFrame) -> np.ndarray:
    return (minutes // 30).astype(int).clip(0, len(weather) - 1)


def _surface(
    visits: pd.DataFrame, stands: pd.DataFrame, direction: str, north: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each flight's side of the field, runway and free-flowing taxi time. Most use the side that their route is on."""
    by_route = np.where(visits.route < ROUTES // 2, "east", "west")
    side = np.where(rng.random(len(visits)) < 0.6, by_route, visits.zone)
    runway = np.array([RUNWAYS[direction, zone, flow][0] for zone, flow in zip(side, north.tolist(), strict=True)])
    minutes = unimpeded_minutes(stands).stack().loc[list(zip(visits.stand_group, runway, strict=True))]
    return side, runway, minutes.to_numpy()


def _arrivals(
    visits: pd.DataFrame, stands: pd.DataFrame, weather: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    count, due = len(visits), visits.arrive.to_numpy()
    now = _half_hour(due, weather)
    side, runway, taxi = _surface(visits, stands, "arrival", weather.north.to_numpy()[now], rng)
    network = 6 * np.exp(0.8 * drift(len(weather), 24, rng))  # mean delay at the other airports
    near = due - taxi + visits.habit.to_numpy() + rng.normal(0, 6, count) + rng.exponential(network[now])
    spacing = visits.aircraft_class.map(WAKE).to_numpy() * weather.slowdown.to_numpy()[_half_hour(near, weather)]
    landed = serve(near, side, spacing)
    planned = near + rng.normal(2, 3, count)
    return pd.DataFrame(
        {
            "scheduled_time": due,
            "runway_time": landed,
            "block_time": landed + taxi * rng.uniform(0.9, 1.2, count),
            "planned_runway_time": planned,
            "planned_block_time": planned + taxi,
            "runway": runway,
            "side": side,
            "restricted": False,
        }
    )


def _departures(
    visits: pd.DataFrame,
    arrivals: pd.DataFrame,
    stands: pd.DataFrame,
    weather: pd.DataFrame,
    coupling: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    count, due, route = len(visits), visits.leave.to_numpy(), visits.route.to_numpy()
    ready = np.maximum(due - 4 + rng.gamma(2, 3, count), arrivals.block_time.to_numpy() + TURNAROUND)
    stuck = rng.exponential(40, count) * (rng.random(count) < 0.08)  # a failed tug closes the lane
    off_block = push_back(ready, visits.position.to_numpy(), stands, coupling * (LANE + stuck))
    now = _half_hour(off_block, weather)
    side, runway, taxi = _surface(visits, stands, "departure", weather.north.to_numpy()[now], rng)
    restricted = np.array([drift(len(weather), 8, rng) > 1.3 for _ in range(ROUTES)])[route, now]

    moving = taxi * rng.normal(1, 0.06, count)
    halfway = _through_corridors(off_block + 0.6 * moving, side, visits.zone.to_numpy(), arrivals)
    released = serve(halfway + 0.4 * moving, route, RESTRICTED_SPACING * restricted)
    spacing = visits.aircraft_class.map(WAKE).to_numpy() * weather.slowdown.to_numpy()[_half_hour(released, weather)]
    # Arrivals land on the outer runways, so each one crosses the departure runway on its side.
    airborne = serve(
        np.r_[released, arrivals.runway_time + 1],
        np.r_[side, arrivals.side],
        np.r_[spacing, np.full(count, RUNWAY_CROSSING)],
    )[:count]
    planned = off_block + rng.normal(0, 3, count)
    return pd.DataFrame(
        {
            "scheduled_time": due,
            "runway_time": airborne,
            "block_time": off_block,
            "planned_runway_time": serve(planned + taxi + 10 * restricted, side, np.full(count, 3.0)),
            "planned_block_time": planned,
            "runway": runway,
            "side": side,
            "route": [f"R{index + 1}" for index in route],
            "restricted": restricted,
        }
    )


def _through_corridors(reach: np.ndarray, side: np.ndarray, zone: np.ndarray, arrivals: pd.DataFrame) -> np.ndarray:
    """When departures enter a corridor. It is one-way, and shared with the arrivals that head for the same zone."""
    crosses = np.r_[side != zone, arrivals.side.to_numpy() != zone]
    times = np.r_[reach, (arrivals.runway_time + arrivals.block_time) / 2]
    times[crosses] = serve(times[crosses], np.r_[side, zone][crosses], np.full(crosses.sum(), CORRIDOR_HEADWAY))
    return times[: len(reach)]

"""What the networks see: one slice a bin, holding only what was known at its start. Windows are views of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from airside.capacity.data import bins, graph
from airside.capacity.data.airport import Airport
from airside.capacity.data.timetable import EARLIEST, REACH, pending
from airside.capacity.data.weather import variable_of
from airside.core.clock import minutes

SHARED_SCALE = 0.25  # at full scale the many shared inputs drown a node's own few, and a narrow network learns nothing


@dataclass(frozen=True)
class Panel:
    """The inputs and targets of a network. Each input column is labelled with its group, for attribution."""

    own: np.ndarray  # (bin, node, feature): counts, led by the 12 expected ones where there are any
    shared: np.ndarray  # (bin, feature): the same at every node
    own_groups: tuple[str, ...]
    shared_groups: tuple[str, ...]
    slots: np.ndarray  # (bin,): half hour of the week
    counts: np.ndarray  # (bin, node, direction)
    graphs: dict[str, np.ndarray]  # edge lists by name; all networks but DMCSTN use only "distance"

    def with_edges(self, edges: np.ndarray) -> Panel:
        """The same panel on another graph."""
        return replace(self, graphs=self.graphs | {"distance": edges})


def stand_graphs(airport: Airport, train: np.ndarray, neighbours: int, max_distance_m: float) -> dict[str, np.ndarray]:
    """Eq 22's graph, and the two more that DMCSTN mixes with it."""
    return {
        "distance": graph.stand_edges(airport.nodes.xy, neighbours, max_distance_m),
        "pier": graph.pier_edges(airport.nodes.groups),
        "correlation": graph.correlation_edges(airport.counts[train]),
    }


def published_panel(airport: Airport, weather: pd.DataFrame, graphs: dict[str, np.ndarray]) -> Panel:
    """The paper's inputs: the selected weather, the same at every stand. Without weather, one constant."""
    shared = weather if len(weather.columns) else pd.DataFrame({"constant": np.ones(len(weather))})
    own = np.zeros((*airport.counts.shape[:2], 0), dtype=np.float32)
    groups = tuple(map(variable_of, shared.columns))
    return Panel(own, shared.to_numpy(np.float32), (), groups, bins.week_slots(airport.times), airport.counts, graphs)


def repaired_panel(
    airport: Airport, expected: np.ndarray, weather: pd.DataFrame, graphs: dict[str, np.ndarray]
) -> Panel:
    """The weather, with each node's expected, recent and overdue flights, the airport's, and the clock."""
    own = {name: feature(airport, expected) for name, feature in OWN.items()}
    shared = {name: np.log1p(values.sum(axis=1)) - 1.5 for name, values in own.items()}
    shared |= {name: feature(airport, expected) for name, feature in SHARED.items()}
    return Panel(
        own=np.concatenate(list(own.values()), axis=2, dtype=np.float32),
        shared=np.concatenate([*shared.values(), weather.to_numpy(float)], axis=1, dtype=np.float32) * SHARED_SCALE,
        own_groups=_labels(own),
        shared_groups=(*_labels(shared), *map(variable_of, weather.columns)),
        slots=bins.week_slots(airport.times),
        counts=airport.counts,
        graphs=graphs,
    )


def _labels(groups: dict[str, np.ndarray]) -> tuple[str, ...]:
    return tuple(name for name, values in groups.items() for _ in range(values.shape[-1]))


def overdue_flights(airport: Airport, expected: np.ndarray) -> np.ndarray:
    """Flights up to three hours past their time that have not used the runway, (bin, node, direction)."""
    return _per_node(airport, *pending(airport.log.table, minutes(airport.times), behind=REACH, ahead=0))


def taxiing_flights(airport: Airport, expected: np.ndarray) -> np.ndarray:
    """Departures that have left their stand and not taken off, (bin, node, 1). Zero without block times."""
    now = minutes(airport.times)
    moment, flight = pending(airport.log.table, now, ahead=EARLIEST)
    left = airport.log.block[flight] < now[moment]
    return _per_node(airport, moment[left], flight[left])[..., 1:]


def _per_node(airport: Airport, moment: np.ndarray, flight: np.ndarray) -> np.ndarray:
    counted, node = np.zeros_like(airport.counts), airport.log.table["node"].to_numpy(int)
    np.add.at(counted, (moment, node[flight], airport.log.departs[flight].astype(int)), 1)
    return counted


def recent_delay(airport: Airport, expected: np.ndarray) -> np.ndarray:
    """How much later than usual the last arrivals and departures were, in tens of minutes: (bin, 6)."""
    now = minutes(airport.times)
    means = [airport.log.airport.at(np.full(len(now), direction), now)[:3] for direction in (0, 1)]
    return np.nan_to_num(np.vstack(means).T) / 10


Feature = Callable[[Airport, np.ndarray], np.ndarray]
# Adding an input: one function of the airport and its expected movements, and one line here.
OWN: dict[str, Feature] = {
    "awaited flights": lambda airport, expected: expected.reshape(*expected.shape[:2], -1),
    "recent movements": lambda airport, expected: bins.lagged(airport.counts),
    "overdue flights": overdue_flights,
    "taxiing flights": taxiing_flights,
}
SHARED: dict[str, Feature] = {
    "recent delay": recent_delay,
    "clock": lambda airport, expected: np.column_stack(list(bins.clock_features(airport.times).values())),
}

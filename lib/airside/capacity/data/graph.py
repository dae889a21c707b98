"""The nodes that movements are counted at, and the physical graph between them (Eqs 22 and 23)."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.tables import has

log = logging.getLogger(__name__)
OTHER = "(other)"
MOST_NODES = 500  # without a stands table, rarer labels share the last node


@dataclass(frozen=True)
class Nodes:
    """Named nodes, and a last one for every other flight so that totals stay true."""

    column: str  # the flights' column that names a node: stand or airline
    names: list[str]
    xy: np.ndarray  # (node, 2) in metres, NaN where unknown
    groups: list[str]  # the pier, or empty

    def locate(self, flights: pd.DataFrame) -> np.ndarray:
        """Each flight's node."""
        codes, labels = pd.factorize(flights[self.column], use_na_sentinel=False)
        found = pd.Index(self.names[:-1], dtype="str").get_indexer(labels)[codes]
        return np.where(found < 0, len(self.names) - 1, found)


def choose_nodes(flights: pd.DataFrame, stands: pd.DataFrame | None) -> Nodes:
    """The stands table's stands; without it the stands that these flights use; without stands, their airlines."""
    column = "stand" if has(flights, "stand") else "airline"
    if stands is None or not flights["stand"].isin(stands["stand"]).any():
        names = flights[column].value_counts().sort_index().nlargest(MOST_NODES).index.sort_values()
        stands = pd.DataFrame({"stand": names, "x": np.nan, "y": np.nan, "stand_group": ""})
    if not has(flights, column):
        log.info("The flights have neither stands nor airlines, so the airport is one node.")
    elif column == "airline":
        log.info("The flights have no stands, so the nodes are airlines.")
    elif not has(stands, "x"):
        log.info("The stands have no coordinates, so the graph has no edges.")
    xy = np.vstack([stands[["x", "y"]].to_numpy(float), [np.nan, np.nan]])
    return Nodes(column, [*stands["stand"], OTHER], xy, [*stands["stand_group"].fillna(""), ""])


def stand_edges(xy: np.ndarray, neighbours: int = 4, max_distance_m: float = 120) -> np.ndarray:
    """Eq 22 as (edge, 2), each pair once: i and j are within reach, and one is among the other's nearest."""
    placed = np.flatnonzero(np.isfinite(xy).all(axis=1))
    if len(placed) < 2 or neighbours == 0:
        return np.empty((0, 2), dtype=np.int64)
    distance, nearest = KDTree(xy[placed]).query(xy[placed], k=min(neighbours + 1, len(placed)))
    others = nearest != np.arange(len(placed))[:, None]
    source, rank = np.nonzero(others & (others.cumsum(axis=1) <= neighbours) & (distance <= max_distance_m))
    return undirected(placed[source], placed[nearest[source, rank]])


def undirected(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Links as (edge, 2), each pair once, without loops."""
    return np.unique(np.sort(np.column_stack([source, target])[source != target], axis=1), axis=0).astype(np.int64)


def pier_edges(groups: list[str]) -> np.ndarray:
    """Links between all stands of one group."""
    members = pd.DataFrame({"group": groups}).reset_index().query("group != ''")
    pairs = members.merge(members, on="group")
    return undirected(pairs["index_x"].to_numpy(), pairs["index_y"].to_numpy())


def correlation_edges(counts: np.ndarray, neighbours: int = 4) -> np.ndarray:
    """Links from each node to those whose movements (bin, node, direction) correlate best with its own."""
    busy = np.flatnonzero(counts.sum(axis=2).std(axis=0) > 0)
    correlation = np.atleast_2d(np.corrcoef(counts.sum(axis=2)[:, busy].T))
    closest = np.argsort(-correlation.round(6), axis=1, kind="stable")[:, : neighbours + 1]
    return undirected(np.repeat(busy, closest.shape[1]), busy[closest.ravel()])


def shuffled(edges: np.ndarray, nodes: int, seed: int = 0) -> np.ndarray:
    """The same graph on randomly renamed nodes: the degrees stay, the geography goes."""
    return np.random.default_rng(seed).permutation(nodes - 1)[edges]

"""The interface that all networks share. Axes are always (slice, node, feature) or (pair, step, feature)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from airside.capacity.data.bins import HORIZONS
from airside.capacity.data.panel import Panel
from airside.capacity.settings import Training

OUTPUTS = HORIZONS * 2
LAST_LAYER = "decoder.2."  # scaling its weights scales the correction


@dataclass(frozen=True)
class PanelShape:
    """What a network must know of its panel before it sees any data."""

    nodes: int
    own_groups: tuple[str, ...]
    shared_groups: tuple[str, ...]
    graphs: dict[str, np.ndarray]

    @classmethod
    def of(cls, panel: Panel) -> PanelShape:
        """The layout of a panel."""
        return cls(panel.counts.shape[1], panel.own_groups, panel.shared_groups, panel.graphs)

    @property
    def features(self) -> int:
        """Inputs per node and slice."""
        return len(self.own_groups) + len(self.shared_groups)


@dataclass(frozen=True)
class Slices:
    """Inputs at some moments: `own` (slice, node, feature), `shared` (slice, feature) and `slots` (slice,)."""

    own: Tensor
    shared: Tensor
    slots: Tensor

    @classmethod
    def from_counts(cls, own: Tensor, shared: Tensor, slots: Tensor) -> Slices:
        """Slices from a panel's rows: each node's counts are put on a log scale, which needs no fitting."""
        return cls(torch.log1p(own) * 3, shared, slots)

    def times(self, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        """A linear map of all the features, the shared ones multiplied once a slice instead of once a node."""
        own, shared = weight.split([self.own.shape[2], self.shared.shape[1]], dim=1)
        return functional.linear(self.own, own) + functional.linear(self.shared, shared, bias)[:, None]

    def joined(self) -> Tensor:
        """All the features, (slice, node, feature)."""
        return torch.cat([self.own, self.shared[:, None].expand(-1, self.own.shape[1], -1)], dim=2)


class Network(nn.Module):
    """A forecast in two stages: `encode` each slice once, then `summarise` each (window, node) pair's 24 tokens.

    A network that mixes nodes in its second stage sets `needs_whole_windows`. It then gets all the nodes of one
    window after another. So does any network whose target is the airport's rate, since its nodes are added up.

    A GPU trains a `replayable` network several times faster. No shape in it may depend on a tensor's values, as it does
    under a mask or in a stock `GCNConv`, and it may not read a value with `item` or `if`.
    """

    needs_whole_windows = False
    replayable = False

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__()
        self.layout, self.settings = layout, training
        self.decoder = nn.Sequential(
            nn.Linear(training.width, training.width), nn.ReLU(), nn.Linear(training.width, OUTPUTS)
        )
        self.pools = training.target == "airport"
        self.needs_whole_windows |= self.pools
        self.corrects_timetable = training.loss == "poisson" and bool(layout.own_groups)
        if self.corrects_timetable:  # start from the expected timetable itself
            for parameter in self.decoder[-1].parameters():
                nn.init.zeros_(parameter)

    def encode(self, slices: Slices) -> Tensor:
        """One token per slice and node: (slice, node, any width)."""
        raise NotImplementedError

    def summarise(self, tokens: Tensor, rows: Tensor) -> Tensor:
        """(pair, width) from tokens (token, any width) and each pair's rows among them, (pair, step)."""
        raise NotImplementedError

    def forward(self, tokens: Tensor, rows: Tensor, expected: Tensor) -> Tensor:
        """Movements as (pair, 12), horizon by horizon, arrivals first: Algorithm 2, lines 15 to 17."""
        output = self.decoder(self.summarise(tokens, rows)).float()
        if self.corrects_timetable:
            return expected * torch.exp(3 * torch.tanh(output / 3))
        return functional.softplus(output - 2) if self.settings.loss == "poisson" else output


def gather(tokens: Tensor, rows: Tensor) -> Tensor:
    """Each pair's sequence, (pair, step, width)."""
    return tokens.index_select(0, rows.flatten()).unflatten(0, tuple(rows.shape))

"""STID: a linear map of each node's window, learned node, time-of-day and weekday vectors, then residual MLPs."""

import torch
from torch import Tensor, nn

from airside.capacity.data.bins import BINS_PER_DAY, LOOK_BACK
from airside.capacity.paper.networks.base import Network, PanelShape, Slices, gather
from airside.capacity.settings import Training


class STID(Network):
    """The identities are added to the window's embedding, where the original joins them to it."""

    replayable = True

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        width = training.width
        self.window = nn.Linear(LOOK_BACK * layout.features, width)
        self.node, self.time_of_day, self.weekday = (nn.Embedding(n, width) for n in (layout.nodes, BINS_PER_DAY, 7))
        for identity in (self.node, self.time_of_day, self.weekday):
            nn.init.normal_(identity.weight, std=0.1)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Dropout(training.dropout), nn.Linear(width, width))
            for _ in range(3)
        )

    def encode(self, slices: Slices) -> Tensor:
        clock = self.time_of_day(slices.slots % BINS_PER_DAY) + self.weekday(slices.slots // BINS_PER_DAY)
        return torch.cat([slices.joined(), clock[:, None] + self.node.weight], dim=2)

    def summarise(self, tokens: Tensor, rows: Tensor) -> Tensor:
        features, identities = tokens.split([self.layout.features, self.settings.width], dim=1)
        x = self.window(gather(features, rows).flatten(1)) + identities[rows[:, -1]]
        for block in self.blocks:
            x = x + block(x)
        return x

"""After MF-Transformer: a temporal Transformer per feature group, fused by attention, with no graph."""

import torch
from torch import Tensor, nn

from airside.capacity.paper.networks.base import Network, PanelShape, Slices
from airside.capacity.paper.networks.layers import TemporalTransformer
from airside.capacity.settings import Training


class MFTransformer(Network):
    """The two channels are the node's own traffic and the airport's state and weather. An empty one is left out."""

    replayable = True

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        self.sizes = [len(groups) for groups in (layout.own_groups, layout.shared_groups) if groups]
        width = training.width
        self.embeddings = nn.ModuleList(nn.Sequential(nn.Linear(n, width), nn.LayerNorm(width)) for n in self.sizes)
        self.channels = nn.ModuleList(TemporalTransformer(width, training.dropout) for _ in self.sizes)
        self.score = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))

    def encode(self, slices: Slices) -> Tensor:
        inputs = [slices.own, slices.shared[:, None]][-len(self.sizes) :]
        embedded = [embed(x) for embed, x in zip(self.embeddings, inputs, strict=True)]
        return torch.cat([x.expand(-1, self.layout.nodes, -1) for x in embedded], dim=2)

    def summarise(self, tokens: Tensor, rows: Tensor) -> Tensor:
        parts = tokens.chunk(len(self.sizes), dim=1)
        summaries = torch.stack([channel(x, rows) for channel, x in zip(self.channels, parts, strict=True)])
        return (self.score(summaries).softmax(dim=0) * summaries).sum(dim=0)

"""After DMCSTN: several graphs mixed by input-dependent weights, graph convolution, then temporal attention."""

import torch
from torch import Tensor, nn

from airside.capacity.paper.networks.base import PanelShape, Slices
from airside.capacity.paper.networks.layers import Adjacency, dropout, normalise
from airside.capacity.paper.networks.stgtnet import TransformerOnly
from airside.capacity.settings import Training


class MultiGraphLayer(nn.Module):
    """A convolution on each graph. Each slice's mean state decides how much each one counts in that slice."""

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__()
        self.graphs = nn.ModuleList(Adjacency(edges, layout.nodes) for edges in layout.graphs.values())
        self.maps = nn.ModuleList(nn.Linear(training.width, training.width) for _ in self.graphs)
        self.mixer, self.norm = nn.Linear(training.width, len(self.graphs)), nn.LayerNorm(training.width)
        self.rate = training.dropout

    def forward(self, x: Tensor) -> Tensor:
        shares = self.mixer(x.mean(dim=1)).softmax(dim=1).to(x.dtype).T[:, :, None, None]  # (graph, slice, 1, 1)
        parts = [share * graph(linear(x)) for share, graph, linear in zip(shares, self.graphs, self.maps, strict=True)]
        mixed = torch.relu(sum(parts[1:], parts[0]))
        return normalise(self.norm, x + dropout(mixed, self.rate, self.training))


class DMCSTN(TransformerOnly):
    """The graphs are distance, same pier, and correlation in the training period."""

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        self.convolutions = nn.Sequential(MultiGraphLayer(layout, training), MultiGraphLayer(layout, training))

    def encode(self, slices: Slices) -> Tensor:
        return self.convolutions(super().encode(slices))

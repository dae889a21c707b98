"""ST-GTNet (Eq 21), and the three variants that its ablations compare it with."""

from torch import Tensor, nn

from airside.capacity.data.bins import LOOK_BACK
from airside.capacity.paper.networks.base import Network, PanelShape, Slices, gather
from airside.capacity.paper.networks.layers import GCNStack, TemporalTransformer, normalise
from airside.capacity.settings import Training


class STGTNet(Network):
    """A GCN on each slice, then attention along time at each node, decoded from the last step."""

    replayable = True

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        width, gcn_width = training.width, training.gcn_width or training.width
        self.gcn = GCNStack(layout.graphs["distance"], layout.nodes, layout.features, gcn_width, training.dropout)
        self.widen = nn.Identity() if gcn_width == width else nn.Linear(gcn_width, width)
        self.transformer = TemporalTransformer(width, training.dropout)

    def encode(self, slices: Slices) -> Tensor:
        return self.widen(self.gcn(slices))

    def summarise(self, tokens: Tensor, rows: Tensor) -> Tensor:
        return self.transformer(tokens, rows)


class GCNOnly(Network):
    """Without the Transformer: a learned weighted mean of each channel over the window takes its place."""

    replayable = True

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        self.gcn = GCNStack(layout.graphs["distance"], layout.nodes, layout.features, training.width, training.dropout)
        self.over_time = nn.Embedding(LOOK_BACK, training.width)
        nn.init.zeros_(self.over_time.weight)
        nn.init.constant_(self.over_time.weight[-1], 4)  # start mostly on the newest slice

    def encode(self, slices: Slices) -> Tensor:
        return self.gcn(slices)

    def summarise(self, tokens: Tensor, rows: Tensor) -> Tensor:
        return (gather(tokens, rows) * self.over_time.weight.softmax(dim=0)).sum(dim=1)


class Embedded(Network):
    """A network whose first stage is a linear map and a layer norm, with no graph."""

    replayable = True

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        self.embed, self.norm = nn.Linear(layout.features, training.width), nn.LayerNorm(training.width)

    def encode(self, slices: Slices) -> Tensor:
        return normalise(self.norm, slices.times(self.embed.weight, self.embed.bias))


class TransformerOnly(Embedded):
    """Without the GCN."""

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        self.transformer = TemporalTransformer(training.width, training.dropout)

    def summarise(self, tokens: Tensor, rows: Tensor) -> Tensor:
        return self.transformer(tokens, rows)


class TransformerFirst(TransformerOnly):
    """The other order: attention along time at each node, then the GCN over the nodes' summaries."""

    needs_whole_windows = True

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        self.gcn = GCNStack(layout.graphs["distance"], layout.nodes, training.width, training.width, training.dropout)

    def summarise(self, tokens: Tensor, rows: Tensor) -> Tensor:
        return self.gcn(self.transformer(tokens, rows).unflatten(0, (-1, self.layout.nodes))).flatten(0, 1)

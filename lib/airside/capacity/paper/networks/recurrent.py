"""The recurrent baselines: two layers along time, shared by the nodes."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv
from torch_geometric.utils import add_self_loops

from airside.capacity.paper.networks.base import PanelShape, Slices, gather
from airside.capacity.paper.networks.layers import edge_index
from airside.capacity.paper.networks.stgtnet import Embedded
from airside.capacity.settings import Training


class LSTM(Embedded):
    """Two LSTM layers, with no graph."""

    cell: type[nn.LSTM] | type[nn.GRU] = nn.LSTM

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        self.layers = self.cell(training.width, training.width, 2, batch_first=True, dropout=training.dropout)

    def summarise(self, tokens: Tensor, rows: Tensor) -> Tensor:
        # cuDNN's layers would run in float16, where most of the gradients become zero, and a CUDA graph cannot rely on
        # where they keep their dropout's state. torch's own cells take bfloat16, and are faster once replayed.
        with torch.backends.cudnn.flags(enabled=False):
            return self.layers(gather(tokens, rows))[0][:, -1]


class GRU(LSTM):
    """Two GRU layers, with no graph."""

    cell = nn.GRU


class GATLSTM(LSTM):
    """After GAT-LSTM: one graph-attention layer on each slice, with a residual connection, then the two LSTM layers."""

    links: Tensor

    def __init__(self, layout: PanelShape, training: Training) -> None:
        super().__init__(layout, training)
        self.attention = GATConv(training.width, training.width, add_self_loops=False)  # it would, in every call
        links, _ = add_self_loops(edge_index(layout.graphs["distance"], layout.nodes), num_nodes=layout.nodes)
        self.register_buffer("links", links, persistent=False)

    def encode(self, slices: Slices) -> Tensor:
        x = super().encode(slices)
        offsets = torch.arange(len(x), device=x.device)[:, None] * self.layout.nodes
        one_graph_a_slice = (self.links[:, None] + offsets).flatten(1)
        return x + functional.elu(self.attention(x.flatten(0, 1), one_graph_a_slice)).view(x.shape)

"""Graph convolution (Eqs 6, 13, 14 and 23) and temporal attention (Eqs 7 to 12 and 15 to 20), tuned.

The weights live in stock `GCNConv` and `TransformerEncoderLayer` modules, and the functions computed are theirs.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_undirected

from airside.capacity.data.bins import LOOK_BACK
from airside.capacity.paper.networks.base import Slices, gather
from airside.core.device import best_device

HEADS = 4
DENSE_UP_TO = {"cpu": 64, "cuda": np.inf}  # nodes; beyond this the product is sparse
MASK_POOL = 1 << 22


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout. On a CPU, drawing a mask costs more than the layer, so it is a random cut of a long stored one."""
    if not training or rate == 0:
        return x
    if x.is_cuda or x.numel() > MASK_POOL // 2:
        return functional.dropout(x, rate)
    start = int(torch.randint(MASK_POOL - x.numel(), ()))
    return x * _masks(rate, x.dtype)[start : start + x.numel()].view(x.shape)


@cache
def _masks(rate: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(MASK_POOL, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)


def softmax(scores: Tensor) -> Tensor:
    """Over the last axis. A CPU's bfloat16 kernel is several times slower than float32's on rows as short as 24."""
    return torch.softmax(scores, dim=-1, dtype=scores.dtype if scores.is_cuda else torch.float32).to(scores.dtype)


def normalise(norm: nn.LayerNorm, x: Tensor) -> Tensor:
    """`norm(x)` in the precision of `x`. CUDA's autocast would widen it, and so every sum after it, to float32."""
    if not x.is_cuda:
        return norm(x)
    with torch.autocast("cuda", enabled=False):
        return functional.layer_norm(x, x.shape[-1:], norm.weight.to(x.dtype), norm.bias.to(x.dtype), norm.eps)


def edge_index(edges: np.ndarray, nodes: int) -> Tensor:
    """Both directions of each edge, as torch-geometric takes them."""
    return to_undirected(torch.tensor(np.asarray(edges).reshape(-1, 2).T, dtype=torch.long), num_nodes=nodes)


class Adjacency(nn.Module):
    """Multiplies (..., node, feature) by Eq 23's matrix, self-loops added once, or by the random walk's."""

    matrix: Tensor

    def __init__(self, edges: np.ndarray, nodes: int, random_walk: bool = False) -> None:
        super().__init__()
        index, weight = gcn_norm(edge_index(edges, nodes), num_nodes=nodes)
        if random_walk:
            weight = 1 / torch.bincount(index[0])[index[0]]
        matrix = torch.sparse_coo_tensor(index, weight, (nodes, nodes), check_invariants=True).coalesce()
        dense = nodes <= DENSE_UP_TO[best_device().type]
        self.register_buffer("matrix", matrix.to_dense() if dense else matrix, persistent=False)
        self.identity = len(edges) == 0

    def forward(self, x: Tensor) -> Tensor:
        if self.identity:
            return x
        if not self.matrix.is_sparse:
            return self.matrix @ x
        by_node = x.movedim(-2, 0)
        with torch.autocast(x.device.type, enabled=False):
            mixed = torch.sparse.mm(self.matrix, by_node.flatten(1).to(self.matrix.dtype))
        return mixed.view(by_node.shape).movedim(0, -2).to(x.dtype)


class GCNLayer(nn.Module):
    """Eq 14 with the residual connection, dropout and layer norm of Section 3.2."""

    def __init__(self, inputs: int, width: int, rate: float, project: bool) -> None:
        super().__init__()
        self.conv, self.norm, self.rate = GCNConv(inputs, width), nn.LayerNorm(width), rate
        self.skip = nn.Linear(inputs, width) if project else nn.Identity()

    def forward(self, x: Tensor | Slices, adjacency: Adjacency) -> Tensor:
        if isinstance(x, Slices):
            assert isinstance(self.skip, nn.Linear)
            message, residual = x.times(self.conv.lin.weight), x.times(self.skip.weight, self.skip.bias)
        else:
            message, residual = self.conv.lin(x), self.skip(x)
        mixed = torch.relu(adjacency(message) + self.conv.bias.to(message.dtype))
        return normalise(self.norm, residual + dropout(mixed, self.rate, self.training))


class GCNStack(nn.Module):
    """Two graph convolutions over (slice, node, feature)."""

    def __init__(self, edges: np.ndarray, nodes: int, inputs: int, width: int, rate: float) -> None:
        super().__init__()
        self.adjacency = Adjacency(edges, nodes)
        self.first, self.second = GCNLayer(inputs, width, rate, True), GCNLayer(width, width, rate, False)

    def forward(self, x: Tensor | Slices) -> Tensor:
        return self.second(self.first(x, self.adjacency), self.adjacency)


def positional_encoding(steps: int, width: int) -> Tensor:
    """Eq 7, (step, width)."""
    angle = torch.arange(steps)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angle.sin(), angle.cos()], dim=2).flatten(1)


class TemporalTransformer(nn.Module):
    """Two encoder layers along time, giving only the last position: (pair, width)."""

    positions: Tensor

    def __init__(self, width: int, rate: float) -> None:
        super().__init__()
        self.first, self.second = (
            nn.TransformerEncoderLayer(width, HEADS, 2 * width, rate, batch_first=True) for _ in "12"
        )
        self.register_buffer("positions", positional_encoding(LOOK_BACK, width), persistent=False)
        self.rate = rate

    def forward(self, tokens: Tensor, rows: Tensor) -> Tensor:
        x = gather(tokens, rows) + self.positions.to(tokens.dtype)
        q, k, v = self._project(x) if x.is_cuda else self._project_once(tokens, rows)  # (head, pair, step, size)
        heads = (self._drop(softmax(q @ k.mT)) @ v).flatten(1, 2).transpose(0, 1).flatten(1)
        x = self._feed_forward(self.first, x.flatten(0, 1), heads).view(x.shape)
        return self._feed_forward(self.second, x[:, -1], self._attend_from_last(x))

    def _project(self, x: Tensor) -> list[Tensor]:
        """The first layer's scaled Q, K and V. A GPU multiplies faster than it looks products up."""
        attention, size = self.first.self_attn, x.shape[2] // HEADS
        projected = functional.linear(x, attention.in_proj_weight, attention.in_proj_bias)
        q, k, v = projected.unflatten(2, (3, HEADS, size)).permute(2, 3, 0, 1, 4).contiguous()
        return [q * size**-0.5, k, v]

    def _project_once(self, tokens: Tensor, rows: Tensor) -> list[Tensor]:
        """The same for a CPU. They are linear, so each token and each position is projected only once."""
        attention, size = self.first.self_attn, tokens.shape[1] // HEADS
        projected: list[Tensor] = []
        for weight, bias in zip(attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True):
            scale = 1 if projected else size**-0.5
            by_token = functional.linear(tokens, weight * scale).view(-1, HEADS, size).transpose(0, 1).contiguous()
            by_step = (
                functional.linear(self.positions, weight * scale, bias * scale).view(-1, HEADS, size).transpose(0, 1)
            )
            projected.append(by_token.index_select(1, rows.flatten()).view(HEADS, *rows.shape, size) + by_step[:, None])
        return projected

    def _attend_from_last(self, x: Tensor) -> Tensor:
        """The second layer's heads for one query. K's weights fold into the query, and V's apply after the mean."""
        attention, size = self.second.self_attn, x.shape[2] // HEADS
        (to_q, to_k, to_v), (q_bias, _, v_bias) = attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3)
        query = functional.linear(x[:, -1], to_q, q_bias).view(-1, HEADS, size) * size**-0.5
        folded = torch.einsum("phs,hsw->phw", query, to_k.view(HEADS, size, -1))
        weights = self._drop(softmax(folded @ x.mT))  # K's bias is the same at every step, so it cancels
        heads = torch.einsum("phw,hsw->phs", weights @ x, to_v.view(HEADS, size, -1))
        return (heads + weights.sum(dim=2, keepdim=True) * v_bias.view(HEADS, size)).flatten(1)

    def _feed_forward(self, layer: nn.TransformerEncoderLayer, x: Tensor, heads: Tensor) -> Tensor:
        x = normalise(layer.norm1, x + self._drop(layer.self_attn.out_proj(heads)))
        return normalise(layer.norm2, x + self._drop(layer.linear2(self._drop(layer.linear1(x).relu_()))))

    def _drop(self, x: Tensor) -> Tensor:
        return dropout(x, self.rate, self.training)

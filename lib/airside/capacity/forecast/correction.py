"""A trained ST-GTNet's forecast in NumPy. For a few issue times this takes less time than importing torch.

It is the plain form of `paper.networks.stgtnet.STGTNet` with the Poisson decoder, and a test holds the two together.
"""

import numpy as np

from airside.capacity.data.bins import HORIZONS, LOOK_BACK
from airside.capacity.data.panel import Panel
from airside.capacity.forecast.flight_model import ONE_THREAD, Weights, linear, softmax

HEADS = 4


@ONE_THREAD
def corrected(weights: Weights, panel: Panel, issue: int) -> np.ndarray:
    """Expected movements at one issue time, (node, horizon, direction)."""
    window = slice(issue + 1 - LOOK_BACK, issue + 1)
    own, nodes = np.log1p(panel.own[window]) * 3, panel.own.shape[1]
    shared = np.broadcast_to(panel.shared[window, None], (LOOK_BACK, nodes, panel.shared.shape[1]))
    x = np.concatenate([own, shared], axis=2)  # (step, node, feature)
    adjacency = _normalised(panel.graphs["distance"], nodes)
    x = _convolve(x, linear(x, weights, "gcn.first.skip"), adjacency, weights, "gcn.first")
    x = _convolve(x, x, adjacency, weights, "gcn.second")
    x = x.swapaxes(0, 1) + _positions(x.shape[2])  # (node, step, width)
    x = _encode(x, x, weights, "transformer.first")
    x = _encode(x[:, -1:], x, weights, "transformer.second")[:, 0]
    output = linear(linear(x, weights, "decoder.0").clip(0), weights, "decoder.2")
    return (panel.own[issue, :, : 2 * HORIZONS] * np.exp(3 * np.tanh(output / 3))).reshape(nodes, HORIZONS, 2)


def _normalised(edges: np.ndarray, nodes: int) -> np.ndarray:
    """Eq 23's matrix."""
    linked = np.eye(nodes, dtype=np.float32)
    linked[edges[:, 0], edges[:, 1]] = linked[edges[:, 1], edges[:, 0]] = 1
    root_degree = np.sqrt(linked.sum(axis=1))
    return linked / root_degree / root_degree[:, None]


def _convolve(x: np.ndarray, residual: np.ndarray, adjacency: np.ndarray, weights: Weights, layer: str) -> np.ndarray:
    mixed = adjacency @ linear(x, weights, f"{layer}.conv.lin") + weights[f"{layer}.conv.bias"]
    return _layer_norm(residual + mixed.clip(0), weights, f"{layer}.norm")


def _positions(width: int) -> np.ndarray:
    """Eq 7, (step, width)."""
    angle = np.arange(LOOK_BACK)[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
    return np.stack([np.sin(angle), np.cos(angle)], axis=2).reshape(LOOK_BACK, width).astype(np.float32)


def _encode(asking: np.ndarray, x: np.ndarray, weights: Weights, layer: str) -> np.ndarray:
    """One Transformer encoder layer on `x` (node, step, width), for the steps in `asking`."""
    matrices, biases = (np.split(weights[f"{layer}.self_attn.in_proj_{part}"], 3) for part in ("weight", "bias"))
    query, key, value = (  # each (node, head, step, size)
        (steps @ matrix.T + bias).reshape(*steps.shape[:2], HEADS, -1).swapaxes(1, 2)
        for steps, matrix, bias in zip((asking, x, x), matrices, biases, strict=True)
    )
    attention = softmax(key @ query.swapaxes(2, 3) * query.shape[3] ** -0.5, axis=2)
    heads = (attention.swapaxes(2, 3) @ value).swapaxes(1, 2).reshape(asking.shape)
    x = _layer_norm(asking + linear(heads, weights, f"{layer}.self_attn.out_proj"), weights, f"{layer}.norm1")
    hidden = linear(x, weights, f"{layer}.linear1").clip(0)
    return _layer_norm(x + linear(hidden, weights, f"{layer}.linear2"), weights, f"{layer}.norm2")


def _layer_norm(x: np.ndarray, weights: Weights, layer: str) -> np.ndarray:
    standard = (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)
    return standard * weights[f"{layer}.weight"] + weights[f"{layer}.bias"]

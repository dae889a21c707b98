"""Running a network over windows without materialising them.

Each slice is encoded once, however many windows hold it. The (window, node) pairs then go through the second stage in
chunks that fit the processor's cache, each backpropagated at once. Outputs and gradients are the literal algorithm's.
A GPU would wait longer for the distinct slices than it takes to encode them all, so there each window has its own.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from airside.capacity.data.bins import HORIZONS, LOOK_BACK
from airside.capacity.data.panel import Panel
from airside.capacity.paper.networks.base import OUTPUTS, Network, Slices
from airside.core.precision import allows_bfloat16, mixed_precision
from airside.core.replay import Replayed

CHUNK = {"cpu": 24_576, "cuda": 2_097_152}  # pairs times width
WINDOWS_AT_ONCE = 96
NARROWEST_IN_BF16 = 64  # narrower products gain nothing from it


def _distinct(values: Tensor) -> tuple[Tensor, Tensor]:
    """The values in one row, and each one's position in it. Only a CPU leaves out the repeats."""
    if values.is_cuda:
        return values.flatten(), torch.arange(values.numel(), device=values.device).view(values.shape)
    return torch.unique(values, return_inverse=True)


def repeated[Result](network: Network, function: Callable[[Tensor], Result]) -> Callable[[Tensor], Result]:
    """A function of issue times that runs the network, in the fastest form for calling it again and again."""
    return Replayed(function) if network.replayable else function


class Resident:
    """A panel on a device, moved there once."""

    def __init__(self, panel: Panel, device: torch.device) -> None:
        self.device, self.nodes = device, panel.counts.shape[1]
        arrays = (panel.own, panel.shared, panel.slots, panel.counts)
        self.own, self.shared, self.slots, self.counts = (
            torch.from_numpy(np.require(array, requirements=["C", "W"])).to(device) for array in arrays
        )

    def slices(self, moments: Tensor) -> Slices:
        """The inputs at these bins."""
        return Slices.from_counts(self.own[moments], self.shared[moments], self.slots[moments])

    def windows(self, issues: Tensor) -> tuple[Slices, Tensor]:
        """The slices of the windows that end at `issues`, and each window's positions among them."""
        wanted = issues[:, None] + torch.arange(1 - LOOK_BACK, 1, device=self.device)
        moments, positions = _distinct(wanted)
        return self.slices(moments), positions

    def expected(self, issues: Tensor, nodes: Tensor) -> Tensor:
        """The expected timetable of these pairs, (pair, 12)."""
        return self.own[issues, nodes, :OUTPUTS]

    def targets(self, issues: Tensor, nodes: Tensor) -> Tensor:
        """The movements that these pairs forecast, (pair, 12)."""
        return self.counts[issues[:, None] + torch.arange(HORIZONS, device=self.device), nodes[:, None]].flatten(1)


def all_pairs(network: Network, windows: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Every (window, node); node by node where allowed, so that the pairs of a chunk share their tokens."""
    position, nodes = torch.arange(windows * network.layout.nodes, device=device), network.layout.nodes
    return (
        (position // nodes, position % nodes)
        if network.needs_whole_windows
        else (position % windows, position // windows)
    )


def _chunks(
    network: Network, positions: Tensor, window: Tensor, node: Tensor
) -> Iterator[tuple[slice, Tensor, Tensor]]:
    """For each chunk of pairs: its place, the tokens that it uses, and its rows among those."""
    nodes, size = network.layout.nodes, max(CHUNK[node.device.type] // network.settings.width, 1)
    size = max(size // nodes, 1) * nodes if network.needs_whole_windows else size
    for start in range(0, len(node), size):
        part = slice(start, start + size)
        used, rows = _distinct(positions[window[part]] * nodes + node[part, None])
        yield part, used, rows


def _is_mixed(network: Network, device: torch.device) -> bool:
    return network.settings.width >= NARROWEST_IN_BF16 and allows_bfloat16(device)


def pair_losses(forecast: Tensor, actual: Tensor, loss: str) -> Tensor:
    """Each pair's absolute error (Algorithm 2, line 19), or its Poisson deviance over two. Zeros are never masked."""
    if loss == "mae":
        return (forecast - actual).abs().mean(dim=1)
    return (forecast - actual + torch.xlogy(actual, actual) - actual * torch.log(forecast + 1e-3)).mean(dim=1)


def _airport_totals(pairs: Tensor, nodes: int) -> Tensor:
    """For the pairs of whole windows, the sum over each pair's window: (pair, 12)."""
    return pairs.unflatten(0, (-1, nodes)).sum(dim=1).repeat_interleave(nodes, dim=0)


def backpropagate(
    network: Network, data: Resident, issues: Tensor, window: Tensor, node: Tensor, weight: Tensor
) -> Tensor:
    """Add the gradient of the mean weighted loss over the pairs (`issues[window]`, `node`), and return that loss."""
    slices, positions = data.windows(issues)
    mixed = _is_mixed(network, data.device)
    with mixed_precision(data.device, mixed):
        encoded = network.encode(slices).flatten(0, 1)
    gradient, total = torch.zeros_like(encoded), torch.zeros((), device=data.device)
    for part, used, rows in _chunks(network, positions, window, node):
        tokens, pair = encoded.detach()[used].requires_grad_(), (issues[window[part]], node[part])
        with mixed_precision(data.device, mixed):
            forecast = network(tokens, rows, data.expected(*pair))
        actual = data.targets(*pair)
        if network.pools:
            forecast, actual = _airport_totals(forecast, data.nodes), _airport_totals(actual, data.nodes)
        loss = (pair_losses(forecast, actual, network.settings.loss) * weight[part]).sum() / len(node)
        loss.backward()
        assert tokens.grad is not None
        gradient.index_add_(0, used, tokens.grad)
        total += loss.detach()
    if encoded.requires_grad:  # not when the first stage is frozen
        encoded.backward(gradient)
    return total


@torch.no_grad()
def forecast_windows(network: Network, slices: Slices, positions: Tensor, expected: Tensor) -> Tensor:
    """(window, node, 12) for windows given as `positions` among `slices`; `expected` has the same shape."""
    encoded = network.encode(slices).flatten(0, 1)
    window, node = all_pairs(network, len(positions), positions.device)
    forecast = torch.empty(len(positions), network.layout.nodes, OUTPUTS, device=positions.device)
    for part, used, rows in _chunks(network, positions, window, node):
        forecast[window[part], node[part]] = network(encoded[used], rows, expected[window[part], node[part]])
    return forecast


def predictor(network: Network, data: Resident, exact: bool = False) -> Callable[[np.ndarray], np.ndarray]:
    """A function from issue times to forecasts, which are (issue, node, horizon, direction) and never negative.

    `exact` keeps every product in float32. A network whose target is the airport's rate gives one node.
    """
    mixed = not exact and _is_mixed(network, data.device)

    def forecast_block(issues: Tensor) -> Tensor:
        network.eval()
        with mixed_precision(data.device, mixed):
            forecast = forecast_windows(network, *data.windows(issues), data.own[issues, :, :OUTPUTS])
        return (forecast.sum(dim=1, keepdim=True) if network.pools else forecast).clamp(min=0)

    forecast = repeated(network, forecast_block)

    def forecasts(issues: np.ndarray) -> np.ndarray:
        blocks = [forecast(block).cpu() for block in torch.tensor(issues, device=data.device).split(WINDOWS_AT_ONCE)]
        return torch.cat(blocks).unflatten(2, (HORIZONS, 2)).numpy()

    return forecasts


def predict(network: Network, data: Resident, issues: np.ndarray, exact: bool = False) -> np.ndarray:
    """The forecasts of `predictor`, for one set of issue times."""
    return predictor(network, data, exact)(issues)

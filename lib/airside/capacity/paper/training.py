"""Algorithm 2 for one network and one seed."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from airside.capacity.data.airport import Periods
from airside.capacity.data.bins import ahead
from airside.capacity.data.panel import Panel
from airside.capacity.paper.batches import Resident, all_pairs, backpropagate, predictor, repeated
from airside.capacity.paper.networks import NETWORKS, VARIANTS, Network, PanelShape
from airside.capacity.paper.networks.base import OUTPUTS
from airside.capacity.settings import Training
from airside.core.device import best_device
from airside.core.training import Plan, Weights, load_weights, optimise, weights_of


@dataclass(frozen=True)
class Trained:
    """A network's best weights and its learning curve."""

    weights: Weights
    curve: pd.DataFrame


def plan_of(training: Training) -> Plan:
    """The settings that the training loop needs. Algorithm 2 clips the gradient to norm 1, in its line 20."""
    shared = training.model_dump(include={field.name for field in fields(Plan)})
    return Plan(**shared, largest_gradient=1.0)


def build_network(
    model: str | type[Network], layout: PanelShape, training: Training, weights: Weights | None = None
) -> Network:
    """A network, by its name or its class, on the best device, with new weights or the given ones."""
    kind = (NETWORKS | VARIANTS)[model] if isinstance(model, str) else model
    network = kind(layout, training)
    if weights is not None:
        load_weights(network, weights)
    return network.to(best_device())


def draw_batches(issues: np.ndarray, size: int, run_length: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless batches. Each pass cuts the windows into runs at a new offset and shuffles the runs."""
    while True:
        runs = np.split(np.roll(issues, rng.integers(run_length)), np.arange(run_length, len(issues), run_length))
        order = np.concatenate([runs[index] for index in rng.permutation(len(runs))])
        yield from np.split(order, np.arange(size, len(order), size))


def draw_pairs(network: Network, data: Resident, issues: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Window, node and weight of the pairs to train on: all of them, or a sample whose gradient is unbiased.

    A node is drawn more often the more movements it expects, since an idle one has nothing to correct.
    """
    wanted = network.settings.nodes
    if wanted is None or wanted >= data.nodes or network.needs_whole_windows or network.settings.whole_windows:
        window, node = all_pairs(network, len(issues), data.device)
        return window, node, torch.ones(len(node), device=data.device)
    odds = data.own[issues, :, :OUTPUTS].sum(dim=2).flatten().sqrt() + 0.02
    pair = torch.multinomial(odds, wanted * len(issues), replacement=True)
    return pair // data.nodes, pair % data.nodes, odds.mean() / odds[pair]


def stepper(network: Network, data: Resident, importance: Tensor) -> Callable[[np.ndarray], Tensor]:
    """A function that sets the gradient to that of a batch of issue times, and returns the batch's loss.

    Each window is weighted by its issue time's entry in `importance`.
    """
    parameters = list(network.parameters())

    def loss_and_gradients(batch: Tensor) -> tuple[Tensor, list[Tensor | None]]:
        for parameter in parameters:
            parameter.grad = None
        window, node, weight = draw_pairs(network, data, batch)
        loss = backpropagate(network, data, batch, window, node, weight * importance[batch[window]])
        return loss, [parameter.grad for parameter in parameters]

    differentiate = repeated(network, loss_and_gradients)

    def step(batch: np.ndarray) -> Tensor:
        loss, gradients = differentiate(torch.tensor(batch).to(data.device, non_blocking=True))
        for parameter, gradient in zip(parameters, gradients, strict=True):  # a replay fills them, but sets none
            parameter.grad = gradient
        return loss.clone()

    return step


def validation_score(
    network: Network, forecasts: Callable[[np.ndarray], np.ndarray], counts: np.ndarray, issues: np.ndarray
) -> float:
    """The target's MAE for the MAE loss, as in line 22; otherwise RMSE of the airport's totals, which suits a mean."""
    if network.pools:
        counts = counts.sum(axis=1, keepdims=True)
    errors = forecasts(issues) - ahead(counts, issues).swapaxes(1, 2)
    return float(
        np.abs(errors).mean() if network.settings.loss == "mae" else np.square(errors.sum(axis=1)).mean() ** 0.5
    )


def train_network(
    model: str | type[Network],
    panel: Panel,
    periods: Periods,
    training: Training,
    seed: int,
    start: Weights | None = None,
    frozen: tuple[str, ...] = (),
    bin_weights: np.ndarray | None = None,
) -> Trained:
    """Train on one period and stop on the next.

    For transfer, begin at the `start` weights, hold those whose names begin with one of `frozen`, and weight each
    window by its issue time's entry in `bin_weights`.
    """
    torch.manual_seed(seed)
    network, data = build_network(model, PanelShape.of(panel), training, start), Resident(panel, best_device())
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(not name.startswith(frozen))
    issues, held_out = periods.issues("train"), _spread(periods.issues("validation"), training.validation_windows)
    size, run_length = training.batch, training.run_length
    if training.nodes and training.nodes < data.nodes and (network.needs_whole_windows or training.whole_windows):
        size, run_length = math.ceil(size * training.nodes / data.nodes), 1
    batches = draw_batches(issues, size, run_length, np.random.default_rng(seed))
    importance = torch.tensor(np.ones(len(panel.slots)) if bin_weights is None else bin_weights).float().to(data.device)
    step = stepper(network, data, importance)
    steps = training.steps or math.ceil(len(issues) / size)
    validate = partial(validation_score, network, predictor(network, data), panel.counts, held_out)
    label = model if isinstance(model, str) else model.__name__
    curve = optimise(network, lambda: step(next(batches)), validate, plan_of(training), steps, label)
    return Trained(weights_of(network), curve)


def _spread(issues: np.ndarray, most: int | None) -> np.ndarray:
    """At most so many issue times, in runs of four that are spaced over the period and over the day."""
    if most is None or most >= len(issues):
        return issues
    golden = np.arange(math.ceil(most / 4)) * 0.6180339887 % 1
    return issues[np.unique((golden * (len(issues) - 4)).astype(int)[:, None] + np.arange(4))]

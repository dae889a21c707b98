"""The loop of Algorithm 2, lines 4 to 26, for any torch module: epochs, a schedule, and the best weights kept."""

from collections.abc import Callable
from copy import deepcopy

import pandas as pd
import torch
from torch import Tensor, nn
from torch.optim import lr_scheduler
from tqdm import trange

from airside.capacity.settings import Training


def make_optimiser(module: nn.Module, training: Training) -> torch.optim.Optimizer:
    """Adam or AdamW over the parameters that are not frozen."""
    free = [parameter for parameter in module.parameters() if parameter.requires_grad]
    kind = getattr(torch.optim, training.optimiser)
    return kind(free, training.learning_rate, weight_decay=training.weight_decay, fused=True)


def take_step(module: nn.Module, optimiser: torch.optim.Optimizer, backpropagate: Callable[[], Tensor]) -> Tensor:
    """Lines 19 to 21: one update, its gradient clipped to norm 1."""
    optimiser.zero_grad()
    loss = backpropagate()
    nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
    optimiser.step()
    return loss.detach()


def optimise(
    module: nn.Module,
    backpropagate: Callable[[], Tensor],
    validate: Callable[[], float],
    training: Training,
    steps: int,
    label: str,
) -> pd.DataFrame:
    """Train for epochs of `steps` updates, leave the module at its best validation score, and return the curve."""
    optimiser = make_optimiser(module, training)
    schedule = _schedule(optimiser, training, steps)
    module.eval()
    best, best_epoch, best_weights = float("inf"), 0, deepcopy(module.state_dict())
    curve = [{"epoch": 0, "loss": float("nan"), "validation": validate()}]
    for epoch in trange(1, training.epochs + 1, desc=label, unit="epoch", delay=20, leave=False):
        module.train()
        losses = []
        for _ in range(steps):
            losses.append(take_step(module, optimiser, backpropagate))
            if training.schedule != "plateau":
                schedule.step()
        module.eval()
        score = validate()
        curve.append({"epoch": epoch, "loss": float(torch.stack(losses).mean()), "validation": score})
        if isinstance(schedule, lr_scheduler.ReduceLROnPlateau):
            schedule.step(score)
        if score < best:
            best, best_epoch, best_weights = score, epoch, deepcopy(module.state_dict())
        elif epoch - best_epoch >= training.patience:
            break
    module.load_state_dict(best_weights)
    return pd.DataFrame(curve)


def _schedule(optimiser: torch.optim.Optimizer, training: Training, steps: int) -> lr_scheduler.LRScheduler:
    if training.schedule == "plateau":
        return lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.5, patience=5, min_lr=1e-6)
    if training.schedule == "warm_restarts":  # the paper gives no period
        return lr_scheduler.CosineAnnealingWarmRestarts(optimiser, T_0=5 * steps)
    total = max(training.epochs * steps, 20)  # so that the first tenth is at least two steps
    return lr_scheduler.OneCycleLR(optimiser, training.learning_rate, total_steps=total, pct_start=0.1)

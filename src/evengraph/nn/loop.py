"""The one training loop. Every network in the package is fitted here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

import torch
from torch import Tensor, nn

from evengraph.nn.optimiser import AdamW, RunningAverage
from evengraph.nn.sharing import agreed, synchronised
from evengraph.progress import track


@dataclass(frozen=True)
class Training:
    steps: int = 200
    rate: float = 0.01
    decay: float = 0.0
    check_every: int = 1
    patience: int = 20  # checks without a gain before it stops
    max_norm: float | None = None  # of the gradient
    amsgrad: bool = False
    averaged: int = 0  # over about this many steps, the weights that are checked and kept
    shared: bool = False  # whether the loss uses `sharing.shared_mean`


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    best_step: int = 0  # the step whose weights were kept, from 1
    best_check: float = inf


def fit(
    module: nn.Module,
    loss: Callable[[], Tensor],
    check: Callable[[], float] | None,
    training: Training,
    description: str = "Training",
) -> History:
    """Minimises `loss` with AdamW, and leaves `module` in evaluation mode.

    `check` is a loss on held-out data: the weights with the lowest are kept. Without it, the last.
    """
    optimiser = AdamW(module.parameters(), training.rate, training.decay, training.amsgrad)
    average = RunningAverage(module.parameters(), training.averaged)
    loss = synchronised(module, loss) if training.shared else loss
    history, best_weights = History(), None
    for step in track(range(1, training.steps + 1), description):
        module.train()
        module.zero_grad()
        value = loss()
        value.backward()
        if training.max_norm is not None:
            nn.utils.clip_grad_norm_(module.parameters(), training.max_norm)
        optimiser.step()
        history.losses.append(value.item())
        average.update(step)
        if check is None:
            history.best_step = step
        elif step % training.check_every == 0 or step == training.steps:
            module.eval()
            with torch.no_grad(), average.in_place():
                held_out = agreed(check()) if training.shared else check()
                if held_out < history.best_check:
                    history.best_step, history.best_check = step, held_out
                    best_weights = {name: one.clone() for name, one in module.state_dict().items()}
            if step - history.best_step >= training.patience * training.check_every:
                break
    if best_weights is not None:
        module.load_state_dict(best_weights)
    module.eval()
    return history

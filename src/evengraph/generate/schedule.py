"""The noise schedule: how much of the clean data is left at each step. It knows no network."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from evengraph.graph.arrays import Floats


@dataclass(frozen=True)
class Schedule:
    """The cosine schedule, with levels 0 to `steps`."""

    steps: int

    @cached_property
    def step_keep(self) -> Floats:
        """The chance that an entry survives each step."""
        time = np.arange(self.steps + 2) / (self.steps + 1)
        curve = np.cos(np.pi / 2 * (time + 0.008) / 1.008) ** 2
        return (curve[1:] / curve[:-1]).clip(1e-4)

    @cached_property
    def keep(self) -> Floats:
        """The chance that it has survived all steps so far."""
        return self.step_keep.cumprod()

    @cached_property
    def restored(self) -> Floats:
        """Where noise erases entries: the share that is back after each reverse step, up to 1."""
        return np.append(self.keep[-2::-1], 1.0)

    def posterior(self, level: int, clean: Tensor, noisy: Tensor, marginal: Tensor) -> Tensor:
        """Where noise redraws bits: the chance that one was set a level earlier.

        `clean` is the predicted chance that it was set at first, and `marginal` that of a redraw.
        """
        step, earlier, now = (
            float(one) for one in (self.step_keep[level], *self.keep[level - 1 : level + 1])
        )
        redrawn = noisy * marginal + (1 - noisy) * (1 - marginal)  # the chance to get `noisy` so
        if_set = (earlier + (1 - earlier) * marginal) / (now * noisy + (1 - now) * redrawn)
        if_unset = (1 - earlier) * marginal / (now * (1 - noisy) + (1 - now) * redrawn)
        return (step * noisy + (1 - step) * redrawn) * (clean * if_set + (1 - clean) * if_unset)

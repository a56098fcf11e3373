"""How weights move during training."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class AdamW:
    """PyTorch's functional form: its class imports the compiler, which outlasts a small fit."""

    def __init__(
        self, parameters: Iterable[Tensor], rate: float, decay: float, amsgrad: bool
    ) -> None:
        self.rate, self.decay, self.amsgrad = rate, decay, amsgrad
        self.states = [
            (one, *(torch.zeros_like(one) for _ in range(3)), torch.zeros((), device=one.device))
            for one in parameters
        ]

    @torch.no_grad()
    def step(self) -> None:
        live = [(*state, state[0].grad) for state in self.states if state[0].grad is not None]
        parameters, means, squares, peaks, steps, gradients = map(list, zip(*live, strict=True))
        adamw(
            parameters,
            gradients,
            means,
            squares,
            peaks if self.amsgrad else [],
            steps,
            fused=True,
            amsgrad=self.amsgrad,
            beta1=0.9,
            beta2=0.999,
            lr=self.rate,
            weight_decay=self.decay,
            eps=1e-8,
            maximize=False,
        )


class RunningAverage:
    """Weights averaged over the last `span` steps, which cancels the noise of small batches."""

    def __init__(self, parameters: Iterable[Tensor], span: int) -> None:
        self.span = span
        self.pairs = [(one, one.detach().clone()) for one in parameters] if span else []

    @torch.no_grad()
    def update(self, step: int) -> None:
        for live, average in self.pairs:
            average.lerp_(live, 1 / min(self.span, 1 + step / 4))

    @contextmanager
    def in_place(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for live, average in self.pairs:
            live.data, average.data = average.data, live.data

"""One fit across the processes that torchrun starts.

Every process reads the same data and draws the same batches, and works on its share of each. So
the result is that of one process, up to rounding.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, distributed, nn

# Only on request: a user's own job under torchrun may give each process other work.
_SHARED = ContextVar("shared", default=False)


@contextmanager
def across_processes() -> Iterator[bool]:
    """Under torchrun, fits in the block are shared. Yields whether this process should write."""
    if not distributed.is_torchelastic_launched():
        yield True
        return
    if starting := not distributed.is_initialized():
        backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
        distributed.init_process_group(backend)
    try:
        with _SHARED.set(True):
            yield distributed.get_rank() == 0
    finally:
        if starting:
            distributed.destroy_process_group()


def own_device() -> torch.device | None:
    """Under torchrun, each process on a machine takes another of its GPUs."""
    if not (_SHARED.get() and torch.cuda.is_available()):
        return None
    return torch.device("cuda", distributed.get_node_local_rank())


def shared_mean(mean_over: Callable[[slice], Tensor], count: int) -> Tensor:
    """This process's part of a mean over `count` rows. The processes' parts average to it."""
    if not _SHARED.get() or count < (size := distributed.get_world_size()):
        return mean_over(slice(None))
    start, stop = (
        count * at // size for at in (distributed.get_rank(), distributed.get_rank() + 1)
    )
    return mean_over(slice(start, stop)) * ((stop - start) * size / count)


def synchronised(module: nn.Module, loss: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """`loss`, with the gradients of `module` averaged over the processes."""
    if not _SHARED.get():
        return loss
    return nn.parallel.DistributedDataParallel(_Loss(module, loss), broadcast_buffers=False)


def agreed(value: float) -> float:
    """The first process's value, so that all stop at the same step."""
    if not _SHARED.get():
        return value
    distributed.broadcast(held := torch.tensor(value, dtype=torch.float64), 0)
    return held.item()


class _Loss(nn.Module):
    def __init__(self, module: nn.Module, loss: Callable[[], Tensor]) -> None:
        super().__init__()
        self.module, self.loss = module, loss

    def forward(self) -> Tensor:
        return self.loss()

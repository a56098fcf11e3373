"""Devices, seeds and weights: what every network needs around it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import nn

from evengraph.errors import InputError
from evengraph.graph.arrays import Floats
from evengraph.memory import GIB, allowed_bytes
from evengraph.nn.sharing import own_device

# Beyond this, steps on the whole graph are slower than they are worth, even if they would fit.
_MOST_ON_CPU = 2 * GIB


def pick_device(name: str | None) -> torch.device:
    """The device of that name; by default a CUDA GPU if there is one."""
    if (name or "cuda").lower() == "cuda" and (own := own_device()):
        return own
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if not {name.lower(), f"{name.lower()}:0"} & set(present):
        raise InputError(f"This machine has no device '{name}'. Use {' or '.join(present)}.")
    return torch.device(name.lower())


def fits_whole(need: float, device: torch.device) -> bool:
    """Whether a training step of `need` bytes can read the whole graph, and not samples of it."""
    if device.type == "cuda":
        return need < torch.cuda.get_device_properties(device).total_memory / 2
    return need < min(_MOST_ON_CPU, allowed_bytes() / 4)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seeds PyTorch inside the block, and leaves the caller's random state as it was."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield


def weights_of(module: nn.Module) -> dict[str, Floats]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_weights[M: nn.Module](module: M, weights: Mapping[str, Floats]) -> M:
    module.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return module.eval()

"""Devices, seeds and weights: what every network needs around it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import nn

from evengraph.errors import InputError
from evengraph.graph.arrays import Floats


def pick_device(name: str | None) -> torch.device:
    """The device of that name; by default a CUDA GPU if there is one."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if not {name.lower(), f"{name.lower()}:0"} & set(present):
        raise InputError(f"This machine has no device '{name}'. Use {' or '.join(present)}.")
    return torch.device(name.lower())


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
